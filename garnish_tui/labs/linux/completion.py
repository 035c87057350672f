"""Tab completion of commands and paths."""

import posixpath
import re
import shlex
from collections.abc import Collection

from garnish_tui.labs.linux.disk import Disk

# A word may end inside quotes.
_WORD = re.compile(r"""(?:\\.|'[^']*'|"[^"]*"|[^\s|&;<>()'"\\])*(?:(['"]).*)?|.""")
_BEFORE_COMMAND = re.compile(r"(^|[|&;(])\s*((sudo|xargs|man|help|which|do|then|else)\s+)*$")
_BEFORE_DIRECTORY = re.compile(r"((^|[|&;(])\s*(cd|rmdir)|\s-C)\s+$")


def completions(line: str, commands: Collection[str], disk: Disk, cwd: str, home: str) -> list[str]:
    last = next(found for found in _WORD.finditer(line) if found.end() == len(line))
    if re.fullmatch(r"[\s|&;<>()]", last[0]):
        before, typed, quote = line, "", ""
    else:
        before, typed, quote = line[: last.start()], last[0], last[1] or ""
    try:
        word = "".join(shlex.split(typed + quote))
    except ValueError:
        return []
    if "/" not in word and _BEFORE_COMMAND.search(before):
        return sorted(before + name for name in commands if name.startswith(word))
    if typed.startswith("~/"):
        word = home + word[1:]
    parent, start = posixpath.split(word)
    folder = disk.find(posixpath.join(cwd, parent))
    lines = []
    for entry in disk.children(folder) if folder else []:
        name = posixpath.basename(entry.path)
        if name.startswith(start) and name.isprintable() and (start or name[0] != "."):
            rest = _escaped(name.removeprefix(start), quote)
            if (disk.find(entry.path) or entry).kind == "directory":
                lines.append(f"{line}{rest}/")
            elif not _BEFORE_DIRECTORY.search(before):
                lines.append(f"{line}{rest}{quote}")
    return lines


def _escaped(text: str, quote: str) -> str:
    if quote == "'":
        return text.replace("'", r"'\''")
    return re.sub(r'["$`\\]' if quote else r"[^\w.,:=@%+-]", r"\\\g<0>", text)
