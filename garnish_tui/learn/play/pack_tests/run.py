"""Testing a whole pack."""

import asyncio
from collections.abc import Iterator

from garnish_tui.learn.campaign.missions.schema import Mission
from garnish_tui.learn.campaign.packs.model import Pack, PackQuest
from garnish_tui.learn.play.pack_tests.missions import try_mission
from garnish_tui.learn.play.pack_tests.quests import try_quests
from garnish_tui.learn.play.pack_tests.result import Result


def run_tests(pack: Pack, *, docker: bool) -> Iterator[tuple[PackQuest, Result]]:
    """Every quest and mission with its result, in playing order."""
    yield from try_quests(pack)
    for quest in pack.missions:
        if quest.unsupported:
            yield quest, Result("skipped", "it needs a Kubernetes lab, which Garnish does not have")
        elif quest.track == "docker" and not docker:
            yield quest, Result("skipped", "it needs a Docker engine: give --docker to use yours")
        else:
            yield quest, asyncio.run(try_mission(Mission.model_validate(quest.mission)))
