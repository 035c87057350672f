"""The commands that change who owns a file, its mode, or where it is."""

import posixpath
import re
from collections.abc import Iterator

from garnish_tui.labs.linux.call import Call, CommandError
from garnish_tui.labs.linux.disk import Entry, Rights

_LONGEST_OWNER = 256
_OCTAL = re.compile("0*[0-7]{1,4}")
_SYMBOLIC = re.compile(r"([ugoa]*([-+=][rwxXstugo]*)+(,(?!$)|$))+")


async def chmod(call: Call) -> None:
    # A mode such as -x looks like an option.
    dashed = [word for word in call.args if re.fullmatch("-[rwxXst]+", word)][:1]
    call.args = [word for word in call.args if word not in dashed]
    options, operands = call.options("Rv", recursive="R", verbose="v")
    mode, words = _setting_and_files(dashed + operands)
    if not (_OCTAL.fullmatch(mode) or _SYMBOLIC.fullmatch(mode)):
        raise CommandError(f"invalid mode: '{mode}'")
    for entry in _reached(call, words, "R" in options):
        if _OCTAL.fullmatch(mode):
            call.disk.grant(entry.path, entry.rights._replace(mode=int(mode, 8)))
        else:
            await call.delegate("a" * mode.startswith("-") + mode, entry.path)
            call.disk.grant(entry.path, call.entry(entry.path).rights)
        if "v" in options:
            call.say(f"mode of '{entry.path}' is now {call.entry(entry.path).rights.mode:04o}")


async def chown(call: Call) -> None:
    """Also chgrp. Any name will do: the lab has no accounts."""
    options, operands = call.options("Rv", recursive="R", verbose="v")
    setting, words = _setting_and_files(operands)
    owner, colon, group = ("", "", setting) if call.name == "chgrp" else setting.partition(":")
    if not (owner or group) or len(setting.encode()) > _LONGEST_OWNER:
        raise CommandError(f"a name takes 1 to {_LONGEST_OWNER} bytes")
    for entry in _reached(call, words, "R" in options):
        old = entry.rights
        new = Rights(old.mode, owner or old.owner, group or (owner if colon else old.group))
        call.disk.grant(entry.path, new)
        if "v" in options:
            call.say(f"ownership of '{entry.path}' is now {new.owner}:{new.group}")


async def mv(call: Call) -> None:
    options, operands = call.options(
        "finuvTt:", force="f", no_clobber="n", verbose="v", target_directory="t:"
    )
    journeys = list(_journeys(call, options, operands, follow=False))
    await call.delegate(*call.args)
    for source, target in journeys:
        moved = call.disk.find(target, follow=False)
        if moved and moved.kind != "symlink" and not call.disk.find(source.path, follow=False):
            call.disk.grant(moved.path, source.rights)


async def cp(call: Call) -> None:
    """A new copy takes the mode. Only -p and -a also hand over the owner and the special bits."""
    options, operands = call.options(
        "adfinprRuvLPTt:",
        archive="a",
        force="f",
        no_clobber="n",
        preserve="p",
        recursive="r",
        verbose="v",
        target_directory="t:",
    )
    preserves = "p" in options or "a" in options
    journeys = [
        (source, target, call.disk.find(target))
        for source, target in _journeys(call, options, operands, follow=True)
    ]
    await call.delegate(*call.args)
    for source, target, old in journeys:
        copy = call.disk.find(target, follow=False)
        if not copy or copy.kind != source.kind or copy.kind == "symlink":
            continue
        if preserves and not (old and old.modified == copy.modified):
            call.disk.grant(copy.path, source.rights)
        elif not old:
            call.disk.grant(copy.path, Rights(source.rights.mode & 0o777))


async def remove(call: Call) -> None:
    """bashkit's own. As one of ours, it leaves no rights behind for the next file of that name."""
    await call.delegate(*call.args)


def _setting_and_files(operands: list[str]) -> tuple[str, list[str]]:
    if len(operands) < 2:
        raise CommandError("missing operand" + "".join(f" after '{word}'" for word in operands))
    return operands[0], operands[1:]


def _reached(call: Call, words: list[str], recursive: bool) -> list[Entry]:
    entries: list[Entry] = []
    for word in words:
        with call.about(f"cannot access '{word}'"):
            entries += call.disk.walk(call.entry(word)) if recursive else [call.entry(word)]
    return [entry for entry in entries if entry.kind != "symlink"]


def _journeys(
    call: Call, options: dict[str, str], operands: list[str], follow: bool
) -> Iterator[tuple[Entry, str]]:
    """Each entry that mv or cp is asked to take, and where it would arrive."""
    words = [*operands, options["t"]] if "t" in options else operands
    if len(words) < 2 or "" in words:
        return
    goal = call.path(words[-1])
    there = call.disk.find(goal)
    into = there and there.kind == "directory" and "T" not in options
    for word in words[:-1]:
        if top := call.disk.find(call.path(word), follow):
            target = posixpath.join(goal, posixpath.basename(word.rstrip("/"))) if into else goal
            for entry in call.disk.walk(top):
                yield entry, target.rstrip("/") + entry.path.removeprefix(top.path)
