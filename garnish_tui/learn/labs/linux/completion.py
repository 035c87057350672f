"""Tab completion of commands and paths."""

import posixpath
import re
from collections.abc import Collection, Sequence

from garnish_tui.base.shell_words import Token, tokenize
from garnish_tui.learn.labs.linux.disk import Disk

_BETWEEN_WORDS = re.compile(r"(^|[\s|&;<>()`])$")
_BEFORE_COMMAND = re.compile(r"(^|[|&;(])\s*((sudo|xargs|man|help|which|do|then|else)\s+)*$")
_BEFORE_DIRECTORY = re.compile(r"((^|[|&;(])\s*(cd|rmdir)|\s-C)\s+$")


def completions(line: str, commands: Collection[str], disk: Disk, cwd: str, home: str) -> list[str]:
    last = _word_being_typed(tokenize(line), len(line))
    if last.unclosed == "\\" or not (last.end > last.start or _BETWEEN_WORDS.search(line)):
        return []  # The line ends in half an escape, or in a comment.
    before, typed, word, quote = line[: last.start], line[last.start :], last.text, last.unclosed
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


def _word_being_typed(tokens: Sequence[Token], end: int) -> Token:
    """The word that reaches the end of the line, or an empty one that starts there."""
    if not tokens or tokens[-1].kind != "word" or tokens[-1].end != end:
        return Token("word", "", end, end)
    last = tokens[-1]
    return _word_being_typed(last.nested[-1], end) if last.unclosed in ("(", "`") else last


def _escaped(text: str, quote: str) -> str:
    if quote == "'":
        return text.replace("'", r"'\''")
    return re.sub(r'["$`\\]' if quote else r"[^\w.,:=@%+-]", r"\\\g<0>", text)
