"""The project's set-up and tear-down commands: trusting them, and running them."""

import os
from collections.abc import Sequence
from pathlib import Path

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.git import git, git_entries
from garnish_tui.base.records import field, updating
from garnish_tui.board.board import Board
from garnish_tui.board.confinement import context_for, policy_for
from garnish_tui.board.trust import trusted_project_commands
from garnish_tui.board.workspaces import PROJECT_FILE, Workspace
from garnish_tui.gates.check import CheckContext, run_check
from garnish_tui.gates.shell import ShellCheck
from garnish_tui.gates.verdict import Verdict
from garnish_tui.process.job import Job

SETUP_SECONDS = 30 * 60


class UntrustedSetup(Refusal):
    def __init__(self, common: Path, commands: Sequence[str]) -> None:
        self.common, self.commands = common, commands
        way_out = "a person must read them and run this with --trust"
        super().__init__(f"the commands of {PROJECT_FILE} are not trusted: {way_out}")


class SetupFailed(Refusal):
    def __init__(self, verdict: Verdict) -> None:
        self.output = verdict.output
        cause = verdict.summary if verdict.found in verdict.summary else None
        super().__init__(f"the set-up failed: {cause or f'{verdict.summary} ({verdict.found})'}")


def require_trust(home: Path, common: Path, commands: Sequence[str]) -> None:
    """Trust is given for a repository, and for the exact text of a command."""
    trusted = trusted_project_commands(home, common)
    if unknown := [command for command in commands if command and command not in trusted]:
        raise UntrustedSetup(common, unknown)


def grant_trust(board: Board, shown: UntrustedSetup) -> None:
    board.person_only("trust commands")
    with updating(paths.setup_trust(board.home)) as record:
        record[str(shown.common)] = [*field(record, str(shown.common), []), *shown.commands]


def run_in_workspace(board: Board, script: str, workspace: Workspace, job: Job) -> None:
    top = Path(workspace.worktree)
    policy = policy_for(board, top, workspace)
    run_script(script, context_for(board, top, workspace.variables(), policy, job))


def run_script(script: str, context: CheckContext) -> None:
    verdict = run_check(ShellCheck(script), context, SETUP_SECONDS)
    if verdict.status != "pass":
        raise SetupFailed(verdict)


def update_submodules(top: Path, job: Job, *options: str) -> None:
    if (top / ".gitmodules").exists():
        update = ("submodule", "update", "--init", "--recursive", *options)
        git(top, *update, seconds=SETUP_SECONDS, cancel=job.cancel)


def untracked_paths(top: Path, *options: str) -> set[str]:
    """A folder with nothing tracked in it is one path, which ends with a slash."""
    listed = git_entries(top, "ls-files", "--others", "--directory", *options)
    return {path for path in map(os.fsdecode, listed) if "__pycache__" not in path}
