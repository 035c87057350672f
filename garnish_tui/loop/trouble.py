"""What the last words of an agent that failed mean, and how long to wait. It is pure."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from garnish_tui.agents.sessions import Wait
from garnish_tui.base.text import without_escapes

# A limit passes by itself, a full conversation is cured by a new one, and the rest need a person.
Kind = Literal["limit", "full", "other"]

_FIRST_WAIT_SECONDS = 10
_LONGEST_WAIT_SECONDS = 15 * 60
_LEAST_WAIT_SECONDS = 0.25
_LONGEST_REFUSAL_SECONDS = 5 * 60
_FURTHEST_RESET = timedelta(days=32)
_JUST_PASSED = timedelta(hours=1)
_LAST_REMARKS = 3
_REMARK_CHARACTERS = 8000
_SHOWN_CHARACTERS = 500


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.VERBOSE | re.IGNORECASE)


_STATUS = r"(^|\b(api\ ?error|error|status(_?code)?|code|http(/[\d.]+)?)\W{1,5})"
# The first that matches decides, since an empty balance and a long request come as a 429 too.
# Each is worded as an error is: work on rate limiting speaks of a "rate limit" all the time.
_KINDS: list[tuple[Kind, re.Pattern[str]]] = [
    (
        "other",
        _pattern(rf"""
            {_STATUS}40[12]\b | \bunauthori[sz]ed | not\ logged\ in | invalid.(x-)?api.key
            | authentication.(required|failed|error) | payment\ required | out\ of\ credit
            | insufficient.(quota|balance|credit|funds) | balance\ is\ too\ low
            | plan\ and\ billing(?!.*(google|resource_exhausted|retry\ in))  # Google's is a limit.
            | \bassert
        """),
    ),
    (
        "full",
        _pattern(r"""
            context.?(length|window).?exceeded | \bcontext_exhausted | maximum\ context\ length
            | (exceed|out\ of\ room\ in)[\w'’ ]{1,30}context\ (window|length|size|limit)
            | (prompt|input|conversation)\ (is\ )?too\ long | request.too.large | ContextOverflow
            | exceeds\ the\ maximum\ number\ of\ tokens | \bmax_tokens\)
        """),
    ),
    (
        "limit",
        _pattern(rf"""
            {_STATUS}(429|503|529)\b | too\ many\ requests | service\ unavailable
            | \b(rate|usage|hour|daily|weekly|session).?limit.?
              (error|(has\ been\ )?(exceeded|reached))
            | \b(hit|reached|exceed|exceeded)\ (your|the|a)\ [\w'’ -]{{0,30}}(rate|usage)\ limit
            | \b(hit|reached)\ your\ (\w+\ )?limit | out\ of\ extra\ usage | \brate.limited\b
            | \b(error|fatal)\W+rate.limit | \brate.limit\b.{{0,40}}\b(retry|try\ again|resets?)\b
            | \b(quota|resource).(has\ been\ )?(exceeded|exhausted) | QuotaError
            | (exceeded|exhausted)\ your\ (\w+\ )?(quota|capacity)
            | \b(is|are|currently|server|model|api|error)\W*overloaded | ^overloaded
            | overloaded_error | \bat\ capacity | experiencing\ high\ (demand|load)
        """),
    ),
]
_ANY_ERROR = _pattern(r"(error|exception)\b(?!.*\[object\ Object]) | \b(fatal|panic) | fault\b")

_UNITS = {"ms": 0.001, "m": 60, "s": 1, "h": 3600, "d": 86400}
_UNIT = r"ms|(?:d(?:ay)?|h(?:our|r)?|m(?:in(?:ute)?)?|s(?:ec(?:ond)?)?)s?"
_SPAN = rf"(\d{{1,9}}(?:\.\d+)?)\ ?({_UNIT})(?![a-z])"
_AGAIN = r"(?:\bresets?|\bretry|\bagain|\buntil|\bavailable)"
_AFTER_SPAN = _pattern(rf"{_AGAIN}.?(?:in|after|delay)\W{{1,6}}(?P<span>(?:{_SPAN}(?:,|\ |and)*)+)")
_AFTER_SECONDS = _pattern(r"(?:retry.?after|resets_in_seconds)\W{1,6}(\d{1,9}(?:\.\d+)?)(?![\d:-])")
_AT_EPOCH = _pattern(r"(?:reached\||resets?.?at\W{1,6})(\d{10})(?:\d{3})?\b")
_AT_ISO = _pattern(
    rf"{_AGAIN}\D{{1,12}}(\d{{4}}-\d\d-\d\d[T\ ]\d\d:\d\d[\d:.]*(?<=\d)(?:Z|\ UTC|[+-]\d\d:?\d\d)?)"
)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_AT_CLOCK = _pattern(rf"""
    {_AGAIN}\ (?:at\ |on\ )?
    (?:(?P<month>{"|".join(_MONTHS)})\w*\ (?P<day>\d\d?)\w*,?\ (?:\d{{4}},?\ )?(?:at\ )?)?
    (?P<hour>\d\d?)(?=:|\ ?[ap]m)(?::(?P<minute>\d\d))?(?::\d\d)?\ ?(?P<half>[ap]m)?
    \ ?\(?(?P<zone>UTC|\w+/[\w/+-]+)?
""")


class Trouble(NamedTuple):
    kind: Kind = "other"
    words: str = ""  # The agent's own, on one line.
    reset: float = 0.0  # When a limit ends, in seconds since the epoch, if the agent said so.


def diagnose(said: str, now: datetime) -> Trouble:
    """Only the last error counts: what stands further up is work. ``now`` is the local time."""
    # Indented lines and closing brackets, as in a stack trace, belong to the line above.
    remarks = re.split(r"\n(?=[^\s\]})])", without_escapes(said).strip())[-_LAST_REMARKS:]
    remarks = [" ".join(remark[:_REMARK_CHARACTERS].split()) for remark in remarks]
    for index, remark in reversed([*enumerate(remarks)]):
        kind = next((kind for kind, pattern in _KINDS if pattern.search(remark)), None)
        if kind or _ANY_ERROR.search(remark):
            rest = " ".join(remarks[index:])
            reset = _reset_in(rest, now) if kind == "limit" else 0.0
            return Trouble(kind or "other", _shortened(rest), reset)
    return Trouble("other", _shortened(remarks[-1]))


def next_wait(trouble: Trouble, earlier: Sequence[Wait], now: float) -> Wait:
    """A try that was refused again is part of it, since agents retry for minutes on their own.

    The least wait doubles too, or an agent that always says "in 0s" would never get a rest.
    """
    first = _LEAST_WAIT_SECONDS if trouble.reset else _FIRST_WAIT_SECONDS
    pause = min(first * 2.0 ** len(earlier), _LONGEST_WAIT_SECONDS)
    since = max(earlier[-1].until, now - _LONGEST_REFUSAL_SECONDS) if earlier else now
    return Wait(since, max(trouble.reset, now + pause), trouble.words)


def _shortened(words: str) -> str:
    return words if len(words) <= _SHOWN_CHARACTERS else f"{words[:_SHOWN_CHARACTERS]}…"


def _reset_in(words: str, now: datetime) -> float:
    """0 for a time that makes no sense, has passed, or is too far off to believe."""
    with suppress(ValueError, LookupError, OverflowError, OSError):
        reset = _named_time(words, now)
        if now.timestamp() <= reset <= (now + _FURTHEST_RESET).timestamp():
            return reset
    return 0.0


def _named_time(words: str, now: datetime) -> float:
    if found := _AT_EPOCH.search(words):
        return float(found[1])
    if found := _AT_ISO.search(words):
        time = datetime.fromisoformat(found[1].upper().replace(" UTC", "Z"))
        return time.replace(tzinfo=time.tzinfo or now.tzinfo).timestamp()
    if found := _AFTER_SPAN.search(words):
        parts = re.findall(_SPAN, found["span"].lower())
        seconds = sum(float(count) * _UNITS.get(unit, _UNITS[unit[0]]) for count, unit in parts)
        return now.timestamp() + seconds
    if found := _AT_CLOCK.search(words):
        return _next_time(found, now).timestamp()
    found = _AFTER_SECONDS.search(words)
    return now.timestamp() + float(found[1]) if found else 0.0


def _next_time(clock: re.Match[str], now: datetime) -> datetime:
    """At one minute past three, "resets 3pm" is late news and does not mean tomorrow."""
    now = now.astimezone(ZoneInfo(clock["zone"])) if clock["zone"] else now
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"].lower() == "pm")
    time = now.replace(hour=hour, minute=int(clock["minute"] or 0), second=0, microsecond=0)
    if clock["month"]:
        month = _MONTHS.index(clock["month"].lower()) + 1
        return time.replace(now.year + (month < now.month), month, int(clock["day"]))
    return time + timedelta(days=time < now - _JUST_PASSED)
