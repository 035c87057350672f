"""Making a new checkout fit to run: included files, submodules and the project's set-up command."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.git import git, git_entries, try_git
from garnish_tui.base.records import field, read_record, updating
from garnish_tui.board.board import Board
from garnish_tui.board.workspaces import PROJECT_FILE
from garnish_tui.gates.check import CheckContext, run_check
from garnish_tui.gates.shell import ShellCheck
from garnish_tui.gates.verdict import Verdict
from garnish_tui.process.job import Job
from quests_store.text_files import read_text

INCLUDE_FILE = ".worktreeinclude"
SETUP_SECONDS = 30 * 60
_PARTIAL = ".garnish-copy"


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
    trusted = field(read_record(paths.setup_trust(home)), str(common), [])
    if unknown := [command for command in commands if command not in trusted]:
        raise UntrustedSetup(common, unknown)


def grant_trust(board: Board, shown: UntrustedSetup) -> None:
    board.person_only("trust commands")
    with updating(paths.setup_trust(board.home)) as record:
        record[str(shown.common)] = [*field(record, str(shown.common), []), *shown.commands]


def run_script(script: str, top: Path, variables: Mapping[str, str], job: Job) -> None:
    if not script:
        return
    verdict = run_check(ShellCheck(script), CheckContext(top, job, variables), SETUP_SECONDS)
    if verdict.status != "pass":
        raise SetupFailed(verdict)


def update_submodules(top: Path, job: Job, *options: str) -> None:
    if (top / ".gitmodules").exists():
        update = ("submodule", "update", "--init", "--recursive", *options)
        git(top, *update, seconds=SETUP_SECONDS, cancel=job.cancel)


def copy_included(source: Path, top: Path) -> list[str]:
    """Copy the ignored files that the person's checkout names, unless they are there already."""
    copied = []
    for name in included_files(source):
        # A link among its folders would lead the copy out of the checkout.
        folder = (top / name).parent
        if os.path.lexists(top / name) or not folder.resolve().is_relative_to(top.resolve()):
            continue
        folder.mkdir(parents=True, exist_ok=True)
        # It gets its name last, so that a copy that was cut off is made again.
        (partial := folder / _PARTIAL).unlink(missing_ok=True)
        shutil.copy2(source / name, partial, follow_symlinks=False)
        partial.rename(top / name)
        copied.append(name)
    return copied


def untracked_paths(top: Path, *options: str) -> set[str]:
    """A folder with nothing tracked in it is one path, which ends with a slash."""
    listed = git_entries(top, "ls-files", "--others", "--directory", *options)
    return {path for path in map(os.fsdecode, listed) if "__pycache__" not in path}


def included_files(source: Path, top: Path | None = None) -> list[str]:
    """The ignored files that the person's checkout names, there or in another checkout."""
    if not (patterns := source / INCLUDE_FILE).is_file():
        return []
    try:
        lines = read_text(patterns).splitlines()
    except UnicodeDecodeError:
        raise Refusal(f"{INCLUDE_FILE} is not UTF-8 text: save it as UTF-8") from None
    options = [f"--exclude={line.strip()}" for line in lines if line.strip()[:1] not in ("", "#")]
    if not options:
        return []
    named = git(top or source, "ls-files", "-z", "--others", "--ignored", *options)
    ignored = try_git(top or source, "check-ignore", "-z", "--stdin", feed=named).stdout
    names = [name for name in os.fsdecode(ignored).split("\0") if name and name[-1] != "/"]
    # A copied virtual environment would go on importing the code of the person's checkout.
    environments = tuple(n.removesuffix("pyvenv.cfg") for n in names if n.endswith("/pyvenv.cfg"))
    return [name for name in names if not name.startswith(environments)]
