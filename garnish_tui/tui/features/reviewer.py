"""What the review's keys do to the quest and to its code."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import TypeVar

from garnish_tui.agents.running_loops import running_loops
from garnish_tui.attempts.diff import read_change
from garnish_tui.base import desktop, paths
from garnish_tui.base.errors import EXPECTED, Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import counted
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.needs_you import Need
from garnish_tui.board.edit import comments
from garnish_tui.layout import marks
from garnish_tui.layout.review.notes import place_name
from garnish_tui.review import discard, record
from garnish_tui.review.code_comments import Located, add_code_comment
from garnish_tui.review.discard import Discard
from garnish_tui.review.file_diff import Edit, FileDiff
from garnish_tui.review.finding_place import place_of
from garnish_tui.review.live import LiveReview, Review
from garnish_tui.tui.actions import ACTIONS
from garnish_tui.tui.dialogs.dialog import Dialog
from garnish_tui.tui.dialogs.form import Field, Form, Values
from garnish_tui.tui.dialogs.picker import Option, Picker
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.dialogs.review.diff_pane import Selection
from garnish_tui.tui.dialogs.review.discarding import DiscardQuestion
from garnish_tui.tui.dialogs.review.quest_pane import QuestPane
from garnish_tui.tui.features import agents, history
from garnish_tui.tui.features.comments import send_unsent
from garnish_tui.tui.features.terminal import with_terminal
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import refresh_quests, write
from quests_store.folder import Change
from quests_store.timestamps import parse_time

T = TypeVar("T")
_Switch = Callable[[Board, str, Discard], object]

_LOOP = ACTIONS["agents.loop"]
_ONLY_READ = "The quest is done, so this is only for reading."


async def place_of_finding(screen: BoardScreen, focus: Focus) -> tuple[str, int | None] | None:
    view, finding = focus.quest_view, focus.finding
    assert finding is not None
    if not finding.paths:
        screen.show_message("This finding is not about a file.", "muted")
        return None
    # An edit to what judges the code is the likeliest cause.
    protected = view.attempt.proof.protected
    ordered = finding._replace(paths=sorted(finding.paths, key=lambda path: path not in protected))
    return await screen.runner.off_thread(
        lambda: place_of(ordered, read_change(screen.board, view.key))
    )


@asynccontextmanager
async def _followed_by(step: Callable[[], Awaitable[object]]) -> AsyncIterator[None]:
    """The step follows a refusal too, but not the closing of the board, which ends its threads."""
    try:
        yield
    except EXPECTED:
        await step()
        raise
    await step()


def _refuse_if_final(review: Review) -> None:
    if review.whole.is_final:
        raise Refusal(_ONLY_READ)


class CodeCommentForm(Form):
    """It opens at the edge that is further from the code, which so stays readable."""

    DEFAULT_CSS = """
    CodeCommentForm { align: center bottom; background: transparent; }
    CodeCommentForm.on-top { align: center top; }
    CodeCommentForm > #box { width: 100%; }
    """


class QuestReviewer:
    def __init__(self, screen: BoardScreen, key: str, live: LiveReview, quest: QuestPane) -> None:
        self._quest = quest
        self._screen, self._board, self._key, self._live = screen, screen.board, key, live

    def start(self, work: Awaitable[None]) -> None:
        self._screen.runner.start(work)

    async def ask(self, dialog: Dialog[None]) -> None:
        await self._screen.runner.ask(dialog)

    async def add(self, review: Review, path: str, lines: Selection, *, on_top: bool) -> str:
        _refuse_if_final(review)
        board, key, diff = self._board, self._key, review.whole
        first, last, removed = lines

        def post(body: str) -> Change:
            return add_code_comment(
                board, key, path, first, last, body, removed=removed, diff=diff, unsent=True
            )

        title = f"Comment on {place_name(first, last, removed=removed)} of {path}"
        outcome = await self._compose(title, "", "added a comment", post, on_top)
        if outcome and (file := review.whole_file(path)):
            await self._then_refresh(lambda: record.note_reviewed(board.home, key, diff, file))
        return outcome

    async def reply(self, located: Located, *, on_top: bool) -> str:
        def post(body: str) -> Change:
            return comments.reply(self._board, self._key, located.comment.id, body, unsent=True)

        title = f"Reply to {located.comment.author or 'the comment'}"
        return await self._compose(title, "", "added a reply", post, on_top)

    async def edit(self, located: Located, *, on_top: bool) -> str:
        def post(body: str) -> Change:
            return comments.edit(self._board, self._key, located.comment.id, body, unsent=True)

        body = located.comment.body
        return await self._compose("Edit the comment", body, "edited a comment", post, on_top)

    async def resolve(self, located: Located) -> str:
        board, key, name = self._board, self._key, located.comment.id
        if located.comment.status != "resolved":
            return await self._write(
                "resolved a comment", lambda: comments.resolve(board, key, name)
            )
        return await self._write(
            "reopened a comment", lambda: comments.reopen(board, key, name, unsent=True)
        )

    async def delete(self, located: Located) -> str:
        comment = located.comment
        question = Confirm("Delete this comment?", [[(comment.body, "")]], "delete")
        if not await self._screen.runner.ask(question):
            return ""
        return await self._write(
            "deleted a comment", lambda: comments.delete(self._board, self._key, comment.id)
        )

    async def mark(self, review: Review, path: str, *, is_read: bool) -> str:
        _refuse_if_final(review)
        if (file := review.whole_file(path)) is None:
            raise Refusal(f"{path} is as it was at the base, so there is nothing to mark")
        home = self._board.home
        await self._then_refresh(
            lambda: record.mark_read(home, self._key, review.whole, file, is_read=is_read)
        )
        return f"Marked {path} as {'read' if is_read else 'unread'}."

    async def discard(self, review: Review, content: FileDiff, edits: Sequence[Edit]) -> str:
        _refuse_if_final(review)
        if self.is_worked_on():
            raise Refusal("An agent is at work on it: stop that first.")
        chosen = await self._screen.runner.ask(DiscardQuestion(content, edits))
        if chosen is None:
            return ""
        board, key = self._board, self._key
        made = await self._change_code(lambda: discard.discard(board, key, content.file, chosen))
        self._record(f"discarded {made.what}", made, discard.restore, discard.discard_again)
        return f"Discarded {made.what}. u undoes it."

    async def restore(self) -> str:
        board, key = self._board, self._key
        kept = await self._screen.runner.off_thread(lambda: discard.discards_of(board.home, key))
        if not kept:
            raise Refusal("Nothing is discarded from this change.")
        if self._live.review and self._live.review.whole.is_final:
            where = abbreviate(paths.discards(board.home, key))
            raise Refusal(f"The quest is done. What was discarded is kept in {where}.")

        def options(query: str) -> list[Option[Discard]]:
            return [
                (
                    each,
                    [(each.what, "")],
                    [(marks.ago(parse_time(each.at), board.clock()), "faint")],
                )
                for each in reversed(kept)
                if query.casefold() in each.what.casefold()
            ]

        if not (made := await self._screen.runner.ask(Picker("Put back which?", options))):
            return ""
        await self._change_code(lambda: discard.restore(board, key, made))
        self._record(f"put back {made.what}", made, discard.discard_again, discard.restore)
        return f"Put back {made.what}."

    def _record(self, label: str, made: Discard, undo: _Switch, redo: _Switch) -> None:
        about = self._board, self._key, made
        stack = self._screen.services.undo_stack
        stack.record_on_code(label, self._key, partial(undo, *about), partial(redo, *about))

    async def open_editor(self, review: Review, path: str, line: int) -> str:
        _refuse_if_final(review)
        file = review.whole.top / path
        if not file.is_file():
            raise Refusal(f"There is no file {path} to edit.")
        if not file.resolve().is_relative_to(review.whole.top.resolve()):
            raise Refusal(f"{path} is a link that leads out of the workspace.")
        async with _followed_by(self._show_code_anew):
            with_terminal(self._screen, lambda: desktop.run_editor_at(file, line))
        return ""

    async def place_of_finding(self) -> tuple[str, int | None] | None:
        return await place_of_finding(self._screen, self._quest.current_focus)

    async def undo(self, *, redo: bool) -> str:
        async with _followed_by(self._show_code_anew):
            await history.reverse(self._screen, self._key, redo=redo)
        return ""

    async def _change_code(self, work: Callable[[], T]) -> T:
        async with _followed_by(self._show_code_anew):
            return await self._screen.runner.off_thread(work)

    async def _show_code_anew(self) -> None:
        """The diff, the gates and the proof."""
        await self._screen.runner.off_thread(self._live.reread)
        self._screen.services.catalog.nudge()
        await refresh_quests(self._screen, {self._key})

    def next_need(self) -> Need | None:
        """The one after this quest's in the tracker, going round, so that all are reached."""
        needs, running = self._screen.needs or [], self._screen.services.pool.running
        here = next((n for n, need in enumerate(needs) if need.key == self._key), 0)
        ordered = (*needs[here:], *needs[:here])
        return next((n for n in ordered if n.key not in ("", self._key, *running)), None)

    @property
    def unsent(self) -> int:
        row = self._screen.services.catalog.overview.rows.get(self._key)
        return row.unsent_comments if row and row.status != "done" else 0

    def is_worked_on(self) -> bool:
        overview = self._screen.services.catalog.overview
        row = overview.rows.get(self._key)
        return row is not None and overview.roster.is_worked_on(row.key, row.id)

    def why_not_send_back(self) -> str:
        if self._live.review and self._live.review.whole.is_final:
            return _ONLY_READ
        focus = self._quest.current_focus
        if focus.view is None:
            return "The quest is gone, or its file cannot be read."
        if not any(comment.status == "open" for comment in focus.view.quest.comments):
            return "There is no open comment to send back. m adds one."
        return "" if self.unsent or self._is_looping else _LOOP.condition(focus)

    async def send_back(self, review: Review) -> None:
        screen, home = self._screen, self._board.home
        await screen.runner.off_thread(lambda: record.note_reviewed(home, self._key, review.whole))
        if self._is_looping or self.is_worked_on():
            sent = await send_unsent(screen, self._key)
            screen.show_message(
                f"{sent}The agent is at work, and gets the comments after this turn."
            )
            return
        # They are sent even if no loop starts: the person may run an agent of their own.
        async with _followed_by(partial(send_unsent, screen, self._key)):
            if reason := _LOOP.condition(self._quest.current_focus):
                raise Refusal(reason)
            await agents.loop(screen, self._quest.current_focus)

    @property
    def _is_looping(self) -> bool:
        return bool(running_loops(self._board.home, self._key))

    async def _compose(
        self, title: str, body: str, label: str, post: Callable[[str], Change], on_top: bool
    ) -> str:
        async def save(values: Values) -> None:
            await self._write(label, lambda: post(values["body"]))

        form = CodeCommentForm(title, [Field("body", value=body, multiline=True)], save, "post")
        form.set_class(on_top, "on-top")
        return self._outcome(label) if await self._screen.runner.ask(form) else ""

    async def _write(self, label: str, use_case: Callable[[], Change]) -> str:
        await write(self._screen, label, use_case)
        await self._then_refresh()
        return self._outcome(label)

    def _outcome(self, label: str) -> str:
        waiting = f" {counted(self.unsent, 'unsent comment')}: L sends all." if self.unsent else ""
        return f"{label.capitalize()}.{waiting}"

    async def _then_refresh(self, work: Callable[[], object] = lambda: None) -> None:
        await self._screen.runner.off_thread(work)
        await self._screen.runner.off_thread(self._live.refresh)
