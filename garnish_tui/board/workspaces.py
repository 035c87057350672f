"""Where a quest is worked. It is one part of the record of an attempt, and does not sync."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, NamedTuple

from garnish_tui.base import paths, records
from garnish_tui.base.errors import EXPECTED, Refusal
from garnish_tui.base.text import listed
from garnish_tui.git.checkouts import checkout_of, is_checkout
from garnish_tui.git.folders import checkout_or_common, side_folder
from quests_store.text_files import read_text

PROJECT_FILE = ".garnish.yml"
_SETTINGS_KIB = 64
State = Literal["", "creating", "setting-up", "failed", "ready", "removing"]


class Parent(NamedTuple):
    """A blocker whose change became part of a workspace's base before it landed."""

    key: str = ""
    commit: str = ""  # The one that was proved.
    tree: str = ""  # The blocker's files then. While they are the same, it has not changed.
    has_landed: bool = False  # With those very files, so that only the target has moved on.


class Footing(NamedTuple):
    """A base, and the blockers that went into it."""

    base: str = ""
    parents: Sequence[Parent] = ()


class Workspace(NamedTuple):
    """Attaching or looping records a folder and a base. ``quest start`` records the rest."""

    folder: str = ""  # Where the gates run, which in a monorepo is below the checkout's top.
    base: str = ""  # The commit that the work started from.
    target: str = ""  # The branch that the change is meant for.
    source: str = ""  # The person's checkout.
    project_file: str = ""  # The text of its .garnish.yml when the work started.
    state: State = ""  # Empty until it is started.
    common: str = ""  # The repository's git folder.
    worktree: str = ""  # Only a checkout that Garnish made is named here, and may be removed.
    branch: str = ""  # It outlives an abandoned workspace, so that a new start can resume it.
    port: int = 0
    setup_output: str = ""  # Of a set-up that failed.
    included: Sequence[str] = ()  # Copies of ignored files. They are never part of the change.
    parents: Sequence[Parent] = ()  # Only its own blockers. The base holds theirs too.
    conflicts: Mapping[str, str] = {}  # The digest of each file that a move left in conflict.
    has_moved: bool = False  # It got a new base, and may need its agent for that.
    dropped: Sequence[str] = ()  # Former blockers, whose unlanded work a move took out of its base.
    abandoned_on: Footing = Footing()  # Of a branch that holds its blockers' work.

    @property
    def is_started(self) -> bool:
        return bool(self.state)

    @property
    def lands(self) -> bool:
        """Whether the work is on a branch of its own, from which it can be landed."""
        return self.is_started and self.branch != self.target

    @property
    def parent_keys(self) -> set[str]:
        return {parent.key for parent in self.parents}

    @property
    def unlanded_parent_keys(self) -> list[str]:
        return [parent.key for parent in self.parents if not parent.has_landed]

    @property
    def destination(self) -> tuple[str, str]:
        """The repository and the branch that the change is meant for."""
        return self.common, self.target

    @property
    def top(self) -> Path | None:
        """The top of its checkout. None if that is gone, or if the work is outside git."""
        if self.worktree:
            top = Path(self.worktree)
            return top if is_checkout(top) or old_link(top).exists() else None
        return (
            checkout_of(Path(self.folder)) if self.folder and Path(self.folder).is_dir() else None
        )

    @property
    def repository(self) -> Path:
        """Where git runs with the person's branches and settings."""
        return checkout_or_common(Path(self.source), Path(self.common))

    @property
    def troubles(self) -> list[str]:
        """What its moves have left that may turn a gate red."""
        cause = self.setup_output.strip().rpartition("\n")[2]
        said = [f"after its move, {cause}"] if cause and self.state == "ready" else []
        if self.dropped:
            said.append(f"it no longer depends on {listed(self.dropped)}, and has lost that work")
        return said

    def ref(self, name: str) -> str:
        """One of its own in the person's repository. With no name, the start of them all."""
        return f"refs/garnish/workspaces/{_digest(self.branch)}/{name}"

    def variables(self) -> dict[str, str]:
        made = self.worktree and f"{self.common} {self.branch}"
        return work_variables(self.base, self.port, made)


def work_variables(base: str, port: int, checkout: str) -> dict[str, str]:
    """What the set-up, the gates and the agent are told.

    ``checkout`` is any text that tells one that Garnish made from all others. Docker Compose would
    name its volumes after the folder, whose name the person's checkout may have too.
    """
    compose = checkout and f"garnish-{_digest(checkout)}"
    given = {"GARNISH_BASE": base, "GARNISH_PORT": port, "COMPOSE_PROJECT_NAME": compose}
    return {name: str(value) for name, value in given.items() if value}


def old_link(top: Path) -> Path:
    """Where a linked worktree's ``.git`` file is while it gets a repository of its own."""
    return side_folder(top) / "old-link"


def read_workspace(home: Path, key: str) -> Workspace:
    return following_home(home, records.load(workspace_path(home, key), Workspace))


def change_workspace(home: Path, key: str, **changes: Any) -> Workspace:
    def change(stored: Workspace) -> Workspace:
        return following_home(home, stored)._replace(**changes)

    return records.edit(workspace_path(home, key), Workspace, change)


def note_landing(home: Path, key: str, tree: str) -> None:
    """Tell the workspaces that build on this quest with which files it has landed."""

    def told(stored: Workspace) -> Workspace:
        parents = [
            parent._replace(has_landed=parent.tree == tree) if parent.key == key else parent
            for parent in stored.parents
        ]
        return stored._replace(parents=parents)

    for other in keys_with_workspace(home):
        with suppress(*EXPECTED):  # Its proof is then stale, which is no reason to stop a landing.
            if any(parent.key == key for parent in read_workspace(home, other).parents):
                records.edit(workspace_path(home, other), Workspace, told)


def read_project_file(checkout: Path) -> str:
    return read_settings_file(checkout / PROJECT_FILE)


def read_settings_file(path: Path) -> str:
    """One that comes with a repository, and so can be anything. Empty if there is none."""
    if not path.exists():
        return ""
    if not path.is_file():
        raise Refusal(f"{path.name} is a folder, a pipe or a device: make it a plain file")
    require_small(path.name, path.stat().st_size)
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := read_text(path)):
            return text
    raise Refusal(f"{path.name} is not UTF-8 text: save it as UTF-8")


def require_small(name: str, size: int) -> None:
    if size > _SETTINGS_KIB * 1024:
        raise Refusal(f"{name} is larger than {_SETTINGS_KIB} KiB: shorten it")


def keys_with_workspace(home: Path) -> set[str]:
    return {path.stem for path in paths.workspaces(home).glob("*.json")}


def workspace_path(home: Path, key: str) -> Path:
    return paths.workspaces(home) / f"{key}.json"


def is_in_home(home: Path, worktree: Path) -> bool:
    return worktree.parent.parent == paths.worktrees(home).resolve()


def following_home(home: Path, workspace: Workspace) -> Workspace:
    """When a home is moved, its worktrees move with it."""
    old, folder = Path(workspace.worktree), Path(workspace.folder)
    if not workspace.worktree or old.exists() or not folder.is_relative_to(old):
        return workspace
    new = paths.worktrees(home).resolve() / old.parent.name / old.name
    return workspace._replace(worktree=str(new), folder=str(new / folder.relative_to(old)))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:12]
