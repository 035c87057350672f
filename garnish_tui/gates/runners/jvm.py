"""Maven and Gradle, which always write JUnit reports into their build folders."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from garnish_tui.gates.runners.junit import read_junit
from garnish_tui.gates.runners.runner import Report, Request, Runner, find
from garnish_tui.gates.runners.wrapping import has_near_top

_STARTED = "started"


class _Tool(NamedTuple):
    shown_by: tuple[str, ...]
    build_folder: str
    reports: str  # A glob below the build folder.
    says_unbuilt: str  # Its group names what did not compile.


_MAVEN = _Tool(
    ("pom.xml",),
    "target",
    "*-reports/TEST-*.xml",
    r"Failed to execute goal \S+:(?:testC|c|test-c)ompile \S+ on project ([^\s:]+)",
)
_GRADLE = _Tool(
    ("gradlew", "build.gradle", "build.gradle.kts"),
    "build",
    "test-results/*/TEST-*.xml",
    r"^Execution failed for task '(\S*:compile\w+)'",
)


def _prepare(request: Request) -> dict[str, str]:
    """The file's time tells this run's reports from those that were there before."""
    (request.reports / _STARTED).touch()
    return {}


def _read(tool: _Tool, request: Request, output: str) -> Iterator[Report]:
    if not has_near_top(request, *tool.shown_by):
        return
    yield from read_junit(_written(tool, request), request)
    if unbuilt := sorted({found[1] for found in find(tool.says_unbuilt, output)}):
        yield Report([request.case(name, "unloaded", "it does not compile") for name in unbuilt])


def _written(tool: _Tool, request: Request) -> Iterator[Path]:
    for parent, folders, _ in os.walk(request.top):
        for report in Path(parent, tool.build_folder).glob(tool.reports):
            with suppress(OSError):
                if report.stat().st_ctime_ns > (request.reports / _STARTED).stat().st_ctime_ns:
                    yield report
        skipped = rf"\..*|src|node_modules|{tool.build_folder}"
        folders[:] = [name for name in folders if not re.fullmatch(skipped, name)]


def _without_build_cache(request: Request) -> dict[str, str]:
    options = request.environment.get("GRADLE_OPTS", "")
    return {"GRADLE_OPTS": f"{options} -Dorg.gradle.caching=false".strip()}


MAVEN = Runner(
    name="maven",
    prepare=_prepare,
    read=partial(_read, _MAVEN),
    manifests=r"pom\.xml",
    protected="*Test.java *Tests.java *IT.java *Test.kt pom.xml .mvn/ mvnw",
)
GRADLE = Runner(
    name="gradle",
    prepare=_prepare,
    read=partial(_read, _GRADLE),
    uncached=_without_build_cache,
    manifests=r"build\.gradle(\.kts)?",
    protected="""build.gradle build.gradle.kts settings.gradle settings.gradle.kts
        gradle.properties gradlew""",
)
