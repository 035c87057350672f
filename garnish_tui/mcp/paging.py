"""Pages of a quest list.

A cursor is a place in the order and not a count, so a quest that is added or removed between two
calls makes no other quest repeat or go missing.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterable

from garnish_tui.base.errors import Refusal
from garnish_tui.board.catalog.rows import Row

_STATUS_RANK = {"active": "0", "wip": "1", "done": "2"}
_PARTS = 4


def page(rows: Iterable[Row], limit: int, cursor: str) -> tuple[list[Row], str]:
    """The rows after ``cursor``, and the next cursor, which is empty on the last page."""
    after = _decode(cursor) if cursor else []
    rest = sorted((row for row in rows if _place(row) > after), key=_place)
    if not limit or len(rest) <= limit:
        return rest, ""
    return rest[:limit], _encode(_place(rest[limit - 1]))


def _place(row: Row) -> list[bytes]:
    group = _STATUS_RANK[row.status] + ("0" if row.project else "1")
    parts = (group, row.project, row.id, row.file)
    return [part.replace("\0", "").encode(errors="surrogatepass") for part in parts]


def _encode(place: list[bytes]) -> str:
    return urlsafe_b64encode(b"\0".join(place)).decode()


def _decode(cursor: str) -> list[bytes]:
    try:
        place = urlsafe_b64decode(cursor).split(b"\0")
    except ValueError:
        place = []
    if len(place) != _PARTS:
        raise Refusal("cursor: give the next_cursor of the page before, or leave it out")
    return place
