"""An OpsQuest ``profile.json``, and the events that bring it into the progress log."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from garnish_tui.base.schema import Whole
from garnish_tui.learn.campaign.missions.schema import MOST_HINTS
from garnish_tui.learn.campaign.packs.model import Library
from garnish_tui.learn.campaign.packs.names import QuestName
from garnish_tui.learn.campaign.progress import awards, ranks
from garnish_tui.learn.campaign.progress.log import Entry
from garnish_tui.learn.campaign.progress.xp_state import IMPORTED, State, given
from quests_store.timestamps import parse_time, timestamp

VERSION = 2

_NEVER = "0001-01-01T"  # How Go writes a time that was not set.


def _utc(text: str) -> str:
    if moment := parse_time(text):
        return timestamp(moment)
    if text.startswith(_NEVER):
        return ""
    raise ValueError(f"{text!r:.60} must be a time such as 2026-01-31T09:30:00Z")


def _zeroed(count: Any) -> Any:
    return 0 if isinstance(count, int | float) and count < 0 else count


Count = Annotated[Whole, Field(le=2**63), BeforeValidator(_zeroed)]
Time = Annotated[str, AfterValidator(_utc)]


class _Saved(BaseModel):
    """A lenient model: unknown keys are ignored, and null counts as missing."""

    model_config = ConfigDict(strict=True, frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class Completion(_Saved):
    xp: Count = 0
    hints_used: Count = 0
    completed_at: Time = ""


class Profile(_Saved):
    version: Count = VERSION
    xp: Count = 0
    completed: dict[QuestName, Completion] = Field({})
    commands: dict[str, Count] = Field({})
    hint_progress: dict[QuestName, Count] = Field({})
    achievements: dict[str, Time] = Field({})


def missing_events(profile: Profile, state: State, library: Library) -> list[Entry]:
    """What the profile holds and the log lacks, so that importing again adds only what is new."""
    events = [*_wins(profile, state), *_totals(profile, state)]
    for mission, count in profile.hint_progress.items():
        solved = mission in state.wins or mission in profile.completed
        namesake = (quest := library.quests.get(mission)) and not quest.mission
        if not (solved or namesake):
            events += awards.mission_hints(state, mission, min(count, MOST_HINTS))
    known = (name for name in profile.achievements if name in ranks.ACHIEVEMENTS)
    for event in awards.achievements(state, known):
        events.append(event | given(at=profile.achievements[event["achievement"]]))
    return [event | {"source": IMPORTED} for event in events]


def _wins(profile: Profile, state: State) -> Iterator[Entry]:
    for mission, done in sorted(profile.completed.items(), key=lambda each: each[1].completed_at):
        if mission not in state.wins:
            won = ranks.Win(done.xp, done.hints_used)
            yield awards.win(mission, won) | given(at=done.completed_at)


def _totals(profile: Profile, state: State) -> Iterator[Entry]:
    unexplained = profile.xp - sum(done.xp for done in profile.completed.values())
    if unexplained > state.imported_xp:
        yield {"type": "xp_award", "amount": unexplained - state.imported_xp}
    counts = {name: n for name, n in profile.commands.items() if name not in ranks.NO_PRACTICE}
    if more := Counter(counts) - state.imported_commands:
        yield {"type": "commands_practised", "commands": more}
