"""Making a commit as the person's own ``git commit`` would: their hooks, name and signature."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.workspaces import Workspace
from garnish_tui.git.history import make_commit
from garnish_tui.git.run import GitFailed
from garnish_tui.landing.commit_hooks import run_commit_hooks
from garnish_tui.process.job import Job

# Some releases of git keep gpg's own words to themselves.
_LOCKED_KEY = re.compile("passphrase|pinentry|ioctl|/dev/tty|gpg failed to sign", re.IGNORECASE)


class NeedsTerminal(Refusal):
    """Signing may have to ask. A front end can hand its terminal to the same command."""

    def __init__(self, cause: GitFailed) -> None:
        way_out = "run this in a terminal, or unlock the key in its agent (ssh-add, gpg-agent)"
        otherwise = "If it needs none, check user.name, user.email and signing with `git config`"
        problem = f"signing failed with no way to ask for a passphrase ({cause})"
        super().__init__(f"{problem}: {way_out}. {otherwise}")


def commit_as_person(
    board: Board, workspace: Workspace, tree: str, parents: Sequence[str], message: str, job: Job
) -> str:
    """It moves no ref. A hook may rewrite files, so prove the tree of the commit that it returns.

    Of the workspace it needs only ``source``, ``common`` and ``project_file``.
    Raises ``HookRefused`` and ``NeedsTerminal``.
    """
    accepted = run_commit_hooks(board, workspace, tree, parents[0], message, job)
    return sign_commit(workspace.repository, accepted.tree, parents, accepted.message, job)


def sign_commit(repository: Path, tree: str, parents: Sequence[str], message: str, job: Job) -> str:
    """For what the hooks have accepted. It is signed if the person's settings say so."""
    with as_the_person(job):
        return make_commit(repository, tree, parents, message, {}, may_ask=job.has_terminal)


@contextmanager
def as_the_person(job: Job) -> Iterator[None]:
    try:
        yield
    except GitFailed as error:
        if _LOCKED_KEY.search(error.said) and not job.has_terminal:
            raise NeedsTerminal(error) from None
        if not re.search("sign|key|ident|email", error.said.replace("signal", "")):
            raise
        advice = "check user.name, user.email and signing with `git config`"
        raise Refusal(f"git cannot make the commit ({error}): {advice}") from None
