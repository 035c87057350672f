"""The local record of where each quest is worked. It does not sync."""

from pathlib import Path
from typing import NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.records import field, read_record, updating


class Workspace(NamedTuple):
    folder: str = ""


def read_workspace(home: Path, key: str) -> Workspace:
    record = read_record(workspace_path(home, key))
    return Workspace(**{k: field(record, k, empty) for k, empty in Workspace()._asdict().items()})


def save_workspace(home: Path, key: str, workspace: Workspace) -> None:
    with updating(workspace_path(home, key)) as record:
        record |= workspace._asdict()


def forget_workspace(home: Path, key: str) -> None:
    workspace_path(home, key).unlink(missing_ok=True)


def keys_with_workspace(home: Path) -> set[str]:
    return {path.stem for path in paths.workspaces(home).glob("*.json")}


def workspace_path(home: Path, key: str) -> Path:
    return paths.workspaces(home) / f"{key}.json"
