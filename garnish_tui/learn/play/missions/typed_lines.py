"""What an interactive shell does with typed lines before it runs them."""

import re
from collections.abc import Sequence

from garnish_tui.base.errors import Refusal
from garnish_tui.base.shell_words import Token, tokenize

_CLOSERS = {
    "if": "fi",
    "case": "esac",
    "{": "}",
    **dict.fromkeys(("for", "select", "while", "until"), "done"),
}
_BEFORE_A_COMMAND = {"if", "then", "elif", "else", "while", "until", "do", "{", "!", "time"}
_JOINERS = ("|", "|&", "&&", "||")
_FUNCTION_HEAD = re.compile(r"(?:function +)?[\w.-]+ *\( *\)|function +[\w.-]+")
_HISTORY_PART = re.compile(r"""\\.|\$\{?!|\[!|![!$]|['"]""", re.DOTALL)


def is_complete(command: str) -> bool:
    """Whether a shell would act on these lines, rather than ask for another.

    A command that no further line could mend is complete, so that the lab reports its fault.
    """
    if ends_inside_text(command):
        return False
    tokens = tokenize(command)
    last = next((each for each in reversed(tokens) if each.text != "\n"), None)
    if last and last.kind == "operator" and last.text in _JOINERS:
        return False
    return not _has_open_block(command, tokens)


def ends_inside_text(command: str) -> bool:
    """Whether a quote, a bracket, a here-document or a backslash takes in the next line."""
    starts = [each.start for each in tokenize(f"{command}\n:")[-2:]]
    return starts != [len(command), len(command) + 1]


def expand_history(line: str, previous: str, earlier: str = "") -> str:
    """Replace ``!!`` with the previous command, and ``!$`` with its last word.

    ``earlier`` has the lines of this command so far, each with its newline. As in bash, single
    quotes, a backslash, a comment and a here-document keep both as they are.
    """
    command = earlier + line
    pieces: list[str] = []
    copied = len(earlier)
    for token in tokenize(command):
        quote = ""
        for part in _HISTORY_PART.finditer(command, token.start, token.end):
            if part[0] in ("'", '"') and quote in ("", part[0]):
                quote = "" if quote else part[0]
            elif part[0] in ("!!", "!$") and quote != "'" and part.start() >= copied:
                pieces += command[copied : part.start()], _recalled(part[0], previous)
                copied = part.end()
    return "".join(pieces) + command[copied:]


def _recalled(event: str, previous: str) -> str:
    words = [each for each in tokenize(previous) if each.text != "\n"]
    if not words:
        raise Refusal(f"{event}: there is no earlier command")
    return previous if event == "!!" else previous[words[-1].start : words[-1].end]


def _has_open_block(command: str, tokens: Sequence[Token]) -> bool:
    """Whether a loop, a conditional, a group or a function still lacks its end."""
    awaited: list[str] = []
    starts_command, lacks_body, read_to = True, False, 0
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        word = command[
            max(token.start, read_to) : token.end
        ]  # With its quotes: "if" is no keyword.
        if not word:
            continue
        if token.kind != "word":
            starts_command = token.kind == "operator"
        elif not starts_command or (following and following.text == ")"):  # A pattern of a case.
            starts_command = word == "in" and awaited[-1:] == ["esac"]
        elif head := _FUNCTION_HEAD.match(command, max(token.start, read_to)):
            read_to, lacks_body = head.end(), True
            if command[read_to : read_to + 1] == "{":  # In `f(){`, the brace is part of the word.
                awaited.append("}")
                read_to, lacks_body = read_to + 1, False
        else:
            if word in _CLOSERS:
                awaited.append(_CLOSERS[word])
            elif word in _CLOSERS.values() and (not awaited or awaited.pop() != word):
                return False
            starts_command = word in _BEFORE_A_COMMAND or word in _CLOSERS.values()
            lacks_body = False
    return bool(awaited) or lacks_body
