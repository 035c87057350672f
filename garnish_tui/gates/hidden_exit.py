"""Finding where a shell script drops the exit code that its author probably meant to check."""

import re
from collections.abc import Collection, Sequence
from itertools import dropwhile, pairwise

from garnish_tui.base.shell_words import Token, all_levels, tokenize

Tokens = Sequence[Token]

_DEEPEST_NESTING = 20
_CLOSERS = {"{": "}", "if": "fi", "case": "esac", "for": "done", "while": "done", "until": "done"}
_BEFORE_COMMAND = {"{", "!", "if", "then", "elif", "else", "while", "until", "do"}
_SHELLS = {"sh", "bash", "dash", "zsh", "ksh"}
_ALWAYS_SUCCEED = {"true", ":", "echo", "printf"}
# Nobody writes a gate to learn whether these succeed.
_CHORES = _ALWAYS_SUCCEED | {"", "cd", "set", "export", "trap", "sleep", "rm", "mkdir", "kill"}
_SOURCES = _CHORES | {"yes"}
# At the end of a pipe, these judge what they read.
_JUDGES = {"grep", "egrep", "fgrep", "rg", "diff", "cmp", "test", "[", "[[", "read", "xargs"}
_JUDGES_WITH = {
    "jq": r"-\w*e\w*|--exit-status",
    "yq": r"-\w*e\w*|--exit-status",
    "awk": r"(?s).*\bexit\b.*",
    **dict.fromkeys(("sha256sum", "sha512sum", "shasum", "md5sum"), "-c|--check"),
}


def hidden_exit(script: str) -> str:
    """What hides an exit code and how to mend it, or nothing."""
    return _in_list(tokenize(script), frozenset(), 0)


def _in_list(tokens: Tokens, options: frozenset[str], depth: int) -> str:
    """``options`` holds errexit and pipefail, where the shell has them set."""
    if depth > _DEEPEST_NESTING:
        return ""
    statements = _split(tokens, (";", "\n", "&"))
    if statements and statements[-1][1] == "&":
        return "the final `&` hides the command's exit code: remove it"
    bodies = [body for body, _ in statements]
    last = max((n for n, body in enumerate(bodies) if not _cannot_fail(body)), default=-1)
    for position, (body, ending) in enumerate(statements):
        if _program(body) == "set":
            options = _with_options(options, _words(body)[1:])
        following = bodies[position + 1] if position + 1 < len(bodies) else ()
        if ending == "&" or _mentions(following, "PIPESTATUS|pipestatus"):
            continue
        is_checked = "errexit" in options or _mentions(body, "^exit$")
        is_checked = is_checked or (position < last and _mentions(following, r"\$\?"))
        if position >= last or is_checked:
            found = _in_chain(body, options, depth, decides=position >= last)
            if found:
                return found
        if position == last and following and not is_checked and not _is_chore(body):
            return f"`; {_brief(bodies[-1])}` hides the exit code before it: join them with `&&`"
    return ""


def _in_chain(tokens: Tokens, options: frozenset[str], depth: int, *, decides: bool) -> str:
    """A chain is pipelines joined by ``&&`` and ``||``."""
    links = _split(tokens, ("&&", "||"))
    for position in reversed(range(1, len(links)) if decides else ()):
        if not _always_succeeds(links[position][0]):
            break
        if links[position - 1][1] == "||" and not all(_is_chore(p) for p, _ in links[:position]):
            return f"`|| {_brief(links[position][0])}` hides the exit code before it: remove it"
    for pipeline, _ in links:
        if found := _in_pipeline(pipeline, options, depth):
            return found
    return ""


def _in_pipeline(tokens: Tokens, options: frozenset[str], depth: int) -> str:
    commands = [command for command, _ in _split(tokens, ("|", "|&"))]
    if not commands:
        return ""
    *earlier, last = commands
    hides = any(_program(command) not in _SOURCES for command in earlier)
    if hides and "pipefail" not in options and not _judges(last):
        return (
            f"the pipe into `{_program(last)}` hides the exit code before it: "
            "remove the pipe, or use `bash -o pipefail -c '…'`"
        )
    words = _words(last)
    if _program(last) in _SHELLS or _program(last) in ("timeout", "nice"):
        words = [*dropwhile(lambda word: word.rpartition("/")[2] not in _SHELLS, words)]
        for position, (flag, script) in enumerate(pairwise(words), 1):
            if re.fullmatch(r"-[a-z]*c[a-z]*", flag):
                own = _with_options(frozenset(), words[1:position])
                return _in_list(tokenize(script), own, depth + 1)
    return next(filter(None, (_in_list(body, options, depth + 1) for body in _bodies(last))), "")


def _split(tokens: Tokens, operators: Collection[str]) -> list[tuple[Tokens, str]]:
    """The parts between these operators or keywords, each with the one that ends it.

    A compound command, such as a loop, stays in one piece.
    """
    parts: list[tuple[Tokens, str]] = []
    part: list[Token] = []
    closers: list[str] = []
    at_command = True
    for token in tokens:
        is_operator = token.kind == "operator"
        is_keyword = at_command and token.kind == "word"
        if token.text == "\n" and part and part[-1].kind == "operator":
            continue  # The line ends in && or a pipe, so it goes on.
        if (
            not closers
            and token.text in operators
            and (is_operator or _is_branch(token, at_command))
        ):
            parts += [(part, token.text)] if part else []
            part = []
        else:
            part.append(token)
            if is_keyword and token.text in _CLOSERS:
                closers.append(_CLOSERS[token.text])
            elif is_keyword and closers and token.text == closers[-1]:
                closers.pop()
        at_command = is_operator or (is_keyword and token.text in _BEFORE_COMMAND)
    return [*parts, (part, "")] if part else parts


def _is_branch(token: Token, at_command: bool) -> bool:
    return at_command and token.kind == "word" and token.text in ("then", "elif", "else", "do")


def _bodies(command: Tokens) -> list[Tokens]:
    """The lists whose exit code can become that of a compound command."""
    first = command[0]
    if first.text.startswith("(") and first.nested:
        return [first.nested[0]]
    if first.text not in _CLOSERS or first.text == "case":
        return []
    ends = [n for n, token in enumerate(command) if token.text == _CLOSERS[first.text]]
    parts = _split(command[1 : max(ends, default=0)], ("then", "elif", "else", "do"))
    return [part for part, ending in parts if ending not in ("then", "do")]


def _words(command: Tokens) -> list[str]:
    """A simple command's words, from its program on."""
    words = [
        token.text
        for before, token in zip([None, *command], command, strict=False)
        if token.kind == "word" and not (before and before.kind == "redirection")
    ]
    return [*dropwhile(re.compile(r"\w+=|(?:!|env|time|exec|command)$").match, words)]


def _program(command: Tokens) -> str:
    name = next(iter(_words(command)), "")
    return "(…)" if name.startswith("(") else name.rpartition("/")[2]


def _brief(command: Tokens) -> str:
    return "exit 0" if _program(command) == "exit" else _program(command).replace("{", "{…}")


def _simple_commands(tokens: Tokens) -> list[Tokens]:
    """Each command of a list, looking one level into braces and brackets."""
    separators = (";", "\n", "&", "&&", "||", "|", "|&")
    commands = []
    for command, _ in _split(tokens, separators):
        inner = _bodies(command) if _program(command) in ("{", "(…)") else []
        commands += [part for part, _ in _split(inner[0], separators)] if inner else [command]
    return commands


def _always_succeeds(tokens: Tokens) -> bool:
    return all(
        _program(command) in _ALWAYS_SUCCEED or _words(command) == ["exit", "0"]
        for command in _simple_commands(tokens)
    )


def _cannot_fail(statement: Tokens) -> bool:
    """Whether it is a closing remark, or a chore whose failure is forgiven."""
    fallback = _split(statement, ("||",))[-1:]
    is_forgiven = any(_always_succeeds(part) for part, _ in fallback)
    return _always_succeeds(statement) or (is_forgiven and _is_chore(statement))


def _is_chore(tokens: Tokens) -> bool:
    return all(_program(command) in _CHORES for command in _simple_commands(tokens))


def _judges(command: Tokens) -> bool:
    program = _program(command)
    if program in _JUDGES_WITH:
        return any(re.fullmatch(_JUDGES_WITH[program], word) for word in _words(command))
    if program in ("(…)", *_CLOSERS):
        return True  # Someone wrote code to read the output.
    return program in _JUDGES


def _mentions(tokens: Tokens, pattern: str) -> bool:
    return any(re.search(pattern, token.text) for level in all_levels(tokens) for token in level)


def _with_options(options: frozenset[str], words: Sequence[str]) -> frozenset[str]:
    """The options after these arguments of ``set`` or of a shell."""
    for flag, name in pairwise([*words, ""]):
        if re.fullmatch(r"[-+][a-zA-Z]+", flag):
            named = {"errexit"} if "e" in flag else set()
            named |= {name} if "o" in flag else set()
            options = options | named if flag[0] == "-" else options - named
    return options
