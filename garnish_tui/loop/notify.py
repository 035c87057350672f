"""Running the user's ``notify`` command when something starts to need them."""

from collections import deque
from collections.abc import Callable, Iterable
from threading import Lock, Thread

from garnish_tui.base import paths
from garnish_tui.base.background import log_failure
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.records import field, updating
from garnish_tui.base.text import one_line
from garnish_tui.board.board import Board
from garnish_tui.board.catalog.needs_you import Need
from garnish_tui.loop.night import Halt
from garnish_tui.process.job import Cancel, Job

_PLACEHOLDER = "{text}"
_SECONDS = 10
_LONGEST_PART = 300


class Notifier:
    """Tells of each need once, even when a board and ``garnish work`` both see it."""

    def __init__(self, board: Board) -> None:
        self._board, self._sending = board, Lock()
        self._known: set[str] | None = None
        # Each entry has the new needs, and a test for the names of those that still stand.
        self._pending: deque[tuple[list[Need], Callable[[str], bool]]] = deque()

    def review(self, needs: Iterable[Need], *, quiet: bool = False) -> None:
        """Note what has changed. What the first review finds is not news."""
        current = {_name(need): need for need in needs if need.is_news}
        known, self._known = self._known, set(current)
        if known is None:
            self._pending.append(([], current.__contains__))
        elif known != self._known:
            fresh = [] if quiet else [need for name, need in current.items() if name not in known]
            gone = known - self._known
            self._pending.append((fresh, lambda name: name not in gone))

    def note_halt(self, halt: Halt) -> None:
        """Only the agent's trouble needs the person. A budget ends the queue as they asked."""
        if halt.cause == "trouble":
            need = Need("halted", "", "The queue has stopped", halt.reason)
            self._pending.append(([need], lambda name: name != _name(need)))

    def send(self, on_failure: Callable[[Exception], None]) -> None:
        """Run the command for what the reviews found."""
        with self._sending:
            while self._pending:
                try:
                    untold = self._claim(*self._pending.popleft())
                except EXPECTED as error:
                    on_failure(error)
                    continue
                for need in untold:
                    try:
                        self._run(need)
                    except EXPECTED as error:
                        on_failure(error)

    def send_in_background(self) -> None:
        def log(error: Exception) -> None:
            log_failure(self._board.home, "notifying", error)

        if self._pending:
            Thread(target=self.send, args=(log,), name="notifying", daemon=True).start()

    def _claim(self, fresh: list[Need], stands: Callable[[str], bool]) -> list[Need]:
        if not self._board.config.notify:
            return []
        with updating(paths.notified(self._board.home), durable=False) as record:
            told = list(filter(stands, map(str, field(record, "told", []))))
            untold = [need for need in fresh if _name(need) not in told]
            record["told"] = [*told, *map(_name, untold)]
        return untold

    def _run(self, need: Need) -> None:
        from garnish_tui.process.command import Command, ending

        if not (words := list(self._board.config.notify)):
            return
        title, reason = (one_line(part)[:_LONGEST_PART] for part in (need.title, need.reason))
        # The prefix keeps a title from being read as an option.
        text = f"Garnish: {title}: {reason}"
        # Only a whole word is replaced, so the text never becomes part of a script.
        words += [] if _PLACEHOLDER in words[1:] else [_PLACEHOLDER]
        argv = [words[0], *(text if word == _PLACEHOLDER else word for word in words[1:])]
        variables = {"GARNISH_TEXT": text, "GARNISH_NEED": need.kind, "GARNISH_QUEST": need.key}
        command = Command(
            argv, self._board.home, variables, log=paths.command_log(self._board.home)
        )
        try:
            code = command.run(Job(Cancel(seconds=_SECONDS)))
        except EXPECTED as error:
            raise Refusal(f"the notify command failed: {explain(error)}") from None
        if code:
            raise Refusal(f"the notify command failed ({ending(code)})")


def _name(need: Need) -> str:
    return f"{need.kind} {need.session or need.key}"
