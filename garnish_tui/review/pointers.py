"""Lines that deserve a second look: code that no test holds, and what work leaves behind."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from garnish_tui.attempts.diff import Diff
from garnish_tui.base.syntax import language_of
from garnish_tui.board.proof_record import Proof
from garnish_tui.git.folders import persons_repository
from garnish_tui.git.run import git_line
from garnish_tui.review.file_diff import FileDiff, read_file_diff

_LONGEST_LINE = 300  # The rest is not read, which bounds the cost of matching.
_SUSPECT = "TODO|FIXME|XXX|HACK|todo|mplemented|[Pp]rint|console|debugger|dbg!|breakpoint|_trace"
_MAY_BE_LEFT = re.compile(_SUSPECT)
_STRING = re.compile(r"""(["'`])(?:\\.|(?!\1)[^\\])*\1""")
_COMMENT = re.compile(r"#(?!\[)|//|/\*|^\s*\*\s")
_TODO = re.compile(r"\b(TODO|FIXME|XXX|HACK)\b")
_STUB = re.compile(
    r"\braise NotImplementedError\b|\b(todo|unimplemented)!\("
    r"|\b(throw|panic|raise)\b.*(?i:not (yet )?implemented|unimplemented|\btodo\b)"
)
_ABSTRACT = re.compile(r"abstract|subclass|overrid", re.IGNORECASE)
_DEBUGGER = re.compile(
    r"(?<![\w.])(breakpoint\(\)|i?pdb\.set_trace\(|dbg!\(|console\.(debug|trace)\(|debugger;?\s*$)"
)
_PRINT = re.compile(
    r"(?<![\w.])(?<!def )(p?print|e?print(ln)?!|println|console\.(log|dir)|fmt\.Print(f|ln)?)\("
)
_DEBUG_WORDS = re.compile(
    r"""DEBUG|XXX|["'`]\W*(?i:debug|dbg|(got )?here\W*["'`])|=\}|:#?\?\}|%#v"""
)
_PROGRAM_PATH = re.compile(r"(^|[/_])(cli|cmd|commands?|bin|scripts?|examples?|main|tools?)[/._]")
_PROGRAM_TEXT = re.compile(r"\A#!|__main__|\bmain\(|argv|argparse|import (click|typer)")


class Pointer(NamedTuple):
    line: int  # In the new version of its file.
    kind: Literal["unheld", "leftover"]
    words: str


# A file's path and its blob, since what a proof found holds only for the content that it saw.
UnheldLines = dict[tuple[str, str], tuple[Pointer, ...]]


def unheld_lines(proof: Proof, top: Path) -> UnheldLines:
    found: UnheldLines = {}
    for path in {place.path for place in proof.unheld}:
        name = f"{proof.commit}:{path}"
        blob = git_line(persons_repository(top), "rev-parse", "--verify", "-q", name)
        places = (place for place in proof.unheld if place.path == path)
        found[path, blob] = tuple(Pointer(each.line, "unheld", each.summary) for each in places)
    return found


def leftovers(content: FileDiff) -> Iterator[Pointer]:
    """Debug prints, TODOs and stubs in added lines. It needs no parser, so no page waits for it."""
    if not language_of(content.file.path):
        return
    is_quiet = None
    for edit in content.edits:
        old = {content.old[number - 1].strip() for number in edit.old}
        for number in edit.new:
            line = content.new[number - 1][:_LONGEST_LINE]
            if not _MAY_BE_LEFT.search(line) or line.strip() in old:
                continue
            is_quiet = _is_quiet(content) if is_quiet is None else is_quiet
            above = content.new[max(number - 5, 0) : number]
            if words := _leftover(line, above, is_quiet=is_quiet):
                yield Pointer(number, "leftover", words)


def paths_with_leftovers(diff: Diff) -> Iterator[str]:
    """This runs git for each file that may have one."""
    options = ("-r", "-z", "--name-only", "--find-renames", "--no-textconv", f"-G{_SUSPECT}")
    listed = diff.git("diff-tree", *options, diff.base, diff.tree)
    paths = {*filter(language_of, listed.decode(errors="surrogateescape").split("\0"))}
    for file in diff.files:
        if file.path in paths and any(leftovers(read_file_diff(diff, file))):
            yield file.path


def _leftover(line: str, above: Sequence[str], *, is_quiet: bool) -> str:
    blanked = _STRING.sub(lambda string: " " * len(string[0]), line)
    start = comment.start() if (comment := _COMMENT.search(blanked)) else len(line)
    code = blanked[:start]
    if code.lstrip().startswith((">>>", "... ")):  # An example in a docstring.
        return ""
    stub = _STUB.search(line)
    if stub and code[stub.start() :][:1].strip() and not any(map(_ABSTRACT.search, above)):
        return "A new stub."
    if _DEBUGGER.search(code) or (_PRINT.search(code) and (is_quiet or _DEBUG_WORDS.search(line))):
        return "This looks left over from debugging."
    return f"A new {todo[0]}." if (todo := _TODO.search(line, start)) else ""


def _is_quiet(content: FileDiff) -> bool:
    """Whether the file printed nothing before, and shows no sign of being a program."""
    if not content.old or _PROGRAM_PATH.search(content.file.path):
        return False
    return not (_PRINT.search("".join(content.old)) or _PROGRAM_TEXT.search("".join(content.new)))
