"""Times and generated names, as Questmaster writes them."""

from collections.abc import Container, Iterator
from datetime import UTC, datetime
from itertools import count


def now() -> datetime:
    return datetime.now(UTC)


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_time(text: object) -> datetime | None:
    """Parse an RFC 3339 time. Anything else gives None, and so does Go's zero time."""
    try:
        moment = datetime.fromisoformat(str(text))
    except ValueError:
        return None
    if not 1 < moment.year < 9999:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def candidates(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}-{n}" for n in count(1))


def free_name(stem: str, taken: Container[str]) -> str:
    return next(name for name in candidates(stem) if name not in taken)
