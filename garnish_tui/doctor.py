"""The checks of ``garnish doctor``. Each is independent, and changes none of the user's files."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from garnish_tui.attempts.doctor import examine_workspaces
from garnish_tui.base import paths
from garnish_tui.base.config import read_config
from garnish_tui.base.config_values import BadConfig
from garnish_tui.base.errors import EXPECTED, Fault, explain
from garnish_tui.base.home import abbreviate
from garnish_tui.base.records import field, parse_record, version_of
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.learn.doctor import learning_checks
from quests_store import rules, triage
from quests_store.folder import read
from quests_store.model import Quest

_RECORDS = (
    *("*.json", "runtime/*.json", "trust/*.json", "sessions/*.json"),
    *("history/*/*.json", "agent/garnish/*.json"),
    *("workspaces/*.json", "trust/projects/*.json", "loops/*.json"),
)

Check = Callable[[], Iterator[Fault]]


def examine(board: Board) -> dict[str, list[Fault]]:
    """The faults by subject."""
    checks: list[tuple[str, Check]] = [(name, partial(c, board)) for name, c in CHECKS.items()]
    checks += learning_checks(board.home)
    results: dict[str, list[Fault]] = {}
    for subject, check in checks:
        results.setdefault(subject, []).extend(_faults(check))
    return results


def error_log_with_entries(home: Path) -> Path | None:
    """The log of background failures, unless it is empty. They were retried, so it is no fault."""
    with suppress(OSError):
        return log if (log := paths.error_log(home)).stat().st_size else None
    return None


def _faults(check: Check) -> Iterator[Fault]:
    try:
        yield from check()
    except EXPECTED as error:
        yield Fault(explain(error), "Put that right, then run `garnish doctor` again.")


def _settings(board: Board) -> Iterator[Fault]:
    try:
        read_config(board.home)
    except BadConfig as error:
        for problem in error.problems:
            yield Fault(problem, "Mend that line, or delete it to get the default.")


def _quests(board: Board) -> Iterator[Fault]:
    quests: dict[Path, Quest] = {}
    for path in board.folder.files():
        try:
            quests[path] = read(path)
        except EXPECTED as error:
            way = f"Mend {abbreviate(path)} or move it away."
            if board.folder.history(path.stem).numbers():
                way += f" `garnish quest history {path.stem}` lists the revisions to restore."
            yield Fault(explain(error), way)
    known = {name for path, quest in quests.items() for name in (path.stem, quest.id)}
    for path, quest in quests.items():
        edit = f"`garnish quest edit {path.stem}`"
        invalid = [*rules.problems(quest), *triage.new_problems(None, quest)]
        for problem in (*invalid, *views.check_warnings(quest)):
            yield Fault(f"{path.name}: {problem}", f"Mend it with {edit}.")
        for name in triage.dependencies_of(quest):
            if name not in known:
                yield Fault(
                    f"{path.name} depends on {name}, which is missing, so it stays blocked",
                    f"Restore {name}, or take it out of depends_on with {edit}.",
                )


def _records(board: Board) -> Iterator[Fault]:
    for path in sorted(path for pattern in _RECORDS for path in board.home.glob(pattern)):
        with suppress(FileNotFoundError):
            if (record := parse_record(path.read_bytes())) is None:
                yield Fault(f"{abbreviate(path)} is damaged", "Delete it: Garnish ignores it.")
            elif field(record, "version", 0) > version_of(path):
                problem = f"{abbreviate(path)} was written by a newer Garnish"
                yield Fault(problem, "Upgrade Garnish.")


CHECKS = {
    "config.yml": _settings,
    "quests": _quests,
    "records": _records,
    "workspaces": examine_workspaces,
}
