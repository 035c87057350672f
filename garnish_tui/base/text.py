"""Making outside text safe to show."""

import re
from collections.abc import Sequence

# Controls, the bidi overrides that reorder a line, and surrogates, which cannot be encoded.
_ACTIVE = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LINE_BREAK = re.compile("\r\n|[\u2028\u2029]")
ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])"
)


def inert(text: str) -> str:
    """Text that a terminal will only draw. Each control stays visible as a stand-in."""
    if text.isprintable():
        return text
    return _ACTIVE.sub(_stand_in, _LINE_BREAK.sub("\n", text).expandtabs(4))


def one_line(text: str) -> str:
    return inert(text).replace("\n", " ")


def without_escapes(output: str) -> str:
    """A program's output as it ends up on a screen, minus the colours."""
    lines = ESCAPE.sub("", output).split("\n")
    return inert("\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines))


def plain_spaces(text: str) -> str:
    """Pasted text can hold no-break spaces, which YAML, Markdown and sh take for letters."""
    return text.replace("\N{NO-BREAK SPACE}", " ")


def capitalised(text: str) -> str:
    """Unlike ``str.capitalize``, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 3) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _stand_in(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(0x2400 + code) if code < 0x20 else "\ufffd"
