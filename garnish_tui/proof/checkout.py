"""Checkouts in which no agent has worked. They are kept warm, so that a set-up is paid for once."""

import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from garnish_tui.attempts import locks, setup
from garnish_tui.attempts.included import copy_included
from garnish_tui.attempts.submodules import check_out_submodules
from garnish_tui.base import paths
from garnish_tui.base.ports import free_port
from garnish_tui.base.records import field, read_record, updating
from garnish_tui.board.board import Board
from garnish_tui.board.confinement import checkout_policy, context_for
from garnish_tui.board.project_file import ProjectFile
from garnish_tui.board.workspaces import work_variables
from garnish_tui.gates.runners.known import MANIFEST
from garnish_tui.git.checkouts import common_folder, repository_path
from garnish_tui.git.folders import loan_of, note_loan, side_folder
from garnish_tui.git.own_repository import delete_checkout, loan_from, make_checkout
from garnish_tui.git.run import GitFailed, git, git_entries, try_git
from garnish_tui.git.worktrees import CHECKOUT_SECONDS, list_worktrees
from garnish_tui.process.job import Job
from garnish_tui.process.sandbox import Policy
from garnish_tui.proof.foreign_imports import ImportWatch
from quests_store.files import make_private

KEPT_WARM = 3  # For each repository. More are made only while these are all in use.


class Origin(NamedTuple):
    """What clean checkouts are made from."""

    repository: Path
    project: ProjectFile
    base: str  # The gates are told it.
    source: Path | None  # The person's checkout, whose included files are copied.
    taken_port: int = 0

    def setup_of(self, commit: str) -> str:
        """Equal for commits that can share a set-up."""
        hook = setup.checkout_hook(self.repository, self.repository)
        hook_text = hook.read_text(errors="replace") if hook else ""
        return _setup_fingerprint(self.repository, commit, hook_text + self.project.setup)


class CleanCheckout:
    """It holds only a commit's files, the included ones and what the set-up made."""

    def __init__(self, board: Board, top: Path, origin: Origin) -> None:
        self.top = top
        self.commit = ""
        self.made: list[str] = []  # By the set-up.
        self.imports = ImportWatch(top.parent / "bytecode", top, _others(board.home, origin, top))
        self.variables = work_variables(origin.base, free_port({origin.taken_port}), str(top))
        self.policy: Policy | None = None
        self._source = origin.source
        self._loan = loan_from(origin.repository)
        source = origin.source or origin.repository
        # What it borrows depends on the commit's submodules.
        self._confine = partial(
            checkout_policy, board, top, source, self._loan.common, origin.project.sandbox
        )

    def switch(self, commit: str, job: Job) -> None:
        """Take another commit's files, and drop what the gates wrote. The set-up stays."""
        if self.top.is_symlink():
            raise GitFailed("the clean checkout is gone")
        note_loan(self.top, self._loan)
        make_checkout(self.top, self._loan, commit, side_folder(self.top), cancel=job.cancel)
        spared = ("/" + re.sub(r"([\\*?\[ ])", r"\\\1", path) for path in self.made)
        clean = ("clean", "-qffdx", *(f"--exclude={path}" for path in spared))
        git(self.top, *clean, seconds=CHECKOUT_SECONDS)
        check_out_submodules(self.top, job.cancel)
        if self._source:
            copy_included(self._source, self.top)
        self.policy = self._confine()
        self.imports.forget_own_code()
        self.imports.foreign_import()
        self.commit = commit


@contextmanager
def clean_checkout(
    board: Board, origin: Origin, commit: str, job: Job, cold: bool = False
) -> Iterator[CleanCheckout]:
    """One that is at the commit and set up for it, and that no one else is using.

    A cold one is new, at a path that no run has used.
    """
    common = common_folder(origin.repository)
    script = origin.project.setup
    setup.require_trust(board.home, common, [script, origin.project.sandbox.line])
    wanted = origin.setup_of(commit)
    _clear_linked_worktrees(board.home, common)
    home, repository = board.home, origin.repository
    make_private(cache := paths.cache(home, "checkouts"))
    cache.chmod(stat.S_IRWXU)
    with _claim_new(home, repository) if cold else _claim(home, repository, wanted) as top:
        checkout = CleanCheckout(board, top, origin)
        made = _intact_setup(top, wanted)
        if made is None:
            _record(top).unlink(missing_ok=True)
        checkout.made = made or []
        try:
            checkout.switch(commit, job)
        except GitFailed:  # A gate or a kill has damaged it.
            _record(top).unlink(missing_ok=True)
            delete_checkout(top)
            made = None
            checkout.made = []
            checkout.switch(commit, job)
        source = origin.source or origin.repository
        checkout.policy = checkout_policy(board, top, source, common, origin.project.sandbox)
        if made is None:
            checkout.made = _set_up(board, checkout, origin, job)
            with updating(_record(top), durable=False) as stored:
                stored.update(setup=wanted, made=checkout.made)
        yield checkout


def checkouts_folder(home: Path, repository: Path) -> Path:
    return paths.cache(home, "checkouts", locks.short_hash(common_folder(repository))).resolve()


def _others(home: Path, origin: Origin, top: Path) -> list[Path]:
    """Every other checkout of the repository."""
    common = common_folder(origin.repository)
    made = (*paths.worktrees(home).resolve().glob("*/*"), *top.parent.parent.glob("*/*"))
    ours = [each for each in made if (loan := loan_of(each)) and loan.common == common]
    theirs = [each.path for each in list_worktrees(origin.repository)]
    return [each for each in (*theirs, *ours) if each != top]


def _clear_linked_worktrees(home: Path, common: Path) -> None:
    """A cache may hold clean checkouts of that kind, which the person's git lists."""
    cache = paths.cache(home, "checkouts").resolve()
    for top in (each.path for each in list_worktrees(common) if cache in each.path.parents):
        with locks.try_turn(home, "checkout", top) as is_ours:
            if is_ours:
                _record(top).unlink(missing_ok=True)
                delete_checkout(top)
                try_git(common, "worktree", "remove", "--force", "--force", str(top))


@contextmanager
def _claim(home: Path, repository: Path, wanted: str) -> Iterator[Path]:
    """A free checkout that is set up as wanted, or else an unused one, or else the oldest."""

    def top_of(number: int) -> Path:
        # Some tools go by the name of the folder that they run in.
        name = repository_path(repository).name
        return checkouts_folder(home, repository) / str(number) / name

    def preference(number: int) -> tuple[bool, float]:
        record = _record(top_of(number))
        age = record.stat().st_mtime if record.exists() else 0
        return read_record(record).get("setup") != wanted, age

    numbers = [*sorted(range(KEPT_WARM), key=preference)]
    for number in (numbers[n] if n < KEPT_WARM else n for n in count()):
        with locks.try_turn(home, "checkout", top_of(number)) as is_ours:
            if is_ours:
                yield top_of(number)
                return


@contextmanager
def _claim_new(home: Path, repository: Path) -> Iterator[Path]:
    folder = checkouts_folder(home, repository) / secrets.token_hex(6)
    top = folder / repository_path(repository).name
    try:
        yield top
    finally:
        delete_checkout(top)
        shutil.rmtree(folder, ignore_errors=True)


def _intact_setup(top: Path, wanted: str) -> list[str] | None:
    """The paths that the wanted set-up made here. None if it has to run again."""
    record = read_record(_record(top))
    made = [str(path) for path in field(record, "made", [])]
    is_intact = record.get("setup") == wanted and all(os.path.lexists(top / path) for path in made)
    return made if is_intact else None


def _set_up(board: Board, checkout: CleanCheckout, origin: Origin, job: Job) -> list[str]:
    """Returns the paths that it made."""
    hook, script = setup.checkout_hook(origin.repository, checkout.top), origin.project.setup
    if not (hook or script):
        return []
    stage = job.stage
    before = setup.untracked_paths(checkout.top)
    job.begin("setting up a clean checkout", board.clock(), is_worth_watching=True)
    context = context_for(board, checkout.top, checkout.variables, checkout.policy, job)
    if hook:
        setup.run_checkout_hook(hook, checkout.commit, context)
    if script:
        setup.run_script(script, context)
    job.begin(stage, board.clock())
    return sorted(setup.untracked_paths(checkout.top) - before)


@lru_cache(maxsize=8)
def _setup_fingerprint(repository: Path, commit: str, script: str) -> str:
    """It covers the command, the project's manifests, and any file that the command names."""
    entries = git_entries(repository, "ls-tree", "-r", "--full-tree", commit) if script else []
    named = {word.removeprefix("./") for word in re.findall(r"[\w./-]+", script)}
    pairs = (os.fsdecode(entry).partition("\t") for entry in entries)
    inputs = [(facts, path) for facts, _, path in pairs if path in named or MANIFEST.search(path)]
    return locks.short_hash((script, inputs))


def _record(top: Path) -> Path:
    return top.parent / "set-up.json"
