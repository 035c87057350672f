"""The checks of ``garnish doctor``. Each is independent, and changes none of the user's files."""

import asyncio
import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from garnish_tui.agents.adapter import DEFAULT_COURSE_AGENT
from garnish_tui.agents.course_adapter import RUN_INIT, DoctorCheck, Finding, course_adapters
from garnish_tui.attempts.doctor import examine_workspaces
from garnish_tui.base import paths
from garnish_tui.base.config import read_config
from garnish_tui.base.config_values import BadConfig
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.home import abbreviate
from garnish_tui.base.records import VERSION, field
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.learn.campaign import folders
from garnish_tui.learn.campaign.packs.library import read_library
from garnish_tui.learn.campaign.progress.agent_events import read_agent_events
from garnish_tui.learn.course import init, sandbox_repo
from garnish_tui.learn.labs.docker.doctor import check_up
from quests_store import rules, triage
from quests_store.folder import read
from quests_store.model import Quest

_RECORDS = (
    *("*.json", "runtime/*.json", "trust/*.json", "sessions/*.json"),
    *("history/*/*.json", "agent/garnish/*.json"),
    *("workspaces/*.json", "trust/projects/*.json"),
)


class DockerReport(NamedTuple):
    findings: list[Finding]
    advice: tuple[str, ...]
    removed: tuple[str, ...]


Check = Callable[[Board], Iterator[Finding]]


def examine(board: Board) -> dict[str, list[Finding]]:
    """The findings by subject. The course is checked only after `garnish init` has run."""
    checks: list[tuple[str, Check]] = [*CHECKS.items()]
    if folders.is_set_up(board.home) or paths.course_setup(board.home).exists():
        checks += [*_adapter_checks(), ("agent", _agent), ("sandbox", _sandbox)]
    results: dict[str, list[Finding]] = {}
    for subject, check in checks:
        results.setdefault(subject, []).extend(_findings(check, board))
    return results


def error_log_with_entries(home: Path) -> Path | None:
    """The log of background failures, unless it is empty. They were retried, so it is no fault."""
    with suppress(OSError):
        return log if (log := paths.error_log(home)).stat().st_size else None
    return None


def examine_docker(cleanup: bool) -> DockerReport:
    """Docker is optional, so the only fault is a clean-up that was asked for and failed."""
    advice, removed, stuck = asyncio.run(check_up(cleanup))
    repair = "Put that right, then run `garnish doctor --cleanup` again."
    return DockerReport([Finding(problem, repair) for problem in stuck], advice, removed)


def _findings(check: Check, board: Board) -> Iterator[Finding]:
    try:
        yield from check(board)
    except EXPECTED as error:
        yield Finding(explain(error), "Put that right, then run `garnish doctor` again.")


def _settings(board: Board) -> Iterator[Finding]:
    try:
        read_config(board.home)
    except BadConfig as error:
        for problem in error.problems:
            yield Finding(problem, "Mend that line, or delete it to get the default.")


def _quests(board: Board) -> Iterator[Finding]:
    quests: dict[Path, Quest] = {}
    for path in board.folder.files():
        try:
            quests[path] = read(path)
        except EXPECTED as error:
            way = f"Mend {abbreviate(path)} or move it away."
            if board.folder.history(path.stem).numbers():
                way += f" `garnish quest history {path.stem}` lists the revisions to restore."
            yield Finding(explain(error), way)
    known = {name for path, quest in quests.items() for name in (path.stem, quest.id)}
    for path, quest in quests.items():
        edit = f"`garnish quest edit {path.stem}`"
        invalid = [*rules.problems(quest), *triage.new_problems(None, quest)]
        for problem in (*invalid, *views.check_warnings(quest)):
            yield Finding(f"{path.name}: {problem}", f"Mend it with {edit}.")
        for name in triage.dependencies_of(quest):
            if name not in known:
                yield Finding(
                    f"{path.name} depends on {name}, which is missing, so it stays blocked",
                    f"Restore {name}, or take it out of depends_on with {edit}.",
                )


def _records(board: Board) -> Iterator[Finding]:
    for path in sorted(path for pattern in _RECORDS for path in board.home.glob(pattern)):
        with suppress(FileNotFoundError):
            if (record := _parsed(path.read_bytes())) is None:
                yield Finding(f"{abbreviate(path)} is damaged", "Delete it: Garnish ignores it.")
            elif field(record, "version", 0) > VERSION:
                problem = f"{abbreviate(path)} was written by a newer Garnish"
                yield Finding(problem, "Upgrade Garnish.")


def _packs(board: Board) -> Iterator[Finding]:
    for folder, problems in read_library(board.home).rejected:
        way = f"Mend it or remove the pack. `garnish pack validate {abbreviate(folder)}` checks it."
        yield from (Finding(problem, way) for problem in problems)


def _progress_log(board: Board) -> Iterator[Finding]:
    for path in filter(
        Path.exists, (paths.progress_log(board.home), paths.agent_event_log(board.home))
    ):
        for number, line in enumerate(path.read_bytes().split(b"\n"), 1):
            if line.strip() and _parsed(line) is None:
                problem = f"{abbreviate(path)}:{number}: this line cannot be read"
                yield Finding(problem, "Delete the line: Garnish passes over it.")
    read_agent_events(board.home)  # This raises if a newer Garnish wrote the log.


def _adapter_checks() -> Iterator[tuple[str, Check]]:
    def run(agent: str, check: DoctorCheck, board: Board) -> Iterator[Finding]:
        runtime = field(folders.setup(board.home), "runtime", {})
        return check(board.home, agent == field(runtime, "agent", DEFAULT_COURSE_AGENT))

    for agent, adapter in course_adapters().items():
        for subject, check in adapter.DOCTOR_CHECKS.items():
            yield subject, partial(run, agent, check)


def _agent(board: Board) -> Iterator[Finding]:
    home = board.home
    if not os.access(launcher := paths.launcher(home), os.X_OK):
        yield Finding(f"{abbreviate(launcher)} is missing, or cannot be run", RUN_INIT)
    if not init.current_provider(home):
        yield Finding("the agent's config.yml names no provider", RUN_INIT)


def _sandbox(board: Board) -> Iterator[Finding]:
    if not (folder := folders.sandbox(board.home)).is_dir():
        yield Finding(f"the sandbox {abbreviate(folder)} is gone", RUN_INIT)
    elif not sandbox_repo.is_ready(folder):
        yield Finding(f"{abbreviate(folder)} is not a git repository with a commit", RUN_INIT)


def _parsed(content: bytes) -> dict[str, object] | None:
    with suppress(ValueError, RecursionError):
        return record if isinstance(record := json.loads(content), dict) else None
    return None


CHECKS: dict[str, Check] = {
    "config.yml": _settings,
    "quests": _quests,
    "records": _records,
    "workspaces": examine_workspaces,
    "packs": _packs,
    "progress log": _progress_log,
}
