"""One run of a queue, and the rules by which it pauses or ends.

They go by the sessions alone, so a loop keeps to the budget even after its board has closed.
"""

import time
from collections.abc import Iterable
from datetime import date
from typing import Literal, NamedTuple, Self

from garnish_tui.agents.roster import Roster
from garnish_tui.agents.sessions import Loop, Session, Wait
from garnish_tui.base.budgets import format_amount, next_time


class Halt(NamedTuple):
    """Why a queue takes no quest. Only at a limit does it go on by itself."""

    cause: Literal["limit", "budget", "trouble"]
    reason: str
    wait: Wait = Wait()  # At a limit.


class Night(NamedTuple):
    """Times are in seconds since the epoch, and 0 lifts a limit."""

    began: float = 0.0  # Its sessions know it by this.
    until: float = 0.0
    max_cost: float = 0.0

    @classmethod
    def beginning(cls, until: str, max_cost: float) -> Self:
        now = time.time()
        return cls(now, next_time(until, now) if until else 0.0, max_cost)

    def describe(self) -> str:
        """When it stops. Empty if it has no budget."""
        is_today = date.fromtimestamp(self.until) == date.fromtimestamp(self.began)
        day = "" if is_today else " tomorrow"
        until = self.until and f"at {_clock(self.until)}{day}"
        cost = self.max_cost and f"at a cost of {format_amount(self.max_cost)}"
        return " or ".join(bound for bound in (until, cost) if bound)

    def halt(self, roster: Roster, agent: str, now: float) -> Halt | None:
        if spent := self.out_of_time(now) or self.out_of_money(roster.sessions):
            return Halt("budget", spent)
        for session in self._own(roster.sessions):
            if session.loop and roster.has_shared_trouble(session):
                words = session.loop.trouble
                return Halt("trouble", f"the agent failed alike on two quests: {words}")
        loops = (
            s.loop for s in roster.sessions if s.loop and s.agent == agent and roster.is_live(s)
        )
        waits = filter(None, (loop.waiting(now) for loop in loops))
        # A wait from before the night is no reason not to try.
        if newer := [wait for wait in waits if wait.since >= self.began]:
            wait = max(newer, key=lambda wait: wait.until)
            return Halt("limit", f"{agent} {wait.describe()}", wait)
        return None

    def out_of_time(self, now: float) -> str:
        return f"the time was up at {_clock(self.until)}" if 0 < self.until <= now else ""

    def out_of_money(self, sessions: Iterable[Session]) -> str:
        loops = self._loops(sessions)
        if not 0 < self.max_cost <= _cost(loops):
            return ""
        return f"{_in_words(loops)} is spent, and the most is {format_amount(self.max_cost)}"

    def warning(self, sessions: Iterable[Session]) -> str:
        """Once a turn has ended with no cost, the limit on it is known to have no effect."""
        loops = self._loops(sessions)
        has_worked = any(loop.iterations or loop.stop == "asked" for loop in loops)
        if not (self.max_cost and has_worked) or any(loop.cost is not None for loop in loops):
            return ""
        most = format_amount(self.max_cost)
        return f"the agent reports no cost, so the queue cannot stop at {most}"

    def _own(self, sessions: Iterable[Session]) -> list[Session]:
        return [session for session in sessions if session.night == self.began]

    def _loops(self, sessions: Iterable[Session]) -> list[Loop]:
        return [session.loop for session in self._own(sessions) if session.loop]


def _clock(moment: float) -> str:
    return time.strftime("%H:%M", time.localtime(moment))


def _cost(loops: Iterable[Loop]) -> float:
    return round(sum(loop.cost or 0.0 for loop in loops), 9)


def _in_words(loops: list[Loop]) -> str:
    currencies = "/".join(sorted({loop.currency for loop in loops if loop.currency}))
    return f"{format_amount(_cost(loops))} {currencies}".strip()
