"""Code between backticks in a person's or an agent's words. Nothing else in them is markup."""

import re

from garnish_tui.layout.lines import Line

# The backticks stay in the line, for plain text. A theme with colours draws them as padding.
TICKS = "ticks"
_CODE = re.compile(r"(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)")


def with_code(text: str, role: str = "") -> Line:
    """Text that has a role of its own, such as a heading, keeps its colour."""
    if "`" not in text:
        return [(text, role)]
    first, *rest = _CODE.split(text)
    spans = [(first, role)]
    for ticks, code, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        spans += *code_spans(code, role, ticks), (after, role)
    return [span for span in spans if span[0]]


def code_spans(code: str, role: str = "", ticks: str = "`") -> Line:
    return [(ticks, TICKS), (code, f"{role.strip() or 'string'} code"), (ticks, TICKS)]
