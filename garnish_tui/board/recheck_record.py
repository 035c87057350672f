"""How a done quest's gates last went on its target. It is kept apart from the receipt."""

from collections.abc import Sequence
from typing import NamedTuple

from garnish_tui.base.text import counted, listed


class Recheck(NamedTuple):
    receipt: str = ""  # The digest of the receipt, so that a new turn-in starts afresh.
    at: str = ""
    target: str = ""
    commit: str = ""  # The target's tip at that time.
    failing: Sequence[str] = ()  # The names of gates.
    is_hollow: bool = False  # They pass, but no longer vouch for the quest.
    held: str = ""  # The last commit on which the gates are known to have held.
    since: Sequence[str] = ()  # The newest commits after that one, each as "id subject".
    since_count: int = 0

    @property
    def headline(self) -> str:
        if not self.failing:
            return f"passes on {self.target} at {self.commit[:7]}"
        if self.is_hollow:
            return f"what {listed(self.failing)} proved is gone from {self.target}"
        verb = "fails" if len(self.failing) == 1 else "fail"
        return f"{listed(self.failing)} {verb} on {self.target}"

    def history(self) -> list[str]:
        """Lines that name the commits among which a regression came in."""
        if not self.held:
            return ["There is no record of a commit on which it passed."]
        if self.held == self.commit:
            return [f"It passed on this same commit, {self.held[:7]}: look outside the code."]
        more = self.since_count - len(self.since)
        return [
            f"{counted(self.since_count, 'commit')} since it last passed, at {self.held[:7]}:",
            *self.since,
            *([f"and {more} more"] if more > 0 else []),
        ]
