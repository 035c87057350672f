"""The form for a gate: it says what the check means as you type, and can try it."""

from collections.abc import Awaitable, Callable, Iterable
from threading import Event

from textual import events
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.text import one_line
from garnish_tui.gates.cautions import check_caution
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.parse import EXAMPLES, parse_check, typed_check
from garnish_tui.gates.verdict import Verdict
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.form import Field, Form, Values

Trial = Callable[[str, Event], Awaitable[Verdict | None]]  # None if the user backs out.

_MARKS = {"pass": "✓", "fail": "✗", "pending": "…", "error": "⚠"}
_GITHUB = "checks   github:review-approved   github:pr-merged[:NUMBER or :URL]"
_EXAMPLES = {
    "cmd": "make test   (passes on exit 0; cmd: may be left out)",
    "github": _GITHUB,
    **EXAMPLES,
}
_ROOMY_FROM = 24  # Lines. With fewer, the examples would push the hints off the screen.


class GateForm(Form):
    ACTIONS = dialog_actions.GATE_FORM
    DEFAULT_CSS = """
    GateForm {
        #meaning, #trial, #grammar { padding: 0 1; }
        #meaning, #trial { max-height: 2; }
        #grammar {
            color: $muted;
            border-top: solid $rule;
            text-wrap: nowrap;
            text-overflow: ellipsis;
        }
        &.cramped #grammar { max-height: 3; }
        .pass { color: $success; }
        .fail { color: $error; }
        .pending, .error, .caution { color: $warning; }
    }
    """

    def __init__(
        self,
        title: str,
        fields: list[Field],
        save: Callable[[Values], Awaitable[object]],
        verb: str,
        trial: Trial,
        start: Callable[[Awaitable[None]], None],
    ) -> None:
        """``start`` runs a trial as an action of the board, since only those may ask for trust."""
        super().__init__(title, fields, save, verb)
        self._start = start
        self._try, self._cancel = trial, Event()
        self._meaning, self._outcome = Static(id="meaning"), Static(id="trial")
        self._explained: str | None = None

    def contents(self) -> Iterable[Widget]:
        yield from super().contents()
        yield from (self._meaning, self._outcome, Static(_examples(), id="grammar"))

    def on_mount(self) -> None:
        self._explain()

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.height < _ROOMY_FROM, "cramped")

    def on_unmount(self) -> None:
        self._cancel.set()

    def on_input_changed(self) -> None:
        self._explain()

    def on_text_area_changed(self) -> None:
        self._explain()

    def do_try(self) -> None:
        self._explain()
        self._cancel.set()
        self._cancel = Event()
        self._start(self._run(typed_check(self.values["check"]), self._cancel))

    def _explain(self) -> None:
        check = typed_check(self.values["check"])
        if check == self._explained:
            return
        self._explained = check
        self._cancel.set()  # Its verdict would be about another check.
        _show(self._outcome, "")
        try:
            meaning = parse_check(check).describe() if check else ""
        except BadCheck as error:
            _show(self._meaning, f"⚠ {error}", "error")
        else:
            toggle = "A toggle: a person ticks it."
            if caution := check_caution(check):
                _show(self._meaning, f"⚠ {caution}", "caution")
            else:
                _show(self._meaning, f"Passes when: {meaning}" if check else toggle)

    async def _run(self, check: str, cancel: Event) -> None:
        if not check:
            _show(self._outcome, "Type a check to try.", "pending")
            return
        _show(self._outcome, "… trying", "pending")
        try:
            verdict = await self._try(check, cancel)
        except EXPECTED as error:
            verdict = Verdict("error", explain(error))
        if cancel.is_set():
            return
        if verdict is None:
            _show(self._outcome, "Not run.", "pending")
        elif verdict.caution:
            _show(self._outcome, f"⚠ {verdict.caution}", "caution")
        else:
            words = f"{_MARKS[verdict.status]} {verdict.status}: {verdict.summary}"
            _show(self._outcome, words, verdict.status)


def _examples() -> Content:
    lines = (Content.assemble((f"{kind}:", "bold"), rest) for kind, rest in _EXAMPLES.items())
    return Content("\n").join(lines)


def _show(line: Static, text: str, role: str = "") -> None:
    line.update(Content(one_line(text)))
    line.set_classes(role)
