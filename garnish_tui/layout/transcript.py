"""A loop's transcript, and beneath it the request that waits for an answer."""

from collections.abc import Iterator

from garnish_tui.agents.conversation import Conversation
from garnish_tui.agents.mailbox import Answer, Request
from garnish_tui.agents.transcript import Entry
from garnish_tui.base.text import counted, one_line, without_escapes
from garnish_tui.layout.lines import Line, Span, clip, hang, heading, wrap
from garnish_tui.layout.sheet import Sheet

ANSWERS: dict[Answer, str] = {"once": "Allow once", "always": "Always allow", "refuse": "Refuse"}
_LONGEST = 2000  # A longer line is wrapped in parts, so that only its last part is done again.
_LONGEST_OPTION = 200
_TOOL_MARKS = {"completed": ("✓ ", "good"), "failed": ("✗ ", "bad")}
_ONE_LINERS = ("tool", "permission", "usage")
# The margin and the role of each kind of text.
_STYLES: dict[str, tuple[Span, str]] = {
    "prompt": (("│ ", "note"), "muted"),
    "person": (("│ ", "accent"), "title"),
    "thought": (("", ""), "faint italic"),
    "stderr": (("! ", "faint"), "muted"),
    "notice": (("▲ ", "warn"), "warn"),
    "plan": (("  ", ""), "muted"),
    "request": (("│ ", "warn"), ""),
}


class TranscriptLayout:
    """It keeps what it wrapped last time, so that a streaming agent costs only its new text."""

    def __init__(self) -> None:
        self._width = 0
        self._entries: dict[tuple[Entry, bool], list[Line]] = {}
        self._parts: dict[tuple[str, str], list[Line]] = {}
        self._earlier_parts = self._parts

    def sheet(self, conversation: Conversation, width: int, *, shows_brief: bool) -> Sheet:
        if width != self._width:
            self._width, self._entries, self._parts = width, {}, {}
        earlier, self._entries = self._entries, {}
        self._earlier_parts, self._parts = self._parts, {}
        sheet, previous = Sheet(), ""
        for entry in conversation.entries:
            if conversation.request and (entry.kind, entry.status) == ("permission", "waiting"):
                continue  # The request is shown in full at the end.
            if not (entry.kind in _ONE_LINERS and previous in _ONE_LINERS):
                sheet.gap()
            if entry.kind == "prompt" and not previous:
                sheet.add(self._brief(entry.text, shows_brief))
            else:
                key = entry, conversation.is_running
                self._entries[key] = earlier.get(key) or self._entry(*key)
                sheet.add(self._entries[key])
            previous = entry.kind
        self._add_waiting(sheet, conversation)
        return sheet

    def _brief(self, text: str, is_shown: bool) -> list[Line]:
        size = counted(len(text.strip().splitlines()), "line")
        aside = "^o folds it" if is_shown else f"{size}, ^o unfolds it"
        title = heading("Brief", self._width, [(aside, "faint")])
        return [title, *(self._text("prompt", text) if is_shown else ())]

    def _entry(self, entry: Entry, is_running: bool) -> list[Line]:
        width, kind, text, status = self._width, entry.kind, entry.text, entry.status
        match kind:
            case "prompt" | "person":
                title = heading("Feedback" if kind == "prompt" else "You", width)
                return [title, *self._text(kind, text)]
            case "tool":
                unfinished = ("… ", "info") if is_running else ("◇ ", "muted")
                mark = _TOOL_MARKS.get(status, unfinished)
                return hang([mark], [(text[:_LONGEST] or "a tool", "")], width)
            case "permission":
                status = "never answered" if status == "waiting" and not is_running else status
                role = "muted" if "allowed" in status else "warn"
                return [clip([(f"▲ {status}: ", role), (text, "muted")], width)]
            case "usage":
                return [clip([(f"  {text}", "faint")], width)]
            case "end":
                outcome = [(status, "good bold" if status == "green" else "warn bold")]
                return [heading("Ended", width, outcome), *self._text(kind, text)]
        return self._text(kind, text)

    def _add_waiting(self, sheet: Sheet, conversation: Conversation) -> None:
        mail = conversation.mail
        fate = "interrupting" if mail.interrupt else "waits for the next turn"
        aside = (fate, "info") if conversation.is_running else ("never reached the agent", "warn")
        for message in mail.messages:
            sheet.gap()
            sheet.add([heading("You", self._width, [aside]), *self._text("person", message)])
        if request := conversation.request:
            more = len(mail.open_requests) - 1
            others = [(f"{more:,} more after this", "warn")] if more else None
            sheet.gap()
            sheet.add([heading("Asks for permission", self._width, others)])
            sheet.add(self._text("request", f"{request.title}\n{request.detail}"))

    def _text(self, kind: str, text: str) -> list[Line]:
        margin, role = _STYLES.get(kind, (("", ""), ""))
        lines: list[Line] = []
        for part in _parts(text):
            if (wrapped := self._earlier_parts.get((kind, part))) is None:
                # Only output loses its escapes. In a request they could hide what is asked.
                shown = without_escapes(part) if kind in ("output", "stderr") else part
                wrapped = hang([margin], [(shown, role)], self._width, under=[margin])
            self._parts[kind, part] = wrapped
            lines += wrapped
        return lines


def answer_lines(request: Request, chosen: Answer | None, width: int) -> list[Line]:
    choices: Line = [("  ", "")]
    for answer, label in ANSWERS.items():
        is_chosen = answer == chosen
        text, role = (
            (f"[{label}]", "warn bold reverse") if is_chosen else (f" {label} ", "selected title")
        )
        choices += (text, role), (" ", "")
    choices.append((" Enter answers" if chosen else " Tab chooses", "faint"))
    lines = [clip([("▲ ", "warn"), (request.title, "bold")], width), clip(choices, width)]
    if request.always:
        name = one_line(request.always)[:_LONGEST_OPTION]
        lines += hang([("   Always: ", "muted")], [(name, "warn")], width)
    return lines


def empty_sheet(loop_key: str, width: int) -> Sheet:
    how = f" {loop_key} on the board starts one." if loop_key else ""
    return Sheet(wrap([(f"No loop has left a transcript on this quest.{how}", "muted")], width))


def state_of(conversation: Conversation) -> str:
    session = conversation.session
    if session is None or not conversation.is_running:
        return "no loop is running"
    if conversation.request:
        return "waits for you"
    if session.loop and session.loop.phase == "limited":
        return "waits at a limit"
    return "checking" if session.loop and session.loop.phase == "checking" else "working"


def _parts(text: str) -> Iterator[str]:
    for line in text.replace("\r\n", "\n").strip("\n").split("\n"):
        for start in range(0, len(line) or 1, _LONGEST):
            yield line[start : start + _LONGEST]
