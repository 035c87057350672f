"""chmod, chown, chgrp and umask, and what the shell needs for sudo, cd and test."""

import re
from collections.abc import Mapping
from functools import reduce
from operator import or_

from garnish_tui.learn.labs.linux.call import Call, CommandError
from garnish_tui.learn.labs.linux.disk import EXECUTE, READ, USUAL_UMASK, WRITE, Disk, Entry, Rights

_LONGEST_OWNER = 256
_OCTAL = re.compile("0*[0-7]{1,4}")
_SYMBOLIC = re.compile(r"([ugoa]*([-+=]([ugo]|[rwxXst]*))+(,(?!$)|$))+")
_WHO = {"u": 0o4700, "g": 0o2070, "o": 0o1007, "a": 0o7777}
_WHAT = {"r": 0o444, "w": 0o222, "x": 0o111, "s": 0o6000, "t": 0o1000}
_SHIFTS = {"u": 6, "g": 3, "o": 0}


async def chmod(call: Call) -> None:
    # A mode such as -x looks like an option.
    dashed = [word for word in call.args if re.fullmatch("-[rwxXst]+", word)][:1]
    call.args = [word for word in call.args if word not in dashed]
    options, operands = call.options("Rv", recursive="R", verbose="v")
    mode, words = _setting_and_files(dashed + operands)
    if not (_OCTAL.fullmatch(mode) or _SYMBOLIC.fullmatch(mode)):
        raise CommandError(f"invalid mode: '{mode}'")
    for entry in _reached(call, words, "R" in options):
        bits = _changed(entry.rights.mode, mode, call.disk.umask, entry.kind == "directory")
        with call.disk.as_root():  # -R may just have closed the directory above.
            call.disk.set_rights(entry.path, entry.rights._replace(mode=bits))
        if "v" in options:
            call.say(f"mode of '{entry.path}' is now {bits:04o}")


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
        with call.disk.as_root():
            call.disk.set_rights(entry.path, new)
        if "v" in options:
            call.say(f"ownership of '{entry.path}' is now {new.owner}:{new.group}")


async def umask(call: Call) -> None:
    options, words = call.options("S")
    allowed = 0o777 & ~call.disk.umask
    if not words and "S" in options:
        parts = (
            f"{who}=" + "".join(each for each in "rwx" if allowed & _WHO[who] & _WHAT[each])
            for who in "ugo"
        )
        call.say(",".join(parts))
    elif not words:
        call.say(f"{call.disk.umask:04o}")
    elif _OCTAL.fullmatch(words[0]):
        call.disk.umask = int(words[0], 8) & 0o777
    elif _SYMBOLIC.fullmatch(words[0]):
        call.disk.umask = 0o777 & ~_changed(allowed, words[0], 0, is_directory=False)
    else:
        raise CommandError(f"invalid mode: '{words[0]}'")


async def sudo(call: Call) -> None:
    """Lifts the permissions before a command, and brings them back after it with its status."""
    match call.args:
        case ["begin"]:
            call.disk.root_sessions += 1
        case ["end", status] if status.isdecimal():
            call.disk.root_sessions = max(call.disk.root_sessions - 1, 0)
            call.status = int(status) % 256


async def check_cd(call: Call) -> None:
    entry = call.disk.find(call.path(call.args[-1] or ".")) if call.args else None
    if entry and entry.kind == "directory" and not call.disk.allows(entry.rights, EXECUTE):
        raise CommandError(f"{call.args[-1]}: Permission denied")


async def test(call: Call) -> None:
    """bashkit's test ignores permissions, so -r and -w reach it as ready comparisons."""
    words, rest = [], [*call.args]
    while rest:
        word = rest.pop(0)
        if word in ("-r", "-w") and rest and rest[0] not in ("=", "==", "!="):
            name = rest.pop(0)
            entry = call.disk.find(call.path(name)) if name else None
            allowed = entry and call.disk.allows(entry.rights, READ if word == "-r" else WRITE)
            words += ["1", "-eq", "1" if allowed else "0"]
        else:
            words.append(word)
    ran = await call.run_builtin("test", *words)
    call.stderr += ran.stderr.encode()
    call.status = ran.exit_code


def before_line(disk: Disk, variables: Mapping[str, str]) -> None:
    """End what a subshell's umask or an interrupted sudo left behind."""
    mask = variables.get("LAB_UMASK", "")
    disk.umask = int(mask, 8) if _OCTAL.fullmatch(mask) else USUAL_UMASK
    disk.root_sessions = 0


def _changed(bits: int, mode: str, mask: int, is_directory: bool) -> int:
    """A clause that names nobody, such as ``+w``, leaves out the bits of the ``mask``."""
    if _OCTAL.fullmatch(mode):
        return int(mode, 8)
    for clause in mode.split(","):
        named = reduce(or_, (_WHO[each] for each in re.split("[-+=]", clause)[0]), 0)
        for sign, letters in re.findall("([-+=])([^-+=]*)", clause):
            letters = letters.replace("X", "x" if is_directory or bits & 0o111 else "")
            if letters in _SHIFTS:
                chosen = (bits >> _SHIFTS[letters] & 7) * 0o111
            else:
                chosen = reduce(or_, (_WHAT[each] for each in letters), 0)
            chosen &= named or ~mask
            if sign == "=":
                bits &= ~(named or _WHO["a"])
            bits = bits & ~chosen if sign == "-" else bits | chosen
    return bits


def _setting_and_files(operands: list[str]) -> tuple[str, list[str]]:
    if len(operands) < 2:
        raise CommandError("missing operand" + "".join(f" after '{word}'" for word in operands))
    return operands[0], operands[1:]


def _reached(call: Call, words: list[str], recursive: bool) -> list[Entry]:
    entries: list[Entry] = []
    for word in words:
        with call.about(f"cannot access '{word}'"):
            top = call.entry(word)
            with call.disk.as_root():
                entries += call.disk.walk(top) if recursive else [top]
    return [entry for entry in entries if entry.kind != "symlink"]
