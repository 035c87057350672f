"""The local record of where each quest is worked. It does not sync."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.checkouts import checkout_of, is_checkout
from garnish_tui.base.errors import Refusal
from garnish_tui.base.git import GitFailed
from garnish_tui.base.git_history import is_ancestor, is_merged
from garnish_tui.base.records import Record, field, read_record, updating
from garnish_tui.board.proof_record import Proof
from quests_store.text_files import read_text

PROJECT_FILE = ".garnish.yml"


class Workspace(NamedTuple):
    """Attaching or looping records a folder and a base. ``quest start`` records the rest."""

    folder: str = ""  # Where the gates run, which in a monorepo is below the checkout's top.
    base: str = ""  # The commit that the work started from.
    target: str = ""  # The branch that the change is meant for.
    source: str = ""  # The person's checkout.
    project_file: str = ""  # The text of its .garnish.yml when the work started.
    # Empty until it is started. Then creating, setting-up, failed, ready or removing.
    state: str = ""
    common: str = ""  # The repository's git folder.
    worktree: str = ""  # Only a worktree that Garnish made is named here, and may be removed.
    branch: str = ""  # It outlives an abandoned workspace, so that a new start can resume it.
    port: int = 0
    setup_output: str = ""  # Of a set-up that failed.
    included: Sequence[str] = ()  # Copies of ignored files. They are never part of the change.
    ticks: Mapping[str, str] = {}  # The digest of the code that each tick was given for.
    obstacle: str = ""  # Why the last landing failed, if an agent could put it right.
    obstacle_at: str = ""  # The target's tip at that time.
    landing: Mapping[str, Any] = {}  # A landing under way, for the next run to complete.
    pull_request: str = ""  # The URL of the one that the quest waits for.
    pushed: str = ""  # The commit that was last pushed to the branch.
    proof: Proof = Proof()  # The latest.
    turned_in: str = ""  # The commit that was turned in without being landed.
    is_merged: bool = False  # That commit has reached the target since, without Garnish.

    @property
    def is_started(self) -> bool:
        return bool(self.state)

    @property
    def lands(self) -> bool:
        """Whether the work is on a branch of its own, from which it can be landed."""
        return self.is_started and self.branch != self.target

    @property
    def is_unlanded(self) -> bool:
        return self.lands and not self.is_merged

    @property
    def top(self) -> Path | None:
        """The top of its checkout. None if that is gone, or if the work is outside git."""
        if self.worktree:
            return top if is_checkout(top := Path(self.worktree)) else None
        return (
            checkout_of(Path(self.folder)) if self.folder and Path(self.folder).is_dir() else None
        )

    @property
    def has_landed(self) -> bool:
        """Whether a landing got as far as the target, so that only completing it is left."""
        if not (commit := field(dict(self.landing), "commit", "")):
            return False
        target = f"refs/heads/{self.target}"
        return bool(self.landing.get("is_remote")) or is_ancestor(Path(self.common), commit, target)

    def variables(self) -> dict[str, str]:
        """What the set-up, the gates and the agent are told."""
        given = {"GARNISH_BASE": self.base, "GARNISH_PORT": self.port}
        return {name: str(value) for name, value in given.items() if value}


def read_workspace(home: Path, key: str) -> Workspace:
    return _from_record(home, read_record(workspace_path(home, key)))


def current_workspace(home: Path, key: str) -> Workspace:
    """The record, without what has since been settled in git by hand or by an agent."""
    workspace = read_workspace(home, key)
    try:
        if workspace.obstacle and (top := workspace.top):
            is_settled = is_ancestor(top, workspace.obstacle_at, "HEAD")
            workspace = workspace._replace(obstacle="") if is_settled else workspace
        if workspace.landing and not workspace.has_landed:
            workspace = workspace._replace(landing={})
        target = f"refs/heads/{workspace.target}"
        if workspace.turned_in and is_merged(Path(workspace.common), workspace.turned_in, target):
            workspace = workspace._replace(is_merged=True)
    except GitFailed:
        pass  # The repository is gone, which ``doctor`` reports.
    return workspace


def change_workspace(home: Path, key: str, **changes: Any) -> Workspace:
    with updating(workspace_path(home, key)) as record:
        workspace = _from_record(home, record)._replace(**changes)
        record |= workspace._asdict() | {"proof": workspace.proof.to_record()}
    return workspace


def change_proof(home: Path, key: str, change: Callable[[Proof], Proof]) -> Proof:
    with updating(workspace_path(home, key)) as record:
        proof = change(_from_record(home, record).proof)
        record["proof"] = proof.to_record()
    return proof


def read_project_file(checkout: Path) -> str:
    try:
        return read_text(checkout / PROJECT_FILE)
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise Refusal(f"{PROJECT_FILE} is not UTF-8 text: save it as UTF-8") from None


def forget_workspace(home: Path, key: str) -> None:
    workspace_path(home, key).unlink(missing_ok=True)


def keys_with_workspace(home: Path) -> set[str]:
    return {path.stem for path in paths.workspaces(home).glob("*.json")}


def workspace_path(home: Path, key: str) -> Path:
    return paths.workspaces(home) / f"{key}.json"


def is_in_home(home: Path, worktree: Path) -> bool:
    return worktree.parent.parent == paths.worktrees(home).resolve()


def _from_record(home: Path, record: Record) -> Workspace:
    empty: Record = Workspace()._asdict() | {"included": []}
    workspace = Workspace(**{name: field(record, name, value) for name, value in empty.items()})
    included, proof = tuple(map(str, workspace.included)), field(record, "proof", {})
    return _following_home(
        home, workspace._replace(included=included, proof=Proof.from_record(proof))
    )


def _following_home(home: Path, workspace: Workspace) -> Workspace:
    """When a home is moved, its worktrees move with it."""
    old, folder = Path(workspace.worktree), Path(workspace.folder)
    if not workspace.worktree or old.exists() or not folder.is_relative_to(old):
        return workspace
    new = paths.worktrees(home).resolve() / old.parent.name / old.name
    return workspace._replace(worktree=str(new), folder=str(new / folder.relative_to(old)))
