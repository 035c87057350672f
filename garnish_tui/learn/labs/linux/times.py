"""touch, which sets the time of a file."""

import re
import time
from datetime import UTC, datetime

from garnish_tui.learn.labs.linux.call import Call, CommandError

_LATEST = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


async def touch(call: Call) -> None:
    options, words = call.options("acd:mr:t:", date="d:", no_create="c", reference="r:")
    if not words:
        raise CommandError("missing file operand")
    when = await _chosen_time(call, options)
    for word in words:
        with call.about(f"cannot touch '{word}'"):
            path = call.disk.resolve(call.path(word))
            if not call.disk.find(path):
                if "c" in options:
                    continue
                call.disk.write(path, b"")
            # The lab keeps no time of access, which is all that -a sets.
            if "m" in options or "a" not in options:
                call.disk.set_modified(path, when)


async def _chosen_time(call: Call, options: dict[str, str]) -> float:
    if "r" in options:
        return call.entry(options["r"]).modified
    if "t" in options:
        return _stamp(options["t"])
    if "d" not in options:
        return time.time()
    parsed = await call.run_builtin("date", "-d", options["d"], "+%s")
    if not parsed.success or not 0 <= int(parsed.stdout) < _LATEST:
        raise CommandError(f"invalid date format '{options['d']}'")
    return int(parsed.stdout)


def _stamp(text: str) -> float:
    """Reads [[CC]YY]MMDDhhmm[.ss]."""
    found = re.fullmatch(r"(\d\d|\d{4})?(\d\d)(\d\d)(\d\d)(\d\d)(?:\.(\d\d))?", text)
    try:
        if not found:
            raise ValueError
        year = int(found[1] or datetime.now(UTC).year)
        year += 0 if year > 99 else 1900 if year > 68 else 2000
        month, day, hour, minute, second = (int(each or 0) for each in found.groups()[1:])
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    except ValueError:
        raise CommandError(f"invalid date format '{text}'") from None
