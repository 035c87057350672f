"""The checks of ``garnish doctor`` that concern packs, progress, the course and Docker labs."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.errors import Fault
from garnish_tui.base.home import abbreviate
from garnish_tui.base.records import field, parse_record
from garnish_tui.base.text import counted
from garnish_tui.learn.agents.course_adapter import (
    DEFAULT_COURSE_AGENT,
    RUN_INIT,
    DoctorCheck,
    course_adapters,
)
from garnish_tui.learn.campaign import folders
from garnish_tui.learn.campaign.packs.library import read_library
from garnish_tui.learn.campaign.progress.agent_events import read_agent_events
from garnish_tui.learn.course import init, sandbox_repo
from garnish_tui.learn.labs.docker import readiness, resources
from garnish_tui.learn.labs.docker.client import Client, Failed

_CLEAN_UP_AGAIN = "Put that right, then run `garnish doctor --cleanup` again."


class DockerReport(NamedTuple):
    advice: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    faults: tuple[Fault, ...] = ()


def learning_checks(home: Path) -> Iterator[tuple[str, Callable[[], Iterator[Fault]]]]:
    """Each with its subject. The course is checked only after `garnish init` has run."""
    yield "packs", partial(_packs, home)
    yield "progress log", partial(_progress_log, home)
    if not folders.is_set_up(home) and not paths.course_setup(home).exists():
        return
    for agent, adapter in course_adapters().items():
        for subject, check in adapter.DOCTOR_CHECKS.items():
            yield subject, partial(_adapter_check, home, agent, check)
    yield "agent", partial(_agent, home)
    yield "sandbox", partial(_sandbox, home)


async def examine_docker(cleanup: bool) -> DockerReport:
    """Docker is optional, so the only fault is a clean-up that was asked for and failed."""
    client = Client()
    try:
        await readiness.connect(client)
        left = await resources.orphans(client)
    except readiness.NotReady as error:
        return DockerReport(advice=(str(error),))
    except Failed as error:
        problem = f"Docker cannot list what labs left behind: {error}"
        if cleanup:
            return DockerReport(faults=(Fault(problem, _CLEAN_UP_AGAIN),))
        return DockerReport(advice=(problem,))
    if left and not cleanup:
        found = counted(len(left), "Docker leftover")
        return DockerReport(advice=(f"{found} from missions. Run `garnish doctor --cleanup`.",))
    stuck = await resources.remove(client, left)
    removed = [f"{each.kind} {each.name.lstrip('/')}" for each in left if each.id not in stuck]
    faults = [Fault(problem, _CLEAN_UP_AGAIN) for problem in stuck.values()]
    return DockerReport(removed=tuple(removed), faults=tuple(faults))


def _adapter_check(home: Path, agent: str, check: DoctorCheck) -> Iterator[Fault]:
    runtime = field(folders.setup(home), "runtime", {})
    return check(home, agent == field(runtime, "agent", DEFAULT_COURSE_AGENT))


def _packs(home: Path) -> Iterator[Fault]:
    for folder, problems in read_library(home).rejected:
        way = f"Mend it or remove the pack. `garnish pack validate {abbreviate(folder)}` checks it."
        yield from (Fault(problem, way) for problem in problems)


def _progress_log(home: Path) -> Iterator[Fault]:
    for path in filter(Path.exists, (paths.progress_log(home), paths.agent_event_log(home))):
        for number, line in enumerate(path.read_bytes().split(b"\n"), 1):
            if line.strip() and parse_record(line) is None:
                problem = f"{abbreviate(path)}:{number}: this line cannot be read"
                yield Fault(problem, "Delete the line: Garnish passes over it.")
    read_agent_events(home)  # This raises if a newer Garnish wrote the log.


def _agent(home: Path) -> Iterator[Fault]:
    if not os.access(launcher := paths.launcher(home), os.X_OK):
        yield Fault(f"{abbreviate(launcher)} is missing, or cannot be run", RUN_INIT)
    if not init.current_provider(home):
        yield Fault("the agent's config.yml names no provider", RUN_INIT)


def _sandbox(home: Path) -> Iterator[Fault]:
    if not (folder := folders.sandbox(home)).is_dir():
        yield Fault(f"the sandbox {abbreviate(folder)} is gone", RUN_INIT)
    elif not sandbox_repo.is_ready(folder):
        yield Fault(f"{abbreviate(folder)} is not a git repository with a commit", RUN_INIT)
