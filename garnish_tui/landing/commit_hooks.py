"""Running the person's git hooks on a change.

The hooks are theirs, but what those start may be an agent's. So they run confined, in a clean
checkout that is set up.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal, NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import without_escapes
from garnish_tui.board.board import Board
from garnish_tui.board.confinement import context_for
from garnish_tui.board.project_file import parse_project_file
from garnish_tui.board.workspaces import Workspace
from garnish_tui.git.folders import shared_folder
from garnish_tui.git.history import NOBODY, make_commit
from garnish_tui.git.lending import bring_objects
from garnish_tui.git.lent_settings import lent_address
from garnish_tui.git.own_repository import loan_from
from garnish_tui.git.run import git, git_line
from garnish_tui.git.worktrees import delete_folder
from garnish_tui.process.command import ending
from garnish_tui.process.job import Job
from garnish_tui.proof.checkout import CleanCheckout, Origin, clean_checkout

Hook = Literal["pre-commit", "prepare-commit-msg", "commit-msg", "pre-push"]

HOOK_SECONDS = 30 * 60
_LAST_WORDS = 2000  # How many characters of a hook's output a refusal keeps.
_COMMIT_HOOKS: tuple[Hook, ...] = ("pre-commit", "prepare-commit-msg", "commit-msg")


class HookRefused(Refusal):
    """``words`` is the end of what the hook printed. It may hold a secret, so it never syncs."""

    def __init__(self, hook: Hook, words: str) -> None:
        self.hook = hook
        self.words = words
        self.is_about_change = hook in ("pre-commit", "pre-push")  # Then an agent can mend it.
        what = "it" if self.is_about_change else "the message"
        self.reason = f"the {hook} hook refuses {what}: {words}"
        way_out = (
            "mend that in its workspace, or have the agent do so with `quest loop`"
            if self.is_about_change
            else "give another with --message"
        )
        super().__init__(f"{self.reason}; {way_out}")


class Accepted(NamedTuple):
    """As the hooks left them."""

    tree: str
    message: str


def run_commit_hooks(
    board: Board, workspace: Workspace, tree: str, parent: str, message: str, job: Job
) -> Accepted:
    """They find HEAD at ``parent``, and the tree staged."""
    repository = workspace.repository
    if not (hooks := [hook for hook in _COMMIT_HOOKS if _has_hook(repository, hook)]):
        return Accepted(tree, message)
    staged = make_commit(repository, tree, [parent], "Staged", NOBODY)
    with _hooks_at(board, workspace, staged, parent, job) as runner:
        file = runner.top / ".git" / "COMMIT_EDITMSG"
        file.write_bytes(message.encode(errors="replace"))
        for hook in hooks:
            arguments = {"prepare-commit-msg": [str(file), "message"], "commit-msg": [str(file)]}
            runner.run(hook, *arguments.get(hook, ()))
        if file.resolve() != file or not file.is_file():
            raise HookRefused("commit-msg", "it is gone")
        message = git(repository, "stripspace", feed=file.read_bytes()).decode(errors="replace")
        if not message:
            raise HookRefused("commit-msg", "it is left empty")
        left = git(runner.top, "write-tree").decode().strip()
        if left != tree:
            bring_objects(runner.top, loan_from(repository), [left], [staged])
    return Accepted(left, message)


def run_push_hook(
    board: Board, workspace: Workspace, remote: str, commit: str, pushed_before: str, job: Job
) -> None:
    """For a push of the commit to the quest's branch. It uploads no LFS files."""
    repository = workspace.repository
    if not _has_hook(repository, "pre-push"):
        return
    ref = f"refs/heads/{workspace.branch}"
    address = lent_address(git_line(repository, "remote", "get-url", "--push", "--", remote))
    update = f"{ref} {commit} {ref} {pushed_before or '0' * len(commit)}\n"
    with _hooks_at(board, workspace, commit, commit, job) as runner:
        runner.run("pre-push", remote, address or remote, feed=update)


class _Runner:
    def __init__(self, board: Board, checkout: CleanCheckout, repository: Path, job: Job) -> None:
        self.top = checkout.top
        self._board = board
        self._job = job
        self._folder = _lend_hooks(repository, checkout.top)
        policy = checkout.policy
        if policy:  # The hook that pre-commit installs names the Python that installed it.
            environments = [mark.parent for mark in repository.glob("*/pyvenv.cfg")]
            policy = replace(policy, read=(*policy.read, *environments))
        variables = {**checkout.variables, "GIT_EDITOR": ":", "GIT_LFS_SKIP_PUSH": "1"}
        self._context = context_for(board, self.top, variables, policy, job)

    def run(self, hook: Hook, *arguments: str, feed: str = "") -> None:
        context, job = self._context, self._job
        job.begin(f"running the {hook} hook", self._board.clock(), is_worth_watching=True)
        # Like git, the shell takes a file with no #! line for a script.
        argv = ["/bin/sh", "-c", 'exec "$0" "$@"', str(self._folder / hook), *arguments]
        with TemporaryFile() as stdin:
            stdin.write(os.fsencode(feed))
            stdin.seek(0)
            code = context.command(argv).run(job.child(HOOK_SECONDS), stdin=stdin)
        if code:
            words = without_escapes(job.output.text()).strip()[-_LAST_WORDS:]
            raise HookRefused(hook, words or ending(code))


@contextmanager
def _hooks_at(
    board: Board, workspace: Workspace, commit: str, head: str, job: Job
) -> Iterator[_Runner]:
    """The files and the index are the commit's. HEAD is on the quest's branch, at ``head``."""
    repository, source = workspace.repository, Path(workspace.source)
    project = parse_project_file(workspace.project_file)
    base = workspace.base or head
    origin = Origin(repository, project, base, source if source.is_dir() else None, workspace.port)
    with clean_checkout(board, origin, commit, job) as checkout:
        checkout.reset_files(job)  # A set-up that has just run may have edited files, or .git.
        branch = f"refs/heads/{workspace.branch or 'landing'}"
        git(checkout.top, "update-ref", branch, head)
        git(checkout.top, "symbolic-ref", "HEAD", branch)
        yield _Runner(board, checkout, repository, job)


def _hooks_folder(repository: Path) -> Path:
    return (repository / git_line(repository, "rev-parse", "--git-path", "hooks")).resolve()


def _has_hook(repository: Path, hook: Hook) -> bool:
    path = _hooks_folder(repository) / hook
    return path.is_file() and os.access(path, os.X_OK)


def _lend_hooks(repository: Path, top: Path) -> Path:
    """Where a clean checkout finds the person's hooks, whatever the change did to its own."""
    folder, source = _hooks_folder(repository), repository.resolve()
    # Husky's hooks, in _, run the scripts of the folder above.
    whole = folder.parent if folder.name == "_" else folder
    if whole.is_relative_to(shared_folder(repository)):
        copy = top / ".git" / "hooks"
    elif source in whole.parents:
        # At the same depth, a script finds the rest of the project where it expects to.
        copy = top / whole.parent.relative_to(source) / f".garnish-{whole.name}"
    else:
        return folder
    if copy.resolve() != copy:
        raise HookRefused("pre-commit", "the change puts a link in the place of the hooks")
    delete_folder(copy)
    shutil.copytree(whole, copy, ignore=_dangling)
    (copy / ".gitignore").write_text("*\n")
    return copy / folder.relative_to(whole)


def _dangling(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if not Path(folder, name).exists()]
