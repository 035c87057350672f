"""The change under review, kept current while an agent works on it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from threading import Lock
from time import monotonic
from typing import NamedTuple

from garnish_tui.attempts.diff import ChangedFile, Diff, read_change
from garnish_tui.base.background import Worker
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.proof_record import Proof
from garnish_tui.review.code_comments import Located, locate_comments
from garnish_tui.review.pointers import Pointer, UnheldLines, unheld_lines
from garnish_tui.review.record import Reviewed, fingerprint, read_review, since_review
from quests_store.model import Comment

POLL_SECONDS = 0.7
POLL_SHARE = 0.1  # Where git is slow, the change is read more rarely.


class Entry(NamedTuple):
    """A file in the review's list."""

    path: str
    file: ChangedFile | None  # None for a file that is listed although it has no change.
    mark: str  # Empty, read, or changed if it has changed since it was read.
    comments: tuple[Located, ...]
    unheld: tuple[Pointer, ...] = ()


@dataclass(frozen=True, eq=False)
class Review:
    whole: Diff
    since: Diff | None  # None before the first review.
    marks: Mapping[str, object]
    comments: Sequence[Located]
    unheld: UnheldLines = field(default_factory=dict)

    def shown(self, only_new: bool) -> Diff:
        return self.since if only_new and self.since else self.whole

    def whole_file(self, path: str) -> ChangedFile | None:
        return next((file for file in self.whole.files if file.path == path), None)

    def entries(self, only_new: bool) -> list[Entry]:
        """Sorted by folder. Those that only have comments come last."""
        on_path = defaultdict(list)
        for located in self.comments:
            on_path[located.path].append(located)
        files = {file.path: file for file in self.shown(only_new).files}
        marks = {
            file.path: "read" if self.marks[file.path] == fingerprint(file) else "changed"
            for file in self.whole.files
            if file.path in self.marks
        }
        paths = sorted({*files, *on_path}, key=lambda p: (p not in files, p.rpartition("/")[::2]))
        unheld = {path: self.unheld.get((path, file.new_blob), ()) for path, file in files.items()}
        return [
            Entry(
                path,
                files.get(path),
                marks.get(path, ""),
                tuple(on_path[path]),
                unheld.get(path, ()),
            )
            for path in paths
        ]


class LiveReview:
    def __init__(self, board: Board, key: str, counted: Sequence[ChangedFile] = ()) -> None:
        """``counted`` is an earlier reading, of any age. Only its line counts are used."""
        self.review: Review | None = None  # Until it has been read.
        # While the reader is looking at what is new, marking a file must not make it vanish.
        self.keeps_baseline = False
        # Another thread calls this when ``review`` or ``failure`` changes.
        self.on_change: Callable[[], object] = lambda: None
        self._board, self._key, self._counted = board, key, counted
        self._worker = Worker("reading the change", self._poll)
        self._lock = Lock()
        self._reading = Lock()  # Otherwise an older reading could replace a newer one.
        self._reviewed: Reviewed | None = None
        self._comments: Sequence[Comment] = ()
        self._proof = Proof()

    @property
    def failure(self) -> str:
        return self._worker.failure

    def start(self) -> None:
        self._worker.start(self._board.home, lambda: self.on_change())

    def close(self) -> None:
        self._worker.stop()
        self.on_change = lambda: None

    def refresh(self, diff: Diff | None = None) -> None:
        """Read the marks and the comments again, and work out only what they have changed."""
        with self._lock:
            old = self.review
            if (diff := diff or (old.whole if old else None)) is None:
                return
            kept = old if old and old.whole == diff else None
            record = read_review(self._board.home, self._key)
            quest = self._board.load(self._key)
            reviewed = self._reviewed if self.keeps_baseline else record.reviewed
            same_baseline, same_comments = (
                reviewed == self._reviewed,
                quest.comments == self._comments,
            )
            if kept and same_baseline and same_comments and record.read == kept.marks:
                return
            self.review = Review(
                diff,
                kept.since if kept and same_baseline else since_review(diff, reviewed),
                record.read,
                kept.comments if kept and same_comments else locate_comments(quest, diff),
                old.unheld if old else {},
            )
            self._reviewed, self._comments = reviewed, quest.comments
        self.on_change()

    def reread(self) -> Diff:
        """Read the files too."""
        with self._reading:
            diff = read_change(self._board, self._key, self._counted)
            self._counted = diff.files
            self.refresh(diff)
        return diff

    def _poll(self) -> float:
        # Reading a workspace while a landing removes it would leave refs and folders behind.
        if self.review and (self.review.whole.is_final or self._is_landing()):
            self.refresh()
            return POLL_SECONDS
        started = monotonic()
        diff = self.reread()
        cost = monotonic() - started
        self._follow_proof(diff)
        return min(max(POLL_SECONDS, cost / POLL_SHARE), 10)

    def _is_landing(self) -> bool:
        return bool(read_attempt(self._board.home, self._key).landing.journal.commit)

    def _follow_proof(self, diff: Diff) -> None:
        """It comes after the change is handed over, so that the first paint does not wait."""
        proof = read_attempt(self._board.home, self._key).proof
        if proof == self._proof:
            return
        unheld = unheld_lines(proof, diff.top)
        self._proof = proof
        with self._lock:
            if self.review is None or self.review.unheld == unheld:
                return
            self.review = replace(self.review, unheld=unheld)
        self.on_change()
