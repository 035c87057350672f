"""Testing a pack's quests: in playing order and in one folder, as a learner would do them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from threading import Event

from garnish_tui.base import paths
from garnish_tui.board.board import Board
from garnish_tui.gates.check import CheckContext, run_check
from garnish_tui.gates.probes.command import CommandProbe
from garnish_tui.learn.campaign.packs import graph
from garnish_tui.learn.campaign.packs.model import Library, Pack, PackQuest, QuestId
from garnish_tui.learn.campaign.progress.xp_state import State
from garnish_tui.learn.play.campaign_state import Campaign
from garnish_tui.learn.play.pack_tests.result import MET_AT_START, NO_SOLUTION, Result
from garnish_tui.learn.play.pack_tests.scratch_home import scratch_home
from garnish_tui.learn.play.run_checks import run_quest_checks

_NEEDS_AGENT = Result("skipped", "it needs an agent")
_ONLY_CONFIRMED = Result("skipped", "only the learner's word shows that it is done")


def try_quests(pack: Pack) -> Iterator[tuple[PackQuest, Result]]:
    quests = {quest.id: quest for quest in pack.quests if not quest.mission}
    if not quests:
        return
    needs = _needs(pack, quests)
    if cycle := next(graph.cycles(needs), None):
        reason = f"through their levels, these quests wait for each other: {' -> '.join(cycle)}"
        yield from ((quest, Result("failed", reason)) for quest in quests.values())
        return
    done = {mission.id for mission in pack.missions}  # A mission leaves the folder as it was.
    waiting = list(quests)
    reached: set[QuestId] = set()
    with scratch_home() as home:
        while waiting:
            name = next(
                q for q in waiting if all(n in reached or n not in quests for n in needs[q])
            )
            waiting.remove(name)
            reached.add(name)
            quest = quests[name]
            if _needs_agent(pack, quest):
                result = _NEEDS_AGENT
            elif undone := [each for each in needs[name] if each not in done]:
                why = "was not solved" if undone[0] in quests else "is in another pack"
                result = Result("skipped", f"it comes after {undone[0]}, which {why}")
            else:
                result = _try_quest(home, pack, quest)
            if result.status == "passed" or result == _ONLY_CONFIRMED:
                done.add(name)
            yield quest, result


def _needs(pack: Pack, quests: Mapping[QuestId, PackQuest]) -> dict[QuestId, list[QuestId]]:
    """A quest waits for its prerequisites, and for the required quests of the level before."""
    needs: dict[QuestId, list[QuestId]] = {}
    opening: list[QuestId] = []
    for level in pack.ladder:
        needs |= {name: [*quests[name].prereqs, *opening] for name in level.quests}
        opening = [name for name in level.quests if quests[name].required] or opening
    return needs


def _needs_agent(pack: Pack, quest: PackQuest) -> bool:
    """Without a solution, even the probes of an agent's pack are left: they may start the agent."""
    has_events = any(check["type"] == "event" for check in quest.checks)
    return has_events or (pack.needs_agent and not quest.solution)


def _try_quest(home: Path, pack: Pack, quest: PackQuest) -> Result:
    has_confirm = any(check["type"] == "confirm" for check in quest.checks)
    was_unmet = bool(_unmet(home, pack, quest))
    if not (was_unmet or has_confirm):
        return MET_AT_START
    if not quest.solution:
        return NO_SOLUTION if was_unmet else _ONLY_CONFIRMED
    folder = paths.sandbox(home)
    places = {"agent_dir": str(paths.agent_dir(home)), "sandbox": str(folder)}
    script = CommandProbe(type="command", command=f"set -e\n{quest.solution}")
    if (verdict := run_check(script, CheckContext(folder, variables=places))).status != "pass":
        return Result("failed", f"its solution failed: {verdict.summary}")
    if unmet := _unmet(home, pack, quest):
        return Result("failed", f"unmet after its solution: {'; '.join(unmet)}")
    if not was_unmet:
        return _ONLY_CONFIRMED
    return Result("passed", "what the learner confirms is not tested" if has_confirm else "")


def _unmet(home: Path, pack: Pack, quest: PackQuest) -> list[str]:
    campaign = Campaign(Library([pack]), State(folders={pack.id: str(paths.sandbox(home))}))
    runs = run_quest_checks(Board(home), campaign, quest, [], Event()).values()
    return [f"{run.gate} ({run.verdict.summary})" for run in runs if run.verdict.status != "pass"]
