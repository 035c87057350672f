"""Testing a mission, by typing its solution into its lab."""

from garnish_tui.base.errors import Refusal
from garnish_tui.learn.campaign.missions.outcomes import describe_all
from garnish_tui.learn.campaign.missions.schema import Mission
from garnish_tui.learn.labs.attempt import Attempt
from garnish_tui.learn.labs.environment import LabError
from garnish_tui.learn.play.pack_tests.result import MET_AT_START, NO_SOLUTION, Result

_SHELL_KEYWORDS = ("case", "for", "function", "if", "time", "until", "while")


async def try_mission(mission: Mission) -> Result:
    try:
        attempt = Attempt(mission, _no_editor)
        try:
            await attempt.open()
            return await _play(mission, attempt)
        finally:
            await attempt.lab.close()
    except LabError as error:
        return Result("failed", str(error))


async def _play(mission: Mission, attempt: Attempt) -> Result:
    if missing := [name for name in mission.suggested_commands if not await _has(attempt, name)]:
        return Result("failed", f"it suggests what the lab does not have: {', '.join(missing)}")
    await attempt.enter("clear")  # Conditions on output are judged only after a line.
    if attempt.won:
        return MET_AT_START
    if not mission.solution:
        return NO_SOLUTION
    for number, line in enumerate(mission.solution, 1):
        if attempt.won:
            return Result("failed", f"it is won before line {number} of its solution")
        if (result := await attempt.enter(line)).failed:
            error = result.stderr.strip() or line
            return Result("failed", f"line {number} of its solution failed: {error}")
    if attempt.won:
        return Result("passed")
    unmet = (
        words for words, met in zip(describe_all(mission), attempt.met, strict=True) if not met
    )
    return Result("failed", f"unmet after its solution: {'; '.join(unmet)}")


async def _has(attempt: Attempt, command: str) -> bool:
    if command in _SHELL_KEYWORDS:
        return True
    return command in map(str.strip, await attempt.lab.complete(command))


async def _no_editor(path: str, text: str) -> str | None:
    raise Refusal("a solution cannot use the editor: write the file with sed or >")
