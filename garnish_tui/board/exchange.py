"""What passes between a workspace's repository and the person's.

The quest's branch comes back, and the target goes out. Refs below ``refs/garnish/workspaces`` in
the person's repository say what was last seen, and hold all that the workspace borrows.
"""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from garnish_tui.base.errors import EXPECTED, Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.board.linked_worktree import convert
from garnish_tui.board.workspaces import Workspace, keys_with_workspace, read_workspace
from garnish_tui.git.folders import Loan, loan_of, side_folder
from garnish_tui.git.history import is_ancestor, resolve
from garnish_tui.git.lending import bring_objects, drop_refs, hold
from garnish_tui.git.own_repository import is_own_repository
from garnish_tui.git.run import GitFailed, git, git_line, try_git
from garnish_tui.git.worktrees import checkouts_on
from quests_store.files import locked

_USUAL_BRANCHES = ("main", "master")  # Gates compare with them, whatever the target is.


def exchange(home: Path, workspace: Workspace) -> None:
    """Call it before looking at a change, and before anything runs in its workspace."""
    convert(home, workspace)
    top = workspace.top if workspace.worktree else None
    if top and (loan := loan_of(top)) and loan.common.is_dir():
        if not is_own_repository(top):
            where = abbreviate(top)
            raise Refusal(
                f"{where} is no longer the checkout that Garnish made: run `garnish doctor`"
            )
        with _turn(top):
            _Exchange(workspace, top, loan).run()


def pass_on_target(home: Path, common: str) -> None:
    """After a landing, for the repository's other workspaces. Their faults can wait."""
    for key in keys_with_workspace(home):
        with suppress(*EXPECTED):
            workspace = read_workspace(home, key)
            if workspace.common == common and workspace.state == "ready":
                exchange(home, workspace)


def bring_back(workspace: Workspace, top: Path, commits: Sequence[str], tree: str = "") -> None:
    """Afterwards the person's repository has these objects of the checkout, and keeps them."""
    if (loan := loan_of(top)) is None:
        return
    with _turn(top):
        held = resolve(loan.repository, workspace.ref("held"))
        bring_objects(top, loan, [*commits, *filter(None, [tree])], [held])
        if workspace.worktree:
            hold(loan.repository, workspace.ref("held"), commits, tree)


def release(workspace: Workspace) -> None:
    """Hold nothing more for a workspace that is about to go."""
    loan = loan_of(Path(workspace.worktree))
    for lender in (Path(workspace.common), *(loan.modules if loan else ())):
        if lender.is_dir():
            drop_refs(lender, workspace.ref(""))


def _turn(top: Path) -> AbstractContextManager[None]:
    return locked(side_folder(top) / "exchange")


class _Exchange:
    def __init__(self, workspace: Workspace, top: Path, loan: Loan) -> None:
        self._workspace, self._top, self._loan = workspace, top, loan
        self._repository = loan.repository
        self._branch = f"refs/heads/{workspace.branch}"
        self._held = workspace.ref("held")

    def run(self) -> None:
        workspace = self._workspace
        names = {workspace.target, *_USUAL_BRANCHES} - {workspace.branch}
        patterns = [f"refs/heads/{name}" for name in names]
        patterns += [f"refs/remotes/*/{name}" for name in (*names, workspace.branch, "HEAD")]
        theirs, meanings = self._their_refs(*patterns, self._branch, workspace.ref(""))
        lent = [n for n in theirs if n != self._branch and not n.startswith(workspace.ref(""))]
        ours = self._our_refs("HEAD", self._branch, *lent)
        self._bring(theirs, ours)
        if moved := [name for name in lent if theirs[name] != ours.get(name)]:
            hold(self._repository, self._held, [workspace.base, *(theirs[name] for name in moved)])
            self._follow_depth()
        for name in moved:
            if name not in meanings:
                self._lend(name, theirs[name], ours.get(name, ""))
            elif meanings[name] in lent:
                try_git(self._top, "symbolic-ref", name, meanings[name])

    def _their_refs(self, *patterns: str) -> tuple[dict[str, str], dict[str, str]]:
        """The commit of each, and what the symbolic ones stand for."""
        fields = "--format=%(refname) %(objectname) %(symref)"
        listing = os.fsdecode(git(self._repository, "for-each-ref", fields, *patterns))
        rows = [line.split(" ") for line in listing.split("\n")[:-1]]
        return {row[0]: row[1] for row in rows}, {row[0]: row[2] for row in rows if row[2]}

    def _our_refs(self, *names: str) -> dict[str, str]:
        feed = os.fsencode("".join(f"{name}^{{commit}}\n" for name in names))
        lines = git(self._top, "cat-file", "--batch-check=%(objectname)", feed=feed).splitlines()
        found = zip(names, lines, strict=True)
        return {name: line.decode() for name, line in found if b" " not in line}

    def _bring(self, theirs: dict[str, str], ours: dict[str, str]) -> None:
        ref = self._workspace.ref
        seen = {ref("head"): ours.get("HEAD"), ref("tip"): ours.get(self._branch)}
        if new := {name: now for name, now in seen.items() if now and now != theirs.get(name)}:
            known = [theirs.get(self._held, self._workspace.base)]
            bring_objects(self._top, self._loan, [*new.values()], known)
            hold(self._repository, self._held, [self._workspace.base, *new.values()])
            self._update(*(f"update {name} {commit}" for name, commit in new.items()))
        tip, last = ours.get(self._branch), theirs.get(ref("brought"))
        if not tip or tip == last:
            return
        note = f"update {ref('brought')} {tip}"
        if theirs.get(self._branch) == tip:
            self._update(note)
        elif last and theirs.get(self._branch) == last and not self._is_checked_out():
            with suppress(GitFailed):  # The person has moved it this very moment.
                self._update(note, f"update {self._branch} {tip} {last}")

    def _is_checked_out(self) -> bool:
        return bool(checkouts_on(self._repository, self._workspace.branch))

    def _lend(self, name: str, theirs: str, ours: str) -> None:
        """The agent's git may hold a lock, and then the next exchange does it."""
        if name.startswith("refs/remotes/"):
            if ours and is_ancestor(self._top, theirs, ours):
                return  # It was fetched there.
        elif git_line(self._top, "symbolic-ref", "--quiet", "HEAD") == name:
            return
        elif ours and not is_ancestor(self._repository, ours, self._held):
            # Someone has committed on it there.
            aside = ("update-ref", "--no-deref", f"{name}-{ours[:7]}", ours)
            if try_git(self._top, *aside).code:
                return
        try_git(self._top, "update-ref", "--no-deref", name, theirs, *filter(None, [ours]))

    def _follow_depth(self) -> None:
        """A shallow clone's history may now end elsewhere."""
        theirs, ours = self._loan.common / "shallow", self._top / ".git" / "shallow"
        known = {
            line for path in (ours, theirs) if path.is_file() for line in path.read_text().split()
        }
        with suppress(OSError):
            ours.unlink(missing_ok=True)
            if theirs.is_file():
                ours.write_text("".join(f"{commit}\n" for commit in sorted(known)))

    def _update(self, *commands: str) -> None:
        feed = os.fsencode("".join(f"{command}\n" for command in commands))
        git(self._repository, "update-ref", "-m", "garnish: workspace", "--stdin", feed=feed)
