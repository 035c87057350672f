"""chmod, chown and chgrp."""

import re

from garnish_tui.labs.linux.call import Call, CommandError
from garnish_tui.labs.linux.disk import Entry, Rights

_LONGEST_OWNER = 256
_OCTAL = re.compile("0*[0-7]{1,4}")
_SYMBOLIC = re.compile(r"([ugoa]*([-+=][rwxXst]*)+(,(?!$)|$))+")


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
            call.disk.set_rights(entry.path, entry.rights._replace(mode=int(mode, 8)))
        else:
            await call.run_builtin("chmod", "a" * mode.startswith("-") + mode, entry.path)
            call.disk.set_rights(entry.path, call.entry(entry.path).rights)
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
        call.disk.set_rights(entry.path, new)
        if "v" in options:
            call.say(f"ownership of '{entry.path}' is now {new.owner}:{new.group}")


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
