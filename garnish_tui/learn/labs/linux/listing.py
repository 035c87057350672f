"""ls and stat, with owners and all twelve bits of a mode."""

import math
import posixpath
import re
from datetime import UTC, datetime, timedelta

from garnish_tui.learn.labs.linux.call import Call, CommandError
from garnish_tui.learn.labs.linux.disk import Entry

Named = tuple[str, Entry]

_KINDS = {"file": "regular file", "symlink": "symbolic link"}
_REPORT = (
    "  File: %n\n  Size: %s\tBlocks: %b\t%F\nAccess: (%04a/%A)  Owner: %U  Group: %G\nModify: %y"
)


async def ls(call: Call) -> None:
    call.args = [word for word in call.args if not word.startswith("--color")]
    options, words = call.options(
        "1aACdFhilprRsSt",
        all="a",
        almost_all="A",
        classify="F",
        directory="d",
        human_readable="h",
        inode="i",
        recursive="R",
        reverse="r",
    )
    files: list[Named] = []
    folders: list[Named] = []
    for word in words or ["."]:
        with call.about(f"cannot access '{word}'"):
            entry = call.entry(word, follow=False)
            if not options.keys() & {"l", "d", "F"}:
                entry = call.disk.find(entry.path) or entry
            opened = entry.kind == "directory" and "d" not in options
            (folders if opened else files).append((word, entry))
    call.say(*_rows(_ordered(files, options), options))
    for word, folder in _ordered(folders, options):
        _list_folder(call, word, folder, options, titled=len(words) > 1 or "R" in options)


async def stat(call: Call) -> None:
    options, words = call.options("Lc:", dereference="L", format="c:")
    if not words:
        raise CommandError("missing operand")
    for word in words:
        with call.about(f"cannot stat '{word}'"):
            entry = call.entry(word, follow="L" in options)
            call.say(_filled(options.get("c", _REPORT), word, entry))


def _list_folder(
    call: Call, word: str, folder: Entry, options: dict[str, str], titled: bool
) -> None:
    with call.about(f"cannot open directory '{word}'"):
        named = [(posixpath.basename(each.path), each) for each in call.disk.children(folder)]
        _list_children(call, word, folder, named, options, titled)


def _list_children(
    call: Call, word: str, folder: Entry, named: list[Named], options: dict[str, str], titled: bool
) -> None:
    if not options.keys() & {"a", "A"}:
        named = [(name, entry) for name, entry in named if not name.startswith(".")]
    dots = [(".", folder), ("..", call.entry(f"{folder.path}/.."))] if "a" in options else []
    if titled:
        call.say(*[""] * bool(call.stdout), f"{word}:")
    if options.keys() & {"l", "s"}:
        space = sum(entry.space for _, entry in dots + named)
        call.say(f"total {_blocks(space, options)}")
    call.say(*_rows(_ordered(dots + named, options), options))
    for name, entry in _ordered(named, options):
        if "R" in options and entry.kind == "directory":
            _list_folder(call, posixpath.join(word, name), entry, options, titled)


def _ordered(named: list[Named], options: dict[str, str]) -> list[Named]:
    def key(each: Named) -> tuple[float, str]:
        name, entry = each
        return -entry.size if "S" in options else -entry.modified if "t" in options else 0, name

    return sorted(named, key=key, reverse="r" in options)


def _rows(named: list[Named], options: dict[str, str]) -> list[str]:
    columns = [
        _column([str(entry.inode) for _, entry in named if "i" in options], ">"),
        _column([_blocks(entry.space, options) for _, entry in named if "s" in options], ">"),
        _described(named, options),
    ]
    return [" ".join(cells) for cells in zip(*filter(None, columns), strict=True)]


def _blocks(space: int, options: dict[str, str]) -> str:
    return human_size(space) if "h" in options else str(space // 1024)


def _described(named: list[Named], options: dict[str, str]) -> list[str]:
    names = [name + _mark(entry, options) for name, entry in named]
    if "l" not in options:
        return names
    entries = [entry for _, entry in named]
    counts = _column([str(each.links) for each in entries], ">")
    owners = _column([each.rights.owner for each in entries], "<")
    groups = _column([each.rights.group for each in entries], "<")
    sizes = _column([human_size(e.size) if "h" in options else str(e.size) for e in entries], ">")
    return [
        f"{entry.letters} {links} {owner} {group} {size} {_short_time(entry)} {name}"
        + (f" -> {entry.target}" if entry.kind == "symlink" else "")
        for entry, links, owner, group, size, name in zip(
            entries, counts, owners, groups, sizes, names, strict=True
        )
    ]


def _column(cells: list[str], side: str) -> list[str]:
    width = max(map(len, cells), default=0)
    return [f"{cell:{side}{width}}" for cell in cells]


def _mark(entry: Entry, options: dict[str, str]) -> str:
    if entry.kind == "symlink":
        return "@" if "F" in options and "l" not in options else ""
    if entry.kind == "directory":
        return "/" if options.keys() & {"F", "p"} else ""
    return "*" if "F" in options and entry.kind == "file" and entry.rights.mode & 0o111 else ""


def human_size(size: int) -> str:
    if size < 1024:
        return str(size)
    amount, unit = (size / 2**10, "K") if size < 2**20 else (size / 2**20, "M")
    return f"{math.ceil(amount * 10) / 10}{unit}" if amount < 10 else f"{math.ceil(amount)}{unit}"


def _time(entry: Entry) -> datetime:
    return datetime.fromtimestamp(entry.modified, UTC)


def _short_time(entry: Entry) -> str:
    is_recent = timedelta(0) <= datetime.now(UTC) - _time(entry) < timedelta(days=182)
    return f"{_time(entry):%b %e %H:%M}" if is_recent else f"{_time(entry):%b %e  %Y}"


def _filled(template: str, name: str, entry: Entry) -> str:
    facts = {
        "a": f"{entry.rights.mode:o}",
        "A": entry.letters,
        "b": str(entry.space // 512),
        "F": "regular empty file" if not entry.size else _KINDS.get(entry.kind, entry.kind),
        "G": entry.rights.group,
        "h": str(entry.links),
        "i": str(entry.inode),
        "n": name,
        "s": str(entry.size),
        "U": entry.rights.owner,
        "y": f"{_time(entry):%Y-%m-%d %H:%M:%S.%f000 %z}",
        "Y": str(int(entry.modified)),
        "%": "%",
    }

    def fill(match: re.Match[str]) -> str:
        flag, width, letter = match.groups()
        padding = {"-": "<", "0": "0>", "": ">"}[flag]
        return f"{facts.get(letter, '?'):{padding}{int(width or 1)}}"

    return re.sub(r"%([-0]?)([0-9]{0,3})(.)", fill, template)
