"""Markdown task items as gates."""

import re
from collections import Counter
from collections.abc import Sequence

from markdown_it.tree import SyntaxTreeNode as Node

from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.parse import EXAMPLES, parse_check
from garnish_tui.importers.markdown.plain_text import LISTS, Document, words
from quests_store.model import Gate

CHECK_FENCE = "check"

# `[-]` is a task in progress, and `[ ]*` an optional one.
_BOX = re.compile(
    r"\[(?:\s*(?P<tick>[xX])\s*|[-~](?=\]\\?\*?\s)|\s*)\]"
    r"(?:(?P<optional>\\?\*)\s+|\s+|$|(?=[^(\[:]))"
)
_BEFORE_PR = re.compile(r"(?<!\s)\s*\(before (?:the )?PR\)\s*$", re.IGNORECASE)
_LEAD_IN = re.compile(r"(?::|\s[-–—]|(?<!\s))\s*$")
_EVIDENCE = re.compile(r"[^\w\s]{1,2} (?:not run$|[a-z]+ · )")


def is_task(item: Node) -> bool:
    first = item.children[0] if item.children else None
    return bool(first and first.type == "paragraph" and _BOX.match(first.children[0].content))


def give_box(item: Node) -> None:
    if item.children and item.children[0].type == "paragraph" and not is_task(item):
        line = item.children[0].children[0].token
        assert line
        line.content = f"[ ] {line.content}"


def is_task_list(node: Node) -> bool:
    return node.type in LISTS and all(map(is_task, node.children))


def has_tasks(node: Node) -> bool:
    return node.type in LISTS and any(
        is_task(item) or any(map(has_tasks, item.children)) for item in node.children
    )


def task_name(document: Document, item: Node) -> str:
    """The words after an item's box, or nothing if it is no task."""
    if not is_task(item):
        return ""
    line = _BOX.sub("", item.children[0].children[0].content, count=1)
    return words(document.spans(line)).replace("\n", " ")


def is_check(text: str) -> bool:
    try:
        parse_check(text)
    except BadCheck:
        return False
    return True


class Checklist:
    """Collects gates. With ``criteria``, items are Backlog.md's numbered ones, and all toggles."""

    def __init__(self, *, criteria: bool = False) -> None:
        self._criteria = criteria
        self._repeats: Counter[str] = Counter()
        self.gates: dict[str, Gate] = {}
        self.warnings: list[str] = []

    def take(self, document: Document, item: Node) -> tuple[str, list[Node]]:
        """Add a task's gate. Returns its name, and what else the item holds.

        An optional task gets no gate, because the quest can be done without it.
        """
        first, *rest = item.children
        box = _BOX.match(line := first.children[0].content)
        assert box
        line = line[box.end() :]
        if box["optional"] and not self._criteria:
            note = "optional, done" if box["tick"] else "optional"
            return f"{words(document.spans(line))} ({note})", rest
        if self._criteria:
            name, check, before = words(document.spans(re.sub(r"^#\d+\s+", "", line))), "", False
        else:
            line, before = _without_before(line)
            name, check = self._name_and_check(document.spans(line))
            if not check and rest and rest[0].type == "fence" and rest[0].info == CHECK_FENCE:
                check = rest.pop(0).content.removesuffix("\n")
        name = self._unused(name.replace("\n", " ") or check or "Untitled")
        self.gates[name] = Gate(
            name=name,
            type="auto" if check else "toggle",
            check=check,
            before="pr" if before else "",
            checked=bool(box["tick"]) and not check,
        )
        details = [node for node in rest if not (check and _is_evidence(document, node))]
        if check and box["tick"] and details == rest:
            self.warnings.append(f"{name!r} is ticked, but only its check can pass it")
        return name, details

    def _name_and_check(self, spans: Sequence[Node]) -> tuple[str, str]:
        codes = [span for span in spans if span.type == "code_inline"]
        checks = [span for span in codes if self._is_check(span.content)]
        if not checks:
            return words(spans), ""
        if len(checks) > 1:
            self.warnings.append(f"{words(spans)!r} holds several checks: only the first will run")
        if checks[0] is not spans[-1]:  # A check in mid-sentence stays part of the name.
            return words(spans), checks[0].content
        name = words(spans[:-1])
        return name[: _start(_LEAD_IN, name)], checks[0].content

    def _is_check(self, code: str) -> bool:
        try:
            parse_check(code)
        except BadCheck as error:
            if code.startswith(tuple(f"{kind}:" for kind in ("cmd", "github", *EXAMPLES))):
                self.warnings.append(f"`{code}` was not taken as a check: {error}")
            return False
        return True

    def _unused(self, name: str) -> str:
        unused = name
        while unused in self.gates:
            self._repeats[name] += 1
            unused = f"{name} ({self._repeats[name] + 1})"
        return unused


def _without_before(line: str) -> tuple[str, bool]:
    start = _start(_BEFORE_PR, line)
    if start == len(line) or (line[:start].endswith("\\") and line[start] == "("):
        return line, False
    return line[:start], True


def _start(ending: re.Pattern[str], text: str) -> int:
    found = ending.search(text)
    return found.start() if found else len(text)


def _is_evidence(document: Document, node: Node) -> bool:
    """Recognise the run output that ``quest view --markdown`` quotes under a gate."""
    return node.type == "blockquote" and bool(_EVIDENCE.match(document.text(node.children[:1])))
