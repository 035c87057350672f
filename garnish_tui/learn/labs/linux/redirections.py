"""Makes ``>`` empty its file before the command runs, as in Bash. bashkit does so afterwards."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from garnish_tui.base.shell_words import Token, all_levels, tokenize

_BEFORE_THE_NAME = re.compile(r"\w+=.*|if|then|elif|else|while|until|do|time|\{|!", re.DOTALL)
_OVERWRITES = (">", "1>", ">|", "&>")
_READ_NO_FILE = ("echo", "printf")
# A last word that expands to nothing. By then, the globs and substitutions before it are done.
_EMPTY = " $({{ [[ -s {0} ]] && : >{0}; }} 2>/dev/null)"
_WARNING = (
    "bash: warning: {} is both input and output. The lab allows that, but on Linux it fails or "
    "loses the text. Write to another file\n"
)


class _Command(NamedTuple):
    words: list[str]
    redirections: list[tuple[str, Token]]
    end: int


def emptying_first(line: str, programs: Collection[str]) -> str:
    """The line, changed so that each simple command empties its output file before it starts."""
    additions = [
        (command.end, _EMPTY.format(line[target.start : target.end]))
        for pipeline in _pipelines(line)
        for command in pipeline
        if _may_read_files(command, programs)
        for operator, target in command.redirections
        if operator in _OVERWRITES and not target.nested and not target.text.startswith("/dev/")
    ]
    for position, addition in sorted(additions, reverse=True):
        line = line[:position] + addition + line[position:]
    return line


def overlap_warnings(line: str) -> str:
    """Warn where Linux would race to empty a file that is being read, or refuse to write it."""
    names = []
    for *earlier, last in _pipelines(line):
        read = {word for command in earlier for word in command.words[1:]}
        read |= {file.text for each in earlier for sign, file in each.redirections if sign == "<"}
        for operator, target in last.redirections:
            refusers = ("grep", "cat") if operator == ">>" else ("grep",)
            is_refused = target.text in last.words[1:] and last.words[0] in refusers
            races = operator != ">>" and target.text in read
            if operator in (*_OVERWRITES, ">>") and (is_refused or races):
                names.append(target.text)
    return "".join(map(_WARNING.format, names))


def _may_read_files(command: _Command, programs: Collection[str]) -> bool:
    name = command.words[0] if command.words else ""
    has_here_document = any(sign in ("<<", "<<-") for sign, _ in command.redirections)
    is_program = name in programs or ("/" in name and name[0] != "(")
    return is_program and name not in _READ_NO_FILE and not has_here_document


def _pipelines(line: str) -> Iterator[list[_Command]]:
    top = tokenize(line)
    # Inside (( )), a > compares numbers.
    for tokens in [top] if "((" in line else all_levels(top):
        pipeline, start = [], 0
        for index, token in enumerate([*tokens, Token("operator", ";", 0, 0)]):
            if token.kind != "operator":
                continue
            if index > start:
                pipeline.append(_command(tokens[start:index]))
            if pipeline and token.text not in ("|", "|&"):
                yield pipeline
                pipeline = []
            start = index + 1


def _command(tokens: Sequence[Token]) -> _Command:
    command = _Command([], [], tokens[-1].end)
    for previous, token in zip([None, *tokens], tokens, strict=False):
        if previous and previous.kind == "redirection":
            command.redirections.append((previous.text, token))
        elif token.kind == "word" and (command.words or not _BEFORE_THE_NAME.fullmatch(token.text)):
            command.words.append(token.text)
    return command
