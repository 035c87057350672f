"""Making the pages of the review, and keeping those that may be wanted next."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from garnish_tui.attempts.diff import ChangedFile, Diff
from garnish_tui.layout.review.page import Page, Shape, Source
from garnish_tui.review.file_diff import read_file_diff
from garnish_tui.review.live import Entry, Review

_KEPT_FILES = 12
_KEPT_PAGES = 4


class Request(NamedTuple):
    review: Review
    entry: Entry
    shape: Shape
    is_opened: bool  # It is shown although it is large or generated.

    @property
    def diff(self) -> Diff:
        return self.review.shown(self.shape.is_since_review)

    def has_page_of(self, other: "Request") -> bool:
        """An entry names both versions of its file by their hashes, so no edit can go unseen."""
        return self._replace(review=other.review) == other


class Pages:
    """Any thread may use it: what it keeps is replaced whole, and never changed in place."""

    def __init__(self, clock: Callable[[], datetime]) -> None:
        self._clock = clock
        self._sources: dict[tuple[ChangedFile, bool], Source] = {}
        self._pages: list[tuple[Request, Page]] = []

    def ready(self, wanted: Request) -> Page | None:
        return next((page for made, page in self._pages if made.has_page_of(wanted)), None)

    def make(self, wanted: Request) -> Page:
        """This may run git, so call it off the UI thread."""
        if (page := self.ready(wanted)) is None:
            entry = wanted.entry
            page = Page(
                self._source(wanted), entry.comments, wanted.shape, self._clock(), entry.unheld
            )
        others = [kept for kept in self._pages if kept[1] is not page]
        self._pages = [*others, (wanted, page)][-_KEPT_PAGES:]
        return page

    def _source(self, wanted: Request) -> Source | None:
        if (file := wanted.entry.file) is None:
            return None
        key = file, wanted.is_opened
        source = self._sources.get(key) or Source(
            read_file_diff(wanted.diff, file, opened=wanted.is_opened)
        )
        others = [kept for kept in self._sources.items() if kept[0] != key]
        self._sources = dict(others[-_KEPT_FILES:]) | {key: source}
        return source
