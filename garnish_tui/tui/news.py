"""What came to need the user while the board was closed."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from zlib import crc32

from garnish_tui.agents.running_loops import is_driven
from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED
from garnish_tui.base.records import field, updating
from garnish_tui.base.text import one_line
from garnish_tui.board.catalog.needs_you import Need
from garnish_tui.board.catalog.overview import Overview

# The kinds of need that are news, in the order in which they are told.
_HEADINGS = {
    "question": "Questions",
    "regressed": "Regressed",
    "findings": "With findings",
    "halted": "Stuck",
    "accepted": "Accepted",
    "proven": "Proven",
    "nothing-broke": "Nothing broke",
}
_MOST_TITLES = 3


class Unseen(NamedTuple):
    summary: str = ""
    has_loops: bool = False  # Some that Garnish ran have ended.


class News:
    """Keeps a record of what the board has shown, to compare with when it next opens."""

    def __init__(self, home: Path) -> None:
        self._home, self._lock, self._is_told = home, Lock(), False
        self._shown: dict[str, Need] | None = None  # By fingerprint.
        self._last_end = 0.0  # Of a loop.

    def note(self, needs: Iterable[Need], overview: Overview) -> bool:
        """Take the needs of a board that is fully read. True if there is something to save."""
        before = self._shown
        self._shown = dict(filter(None, (_as_news(need, overview) for need in needs)))
        end_before, self._last_end = self._last_end, _last_end(overview)
        return before is None or before.keys() != self._shown.keys() or end_before != self._last_end

    def save(self) -> Unseen:
        """Only the first call returns any news. Any thread may call this."""
        with self._lock, suppress(*EXPECTED):
            shown, is_told, self._is_told = self._shown or {}, self._is_told, True
            if self._home.is_dir():
                with updating(paths.last_position(self._home), durable=False) as record:
                    # A board that opens for the first time has nothing to compare with.
                    known = set(map(str, field(record, "shown", list(shown))))
                    record["shown"] = list(shown)
                    seen_end = field(record, "last_end", 0.0)
                    record["last_end"] = self._last_end
                if not is_told:
                    summary = _summary([shown[n] for n in shown if n not in known])
                    return Unseen(summary, has_loops=self._last_end > seen_end)
        return Unseen()


def _last_end(overview: Overview) -> float:
    """The person was there for a loop that their own agent's hooks ran."""
    roster = overview.roster
    driven = (each for each in roster.sessions if is_driven(each) and each.kept_loop)
    return max((each.seen for each in driven if not roster.is_live(each)), default=0.0)


def _as_news(need: Need, overview: Overview) -> tuple[str, Need] | None:
    """The need with a fingerprint, which tells a second proof or loop from the first."""
    if (need.kind != "tick" and need.kind not in _HEADINGS) or need.key not in overview.rows:
        return None
    row = overview.rows[need.key]
    if need.kind == "tick":
        if (grade := overview.standing(row).without_toggles.grade) == "unproven":
            return None
        need = need._replace(kind=grade)
    occasion: object = need.reason
    if need.kind in ("proven", "nothing-broke", "accepted", "findings"):
        occasion = overview.attempt(row).proof.tree
    elif need.kind == "halted":
        sessions = overview.roster.on(row.key, row.id)
        occasion = max((each.loop.since for each in sessions if each.loop), default=0)
    return f"{crc32(ascii((need.kind, need.key, occasion)).encode()):08x}", need


def _summary(needs: list[Need]) -> str:
    lines = []
    for kind, heading in _HEADINGS.items():
        if titles := [one_line(need.title) for need in needs if need.kind == kind]:
            rest = len(titles) - _MOST_TITLES
            more = f" and {rest:,} more" if rest > 0 else ""
            lines.append(f"{heading}: {', '.join(titles[:_MOST_TITLES])}{more}")
    return "\n".join(lines)
