"""What the driver of a loop asks of an agent, however that agent is run."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Protocol

from garnish_tui.agents.commands import AgentCommand
from garnish_tui.agents.sessions import change_loop
from garnish_tui.agents.transcript import Transcript
from garnish_tui.base import paths
from garnish_tui.loop.trouble import Trouble, diagnose
from garnish_tui.process.command import Command
from garnish_tui.process.denials import denial_in
from garnish_tui.process.job import Job
from garnish_tui.process.sandbox import Policy


class AgentFailed(Exception):
    """The agent could not start, or did not end its turn in good order."""

    trouble = Trouble()
    has_worked = False  # It is known to have used a tool in this turn.


class AgentHung(AgentFailed):
    """Its turn was cancelled, and it had given no sign of life or did not heed that."""

    def __init__(self, failure: AgentFailed, has_ever_answered: bool) -> None:
        super().__init__(str(failure))
        self.has_ever_answered = has_ever_answered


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
    payer: str = ""  # The session whose loop bears the cost, if that is another one.

    def program(self, argv: Sequence[str]) -> Command:
        return Command(argv, self.folder, self.variables, self.policy, paths.command_log(self.home))

    def charge(self, amount: float, currency: str) -> None:
        payer = self.payer or self.session_id
        change_loop(self.home, payer, lambda loop: loop.charged(amount, currency))

    def failure(self, what: str, said: str = "", output: str = "") -> AgentFailed:
        """It adds the gist of what the agent ``said``, and how to allow what the sandbox denied."""
        trouble = diagnose(said, datetime.now())
        what = f"{what}: {trouble.words}" if trouble.words else what
        denial = self.policy and denial_in(f"{output}\n{said}\n{what}", self.policy, self.folder)
        for_it_alone = "or add it to this agent's entry under `agents` in config.yml"
        failure = AgentFailed(f"{what}; {denial}, {for_it_alone}" if denial else what)
        failure.trouble = trouble
        return failure


class Agent(Protocol):
    remembers: bool  # Whether it still knows its brief in a later turn.

    def take_turn(self, prompt: str, job: Job) -> None:
        """Returns when the turn has ended, as a cancel soon makes it. Raises AgentFailed."""

    def publish(self) -> None:
        """Record what it is doing. This is called often during a turn, which also ends with it."""

    def close(self) -> None:
        """End all its processes."""
