"""Telling what a line of shell would run from what it only mentions."""

import re
from itertools import pairwise

SHELLS = {"sh", "bash", "dash", "zsh", "ksh"}

_LEAD_INS = {
    *("!", "{", "if", "then", "elif", "else", "while", "until", "do"),
    *("command", "env", "exec", "nice", "nohup", "sudo", "time", "timeout", "xargs"),
}
_TAKE_A_VALUE = {"-u", "--unset", "-C", "--chdir", "-s", "--signal", "-I"}
_SETTING = re.compile(r"\w+=|-|\d")  # An assignment, or a lead-in's option or duration.
_TOKEN = re.compile(
    r"""(?P<gap>[ \t\r]+)
      | (?P<joint>\\\n)
      | <<-?[ \t]*(?P<heredoc>'[^']*'|"[^"]*"|[^\s;&|<>()]+)
      | (?P<redirection>\d*[<>]+[&|]?|&>>?)
      | (?P<end>[;&|\n)])
      | (?P<arithmetic>\$\(\([^()]*\)\))
      | (?P<nested>\$?\(|`)
      | \$?'(?P<quoted>[^']*)'
      | \\?(?P<letter>.)""",
    re.VERBOSE | re.DOTALL,
)
_IN_QUOTES = re.compile(r"(?P<nested>\$\(|`)|\\?(?P<letter>.)", re.DOTALL)


def opens_pull_request(script: str) -> bool:
    return any(map(_opens_pull_request, _Script(script).commands))


def _opens_pull_request(words: list[str]) -> bool:
    while words and (_name(words[0]) in _LEAD_INS or _SETTING.match(words[0])):
        words = words[2:] if words[0] in _TAKE_A_VALUE else words[1:]
    program, *arguments = words or [""]
    if program == "eval":
        return opens_pull_request(" ".join(arguments))
    if _name(program) in SHELLS:
        scripts = (text for flag, text in pairwise(arguments) if re.fullmatch("-[a-z]*c", flag))
        return opens_pull_request(next(scripts, ""))
    if _name(program) != "gh" or {"-h", "--help"}.intersection(arguments):
        return False
    verbs = [
        word
        for previous, word in pairwise(words)
        if not word.startswith("-") and previous not in ("-R", "--repo")
    ]
    return verbs[:2] in (["pr", "create"], ["pr", "new"])


def _name(program: str) -> str:
    return program.rpartition("/")[2]


class _Script:
    """The words of every simple command. ``shlex`` knows neither here-documents nor ``$(…)``."""

    def __init__(self, text: str) -> None:
        self.commands: list[list[str]] = []
        self._text, self._at = text + "\n", 0
        self._heredocs: list[str] = []
        self._read_commands(until="")

    def _read_commands(self, until: str) -> None:
        words: list[str] = []
        word: str | None = None
        redirected = False
        while token := self._take(_TOKEN):
            kind = "end" if token[0] == until else token.lastgroup
            if token[0] == "#" and word is None:
                self._at = self._text.index("\n", self._at)
            elif kind in ("letter", "quoted", "nested", "arithmetic"):
                word = (word or "") + (
                    self._read_quoted() if token[0] == '"' else self._part(token)
                )
            elif kind != "joint":
                if word is not None:
                    words += [] if redirected else [word]
                    word, redirected = None, False
                redirected |= kind == "redirection"
                if kind == "heredoc":
                    self._heredocs.append(token["heredoc"].strip("'\"\\"))
                if kind == "end":
                    self.commands.append(words)
                    words, redirected = [], False
                if token[0] == "\n":
                    self._skip_heredocs()
                if token[0] == until:
                    return

    def _read_quoted(self) -> str:
        parts = []
        while (token := self._take(_IN_QUOTES)) and token[0] != '"':
            parts.append(self._part(token))
        return "".join(parts)

    def _part(self, token: re.Match[str]) -> str:
        if token.lastgroup == "nested":
            self._read_commands(until="`" if token[0] == "`" else ")")
        return token[token.lastgroup or 0]

    def _skip_heredocs(self) -> None:
        for marker in self._heredocs:
            last_line = re.compile(rf"^\t*{re.escape(marker)}\r?$", re.MULTILINE)
            found = last_line.search(self._text, self._at)
            self._at = found.end() if found else len(self._text)
        self._heredocs.clear()

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if token := pattern.match(self._text, self._at):
            self._at = token.end()
        return token
