"""A dialog of fields. If saving is refused, it stays open with what was typed."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass

from textual import events
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static, TextArea

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.base.text import inert, one_line
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.dialog import Dialog

Values = dict[str, str]


@dataclass(frozen=True)
class Field:
    name: str
    label: str = ""
    value: str = ""
    multiline: bool = False
    choices: Sequence[str] = ()
    help: str = ""


class Choice(Static, can_focus=True):
    """A field that holds one of a few words."""

    def __init__(self, choices: Sequence[str], value: str) -> None:
        super().__init__()
        self._choices = [*choices] if value in choices else [*choices, value]
        self.value = value
        self._is_chosen = False

    def render(self) -> Content:
        options = (
            f"{'◉' if c == self.value else '○'} {one_line(c) or 'none'}" for c in self._choices
        )
        return Content("  ".join(options))

    def on_click(self) -> None:
        self.step(1)

    def step(self, step: int) -> None:
        self.value = self._choices[(self._choices.index(self.value) + step) % len(self._choices)]
        self._is_chosen = True
        self.refresh()

    def suggest(self, value: str) -> None:
        """It never overrules the user."""
        if not self._is_chosen:
            self.value = value
            self.refresh()


class Form(Dialog[bool]):
    ACTIONS = dialog_actions.FORM
    DEFAULT_CSS = """
    Form {
        #fields { height: auto; max-height: 80vh; padding: 0 1; scrollbar-size-vertical: 1; }
        .label, .help { color: $muted; }
        .label { text-style: bold; }
        #intro { color: $warning; margin: 1 0; }
        #error { color: $error; padding: 0 1; display: none; }
        #error.calm { color: $muted; }

        #fields > Input, #fields > TextArea, Choice {
            height: auto;
            max-height: 10;
            padding: 0 1;
            border: none;
            border-left: vkey $rule;
            background: $surface;
            scrollbar-size-vertical: 1;

            &:focus { border: none; border-left: outer $accent; }
        }
        #fields > TextArea { min-height: 3; }
    }
    """

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        save: Callable[[Values], Awaitable[object]],
        verb: str = "save",
        hints: dict[str, str] | None = None,
        intro: str = "",
    ) -> None:
        hints = {"save": verb, **(hints or {})}
        if not any(field.multiline for field in fields):
            hints["new_line"] = ""
        if len(fields) == 1:
            hints["next_field"] = ""
        super().__init__(title, hints=hints)
        self._fields, self._save, self._saving = fields, save, False
        self._intro = intro
        self.editors = {field.name: _editor(field) for field in fields}
        self._untouched = self._typed()
        self._error = Static(id="error")

    @property
    def values(self) -> Values:
        """An untouched field keeps its exact value, including hidden control characters."""
        typed = self._typed()
        kept = {f.name: f.value for f in self._fields if typed[f.name] == self._untouched[f.name]}
        return typed | kept

    def contents(self) -> Iterable[Widget]:
        rows: list[Widget] = []
        rows += [Static(Content(inert(self._intro)), id="intro")] if self._intro else []
        for field in self._fields:
            rows += [Static(Content(field.label), classes="label")] if field.label else []
            rows.append(self.editors[field.name])
            rows += [Static(Content(field.help), classes="help")] if field.help else []
        yield VerticalScroll(*rows, id="fields", can_focus=False)
        yield self._error

    def on_mount(self) -> None:
        self.set_focus(next(iter(self.editors.values())))

    def report(self, message: str, *, calm: bool = False) -> None:
        self._error.update(Content(inert(message)))
        self._error.set_class(calm, "calm")
        self._error.display = bool(message)

    def do_new_line(self) -> bool:
        if not isinstance(self.focused, TextArea):
            return False
        self.focused.insert("\n")
        return True

    def do_next_field(self) -> None:
        self.focus_next()

    def do_previous_field(self) -> None:
        self.focus_previous()

    def do_next_choice(self) -> bool:
        return self._step_choice(1)

    def do_previous_choice(self) -> bool:
        return self._step_choice(-1)

    def _step_choice(self, step: int) -> bool:
        if not isinstance(self.focused, Choice):
            return False
        self.focused.step(step)
        return True

    async def do_save(self) -> None:
        if self._saving:
            return
        self._saving = True
        try:
            await self._save(self.values)
        except EXPECTED as error:
            self.report(f"✗ {explain(error)}")
        else:
            self.close(True)
        finally:
            self._saving = False

    def _typed(self) -> Values:
        return {
            name: editor.text if isinstance(editor, TextArea) else editor.value
            for name, editor in self.editors.items()
        }


class TextAreaField(TextArea):
    async def _on_paste(self, event: events.Paste) -> None:
        event.text = editable(event.text.replace("\r\n", "\n").replace("\r", "\n"))


class InputField(Input):
    def _on_paste(self, event: events.Paste) -> None:
        event.text = one_line(" ".join(event.text.splitlines()))


def editable(text: str) -> str:
    """Replace control characters except tabs, which code needs and a TextArea draws safely."""
    return "\t".join(map(inert, text.split("\t")))


def _editor(field: Field) -> Input | TextArea | Choice:
    if field.choices:
        return Choice(field.choices, field.value)
    editor: Input | TextArea
    if field.multiline:
        editor = TextAreaField(editable(field.value), highlight_cursor_line=False)
        editor.selection = editor.selection.cursor(editor.document.end)
    else:
        editor = InputField(one_line(field.value), select_on_focus=False)
    editor.cursor_blink = False
    return editor
