"""diff, for files and directories."""

import posixpath
import re
import time
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from garnish_tui.learn.labs.linux.call import Call, CommandError

_CONTEXT = 3


class Change(NamedTuple):
    """Lines of the old file, and the lines of the new file that replace them."""

    old: range
    new: range


async def diff(call: Call) -> None:
    flags, words = call.options(
        "bcU:iNqrsuwy",
        brief="q",
        ignore_all_space="w",
        ignore_case="i",
        ignore_space_change="b",
        new_file="N",
        recursive="r",
        report_identical_files="s",
        side_by_side="y",
        unified="u",
    )
    if flags.keys() & {"c", "y"}:
        raise CommandError("the lab has the plain format and -u only")
    if len(words) != 2:
        raise CommandError(f"extra operand '{words[2]}'" if words[2:] else "name two files")
    if not flags.get("U", "0").isdecimal():
        raise CommandError(f"invalid context length '{flags['U']}'")
    old, new = words
    if call.is_directory(old) and call.is_directory(new):
        await _directories(call, flags, old, new)
        return
    if call.is_directory(old):
        old = posixpath.join(old, posixpath.basename(new))
    elif call.is_directory(new):
        new = posixpath.join(new, posixpath.basename(old))
    await _files(call, flags, old, new)


def _names_in(call: Call, word: str) -> set[str]:
    entry = call.disk.find(call.path(word))
    return {posixpath.basename(each.path) for each in call.disk.children(entry)} if entry else set()


def _differ(call: Call, *lines: str) -> None:
    call.say(*lines)
    call.status = max(call.status, 1)


async def _directories(call: Call, flags: dict[str, str], old: str, new: str) -> None:
    in_old, in_new = _names_in(call, old), _names_in(call, new)
    for name in sorted(in_old | in_new):
        left, right = posixpath.join(old, name), posixpath.join(new, name)
        in_both = name in in_old and name in in_new
        directories = [path for path in (left, right) if call.is_directory(path)]
        if not in_both and "N" not in flags:
            _differ(call, f"Only in {old if name in in_old else new}: {name}")
        elif not directories:
            options = [word for word in call.args if word.startswith("-")]
            await _files(call, flags, left, right, " ".join(["diff", *options, left, right]))
        elif in_both and len(directories) == 1:
            kinds = ["directory" if p in directories else "regular file" for p in (left, right)]
            _differ(call, f"File {left} is a {kinds[0]} while file {right} is a {kinds[1]}")
        elif "r" in flags:
            await _directories(call, flags, left, right)
        else:
            call.say(f"Common subdirectories: {left} and {right}")


async def _files(call: Call, flags: dict[str, str], old: str, new: str, title: str = "") -> None:
    contents = []
    for word in old, new:
        with call.about(word):
            is_absent = "N" in flags and word != "-" and not call.disk.find(call.path(word))
            contents.append(b"" if is_absent else await call.content(word))
    if len(contents) < 2:
        return
    before, after = (re.findall(rb"[^\n]*\n|[^\n]+", content) for content in contents)
    keys = [[_compared_part(line, flags) for line in lines] for lines in (before, after)]
    if keys[0] == keys[1]:
        call.say(*[f"Files {old} and {new} are identical"] * ("s" in flags))
    elif "q" in flags:
        _differ(call, f"Files {old} and {new} differ")
    elif any(b"\0" in content for content in contents):
        _differ(call, f"Binary files {old} and {new} differ")
    else:
        found = _changes(*keys)
        _differ(call, *[title] * bool(title))
        if flags.keys() & {"u", "U"}:
            call.say(f"--- {_dated(call, old)}", f"+++ {_dated(call, new)}")
            call.stdout += b"".join(_unified(found, before, after, int(flags.get("U", _CONTEXT))))
        else:
            call.stdout += b"".join(_plain(found, before, after))


def _changes(before: list[bytes], after: list[bytes]) -> list[Change]:
    """As in GNU diff, the lines that both files begin and end with are never part of a change."""
    head = _shared_start(before, after)
    tail = _shared_start(before[head:][::-1], after[head:][::-1])
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    return [
        Change(range(head + old_start, head + old_stop), range(head + new_start, head + new_stop))
        for tag, old_start, old_stop, new_start, new_stop in SequenceMatcher(
            None, old, new
        ).get_opcodes()
        if tag != "equal"
    ]


def _shared_start(one: list[bytes], other: list[bytes]) -> int:
    unequal = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unequal, min(len(one), len(other)))


def _compared_part(line: bytes, flags: dict[str, str]) -> bytes:
    if "w" in flags:
        line = b"".join(line.split())
    elif "b" in flags:
        line = re.sub(rb"\s+", b" ", line.rstrip())
    return line.lower() if "i" in flags else line


def _dated(call: Call, word: str) -> str:
    entry = call.disk.find(call.path(word))
    moment = time.gmtime(entry.modified if entry else 0)
    return f"{word}\t{time.strftime('%Y-%m-%d %H:%M:%S.000000000 +0000', moment)}"


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _plain(found: list[Change], before: list[bytes], after: list[bytes]) -> Iterator[bytes]:
    def span(lines: range) -> str:
        return f"{lines.start + 1},{lines.stop}" if len(lines) > 1 else str(lines.stop)

    for old, new in found:
        letter = "c" if old and new else "d" if old else "a"
        yield f"{span(old)}{letter}{span(new)}\n".encode()
        yield from _marked(b"< ", before[old.start : old.stop])
        yield b"---\n" * (letter == "c")
        yield from _marked(b"> ", after[new.start : new.stop])


def _unified(
    found: list[Change], before: list[bytes], after: list[bytes], context: int
) -> Iterator[bytes]:
    def span(start: int, stop: int) -> str:
        return str(stop) if stop - start == 1 else f"{min(start + 1, stop)},{stop - start}"

    hunks: list[list[Change]] = []
    for change in found:
        if not hunks or change.old.start - hunks[-1][-1].old.stop > 2 * context:
            hunks.append([])
        hunks[-1].append(change)
    for hunk in hunks:
        first, last = hunk[0], hunk[-1]
        lead, trail = min(context, first.old.start), min(context, len(before) - last.old.stop)
        position, end = first.old.start - lead, last.old.stop + trail
        new_span = span(first.new.start - lead, last.new.stop + trail)
        yield f"@@ -{span(position, end)} +{new_span} @@\n".encode()
        for old, new in hunk:
            yield from _marked(b" ", before[position : old.start])
            yield from _marked(b"-", before[old.start : old.stop])
            yield from _marked(b"+", after[new.start : new.stop])
            position = old.stop
        yield from _marked(b" ", before[position:end])
