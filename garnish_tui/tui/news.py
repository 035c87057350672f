"""What came to need the user while the board was closed."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from zlib import crc32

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


class News:
    """Keeps a record of what the board has shown, to compare with when it next opens."""

    def __init__(self, home: Path) -> None:
        self._home, self._lock, self._is_told = home, Lock(), False
        self._shown: dict[str, Need] | None = None  # By fingerprint.

    def note(self, needs: Iterable[Need], overview: Overview) -> bool:
        """Take the needs of a board that is fully read. True if there is something to save."""
        before = self._shown
        self._shown = dict(filter(None, (_as_news(need, overview) for need in needs)))
        return before is None or before.keys() != self._shown.keys()

    def save(self) -> str:
        """The first call returns the summary, if there is news. Any thread may call this."""
        with self._lock, suppress(*EXPECTED):
            shown, is_told, self._is_told = self._shown or {}, self._is_told, True
            if self._home.is_dir():
                with updating(paths.last_position(self._home), durable=False) as record:
                    # A board that opens for the first time has nothing to compare with.
                    known = set(map(str, field(record, "shown", list(shown))))
                    record["shown"] = list(shown)
                return "" if is_told else _summary([shown[n] for n in shown if n not in known])
        return ""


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
