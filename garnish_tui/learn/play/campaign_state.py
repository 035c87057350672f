"""The campaign at one moment: where each pack quest stands, and what to play next."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.board.verdicts.run_log import Run
from garnish_tui.gates.outline import GateOutline
from garnish_tui.learn.campaign.packs.model import (
    FeatureId,
    Level,
    Library,
    Pack,
    PackId,
    PackQuest,
    QuestId,
)
from garnish_tui.learn.campaign.progress.xp_state import Badge, State

QuestStatus = Literal["locked", "open", "done"]

UNSUPPORTED = "This mission is unsupported: it needs a Kubernetes lab, which Garnish does not have."


class PackQuestView(NamedTuple):
    quest: PackQuest
    standing: QuestStatus
    waits_for: list[PackQuest]
    level_locked: bool
    hints: list[str]  # The hints that the learner has opened.
    checks: list[GateState]
    obstacle: str  # What the learner must do before the checks can run.


class Earnings(NamedTuple):
    quests: list[PackQuest]
    levels: list[Level]  # The levels that were completed.
    features: list[FeatureId]
    badges: list[Badge]
    xp: int


@dataclass(frozen=True)
class Campaign:
    library: Library
    state: State
    evidence: Mapping[str, Run] = field(default_factory=dict)  # By ``evidence_key``.
    paused: Mapping[PackId, str] = field(default_factory=dict)  # With the reason.

    @property
    def is_begun(self) -> bool:
        """Whether the progress log shows that any pack has been played."""
        state = self.state
        return any((state.xp, state.last_played, state.hints, state.answers, state.folders))

    def quest(self, quest_id: str) -> PackQuest:
        if quest := self.library.quests.get(QuestId(quest_id)):
            return quest
        raise Refusal(f"no pack has a quest {quest_id!r}: `garnish status` lists them")

    def standing(self, quest_id: str) -> QuestStatus:
        quest = self.quest(quest_id)
        if quest.id in self.state.completed:
            return "done"
        ready = all(each in self.state.completed for each in quest.prereqs)
        return "open" if ready and not self._level_locked(quest) else "locked"

    def quest_view(self, quest_id: str) -> PackQuestView:
        quest, standing = self.quest(quest_id), self.standing(quest_id)
        unmet = (each for each in quest.prereqs if each not in self.state.completed)
        return PackQuestView(
            quest,
            standing,
            [self.library.quests[each] for each in unmet if each in self.library.quests],
            standing == "locked" and self._level_locked(quest),
            list(quest.hints[: len(self.state.hints.get(quest.id, ()))]),
            self._outcomes(quest) if quest.mission else self._checks(quest),
            "" if standing == "done" else self.obstacle(quest),
        )

    def obstacle(self, quest: PackQuest) -> str:
        if quest.mission:
            return UNSUPPORTED if quest.unsupported else ""
        pack = self.library.by_id[quest.pack]
        if pack.id in self.paused or pack.trusted or not runs_commands(quest):
            return self.paused.get(pack.id, "")
        return _how_to_trust(pack)

    def pack_obstacles(self, packs: Iterable[PackId]) -> Iterator[str]:
        """What the learner must do before all the checks of these packs can run."""
        for pack in (self.library.by_id[each] for each in packs):
            if pack.id in self.paused:
                yield self.paused[pack.id]
            if not pack.trusted:
                yield _how_to_trust(pack)

    def confirmed(self, quest: PackQuest, check: Mapping[str, Any]) -> bool:
        return self.state.answers.get((quest.id, confirm_key(check)), False)

    @cached_property
    def open_quests(self) -> list[PackQuest]:
        """The quests that are unlocked and not yet done, without missions."""
        return self._open_in(level for ladder in self.library.ladders for level in ladder)

    @cached_property
    def next(self) -> PackQuest | None:
        """The quest to play next.

        It is in the track last played while that has a required quest open, and otherwise in
        another. Missions come after those, unless a mission was the last thing played. A course
        whose agent is not set up comes last, unless it is the one being played.
        """
        last = self.library.quests.get(QuestId(self.state.last_played))
        course_ready = any(p.needs_agent and p.id not in self.paused for p in self.library.packs)

        def preference(track: Sequence[Level]) -> tuple[bool, ...]:
            pack = self.library.by_id[track[0].pack]
            played = last is not None and any(level.id == last.level for level in track)
            return not played, pack.id in self.paused, course_ready != pack.needs_agent

        tracks = sorted(self.library.ladders, key=preference)
        quest = self._first(level for track in tracks for level in track)
        if quest is None or (last and last.mission):
            return self.next_mission or quest
        pack = self.library.by_id[quest.pack]
        lacks_agent = pack.needs_agent and pack.id in self.paused
        is_being_played = last is not None and last.pack == pack.id
        return (self.next_mission or quest) if lacks_agent and not is_being_played else quest

    @cached_property
    def next_mission(self) -> PackQuest | None:
        """The first unsolved, playable mission. The pack last played comes first."""
        last = self.library.quests.get(QuestId(self.state.last_played))
        packs = sorted(self.library.mission_packs, key=lambda p: not last or p.id != last.pack)
        unsolved = self._open_in(level for pack in packs for level in pack.levels)
        return next((quest for quest in unsolved if not quest.unsupported), None)

    @cached_property
    def next_in_course(self) -> PackQuest | None:
        levels = (level for ladder in self.library.ladders for level in ladder)
        return self._first(level for level in levels if self.library.by_id[level.pack].needs_agent)

    def _first(self, levels: Iterable[Level]) -> PackQuest | None:
        """An optional quest is next only once no required one is open."""
        return min(self._open_in(levels), key=lambda quest: not quest.required, default=None)

    def _open_in(self, levels: Iterable[Level]) -> list[PackQuest]:
        ids = (each for level in levels for each in level.quests)
        return [self.library.quests[each] for each in ids if self.standing(each) == "open"]

    def _level_locked(self, quest: PackQuest) -> bool:
        reached = quest.level in self.state.levels or quest.level in self.state.completed_levels
        return not (reached or quest.mission)

    def _outcomes(self, quest: PackQuest) -> list[GateState]:
        from garnish_tui.learn.campaign.missions.outcomes import describe_all
        from garnish_tui.learn.campaign.missions.schema import Mission

        done = quest.id in self.state.completed
        return [
            GateState(GateOutline(outcome, "auto", "", "", False), "pass" if done else "unrun")
            for outcome in describe_all(Mission.model_validate(quest.mission))
        ]

    def _checks(self, quest: PackQuest) -> list[GateState]:
        from garnish_tui.learn.campaign.packs.checks import in_words

        return [self._check(quest, n, in_words(c)) for n, c in enumerate(quest.checks)]

    def _check(self, quest: PackQuest, position: int, name: str) -> GateState:
        check, done = quest.checks[position], quest.id in self.state.completed
        if check["type"] == "confirm":
            ticked = done or self.confirmed(quest, check)
            gate = GateOutline(name, "toggle", "", "", ticked)
            return GateState(gate, "ticked" if ticked else "unticked")
        gate = GateOutline(name, "auto", "", "", False)
        run = self.evidence.get(evidence_key(quest, position))
        if run and (run.gate != name or (done and run.verdict.status != "pass")):
            run = None
        return GateState(gate, "pass" if done else run.verdict.status if run else "unrun", run)


def earned_between(before: Campaign | None, after: Campaign) -> Earnings | None:
    """What was won between two moments, if anything."""
    if before is None:
        return None
    old, new, library = before.state, after.state, after.library
    quests = [q for q in new.completed if q not in old.completed and q in library.quests]
    won = Earnings(
        [library.quests[each] for each in quests],
        [
            library.levels[level]
            for level, completion in new.completed_levels.items()
            if completion.quest in quests
        ],
        sorted(new.features - old.features),
        [
            badge
            for badge in new.badges_and_achievements
            if badge not in old.badges_and_achievements
        ],
        max(new.xp - old.xp, 0),
    )
    return won if any(won) else None


def _how_to_trust(pack: Pack) -> str:
    import shlex

    folder = shlex.quote(str(pack.folder))
    return f"Trust this pack's commands first: `garnish pack add {folder}` shows them."


def confirm_key(check: Mapping[str, Any]) -> str:
    return str(check.get("id") or check.get("prompt") or "confirm")


def evidence_key(quest: PackQuest, position: int) -> str:
    return f"{quest.id}/{position}"


def runs_commands(quest: PackQuest) -> bool:
    from garnish_tui.learn.campaign.packs.checks import read_check

    return any(read_check(check).runs_commands for check in quest.checks)
