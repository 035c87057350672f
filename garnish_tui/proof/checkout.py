"""Checkouts in which no agent has worked, and in which a gate says what it would in a new clone.

A cold one is new. A warm one keeps its dependencies, and nothing that was built from a commit.
"""

import os
import re
import secrets
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from garnish_tui.attempts import locks, setup
from garnish_tui.attempts.included import copy_included
from garnish_tui.attempts.submodules import check_out_submodules
from garnish_tui.base import disk_cache, paths, records
from garnish_tui.base.ports import free_port
from garnish_tui.board.board import Board
from garnish_tui.board.confinement import checkout_policy, context_for
from garnish_tui.board.project_file import ProjectFile
from garnish_tui.board.workspaces import work_variables
from garnish_tui.git.checkouts import common_folder, is_checkout, repository_path, submodule_commits
from garnish_tui.git.folders import loan_of, note_loan, side_folder
from garnish_tui.git.own_repository import delete_checkout, loan_from, make_checkout
from garnish_tui.git.run import GitFailed, git, git_entries, try_git
from garnish_tui.git.worktrees import CHECKOUT_SECONDS, delete_folder, list_worktrees
from garnish_tui.process.job import Job
from garnish_tui.process.sandbox import Policy
from garnish_tui.proof import installed
from garnish_tui.proof.foreign_imports import ImportWatch
from garnish_tui.proof.setup_inputs import Fingerprint, fingerprint
from quests_store.files import make_private

KEPT_WARM = 3  # For each repository. More are made only while these are all in use.
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")


class Origin(NamedTuple):
    """What clean checkouts are made from."""

    repository: Path
    project: ProjectFile
    base: str  # The gates are told it.
    source: Path | None  # The person's checkout, whose included files are copied.
    taken_port: int = 0

    def setup_of(self, commit: str) -> str:
        """Equal for commits that can share their dependencies."""
        return self.fingerprint(commit).dependencies

    def fingerprint(self, commit: str) -> Fingerprint:
        hook = setup.checkout_hook(self.repository, self.repository)
        hook_text = hook.read_text(errors="replace") if hook else ""
        return fingerprint(self.repository, commit, hook_text + self.project.setup)


class _SetUp(NamedTuple):
    """What the last set-up in a checkout was seen to do."""

    dependencies: str = ""
    manifests: str = ""
    holds_for: Literal["one run", "same manifests", "same dependencies"] = "one run"
    kept: Sequence[str] = ()


class CleanCheckout:
    """It holds only a commit's files, the included ones and what a set-up makes of them."""

    def __init__(self, board: Board, top: Path, origin: Origin, set_up_for: str) -> None:
        self.top = top
        self.commit = ""
        self.setup_failure: setup.SetupFailed | None = None  # On the present commit.
        self.imports = ImportWatch(top.parent / "bytecode", top, _others(board.home, origin, top))
        self.variables = work_variables(origin.base, free_port({origin.taken_port}), str(top))
        self.policy: Policy | None = None
        self._board = board
        self._origin = origin
        self._set_up_for = set_up_for
        self._loan = loan_from(origin.repository)
        self._last = records.load(_record(top), _SetUp)
        self._inventory: Mapping[str, str] = disk_cache.load(self._inventory_file, "") or {}

    def switch(self, commit: str, job: Job) -> None:
        """Take another commit's files, and drop all that was built or that the gates wrote.

        A mix of two commits may not build. Its gates then run with no build, as they would by hand.
        """
        self.setup_failure = None
        if not self._has_dependencies():
            self._set_up_anew(self._set_up_for, job)
            if commit == self._set_up_for:
                return
        self._take(commit, job)
        if not self._needs_setup():
            return
        try:
            if not self._set_up_again(job):
                self._set_up_anew(commit, job)
        except setup.SetupFailed as failure:
            if commit == self._set_up_for or job.cancel.is_set():
                raise
            self.setup_failure = failure

    def reset_files(self, job: Job) -> None:
        """Give it a new repository, and the commit's tracked files."""
        note_loan(self.top, self._loan)
        make_checkout(self.top, self._loan, self.commit, side_folder(self.top), cancel=job.cancel)

    @property
    def _inventory_file(self) -> Path:
        return self.top.parent / "installed.cache"

    def _has_dependencies(self) -> bool:
        if self._last.dependencies != self._origin.setup_of(self._set_up_for):
            return False
        if bool(self._last.kept) != bool(self._inventory) or self.top.is_symlink():
            return False
        return installed.restore(self.top, self._last.kept, self._inventory)

    def _needs_setup(self) -> bool:
        if self._last.holds_for == "same manifests":  # An editable install has the version in it.
            now = self._origin.fingerprint(self.commit)
            return now.dependencies == self._last.dependencies and now.exact != self._last.manifests
        return self._last.holds_for == "one run"

    def _take(self, commit: str, job: Job) -> None:
        origin, top = self._origin, self.top
        self.commit = commit
        self.reset_files(job)
        targets = installed.cargo_targets(top, setup.untracked_paths(top))
        _clean(top, [*self._last.kept, *targets])
        for name in targets:
            installed.strip_cargo_target(top / name)
        check_out_submodules(top, job.cancel)
        for inner in _submodules(top):
            _clean(top / inner, [n[len(inner) :] for n in self._last.kept if n.startswith(inner)])
        if origin.source:
            copy_included(origin.source, top)
        # Cargo and uv go by times, so what they built elsewhere or earlier must look out of date.
        has_environment = any(installed.is_environment(top, name) for name in self._last.kept)
        is_current = has_environment and not self._needs_setup()
        _touch(top, (".rs",) if is_current else (".rs", *_PYTHON_MANIFESTS))
        source = origin.source or origin.repository
        allowed = origin.project.sandbox
        self.policy = checkout_policy(self._board, top, source, self._loan.common, allowed)
        self.imports.forget_own_code()
        self.imports.foreign_import()

    def _set_up_anew(self, commit: str, job: Job) -> None:
        self._forget_setup()
        if self.top.is_symlink():
            delete_checkout(self.top)
        delete_folder(self.imports.bytecode)
        self._take(commit, job)
        self._set_up(job)

    def _set_up_again(self, job: Job) -> bool:
        """With the dependencies in place. False if the set-up cannot cope with finding them."""
        kept = self._last.kept
        own = installed.own_installs(self.top, kept)
        _record(self.top).unlink(missing_ok=True)
        for install in own:
            install.remove(self.top)
        if any(install.is_copy for install in own):
            delete_folder(self.imports.bytecode)
        for built in installed.built_among_packages(self.top, kept):
            delete_folder(built)
        built_before = self._last.holds_for == "one run"
        try:
            self._set_up(job)
        except setup.SetupFailed:
            self._forget_setup()
            if kept and not job.cancel.is_set():
                return False
            raise
        has_skipped = built_before and self._last.holds_for != "one run"
        return not has_skipped and len(installed.own_installs(self.top, kept)) >= len(own)

    def _set_up(self, job: Job) -> None:
        top, board, origin = self.top, self._board, self._origin
        hook, script = setup.checkout_hook(origin.repository, top), origin.project.setup
        made: set[str] = set()
        if hook or script:
            stage = job.stage
            before = _differing_paths(top) - {*self._last.kept}
            before -= {*installed.cargo_targets(top, before)}
            job.begin("setting up a clean checkout", board.clock(), is_worth_watching=True)
            context = context_for(board, top, self.variables, self.policy, job)
            try:
                if hook:
                    setup.run_checkout_hook(hook, self.commit, context)
                if script:
                    setup.run_script(script, context)
            finally:
                job.begin(stage, board.clock())
            made = _differing_paths(top) - before
        self._note_setup(made)

    def _note_setup(self, made: set[str]) -> None:
        top = self.top
        kept = sorted(name for name in made if installed.is_installed(top, name))
        own = installed.own_installs(top, kept)
        now = self._origin.fingerprint(self.commit)
        last = _SetUp(now.dependencies, now.exact, "same dependencies", kept)
        if (
            made.difference(kept)
            or any(install.is_copy for install in own)
            or installed.built_among_packages(top, kept)
            or (self._origin.project.setup and not kept)  # Then its work is out of sight.
        ):
            last = last._replace(holds_for="one run")
        elif own:
            last = last._replace(holds_for="same manifests")
        # Git puts a tracked lock file back.
        untracked = _differing_paths(top, with_edits=False) if kept else set()
        self._last = last._replace(kept=[name for name in kept if name in untracked])
        self._inventory = installed.inventory_of(top, self._last.kept)
        disk_cache.save(self._inventory_file, "", self._inventory)
        records.edit(_record(top), _SetUp, lambda _: self._last, durable=False)

    def _forget_setup(self) -> None:
        _record(self.top).unlink(missing_ok=True)
        self._last = _SetUp()


@contextmanager
def clean_checkout(
    board: Board, origin: Origin, commit: str, job: Job, cold: bool = False
) -> Iterator[CleanCheckout]:
    """One that is at the commit and set up for it, and that no one else is using.

    A cold one is new, at a path that no run has used, and is removed afterwards.
    """
    home, repository = board.home, origin.repository
    common = common_folder(repository)
    setup.require_trust(home, common, [origin.project.setup, origin.project.sandbox.line])
    _clear_linked_worktrees(home, common)
    make_private(cache := paths.cache(home, "checkouts"))
    cache.chmod(stat.S_IRWXU)
    _clear_cold_checkouts(home, repository)
    wanted = origin.setup_of(commit)
    with _claim_new(home, repository) if cold else _claim(home, repository, wanted) as top:
        checkout = CleanCheckout(board, top, origin, commit)
        try:
            checkout.switch(commit, job)
        except GitFailed:  # A gate or a kill has damaged it.
            _record(top).unlink(missing_ok=True)
            delete_checkout(top)
            checkout = CleanCheckout(board, top, origin, commit)
            checkout.switch(commit, job)
        yield checkout


def checkouts_folder(home: Path, repository: Path) -> Path:
    return paths.cache(home, "checkouts", locks.short_hash(common_folder(repository))).resolve()


def _clean(top: Path, spared: Sequence[str]) -> None:
    patterns = ("/" + re.sub(r"([\\*?\[ ])", r"\\\1", path) for path in spared)
    options = (f"--exclude={pattern}" for pattern in patterns)
    git(top, "clean", "-qffdx", *options, seconds=CHECKOUT_SECONDS)


def _touch(top: Path, endings: tuple[str, ...]) -> None:
    for name in map(os.fsdecode, git_entries(top, "ls-files")):
        if name.endswith(endings):
            with suppress(OSError):
                os.utime(top / name, follow_symlinks=False)


def _submodules(top: Path) -> Iterator[str]:
    """At any depth. Each path ends with a slash."""
    for path in submodule_commits(top) if (top / ".gitmodules").is_file() else ():
        if (top / path).resolve() == top / path and is_checkout(top / path):
            yield f"{path}/"
            yield from (f"{path}/{inner}" for inner in _submodules(top / path))


def _differing_paths(top: Path, *, with_edits: bool = True) -> set[str]:
    options = ["--modified"] if with_edits else []
    folders = ("", *_submodules(top))
    found = {
        each + name for each in folders for name in setup.untracked_paths(top / each, *options)
    }
    return found - {each.rstrip("/") for each in folders}


def _others(home: Path, origin: Origin, top: Path) -> list[Path]:
    """Every other checkout of the repository that lasts."""
    common = common_folder(origin.repository)
    warm = checkouts_folder(home, origin.repository).glob("*/*")
    made = (*paths.worktrees(home).resolve().glob("*/*"), *warm)
    ours = [each for each in made if (loan := loan_of(each)) and loan.common == common]
    # With no quest, the repository only borrows from the person's.
    owners = {origin.repository, *(s for s in [origin.source] if s and is_checkout(s))}
    theirs = [each.path for owner in sorted(owners) for each in list_worktrees(owner)]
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


def _clear_cold_checkouts(home: Path, repository: Path) -> None:
    """A kill leaves them behind."""
    for slot in checkouts_folder(home, repository).glob("cold-*"):
        with locks.try_turn(home, "checkout", slot) as is_ours:
            if is_ours:
                delete_folder(slot)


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
        return records.load(record, _SetUp).dependencies != wanted, age

    numbers = [*sorted(range(KEPT_WARM), key=preference)]
    for number in (numbers[n] if n < KEPT_WARM else n for n in count()):
        with locks.try_turn(home, "checkout", top_of(number)) as is_ours:
            if is_ours:
                yield top_of(number)
                return


@contextmanager
def _claim_new(home: Path, repository: Path) -> Iterator[Path]:
    """Some tools keep results by path, outside the checkout, so no path is used twice."""
    for number in count():
        slot = checkouts_folder(home, repository) / f"cold-{number}"
        with locks.try_turn(home, "checkout", slot) as is_ours:
            if is_ours:
                try:
                    yield slot / secrets.token_hex(6) / repository_path(repository).name
                finally:
                    with suppress(OSError):  # The next claim tries again.
                        delete_folder(slot)
                return


def _record(top: Path) -> Path:
    return top.parent / "set-up.json"
