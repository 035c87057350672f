"""An amount of money and a time of day, as people write them. A parser raises ValueError."""

import re
from datetime import date, datetime, time, timedelta

_NO_LIMIT = ("none", "off", "false")
_NAMED_TIMES = {"midnight": "0:00", "24:00": "0:00", "noon": "12:00"}


def parse_amount(text: str) -> float:
    """0 stands for no limit. It cannot be written, since it would read as "spend nothing"."""
    tidy = _tidy(text)
    if tidy in _NO_LIMIT:
        return 0.0
    found = re.fullmatch(r"[$€£]? ?([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+) ?(?:[$€£]|usd|eur)?", tidy)
    if not (found and float(found[1])):
        raise ValueError(f"{text!r:.60} is not an amount above 0, such as 5 or $2.50, or `none`")
    return float(found[1])


def format_amount(amount: float) -> str:
    """A small amount keeps a digit, so that it does not read as free."""
    return f"{amount:.6f}".rstrip("0") if 0 < round(amount, 6) < 0.01 else f"{amount:,.2f}"


def parse_time_of_day(text: str) -> str:
    """As HH:MM. Empty stands for no limit."""
    tidy = _tidy(text)
    if tidy in _NO_LIMIT:
        return ""
    tidy = _NAMED_TIMES.get(tidy, tidy)
    if found := re.fullmatch(r"(0?[1-9]|1[0-2])(?::([0-5][0-9]))? ?([ap])\.?m\.?", tidy):
        hour = int(found[1]) % 12 + (12 if found[3] == "p" else 0)
        return f"{hour:02}:{found[2] or '00'}"
    if re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", tidy):
        return tidy.zfill(5)
    raise ValueError(f"{text!r:.60} is not a time of day such as 07:30 or 7:30am, or `none`")


def _tidy(text: str) -> str:
    """Clocks and spreadsheets put a no-break space before "AM" or "€"."""
    return " ".join(text.lower().split())


def next_time(time_of_day: str, now: float) -> float:
    """When the local clock next shows it, also on a night that skips or repeats an hour."""
    moments = []
    for days in (0, 1):
        day = date.fromtimestamp(now) + timedelta(days)
        wall = datetime.combine(day, time.fromisoformat(time_of_day))
        # In a skipped hour, the second reading would be an hour too early.
        moments += [wall.timestamp(), max(wall.timestamp(), wall.replace(fold=1).timestamp())]
    return min(moment for moment in moments if moment > now)
