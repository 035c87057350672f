"""Lengths of time as people write them."""

import re

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_PART = r"(\d+(?:\.\d+)?) ?(ms|s|m|h|d|w) ?"
_LONGEST = 365 * 24 * 3600  # The system's timers overflow somewhere beyond.


def parse_duration(text: str) -> float:
    """Seconds. Raises ValueError with words for the user."""
    tidy = text.strip().lower()
    if tidy != "0" and not re.fullmatch(f"(?:{_PART})+", tidy):
        raise ValueError(f"{text!r:.60} is not a time such as 90s, 20m or 1h30m")
    seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, tidy))
    if seconds > _LONGEST:
        raise ValueError(f"{text!r:.60} is longer than a year")
    return seconds
