"""The slow part of a learner's hooks, which reads the packs: checks, wins and ``/quest``."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from garnish_tui.agents.adapter import AgentEvent, Guidance, Reply
from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.records import field, updating
from garnish_tui.base.text import one_line
from garnish_tui.board.board import Board
from garnish_tui.learn.agents import tool_locks
from garnish_tui.learn.agents.course_adapter import course_adapter_for
from garnish_tui.learn.campaign.packs.model import PackQuest
from garnish_tui.learn.campaign.progress.log import read_log, size_of
from garnish_tui.learn.campaign.progress.xp_state import replay
from garnish_tui.learn.course import prompts
from garnish_tui.learn.play import record_progress
from garnish_tui.learn.play.campaign_state import Campaign, earned_between, runs_commands

_VERBS = ("check", "hint", "confirm", "yes")


def add_guidance(
    home: Path, event: AgentEvent, reply: Reply, locked_at_start: Iterable[str]
) -> Reply:
    board, said, questions = Board(home), "", dict[str, str]()
    campaign = record_progress.read_campaign(board)
    if event.name == "command":
        try:
            said, questions = _run_quest_command(
                board, campaign, [*map(str, event.facts.get("words", ()))]
            )
        except Refusal as refusal:
            said = one_line(str(refusal))
    elif event.name not in ("look", "agent_start"):
        _run_fast_checks(board, campaign)

    # Measure the log before reading it, so that a concurrent append causes another refresh.
    as_of = size_of(paths.progress_log(home))
    campaign = record_progress.read_campaign(board)
    adapter, locks = course_adapter_for(event.agent), tool_locks.locked(campaign.state.features)
    progress, news = prompts.progress(campaign), announce_new_wins(home, campaign)
    if waiting := sorted(set(locked_at_start) - locks - adapter.UNLOCKS_LIVE):
        progress = f"{progress.removesuffix('/quest').rstrip(' ·')} · {adapter.RELAUNCH}"
        news = news and f"{news}\nTo switch on {', '.join(waiting)}: {adapter.RELAUNCH}"
    return reply._replace(
        notice="\n\n".join(filter(None, (reply.notice, news, said))),
        guidance=Guidance(
            prompts.quest_note(campaign), progress, tool_locks.hidden_tools(locks), questions, as_of
        ),
    )


def announce_new_wins(home: Path, campaign: Campaign) -> str:
    """Text that announces the wins since the last call. Each win is announced once."""
    with updating(paths.cache(home, "campaign", "told.json"), durable=False) as record:
        events = read_log(paths.progress_log(home))
        told, record["events"] = field(record, "events", len(events)), len(events)
    if told >= len(events):
        return ""
    before, after = (
        replace(campaign, state=replay(part, campaign.library)) for part in (events[:told], events)
    )
    return prompts.news(won) if (won := earned_between(before, after)) else ""


def awaits_approval(home: Path) -> bool:
    """Whether an open quest checks for approvals.

    If none does, approval prompts stop once everything is unlocked.
    """
    quests = prompts.open_in_course(record_progress.read_campaign(Board(home)))
    events = (check["match"]["event"] for q in quests for check in q.checks if "match" in check)
    return any(event.startswith("tool_approval") for event in events)


def _run_fast_checks(board: Board, campaign: Campaign) -> None:
    """Run the fast checks now, before the agent changes anything else.

    Command checks are slow, so ``AutoChecker`` runs them in the background.
    """
    while True:
        quick = {quest.id for quest in prompts.open_in_course(campaign) if not runs_commands(quest)}
        before = len(campaign.state.completed)
        campaign = record_progress.verify(board, only=quick) if quick else campaign
        if len(campaign.state.completed) == before:
            return


def _run_quest_command(
    board: Board, campaign: Campaign, words: Sequence[str]
) -> tuple[str, dict[str, str]]:
    """Run ``/quest [VERB] [ID]`` for the person. Returns the text and the questions to show."""
    verb, *names = words if words and words[0] in _VERBS else ("", *words)
    if verb == "yes":
        asked = _questions(campaign, prompts.open_in_course(campaign))
        for key in asked.keys() & names:
            quest_id, _, position = key.rpartition("/")
            record_progress.confirm(board, quest_id, int(position), True)
        return "", {}
    if names and names[0] not in campaign.library.quests:
        raise Refusal("The usage is /quest [check | hint | confirm | relaunch] [QUEST_ID].")
    if (quest := campaign.quest(names[0]) if names else campaign.next_in_course) is None:
        return "No quest is open. `garnish status` shows all that you have won.", {}
    if verb == "confirm":
        asked = _questions(campaign, [quest] if names else prompts.open_in_course(campaign))
        return "" if asked else "No open quest is waiting for your word.", asked
    if verb == "hint":
        campaign = record_progress.open_hint(board, quest.id)
    if verb == "check":
        campaign = record_progress.verify(board, only={quest.pack})
    return prompts.card(campaign, quest), {}


def _questions(campaign: Campaign, quests: Iterable[PackQuest]) -> dict[str, str]:
    return {
        f"{quest.id}/{position}": one_line(check.gate.name)
        for quest in quests
        if campaign.standing(quest.id) == "open"
        for position, check in enumerate(campaign.quest_view(quest.id).checks)
        if check.gate.type == "toggle" and not check.holds
    }
