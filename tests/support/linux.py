"""A Linux lab with the set-up that a test gives it."""

from contextlib import asynccontextmanager

from garnish_tui.learn.campaign.missions.schema import Condition, Mission
from garnish_tui.learn.labs.child.lab import ChildLab
from garnish_tui.learn.labs.linux.lab import LinuxLab
from tests.support.mission import MISSION


class Lab(LinuxLab):
    async def holds(self, kind, **keys):
        return await self.observe(Condition(type=kind, **keys))


async def lab_of(setup, start="/w", editor=None):
    lab = Lab(Mission.model_validate(MISSION | {"setup": setup, "start_dir": start}), editor)
    await lab.open()
    return lab


@asynccontextmanager
async def guarded_lab_of(setup, start="/w"):
    """For lines that may run away: a lab in its own process, under the memory guard."""
    lab = ChildLab(Mission.model_validate(MISSION | {"setup": setup, "start_dir": start}), None)
    await lab.open()
    try:
        yield lab
    finally:
        await lab.close()


async def said(lab, line):
    """The output of a line that must run cleanly."""
    result = await lab.execute(line)
    assert not result.failed and not result.stderr, result.stderr
    return result.stdout.removesuffix("\n")
