"""A session of playing missions: one lab at a time, the player's controls, and the reward."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Literal, NamedTuple

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.learn.campaign.missions.outcomes import describe_all
from garnish_tui.learn.labs.attempt import Attempt, environment_for
from garnish_tui.learn.labs.environment import Editor, Factory, Result
from garnish_tui.learn.play.missions import choose
from garnish_tui.learn.play.missions.choose import Award, Briefing
from garnish_tui.learn.play.missions.typed_lines import (
    ends_inside_text,
    expand_history,
    is_complete,
)

Topic = Literal[
    "", "briefing", "hint", "objective", "status", "guide", "list", "map", "not won", "won", "left"
]
Listener = Callable[[str, Mapping[str, object]], None]

_TOPICS: dict[str, Topic] = {
    "objective": "objective",
    "status": "status",
    **dict.fromkeys(("?", "guide"), "guide"),
    **dict.fromkeys(("list", "missions"), "list"),
    **dict.fromkeys(("map", "worlds"), "map"),
}
_STEPS = {"next": 1, "previous": -1, "prev": -1}
_CONTROLS = (*_TOPICS, *_STEPS, "hint", "restart", "quit", "exit", "world", "play")


class Turn(NamedTuple):
    """The response to a typed line: the lab's output, and the topic to show the learner."""

    result: Result = Result()
    topic: Topic = ""
    catalog: tuple[Briefing, ...] = ()


class Play:
    def __init__(
        self, board: Board, briefing: Briefing, editor: Editor, factory: Factory = environment_for
    ) -> None:
        self.briefing = briefing
        self.award: Award | None = None
        self.attempt: Attempt | None = None  # It is kept until its lab has been cleaned up.
        self.met = [False] * len(briefing.mission.validation.all)
        # This and the next two lists cover only the current attempt.
        self.achievements: list[str] = []
        self.practised: list[str] = []
        self.discovered: list[str] = []
        self.listeners: list[Listener] = []
        self.own_controls: dict[str, Callable[[], None]] = {}  # Those that the front end adds.
        self._board, self._editor, self._factory = board, editor, factory
        self._is_open = False
        self._has_lab_failed = False
        self._unfinished = ""  # The lines of a command so far, each with its newline.
        self._previous = ""  # The last command that the lab was given.

    @property
    def prompt(self) -> str:
        is_ready = self._is_open and not self._unfinished
        return self.attempt.lab.prompt() if self.attempt and is_ready else "> "

    @property
    def outcomes(self) -> list[tuple[str, bool]]:
        """Each outcome in words, and whether it is met, in the mission's order."""
        return list(zip(describe_all(self.briefing.mission), self.met, strict=True))

    @property
    def is_unfinished(self) -> bool:
        return bool(self._unfinished)

    def drop_unfinished(self) -> bool:
        """Forget the lines of an unfinished command. Returns whether there were any."""
        dropped, self._unfinished = self._unfinished, ""
        return bool(dropped)

    def is_tab_text(self, line: str) -> bool:
        """Whether a Tab after ``line`` indents or is quoted, and so completes nothing."""
        earlier = self._unfinished
        return bool(earlier) and (not line.strip() or ends_inside_text(earlier + line))

    async def start(self, kind: str = "attempt_started") -> Turn:
        with self._changing_labs():
            await self._close()
            self.award, self.met = None, [False] * len(self.briefing.mission.validation.all)
            self.achievements, self.practised, self.discovered = [], [], []
            self.attempt = Attempt(self.briefing.mission, self._editor, self._factory)
            await self.attempt.open()
        self.met, self._is_open = self.attempt.met, True
        self.publish(kind)
        return Turn(topic="briefing")

    async def enter(self, line: str) -> Turn:
        """Take one typed line. A command of several lines runs when its last one is in."""
        if not self._unfinished and (turn := await self._control(line.split())):
            return turn
        if self.attempt and self.attempt.won:
            return await self._finish(Result())
        if not (self._unfinished or line.strip()):
            return Turn()
        if not (self.attempt and self._is_open):
            raise Refusal("the lab is closed: type next, restart or quit")
        earlier, self._unfinished = self._unfinished, ""
        expanded = expand_history(line, self._previous, earlier)
        if is_complete(command := earlier + expanded):
            turn = await self._run(self.attempt, command)
        else:
            turn, self._unfinished = Turn(), f"{command}\n"
        if expanded == line:
            return turn
        # As in bash, the line is shown as it was expanded. Conditions on output do not see it.
        return turn._replace(
            result=turn.result._replace(stdout=f"{expanded}\n{turn.result.stdout}")
        )

    async def complete(self, line: str) -> list[str]:
        lab = await self.attempt.lab.complete(line) if self.attempt and self._is_open else []
        controls = _CONTROLS if line and not self._unfinished else ()
        return sorted({*lab, *(word for word in controls if word.startswith(line))})

    async def leave(self) -> Turn:
        """Discard the lab. If the clean-up after a win had failed, try it again."""
        if self.attempt and self.attempt.won:
            return await self._finish(Result())
        note = "The unfinished command was not run.\n" if self.drop_unfinished() else ""
        await self._close()
        if not self.award:
            self.publish("attempt_paused")
        return Turn(Result(stderr=note), "left")

    def publish(self, kind: str) -> None:
        for listener in self.listeners:
            listener(kind, self.snapshot())

    def snapshot(self) -> dict[str, object]:
        """The state to show in the companion. It omits the set-up, conditions, input and output."""
        briefing, mission, award = self.briefing, self.briefing.mission, self.award
        told = (
            "number",
            "title",
            "track",
            "difficulty",
            "story",
            "objective",
            "suggested_commands",
        )
        placed = ("world_number", "world_total", "world_name", "stage_number", "stage_total")
        if_any = {
            "explanation": award and mission.explanation,
            "xp_awarded": award and award.xp,
            "first_completion": award and award.first,
            "practiced_commands": [*self.practised],
            "discovered_commands": [*self.discovered],
            "unlocked_achievements": [*self.achievements],
            "lab_failed": self._has_lab_failed,
        }
        return {
            "mission_id": mission.id,
            **{key: getattr(mission, key) for key in told},
            **{key: getattr(briefing, key) for key in placed},
            "revealed_hints": mission.hints[: briefing.hints_used],
            "hint_count": len(mission.hints),
            "hints_used": briefing.hints_used,
            "outcomes": [{"description": words, "satisfied": met} for words, met in self.outcomes],
            "satisfied_outcomes": sum(self.met),
            "reward_available": briefing.reward,
            "base_reward": mission.rewards.xp,
            "replaying": briefing.solved and not (award and award.first),
            "state": "completed" if award else "active" if self._is_open else "paused",
            **{key: value for key, value in if_any.items() if value},
        }

    async def _run(self, attempt: Attempt, command: str) -> Turn:
        self._previous = command
        result = await attempt.enter(command)
        self.met = attempt.met
        if result.commands:
            self.practised += (name for name in result.commands if name not in self.practised)
            self._note(
                await asyncio.to_thread(
                    choose.note_practice, self._board, result.commands, result.pipeline
                )
            )
        if attempt.won:
            return await self._finish(result)
        self.publish("attempt_progress")
        return Turn(result, "not won" if attempt.only_an_error_remains else "")

    async def _control(self, words: list[str]) -> Turn | None:
        match words:
            case [word] if word in _TOPICS:
                return Turn(topic=_TOPICS[word], catalog=await self._catalog())
            case [word] if word in self.own_controls:
                self.own_controls[word]()
                return Turn()
            case ["hint"]:
                return await self._hint()
            case ["restart"]:
                return await self.start("attempt_restarted")
            case ["quit" | "exit" | ":q"]:
                return await self.leave()
            case [word] if word in _STEPS:
                return await self._switch(
                    _adjacent(await self._catalog(), self.briefing, _STEPS[word])
                )
            case ["world" | "play" as word, name]:
                return await self._switch(await self._named(word, name))
            case ["world" | "play" as word]:
                raise Refusal(f"{word} needs a number: `map` and `list` show them")
        return None

    async def _hint(self) -> Turn:
        if self.briefing.hints_used >= len(self.briefing.mission.hints):
            raise Refusal("there are no more hints")
        self.briefing = await asyncio.to_thread(choose.reveal_hint, self._board, self.briefing)
        self.publish("hint_revealed")
        return Turn(topic="hint")

    async def _finish(self, result: Result) -> Turn:
        """Close the lab, save the award and publish it.

        Nothing is awarded until the lab is closed.
        """
        try:
            await self._close()
        except Refusal as refusal:
            note = f"{refusal}. Nothing is awarded until it is cleaned up: press Enter to retry.\n"
            return Turn(result._replace(stderr=result.stderr + note))
        self.award = await asyncio.to_thread(choose.award, self._board, self.briefing)
        self.briefing = self.briefing._replace(solved=True)
        self._note(self.award)
        self.publish("attempt_completed")
        return Turn(result, "won")

    async def _close(self) -> None:
        self._is_open, self._unfinished, self._previous = False, "", ""
        if self.attempt:
            await self.attempt.lab.close()
            self.attempt = None

    @contextmanager
    def _changing_labs(self) -> Iterator[None]:
        """If the change fails or is interrupted, the listeners learn that there is no lab."""
        self._has_lab_failed = False
        try:
            yield
        except BaseException:
            self._has_lab_failed = True
            self.publish("attempt_paused")
            raise

    async def _switch(self, briefing: Briefing) -> Turn:
        with self._changing_labs():
            await self._close()
        self.briefing = briefing
        return await self.start()

    async def _catalog(self) -> tuple[Briefing, ...]:
        return tuple(await asyncio.to_thread(choose.catalog, self._board))

    async def _named(self, word: str, name: str) -> Briefing:
        if not name.isdecimal() and word == "play":
            return await asyncio.to_thread(choose.find, self._board, name)
        near = neighbours(await self._catalog(), self.briefing)
        if word == "world":
            found = [each for each in near if str(each.world_number) == name]
        else:
            world = (each for each in near if each.world_number == self.briefing.world_number)
            found = [each for each in world if str(each.stage_number) == name]
        if not found:
            raise Refusal(f"there is no {'world' if word == 'world' else 'stage'} {name} here")
        return min(found, key=lambda each: each.solved)

    def _note(self, award: Award) -> None:
        self.discovered += award.discovered_commands
        self.achievements += award.achievements


def neighbours(catalog: tuple[Briefing, ...], briefing: Briefing) -> list[Briefing]:
    """The missions whose worlds are numbered together with this one's."""
    here = briefing.pack, briefing.mission.track
    return [each for each in catalog if (each.pack, each.mission.track) == here]


def _adjacent(catalog: tuple[Briefing, ...], briefing: Briefing, step: int) -> Briefing:
    near = neighbours(catalog, briefing)[::step]
    ids = [each.mission.id for each in near]
    if briefing.mission.id not in ids[:-1]:
        raise Refusal(f"there is no {'next' if step > 0 else 'previous'} mission in this track")
    return near[ids.index(briefing.mission.id) + 1]
