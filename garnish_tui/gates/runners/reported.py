"""Running a check so that whatever runners it starts report each test."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from garnish_tui.gates.check import Check, CheckContext, run_check
from garnish_tui.gates.runners.junit import read_junit
from garnish_tui.gates.runners.known import RUNNERS
from garnish_tui.gates.runners.runner import BadReport, Report, Request, Runner
from garnish_tui.gates.verdict import Verdict

_WORST_FIRST = ("failed", "unloaded", "skipped", "passed")
_OWN_REPORT = "report.xml"


def run_reported(
    check: Check, context: CheckContext, seconds: float, only: Sequence[str] | None = None
) -> tuple[Verdict, Report | None]:
    """The report sums up all that were written, with failures first. None if none was."""
    folder = context.folder.resolve()
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        whole = Request(Path(scratch).resolve(), top, folder, os.environ, only)
        variables = {**context.environment, "GARNISH_REPORT": str(whole.reports / _OWN_REPORT)}
        for runner in RUNNERS:
            for ask in (runner.uncached, runner.prepare):
                variables |= ask(_request(runner, whole, variables))
        policy = context.policy and context.policy.writing(whole.reports)
        verdict = run_check(check, replace(context, environment=variables, policy=policy), seconds)
        try:
            return verdict, _read(whole, variables, verdict.output)
        except BadReport as error:
            return replace(verdict, status="error", summary=str(error), caution=""), None


def _request(runner: Runner, whole: Request, variables: dict[str, str]) -> Request:
    reports = whole.reports / runner.name
    if not reports.exists():
        reports.mkdir(parents=True)
    return whole._replace(reports=reports, environment={**whole.environment, **variables})


def _read(whole: Request, variables: dict[str, str], output: str) -> Report | None:
    reports = [
        report
        for runner in RUNNERS
        for report in runner.read(_request(runner, whole, variables), output)
    ]
    own = whole.reports / _OWN_REPORT
    reports += read_junit(own.rglob("*.xml") if own.is_dir() else [own], whole)
    if not reports:
        return None
    cases = [case for report in reports for case in report.cases]
    cases.sort(key=lambda case: _WORST_FIRST.index(case.outcome))
    return Report(cases, any(r.stopped for r in reports), all(r.picked for r in reports))
