"""Verifies pack quests and records progress. Every change to the progress log goes through here."""

import os
from collections.abc import Callable, Iterable, Set
from dataclasses import replace
from pathlib import Path
from threading import Event

from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import listed
from garnish_tui.board.board import Board
from garnish_tui.learn.agents.course_adapter import version_mismatch
from garnish_tui.learn.campaign.folders import sandbox, setup
from garnish_tui.learn.campaign.packs.library import read_library
from garnish_tui.learn.campaign.packs.model import Level, Library, Pack, PackId, PackQuest
from garnish_tui.learn.campaign.progress import awards, log
from garnish_tui.learn.campaign.progress.agent_events import (
    CHECKING_VARIABLE,
    QUEST_COMPLETED,
    read_agent_events,
    record_agent_event,
)
from garnish_tui.learn.campaign.progress.snapshot import read_state
from garnish_tui.learn.campaign.progress.xp_state import State, replay
from garnish_tui.learn.play.campaign_state import (
    Campaign,
    confirm_key,
    runs_commands,
)
from garnish_tui.learn.play.run_checks import read_evidence, run_quest_checks, save_evidence
from quests_store.files import locked
from quests_store.timestamps import timestamp

Decision = Callable[[State], Iterable[log.Entry]]


def read_campaign(board: Board) -> Campaign:
    """Read the campaign without running checks. The results are those of the last ``verify``."""
    return _campaign(board, read_library(board.home))


def verify(
    board: Board,
    *,
    cancel: Event | None = None,
    only: Set[str] | None = None,
    on_progress: Callable[[Campaign], None] = lambda campaign: None,
) -> Campaign:
    """Complete every open quest whose checks pass, and then those that this opens.

    ``only`` holds ids of packs or of quests.
    """
    campaign, cancel = read_campaign(board), cancel or Event()
    if os.environ.get(CHECKING_VARIABLE):
        return campaign
    if awards.pending_awards(campaign.state, campaign.library):
        campaign = _record(board, campaign.library, lambda state: [])
    # Quests whose commands have run. Completing another quest does not rerun them.
    ran_commands: set[str] = set()
    while True:
        before, events = len(campaign.state.completed), read_agent_events(board.home)
        due = [
            quest
            for quest in campaign.open_quests
            if (only is None or quest.id in only or quest.pack in only)
            and not campaign.obstacle(quest)
            and (quest.id not in ran_commands or _follows_an_anchor(quest))
        ]
        # Commands come last, so that a slow one holds up no quest that is already won.
        for quest in sorted(due, key=runs_commands):
            runs = run_quest_checks(board, campaign, quest, events, cancel)
            if cancel.is_set():
                return campaign
            save_evidence(board.home, runs)
            campaign = replace(campaign, evidence={**campaign.evidence, **runs})
            confirms = (check for check in quest.checks if check["type"] == "confirm")
            if runs_commands(quest):
                ran_commands.add(quest.id)
            if all(run.verdict.status == "pass" for run in runs.values()) and all(
                campaign.confirmed(quest, check) for check in confirms
            ):
                campaign = _complete(board, campaign.library, quest)
                on_progress(campaign)
                break
        if len(campaign.state.completed) == before:
            return campaign


def confirm(board: Board, quest_id: str, position: int, yes: bool) -> Campaign:
    """Answer the confirm at ``position`` among the quest's checks, counted from 0."""
    board.person_only("confirm a quest's check")
    campaign = read_campaign(board)
    quest = campaign.quest(quest_id)
    if (standing := campaign.standing(quest_id)) != "open":
        raise Refusal(f"{quest.title} is {standing}, so there is nothing to confirm")
    if not 0 <= position < len(quest.checks) or quest.checks[position]["type"] != "confirm":
        raise Refusal("that check is not yours to tick: it passes when the deed is done")
    key = confirm_key(quest.checks[position])
    answer = {"type": "confirm_answered", "quest_id": quest.id, "key": key, "yes": yes}
    campaign = _record(board, campaign.library, lambda state: [answer])
    return verify(board, only={quest.id}) if yes else campaign


def open_hint(board: Board, quest_id: str) -> Campaign:
    """Open the next hint. It becomes the last of ``PackQuestView.hints``."""
    campaign = read_campaign(board)
    quest = campaign.quest(quest_id)
    if campaign.standing(quest_id) == "locked":
        raise Refusal(f"{quest.title} is locked, and so are its hints")

    def opening(state: State) -> list[log.Entry]:
        if quest.mission and quest.id in state.wins:
            raise Refusal(f"{quest.title} is solved: replay it, and its hints are free")
        opened = state.hints.get(quest.id, set())
        if len(opened) >= len(quest.hints):
            raise Refusal(f"{quest.title} has no {'more ' if quest.hints else ''}hints")
        hint = next(
            f"hint-{n + 1}" for n in range(len(quest.hints)) if f"hint-{n + 1}" not in opened
        )
        return [
            {"type": "hint_opened", "quest_id": quest.id, "level_id": quest.level, "hint_id": hint}
        ]

    return _record(board, campaign.library, opening)


def choose_folder(board: Board, pack_id: str, folder: Path | str) -> Campaign:
    library = read_library(board.home)
    if (pack := library.by_id.get(PackId(pack_id))) is None:
        raise Refusal(f"there is no pack {pack_id!r}: `garnish pack ls` lists them")
    if not pack.checks_own_folder:
        raise Refusal(f"{pack.title} does not check a folder of your choice")
    place = board.cwd / os.path.expanduser(folder)  # noqa: PTH111 - Path's raises on ~nobody.
    if not place.is_dir():
        raise Refusal(f"{abbreviate(place)} is not a folder")
    choice = {"type": "folder_chosen", "pack_id": pack.id, "folder": str(place.resolve())}
    return _record(board, library, lambda state: [choice])


def unlock(board: Board, level: str | int | None = None, *, reason: str) -> Campaign:
    """Skip ahead to a level, named by id or order, or else open everything. It earns no XP."""
    board.person_only("unlock levels and features")
    library = read_library(board.home)
    goal = None if level is None else find_level(library, str(level))
    return _record(board, library, lambda state: awards.shortcut(state, library, goal, reason))


def find_level(library: Library, name: str) -> Level:
    """Find a level by id or by order. Orders repeat across tracks, and the course's track wins."""
    levels = [level for track in library.ladders[::-1] for level in track]
    by_order = (level for level in levels if str(level.order) == name)
    by_id = (level for level in levels if level.id == name)
    if found := next(by_id, None) or next(by_order, None):
        return found
    known = listed([f"{level.id} ({level.order})" for level in levels], 12) or "none"
    raise Refusal(f"there is no level {name!r}. The levels are: {known}")


def course_begun(home: Path) -> bool:
    return bool(setup(home)) or sandbox(home).is_dir()


def _follows_an_anchor(quest: PackQuest) -> bool:
    return any("after" in check for check in quest.checks)


def _complete(board: Board, library: Library, quest: PackQuest) -> Campaign:
    def completing(state: State) -> list[log.Entry]:
        if quest.id in state.completed:  # Another process was quicker.
            return []
        record_agent_event(board.home, QUEST_COMPLETED, "", {"quest_id": quest.id})
        return [awards.completion(quest)]

    return _record(board, library, completing)


def record(board: Board, library: Library, decide: Decision) -> tuple[State, State]:
    """Log the events that ``decide`` returns, with the unlocks and badges that follow.

    Returns the states before and after. Both are computed under the lock, so they differ only by
    these events.
    """
    with locked(path := paths.progress_log(board.home)):
        events = log.read_log(path)
        news = list(decide(before := replay(events, library)))
        news += awards.pending_awards(after := replay([*events, *news], library), library)
        at = timestamp(board.clock())
        log.append_locked(path, ({"type": event["type"], "at": at} | event for event in news))
    return before, after


def _record(board: Board, library: Library, decide: Decision) -> Campaign:
    record(board, library, decide)
    return _campaign(board, library)


def _campaign(board: Board, library: Library) -> Campaign:
    state = read_state(board.home, library)
    reasons = {pack.id: _why_paused(board.home, pack, state) for pack in library.packs}
    paused = {pack: reason for pack, reason in reasons.items() if reason}
    return Campaign(library, state, read_evidence(board.home), paused)


def _why_paused(home: Path, pack: Pack, state: State) -> str:
    if pack.needs_agent and not course_begun(home):
        return "Run `garnish init` first, to set up the agent and its practice repository."
    if pack.needs_agent and (reason := version_mismatch(home)):
        return reason
    if pack.checks_own_folder:
        way = f"on the board, or with `garnish status --folder {pack.id} FOLDER`"
        if not (folder := state.folders.get(pack.id)):
            return f"Name the folder that this pack checks: {way}."
        if not Path(folder).is_dir():
            return f"{abbreviate(folder)} is gone. Name another folder: {way}."
    return ""
