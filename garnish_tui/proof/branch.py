"""Proving the checkout that a person stands in, with no quest. Its repository is only read."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from garnish_tui.attempts import locks
from garnish_tui.attempts.recognise import usual_commands
from garnish_tui.attempts.setup import require_trust
from garnish_tui.attempts.snapshot import private_store, take_snapshot
from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.records import updating
from garnish_tui.board import trust
from garnish_tui.board.board import Board
from garnish_tui.board.edit.new_quest import gates_from
from garnish_tui.board.project_file import ProjectFile, project_file_at
from garnish_tui.board.workspaces import PROJECT_FILE, Workspace
from garnish_tui.gates.outline import judges_files
from garnish_tui.gates.runners.runner import Found
from garnish_tui.git.checkouts import checkout_of, common_folder, repository_path, subfolder_of
from garnish_tui.git.folders import git_folder, loan_of
from garnish_tui.git.fork_point import ForkPoint, fork_point
from garnish_tui.git.own_repository import loan_from, make_repository
from garnish_tui.git.run import git_line
from garnish_tui.git.worktrees import delete_folder
from garnish_tui.process.job import Job
from garnish_tui.proof.checkout import Origin
from garnish_tui.proof.examine import Proved, Subject, prove_commit
from quests_store.files import make_private
from quests_store.model import Gate, Quest
from quests_store.triage import claims_behaviour, suggest_kind, with_key


class Branch(NamedTuple):
    """What is to be proved, and how. Nothing has run yet."""

    top: Path
    fork: ForkPoint
    project: ProjectFile  # The base's, with the set-up that was found if it needs one.
    subfolder: str  # Where the gates run.
    gates: Sequence[Gate]
    skipped: Sequence[Gate]  # They do not judge a commit's files.
    found_in: str  # The file that gave the gates. Empty if they were typed.

    @property
    def setup_commands(self) -> list[str]:
        return [*filter(None, (self.project.setup, self.project.sandbox.line))]

    def suggested_kind(self) -> str:
        """A kind that need turn nothing green, if the subject of every commit suggests one."""
        log = ("log", "--no-merges", "--no-show-signature", "--format=%s")
        subjects = git_line(self.top, *log, f"{self.fork.commit}..HEAD", "--").splitlines()
        kinds = [suggest_kind(subject) for subject in subjects]
        if not kinds or any(claims_behaviour(_quest("", [], kind)) for kind in kinds):
            return ""
        return kinds[0] if len({*kinds}) == 1 else "chore"


def read_branch(board: Board, base: str | None, typed: Sequence[str]) -> Branch:
    here = board.cwd.resolve()
    if (top := checkout_of(here)) is None:
        raise Refusal(f"{abbreviate(here)} is not in git: run this in a checkout of your project")
    if loan_of(top):
        raise Refusal("this checkout is Garnish's own: prove its quest with `garnish quest prove`")
    fork = fork_point(top, base)
    project = project_file_at(top, fork.commit) or ProjectFile()
    folder, found = (top, Found(PROJECT_FILE, project.gates)) if project.gates else _find(top, here)
    if found.setup and not project.setup:
        way_in = "" if folder == top else f"cd {shlex.quote(f'./{subfolder_of(folder)}')} && "
        project = project.model_copy(update={"setup": way_in + found.setup})
    gates = gates_from(typed or found.gates)
    runnable = [*filter(judges_files, gates)]
    if not runnable:
        lack = "no gate judges a commit's files" if gates else "no test command was found"
        raise Refusal(f"{lack}: name one, as in --gate 'make test'")
    skipped = [gate for gate in gates if gate not in runnable]
    subfolder = subfolder_of(here if typed else folder)
    return Branch(top, fork, project, subfolder, runnable, skipped, "" if typed else found.source)


def require_trust_in(board: Board, branch: Branch) -> None:
    """The gates that a person typed are their own. Those that an agent typed are not."""
    theirs = branch.gates if branch.found_in or board.caller else ()
    checks = [gate.check for gate in theirs if trust.needs_trust(gate.check)]
    require_trust(board.home, common_folder(branch.top), [*branch.setup_commands, *checks])


def prove_branch(board: Board, branch: Branch, kind: str, job: Job) -> Proved:
    """With its uncommitted work. Only caches and the log of commands remain of it."""
    require_trust_in(board, branch)
    top, base = branch.top, branch.fork.commit
    key = f"branch-{locks.short_hash(top)}"
    job.begin("proving", board.clock())
    with locks.turn(board.home, "quest", key, job.cancel):
        repository = _borrowing_repository(board.home, top, base, key)
        store = private_store(repository / ".git" / "objects", top)
        snapshot = take_snapshot(board.home, Workspace(folder=str(top), base=base), store)
        commit = replace(snapshot, top=repository).commit()
        origin = Origin(repository, branch.project, base, source=top)
        subject = Subject(origin, branch.subfolder, commit, snapshot.tree)
        with _lent_trust(board.home, key, repository, branch):
            return prove_commit(board, key, _quest(key, branch.gates, kind), subject, job)


def _quest(key: str, gates: Sequence[Gate], kind: str) -> Quest:
    return with_key(Quest(id=key, status="active", gates=tuple(gates)), "kind", kind)


def _find(top: Path, here: Path) -> tuple[Path, Found]:
    """In a monorepo, the first project on the way down to where the person stands."""
    way = [folder for folder in (here, *here.parents) if folder.is_relative_to(top)]
    each = ((folder, usual_commands(folder)) for folder in reversed(way))
    return next(((folder, found) for folder, found in each if found.gates), (top, Found()))


def _borrowing_repository(home: Path, top: Path, base: str, key: str) -> Path:
    """It takes the objects that a proof makes. Its path stays, so its checkouts stay warm."""
    folder = paths.cache(home, "branches", key).resolve()
    delete_folder(folder)
    make_private(folder)
    repository = folder / "repository" / repository_path(top).name
    loan = loan_from(top)
    make_repository(repository, loan, base, folder / "notes", branch="")
    # A linked worktree may have copies of the submodules of its own.
    modules = [git_folder(top) / "modules", loan.common / "modules"]
    for name, places in (("lfs", [loan.lfs]), ("modules", modules)):
        if theirs := next(filter(Path.is_dir, places), None):
            (repository / ".git" / name).symlink_to(theirs)
    return repository


@contextmanager
def _lent_trust(home: Path, key: str, repository: Path, branch: Branch) -> Iterator[None]:
    """A bench asks by quest and by repository, and these two last only as long as the proof."""
    common = str(common_folder(repository))
    try:
        trust.trust_commands(home, key, (gate.check for gate in branch.gates))
        with updating(paths.setup_trust(home)) as record:
            record[common] = branch.setup_commands
        yield
    finally:
        trust.trust_path(home, key).unlink(missing_ok=True)
        with updating(paths.setup_trust(home)) as record:
            record.pop(common, None)
