"""Freezing a workspace as a git tree or commit, without touching its index, stash or branches."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from garnish_tui.attempts import made_by_setup
from garnish_tui.attempts.index_copy import copy_index
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.board.exchange import bring_back, exchange
from garnish_tui.board.workspaces import Workspace
from garnish_tui.git.checkouts import common_folder
from garnish_tui.git.folders import loan_of, persons_repository, shared_folder
from garnish_tui.git.history import (
    NOBODY,
    is_ancestor,
    make_commit,
    merge_commits,
    resolve,
    tree_of,
)
from garnish_tui.git.run import git, git_line
from quests_store.files import make_private

SNAPSHOT_SECONDS = 600


@dataclass(frozen=True)
class Snapshot:
    top: Path
    tree: str
    parents: tuple[str, ...]  # HEAD, and the other side of a merge that is not committed yet.
    base: str  # Where the change starts now, which is later once the target has been merged in.
    unmerged: tuple[str, ...] = ()  # Files that git still lists as in conflict.
    nested: tuple[str, ...] = ()  # Untracked repositories, which a commit cannot hold.

    @property
    def repository(self) -> Path:
        """Where it is committed, merged and landed."""
        return persons_repository(self.top)

    def commit(self, message: str = "Snapshot", identity: Mapping[str, str] = NOBODY) -> str:
        """HEAD itself, if nothing is uncommitted. An empty ``identity`` means the person's."""
        if len(self.parents) == 1 and tree_of(self.repository, self.parents[0]) == self.tree:
            return self.parents[0]
        return make_commit(self.repository, self.tree, self.parents, message, identity)


def take_snapshot(
    home: Path, workspace: Workspace, store: Mapping[str, str] | None = None
) -> Snapshot:
    """New objects go into the person's repository, unless ``store`` is from ``private_store``."""
    exchange(home, workspace)
    top = require_checkout(workspace)
    parents = tuple(filter(None, (resolve(top, "HEAD"), resolve(top, "MERGE_HEAD"))))
    base = _current_base(top, workspace, parents)
    with TemporaryDirectory(prefix="garnish-index-") as scratch:
        index = Path(scratch, "index")
        stage = _Stage(top, {**(store or {}), "GIT_INDEX_FILE": str(index)})
        copy_index(home, top, index, stage.refresh)
        unmerged = stage.add_tracked()
        own = f"{os.path.relpath(home.resolve(), top)}/"
        nested = stage.add_untracked(
            (*workspace.included, *made_by_setup.installed_folders(top), own)
        )
        stage.withhold(base, workspace.included)
        tree = stage.run("write-tree").decode().strip()
    if store is None:
        bring_back(workspace, top, parents, tree)
    return Snapshot(top, tree, parents, base, unmerged, nested)


def require_checkout(workspace: Workspace) -> Path:
    if not workspace.base:
        raise Refusal(
            "the quest has no change yet: start it in a git repository, or attach an agent"
        )
    if (top := workspace.top) is None:
        where = abbreviate(workspace.folder)
        raise Refusal(f"its workspace {where} is gone: start it again, or abandon it")
    if not common_folder(top).is_dir():
        raise Refusal(f"{abbreviate(top)} has lost its repository: run `garnish doctor`")
    return top


def private_store(folder: Path, top: Path) -> dict[str, str]:
    """Variables under which git reads the repository's objects, and writes new ones to a folder."""
    make_private(folder / "info")
    alternates = folder / "info" / "alternates"
    stores = dict.fromkeys(each / "objects" for each in (common_folder(top), shared_folder(top)))
    theirs = b"\n".join(map(bytes, stores))
    if not alternates.exists() or alternates.read_bytes() != theirs:
        alternates.write_bytes(theirs)
    return {"GIT_OBJECT_DIRECTORY": str(folder.absolute())}


def _current_base(top: Path, workspace: Workspace, parents: Sequence[str]) -> str:
    if not parents or workspace.target in ("", workspace.branch):
        return workspace.base
    tip = resolve(persons_repository(top), f"refs/heads/{workspace.target}")
    shared = git_line(top, "merge-base", tip, *parents) if tip else ""
    if shared in ("", workspace.base):
        return workspace.base
    if workspace.parents:
        return _with_target(persons_repository(top), workspace.base, shared)
    # The work may have started ahead of the target, on a branch with earlier commits.
    started_later = is_ancestor(top, shared, workspace.base)
    return (
        workspace.base if started_later and is_ancestor(top, workspace.base, parents[0]) else shared
    )


def _with_target(repository: Path, base: str, merged_in: str) -> str:
    """The blockers' work stays out of the change, also once the target has been merged in."""
    if is_ancestor(repository, merged_in, base):
        return base
    tree = merge_commits(repository, base, merged_in).tree
    return make_commit(repository, tree, [base, merged_in], "Base", NOBODY)


class _Stage:
    """A scratch index."""

    def __init__(self, top: Path, environment: Mapping[str, str]) -> None:
        self._top, self._environment = top, environment

    def run(self, *arguments: str, names: Sequence[str] = ()) -> bytes:
        settings = ("-c", "core.splitIndex=false", "-c", "core.safecrlf=false")
        feed = b"".join(os.fsencode(name) + b"\0" for name in names)
        return git(
            self._top,
            *(*settings, "-c", f"core.hooksPath={os.devnull}", *arguments),
            feed=feed,
            environment=self._environment,
            seconds=SNAPSHOT_SECONDS,
        )

    def refresh(self) -> None:
        """Note the times of the files that have not changed. It stages nothing."""
        self.run("update-index", "-q", "--unmerged", "--refresh")

    def add_tracked(self) -> tuple[str, ...]:
        """Returns the files that were in conflict."""
        listed = [entry.partition("\t") for entry in self._listed("-v", "--stage")]
        entries = [(facts[0], name) for facts, _, name in listed]
        modules = dict.fromkeys(name for facts, _, name in listed if facts[2:8] == "160000")
        # These marks tell git to overlook a file's edits. In a person's checkout they guard
        # private ones. In a checkout that Garnish made, the edits would be lost with it.
        assumed = [name for tag, name in entries if tag.islower()]
        skipped = [name for tag, name in entries if tag in "Ss" and (self._top / name).exists()]
        for flag, names in (("--no-assume-unchanged", assumed), ("--no-skip-worktree", skipped)):
            if names and loan_of(self._top):
                self.run("update-index", flag, "-z", "--stdin", names=names)
        # ``git add`` would start another git in each submodule, which obeys what it finds there.
        if any(name not in modules for _, name in entries):
            paths = [".", *(f":(exclude,literal){name}" for name in modules)]
            options = ("--pathspec-from-file=-", "--pathspec-file-nul")
            self.run("add", "--update", "--sparse", *options, names=paths)
        if modules:
            options = ("--remove", "--ignore-skip-worktree-entries")
            self.run("update-index", *options, "-z", "--stdin", names=[*modules])
        return tuple(dict.fromkeys(name for tag, name in entries if tag == "M"))

    def add_untracked(self, left_out: Sequence[str]) -> tuple[str, ...]:
        """Returns the nested repositories. Python's caches are never part of a change."""
        folders = tuple(path for path in left_out if path.endswith("/"))
        names = [
            name
            for name in self._listed("--others", "--exclude-standard")
            if not (name in left_out or name.startswith(folders) or "__pycache__/" in name)
        ]
        made = made_by_setup.untouched(self._top, names)
        if files := [name for name in names if not name.endswith("/") and name not in made]:
            self.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", names=files)
        return tuple(name for name in names if name.endswith("/"))

    def withhold(self, base: str, included: Sequence[str]) -> None:
        """Undo the staging of what was copied in, and of what the set-up made or edited."""
        top = self._top
        if not (included or made_by_setup.noted_files(top) or made_by_setup.installed_folders(top)):
            return
        listing = self.run("diff-index", "--cached", "--name-status", "--no-renames", "-z", base)
        fields = os.fsdecode(listing).split("\0")[:-1]
        changed = dict(zip(fields[1::2], fields[::2], strict=True))
        added = [name for name, status in changed.items() if status == "A"]
        if names := sorted(made_by_setup.withheld(top, base, added, included)):
            self.run("update-index", "--force-remove", "-z", "--stdin", names=names)
        replaced = made_by_setup.replaced_files(top, base)
        if entries := [f"{entry}\t{name}" for name, entry in replaced.items() if name in changed]:
            self.run("update-index", "--add", "-z", "--index-info", names=entries)

    def _listed(self, *options: str) -> list[str]:
        return os.fsdecode(self.run("ls-files", "-z", *options)).split("\0")[:-1]
