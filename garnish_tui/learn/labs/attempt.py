"""One attempt at a mission: its lab, and which of its conditions are met."""

from garnish_tui.learn.campaign.missions.schema import Condition, Mission
from garnish_tui.learn.labs.environment import (
    Editor,
    Environment,
    Factory,
    LabError,
    Result,
    trimmed,
)


def environment_for(mission: Mission, editor: Editor) -> Environment:
    """Each lab is imported only when a mission needs it."""
    if mission.track == "linux":
        from garnish_tui.learn.labs.child.lab import ChildLab

        return ChildLab(mission, editor)
    if mission.track == "docker":
        from garnish_tui.learn.labs.docker.lab import DockerLab

        return DockerLab(mission)
    raise LabError(f"{mission.title} needs a Kubernetes lab, which Garnish does not have")


class Attempt:
    def __init__(
        self, mission: Mission, editor: Editor, factory: Factory = environment_for
    ) -> None:
        self.lab = factory(mission, editor)
        self._conditions = mission.validation.all
        self.met = [False] * len(self._conditions)
        self.won = False
        self.only_an_error_remains = False  # The last line would have won, had it not failed.

    async def open(self) -> None:
        await self.lab.open()
        self.met = await self._judge(None)

    async def enter(self, line: str) -> Result:
        """Run a line and recheck the conditions. A line with a command error cannot win."""
        result = await self.lab.execute(line)
        holding = await self._judge(result.stdout)
        self.met = [
            holds and not (result.failed and _is_on_output(condition))
            for condition, holds in zip(self._conditions, holding, strict=True)
        ]
        self.won = all(holding) and not result.failed
        self.only_an_error_remains = all(holding) and result.failed
        return result

    async def _judge(self, output: str | None) -> list[bool]:
        return [
            output is not None and _shown_in(output, condition)
            if _is_on_output(condition)
            else await self.lab.observe(condition)
            for condition in self._conditions
        ]


def _is_on_output(condition: Condition) -> bool:
    return condition.type.startswith("output_")


def _shown_in(output: str, condition: Condition) -> bool:
    match condition.type:
        case "output_equals":
            return trimmed(output) == trimmed(condition.value)
        case "output_contains":
            return condition.value in output
        case "output_not_contains":
            return condition.value not in output
    return all(value in output for value in condition.values)
