"""The project's set-up and tear-down commands: trusting them, and running them."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.records import field, updating
from garnish_tui.board.board import Board
from garnish_tui.board.confinement import context_for, policy_for
from garnish_tui.board.trust import trusted_project_commands
from garnish_tui.board.workspaces import PROJECT_FILE, Workspace
from garnish_tui.gates.check import CheckContext, run_check
from garnish_tui.gates.shell import ShellCheck
from garnish_tui.gates.verdict import Verdict
from garnish_tui.git.folders import shared_folder
from garnish_tui.git.own_repository import is_private_folder
from garnish_tui.git.run import git_entries, git_line
from garnish_tui.process.job import Job

SETUP_SECONDS = 30 * 60


class UntrustedSetup(Refusal):
    def __init__(self, common: Path, commands: Sequence[str]) -> None:
        self.common, self.commands = common, commands
        way_out = "a person must read them and run this with --trust"
        super().__init__(f"the commands of {PROJECT_FILE} are not trusted: {way_out}")


class SetupFailed(Refusal):
    def __init__(self, verdict: Verdict, what: str) -> None:
        self.output = verdict.output
        cause = verdict.summary if verdict.found in verdict.summary else None
        super().__init__(f"{what} failed: {cause or f'{verdict.summary} ({verdict.found})'}")


def require_trust(home: Path, common: Path, commands: Sequence[str]) -> None:
    """Trust is given for a repository, and for the exact text of a command."""
    trusted = trusted_project_commands(home, common)
    if unknown := [command for command in commands if command and command not in trusted]:
        raise UntrustedSetup(common, unknown)


def grant_trust(board: Board, shown: UntrustedSetup) -> None:
    board.person_only("trust commands")
    with updating(paths.setup_trust(board.home)) as record:
        record[str(shown.common)] = [*field(record, str(shown.common), []), *shown.commands]


def context_in(board: Board, workspace: Workspace, job: Job) -> CheckContext:
    top = Path(workspace.worktree)
    return context_for(board, top, workspace.variables(), policy_for(board, top, workspace), job)


def run_script(script: str, context: CheckContext, what: str = "the set-up") -> None:
    verdict = run_check(ShellCheck(script), context, SETUP_SECONDS)
    if verdict.status != "pass":
        raise SetupFailed(verdict, what)


def checkout_hook(repository: Path, top: Path) -> Path | None:
    """The person's post-checkout hook, as git would find it for a checkout of their repository."""
    folder = git_line(repository, "config", "--type=path", "core.hooksPath")
    if top != repository and is_private_folder(folder, repository):
        folder = ""  # The checkout has a copy.
    hook = (top / folder if folder else shared_folder(top) / "hooks") / "post-checkout"
    return hook if hook.is_file() and os.access(hook, os.X_OK) else None


def run_checkout_hook(hook: Path, commit: str, context: CheckContext) -> None:
    """With the arguments that git gives it for a new checkout."""
    script = shlex.join([str(hook), "0" * len(commit), commit, "1"])
    run_script(script, context, "the repository's post-checkout hook")


def untracked_paths(top: Path, *options: str) -> set[str]:
    """A folder with nothing tracked in it is one path, which ends with a slash."""
    listed = git_entries(top, "ls-files", "--others", "--directory", *options)
    return {path for path in map(os.fsdecode, listed) if "__pycache__" not in path}
