"""Making sure that all the work in a workspace would outlive it."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from garnish_tui.attempts import made_by_setup
from garnish_tui.attempts.snapshot import Snapshot, take_snapshot
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import listed
from garnish_tui.board.exchange import bring_back
from garnish_tui.board.workspaces import Workspace, is_in_home
from garnish_tui.git.checkouts import branch_of, common_folder, is_checkout, submodule_commits
from garnish_tui.git.history import NOBODY, is_ancestor, make_commit, resolve, tree_of
from garnish_tui.git.lending import hold
from garnish_tui.git.run import GitFailed, git, git_line
from garnish_tui.git.worktrees import checkouts_on, list_worktrees, unfinished_operation
from quests_store.timestamps import free_name


def removable_snapshot(home: Path, workspace: Workspace) -> Snapshot:
    """Refuses unless the folder is Garnish's to remove, and a commit can hold its work."""
    top = Path(workspace.worktree)
    where = abbreviate(top)
    if not is_in_home(home, top):
        raise Refusal(f"{where} is not among this home's worktrees: remove it yourself")
    if top.is_symlink() or not is_checkout(top) or str(common_folder(top)) != workspace.common:
        raise Refusal(f"{where} is no longer the checkout that Garnish made: run `garnish doctor`")
    refuse_unfinished_operation(top)
    snapshot = take_snapshot(home, workspace)
    inner = [
        *snapshot.nested,
        *submodules_with_work(top, workspace.base),
        *_hidden_checkouts(top, workspace.repository),
    ]
    if inner:
        names = listed([*dict.fromkeys(inner)])
        raise Refusal(f"no branch can keep the work in {names}: push it or move it first")
    return snapshot


def refuse_unfinished_operation(top: Path) -> None:
    if operation := unfinished_operation(top):
        raise Refusal(f"a {operation} is under way in {abbreviate(top)}: finish or abort it first")


def save_unfinished(workspace: Workspace, snapshot: Snapshot) -> None:
    """What is staged gets a commit of its own, since the files may no longer have it."""
    top, staged = snapshot.top, git_line(snapshot.top, "write-tree")
    if snapshot.parents and staged not in ("", snapshot.tree, tree_of(top, snapshot.parents[0])):
        bring_back(workspace, top, snapshot.parents, staged)
        commit = make_commit(snapshot.repository, staged, snapshot.parents, "Staged work", NOBODY)
        snapshot = Snapshot(top, snapshot.tree, (commit,), snapshot.base)
    try:
        save_on_branch(workspace, snapshot, "Unfinished work", {})
    except GitFailed:  # The person has no name in git, or cannot sign.
        save_on_branch(workspace, snapshot, "Unfinished work", NOBODY)


def save_on_branch(
    workspace: Workspace, snapshot: Snapshot, message: str, identity: Mapping[str, str], *also: str
) -> str:
    """Make the quest's branch hold the snapshot, wherever the agent has left HEAD.

    The branch's earlier commits stay in its history, and so do those named ``also``.
    """
    top, repository = snapshot.top, snapshot.repository
    ref = f"refs/heads/{workspace.branch}"
    theirs, ours = resolve(repository, ref), resolve(top, ref)
    tip = ours or theirs
    is_saved = tip and tree_of(repository, tip) == snapshot.tree
    if is_saved and all(is_ancestor(repository, parent, tip) for parent in snapshot.parents):
        commit = tip
    else:
        commit = snapshot.commit(message, identity)
    # The person's copy of the branch adds nothing, unless they have moved it themselves.
    moved = "" if theirs == resolve(repository, workspace.ref("brought")) else theirs
    for earlier in filter(None, (tip, moved, *also)):
        if not is_ancestor(repository, earlier, commit):
            commit = make_commit(repository, snapshot.tree, [commit, earlier], message, identity)
    if commit == theirs == ours:
        return commit
    others = [path for path in checkouts_on(repository, workspace.branch) if path != top.resolve()]
    if others and commit != theirs:
        where = abbreviate(others[0])
        raise Refusal(f"{workspace.branch} is checked out in {where}: switch away from it there")
    if workspace.worktree:
        hold(repository, workspace.ref("held"), [commit])
    if top != Path(workspace.common) and branch_of(top) == workspace.branch:
        # The index moves along, and the files stay as they are.
        git(top, "reset", "--quiet", "--mixed", "--no-recurse-submodules", commit, "--")
    else:
        git(top, "update-ref", "--no-deref", ref, commit, ours)
    if top != repository:
        git(repository, "update-ref", ref, commit, theirs)
    return commit


def save_last_head(workspace: Workspace) -> None:
    """Of a workspace that was removed by hand, only what Garnish last saw is left."""
    common = Path(workspace.common)
    for name in ("tip", "head") if common.is_dir() else ():
        head = resolve(common, workspace.ref(name))
        if head and git_line(common, "rev-list", "-1", head, "--not", "--branches"):
            snapshot = Snapshot(common, tree_of(common, head), (head,), workspace.base)
            save_on_branch(workspace, snapshot, "Unfinished work", NOBODY)


def save_other_work(workspace: Workspace, landed: str) -> list[str]:
    """Give a branch to each stash entry, branch and tag that has commits of its own.

    The person's stash is theirs alone. Returns a warning for each.
    """
    top, repository = Path(workspace.worktree), workspace.repository
    fields = "--format=%(objectname) %(refname:lstrip=2)"
    options = (fields, f"--no-merged={workspace.base}", "refs/heads", "refs/tags")
    listing = os.fsdecode(
        git(top, "for-each-ref", *options) + git(top, "stash", "list", "--format=%H %gd")
    )
    known = ("--branches", "--tags", "--remotes", workspace.base, *filter(None, [landed]))
    warnings = []
    for target, name in (line.split(" ") for line in listing.split("\n")[:-1]):
        commit = resolve(top, f"{target}^{{commit}}")
        bring_back(workspace, top, [commit])
        if git(repository, "rev-list", "-1", commit, "--not", *known, "--"):
            taken = git_line(
                repository, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"
            )
            stem = "-".join([workspace.branch, *re.findall(r"\w+", name)])
            branch = free_name(stem, taken.split())
            git(repository, "branch", "--no-track", branch, commit)
            warnings.append(f"its {name} has other work, which is kept on the branch {branch}")
    return warnings


def submodules_with_work(top: Path, base: str) -> list[str]:
    """A workspace's submodules are deleted with it, and so are their edits and local commits."""
    return [
        name
        for name in submodule_commits(top)
        if is_checkout(top / name) and _has_local_work(top / name, resolve(top, f"{base}:{name}"))
    ]


def _hidden_checkouts(top: Path, repository: Path) -> Iterator[str]:
    """Repositories and worktrees with work of their own, in folders that the change leaves out."""
    for name in (*made_by_setup.ignored_paths(top), *made_by_setup.installed_folders(top)):
        if name.endswith("/") and (top / name / ".git").is_dir() and _has_local_work(top / name):
            yield name
    _, *own = list_worktrees(top)  # Wherever they are, they would lose their repository.
    theirs = [each for each in list_worktrees(repository) if top in each.path.parents]
    for path in (each.path for each in (*own, *theirs) if each.path.is_dir()):
        yield f"{path.relative_to(top) if top in path.parents else abbreviate(path)}/"


def _has_local_work(checkout: Path, fetched: str = "") -> bool:
    """The ``fetched`` commit came from elsewhere, though it may be on no remote branch."""
    known = ("--remotes", "--tags", *filter(None, [fetched]))
    try:
        return bool(
            git(checkout, "rev-list", "-1", "--ignore-missing", "--all", "--not", *known)
            or git(checkout, "status", "--porcelain", "-unormal", "--ignore-submodules=none")
            or submodules_with_work(checkout, fetched or "HEAD")
        )
    except GitFailed:
        return True
