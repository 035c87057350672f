"""What the driver of a loop asks of an agent, however that agent is run."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from garnish_tui.agents.commands import AgentCommand
from garnish_tui.agents.transcript import Transcript
from garnish_tui.base import paths
from garnish_tui.process.command import Command
from garnish_tui.process.denials import denial_in
from garnish_tui.process.job import Job
from garnish_tui.process.sandbox import Policy


class AgentFailed(Exception):
    """The agent could not start, or did not end its turn in good order."""


class Launch(NamedTuple):
    """All that an agent is started with."""

    command: AgentCommand
    home: Path
    key: str
    session_id: str
    folder: Path
    variables: Mapping[str, str]
    transcript: Transcript
    echo: Callable[[bytes], None]
    policy: Policy | None = None
    has_board: bool = True  # A challenger has no way to it.

    def program(self, argv: Sequence[str]) -> Command:
        return Command(argv, self.folder, self.variables, self.policy, paths.command_log(self.home))

    def failure(self, what: str, output: str) -> AgentFailed:
        """It adds how to allow what the sandbox may have kept from the agent."""
        denial = self.policy and denial_in(f"{output}\n{what}", self.policy, self.folder)
        for_it_alone = "or add it to this agent's entry under `agents` in config.yml"
        return AgentFailed(f"{what}; {denial}, {for_it_alone}" if denial else what)


class Agent(Protocol):
    remembers: bool  # Whether it still knows its brief in a later turn.

    def take_turn(self, prompt: str, job: Job) -> None:
        """Returns when the turn has ended, as a cancel soon makes it. Raises AgentFailed."""

    def publish(self) -> None:
        """Record what it is doing. This is called often during a turn, and once after it."""

    def close(self) -> None:
        """End all its processes."""
