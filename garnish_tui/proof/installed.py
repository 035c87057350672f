"""What may stay in a warm checkout: installed dependencies, exactly as the set-up left them.

Nothing else is trusted to be the same for another commit, so it goes and is made again.
"""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR
from typing import NamedTuple
from urllib.parse import unquote

from garnish_tui.git.worktrees import delete_folder

Inventory = Mapping[str, str]  # The size and time of each file, by its path. A folder has neither.

_MARKS = ("pyvenv.cfg", "conda-meta")
_FROM_MANIFESTS = re.compile(
    r"(^|/)(node_modules/|[^/]*\.egg-info/|\.husky/_/|[^/]*\.lock|package-lock\.json"
    r"|pnpm-lock\.yaml|\.pnp\.[^/]*|\.yarn/((cache|unplugged)/|install-state\.gz)?)$"
)
# Any other hidden entry of node_modules is a tool's output, such as .prisma or .cache.
_INSTALLERS_OWN = re.compile(r"\.(bin|package-lock\.json|modules\.yaml|pnpm.*|yarn.*|bun)")
_POINTER = re.compile(r"[^/]*\.pth|_[^/]*\.py|[^/]*\.dist-info/.*|\.\./.*/bin/.*|__pycache__/.*")
_CARGO_KEEPS = ("deps", "build", ".fingerprint", "incremental", "CACHEDIR.TAG", ".rustc_info.json")


class OwnInstall(NamedTuple):
    """A Python package that was installed from the checkout's own files."""

    record: Path
    files: list[str]
    is_editable: bool

    @property
    def is_copy(self) -> bool:
        """Even an editable install may hold what was compiled."""
        return not (self.is_editable and all(map(_POINTER.fullmatch, self.files)))

    def remove(self, top: Path) -> None:
        packages = self.record.parent.parent
        for file in (Path(os.path.normpath(packages / name)) for name in self.files):
            if _is_inside(top, file) and not file.is_dir():
                file.unlink(missing_ok=True)
                with suppress(OSError):  # An empty folder could still be imported.
                    delete_folder(file.parent / "__pycache__")
                    os.removedirs(file.parent)


def is_installed(top: Path, name: str) -> bool:
    """Whether an untracked path follows from the manifests alone."""
    return bool(_FROM_MANIFESTS.search(name)) or is_environment(top, name)


def is_environment(top: Path, name: str) -> bool:
    return name.endswith("/") and any((top / name / mark).exists() for mark in _MARKS)


def own_installs(top: Path, names: Iterable[str]) -> list[OwnInstall]:
    installs = []
    for name in names:
        for origin in (top / name).glob("lib/*/site-packages/*.dist-info/direct_url.json"):
            with suppress(OSError, csv.Error):
                said = unquote(origin.read_text(errors="replace"))
                record = origin.with_name("RECORD")
                if f'"file://{top}' in said:
                    rows = csv.reader(record.read_text(errors="replace").splitlines())
                    files = [row[0] for row in rows if row]
                    is_editable = bool(re.search(r'"editable":\s*true', said))
                    installs.append(OwnInstall(record, files, is_editable))
    return installs


def built_among_packages(top: Path, names: Iterable[str]) -> list[Path]:
    folders = (top / name for name in names if name.endswith("node_modules/"))
    hidden = (entry for folder in folders for entry in folder.glob(".*"))
    return [entry for entry in hidden if not _INSTALLERS_OWN.fullmatch(entry.name)]


def inventory_of(top: Path, names: Iterable[str]) -> Inventory:
    return dict(each for name in names for each in _stamps(top, name.rstrip("/")))


def restore(top: Path, names: Iterable[str], inventory: Inventory) -> bool:
    """Delete what was added since the inventory. False if anything was changed or is missing."""
    now = inventory_of(top, names)
    if not inventory.items() <= now.items():
        return False
    for name in now.keys() - inventory.keys():
        if now[name]:
            (top / name).unlink(missing_ok=True)
        else:
            delete_folder(top / name)
    return True


def cargo_targets(top: Path, names: Iterable[str]) -> list[str]:
    """Whoever made them, since it is a gate that builds the dependencies."""
    folders = (name for name in names if name.endswith("/"))
    return [name for name in folders if (top / name / ".rustc_info.json").is_file()]


def strip_cargo_target(target: Path) -> None:
    """Leave only what Cargo checks before use. A gate could run a finished program unchecked."""
    for parent, folders, files in os.walk(target):
        for name in (*files, *folders):
            path = Path(parent, name)
            if path.is_symlink() or (name in files and name not in _CARGO_KEEPS):
                path.unlink()
        folders[:] = [name for name in folders if name not in _CARGO_KEEPS]


def _stamps(top: Path, name: str) -> Iterator[tuple[str, str]]:
    """It follows no link, so nothing outside the checkout is ever listed."""
    pending = [name] if _is_inside(top, top / name) else []
    for each in pending:
        path = f"{top}/{each}"
        with suppress(OSError):
            facts = os.lstat(path)
            if S_ISDIR(facts.st_mode):
                yield each, ""
                pending += (f"{each}/{inner}" for inner in os.listdir(path))  # noqa: PTH208
            else:
                yield each, f"{facts.st_size} {facts.st_mtime_ns}"


def _is_inside(top: Path, path: Path) -> bool:
    return path.parent.resolve() == path.parent and path.is_relative_to(top)
