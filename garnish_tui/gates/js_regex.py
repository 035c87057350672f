"""JavaScript regular expressions without flags, translated for an engine with a time limit."""

import re
from functools import lru_cache

import regex

from garnish_tui.process.job import Unfinished

SECONDS = 2.0
MAX_UNROLLED = 100_000  # The engine writes counted repeats out in memory.

_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_SETS = {"s": f"[{_SPACE}]", "S": f"[^{_SPACE}]", **{name: f"\\{name}" for name in "dDwW"}}
_CONTROLS = {"t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r", "b": "\b"}
_SYNTAX = {"$": r"\Z", ".": r"[^\n\r\u2028\u2029]", "^": "^", "|": "|", r"\b": r"\b", r"\B": r"\B"}
_ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|c[A-Za-z]|[0-3][0-7]{0,2}|.)"
_TOKEN = re.compile(
    r"(?P<set>\[(?:\\.|[^\]\\])*\])"
    r"|(?P<repeat>(?:[*+?]|\{(?P<least>[0-9]+)(?:,[0-9]*)?\})\??)"
    r"|(?P<open>\((?:\?(?:[:=!]|<[=!]|<[A-Za-z_]\w*>))?)"
    rf"|\\(?P<number>[1-9][0-9]*)|\\k<(?P<name>\w+)>|{_ESCAPE}|.",
    re.DOTALL,
)
_MEMBER = re.compile(rf"({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.DOTALL)
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def checked(pattern: str) -> str:
    """The pattern, or a ValueError that says what is wrong with it."""
    _compile(pattern)
    return pattern


def is_found(pattern: str, text: str) -> bool:
    try:
        return bool(_compile(pattern).search(_code_units(text), timeout=SECONDS, concurrent=True))
    except (TimeoutError, MemoryError):
        raise Unfinished(f"/{pattern}/ took over {SECONDS:g} s to match: simplify it") from None


@lru_cache(maxsize=256)
def _compile(pattern: str) -> regex.Pattern[str]:
    try:
        return regex.compile(_translate(_code_units(pattern)), regex.ASCII | regex.VERSION0)
    except (regex.error, ValueError, RecursionError, OverflowError) as error:
        reason = getattr(error, "msg", error)
        raise ValueError(f"is no JavaScript regular expression: {reason}") from None


def _code_units(text: str) -> str:
    """JavaScript sees a character beyond U+FFFF as two."""

    def pair(match: re.Match[str]) -> str:
        high, low = divmod(ord(match[0]) - 0x10000, 0x400)
        return chr(0xD800 + high) + chr(0xDC00 + low)

    return _ASTRAL.sub(pair, text)


def _translate(pattern: str) -> str:
    parts = []
    sizes = [0]  # Of each open group, unrolled.
    last = 0  # The size of what a repeat here would apply to.
    for token in _TOKEN.finditer(pattern):
        text = token[0]
        if token["repeat"]:
            if not last:
                raise ValueError(f"nothing to repeat before {text} (there are no inline flags)")
            sizes[-1] += last * max(int(token["least"] or 1) - 1, 0)
            last = 0
        elif token["open"]:
            sizes.append(last := 0)
        elif text == ")" and len(sizes) > 1:
            last = sizes.pop() + 1
            sizes[-1] += last
        elif text in (")", "[", "\\"):
            raise ValueError(f"unmatched {text}")
        else:
            last = int(text == "." or text not in _SYNTAX)
            sizes[-1] += last
            text = _atom(token)
        if sizes[-1] > MAX_UNROLLED:
            raise ValueError("its repeat counts are too large")
        parts.append(text)
    return "".join(parts)


def _atom(token: re.Match[str]) -> str:
    if token["set"]:
        return _set(token[0][1:-1])
    if group := token["number"] or token["name"]:
        return rf"(?({group})\g<{group}>)"  # A group that took no part matches nothing.
    return _SYNTAX.get(token[0]) or _character(token[0])


def _set(body: str) -> str:
    ranges, classes = "", []
    for first, last in _MEMBER.findall(body.removeprefix("^")):
        if last and first[1:] not in _SETS and last[1:] not in _SETS:
            ranges += f"{_character(first)}-{_character(last)}"
        else:
            members = [first, "-", last] if last else [first]
            classes += [_SETS[each[1:]] for each in members if each[1:] in _SETS]
            ranges += "".join(_character(each) for each in members if each[1:] not in _SETS)
    either = "|".join([f"[{ranges}]", *classes] if ranges else classes) or "(?!)"
    return f"(?:(?!{either})(?s:.))" if body.startswith("^") else f"(?>{either})"


def _character(token: str) -> str:
    name = token[1:]
    if name in _SETS:
        return _SETS[name]
    if name and name[0] in "01234567":
        code = int(name, 8)
    elif len(name) > 1:
        code = ord(name[1]) % 32 if name[0] == "c" else int(name[1:], 16)
    else:
        code = ord(_CONTROLS.get(name, token[-1]))
    return f"\\u{code:04x}"
