"""du, which counts the blocks that files take."""

import math
import posixpath

from garnish_tui.learn.labs.linux.call import Call, CommandError
from garnish_tui.learn.labs.linux.disk import Entry
from garnish_tui.learn.labs.linux.listing import human_size


async def du(call: Call) -> None:
    options, words = call.options(
        "abcd:hkms",
        all="a",
        apparent_size="apparent",
        bytes="b",
        human_readable="h",
        max_depth="d:",
        summarize="s",
        total="c",
    )
    deepest = "0" if "s" in options else options.get("d", "999")
    if not deepest.isdecimal():
        raise CommandError(f"invalid maximum depth '{deepest}'")
    if "s" in options and "a" in options:
        raise CommandError("cannot both summarize and show all entries")
    apparent = "b" in options or "apparent" in options
    counted: set[int] = set()

    def measure(name: str, entry: Entry, depth: int) -> int:
        if entry.inode in counted:
            return 0
        counted.add(entry.inode)
        is_directory = entry.kind == "directory"
        size = entry.size * (not is_directory) if apparent else entry.space
        with call.about(f"cannot read directory '{name}'"):
            for child in call.disk.children(entry):
                below = posixpath.join(name, posixpath.basename(child.path))
                size += measure(below, child, depth + 1)
        if depth <= int(deepest) and (is_directory or not depth or "a" in options):
            call.say(f"{_amount(size, options)}\t{name}")
        return size

    total = 0
    for word in words or ["."]:
        with call.about(f"cannot access '{word}'"):
            total += measure(word, call.entry(word, follow=False), 0)
    if "c" in options:
        call.say(f"{_amount(total, options)}\ttotal")


def _amount(size: int, options: dict[str, str]) -> str:
    if "h" in options:
        return human_size(size)
    return str(math.ceil(size / (2**20 if "m" in options else 1 if "b" in options else 1024)))
