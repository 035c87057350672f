"""Parses and completes the docker commands that a player may type."""

import getopt
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from garnish_tui.base.shell_words import tokenize
from garnish_tui.base.spelling import suggest
from garnish_tui.learn.labs.environment import LabError

_LONGEST_LINE = 64 * 1024


class Form(NamedTuple):
    operands: str
    about: str
    options: str = ""


FORMS = {
    "ps": Form("", "list containers", "[-a] [-f status=…|health=…]"),
    "start": Form("CONTAINER...", "start containers"),
    "stop": Form("CONTAINER...", "stop containers"),
    "restart": Form("CONTAINER...", "stop containers and start them again"),
    "rm": Form("CONTAINER...", "remove stopped containers"),
    "inspect": Form("CONTAINER", "show state, health and networks"),
    "logs": Form("CONTAINER", "show what it has printed", "[--tail N]"),
    "network ls": Form("", "list networks"),
    "network inspect": Form("NETWORK", "show its members"),
    "network create": Form("NAME", "make a network"),
    "network rm": Form("NETWORK...", "remove empty networks"),
    "network connect": Form("NETWORK CONTAINER", "attach a container"),
    "network disconnect": Form("NETWORK CONTAINER", "detach a container"),
}
_OPTIONS = {"ps": ("af:", ["all", "filter="]), "logs": ("n:", ["tail="])}
_FILTERS = {
    "status": ("created", "restarting", "running", "removing", "paused", "exited", "dead"),
    "health": ("starting", "healthy", "unhealthy", "none"),
}
_SYNONYMS = {
    **dict.fromkeys(("ls", "list"), "ps"),
    "remove": "rm",
    "network list": "network ls",
    "network remove": "network rm",
}
_PROGRAMS = ("docker", "help", "clear")
_UNFINISHED = {
    "'": "no closing quotation",
    '"': "no closing quotation",
    "\\": "no escaped character",
}


class Request(NamedTuple):
    verb: str  # One of FORMS, or help, or clear.
    names: list[str]
    everything: bool
    filters: dict[str, set[str]]
    tail: str


def parse(line: str) -> Request | None:
    """None for a blank line or a comment."""
    if not (words := _words(line)):
        return None
    if words[0] not in _PROGRAMS:
        raise LabError(f"{words[0]} is not in this lab: {suggest(words[0], _PROGRAMS)}")
    if words[0] != "docker" or words[1:] in ([], ["help"]) or "--help" in words:
        return Request("clear" if words[0] == "clear" else "help", [], False, {}, "all")
    verb, rest = _verb(words[1:])
    if verb not in FORMS:
        advice = suggest(verb, FORMS, "`help` lists what is")
        raise LabError(f"docker {verb or 'container'} is not a command of this lab: {advice}")
    try:
        options, names = getopt.gnu_getopt(rest, *_OPTIONS.get(verb, ("", [])))
    except getopt.GetoptError as error:
        raise LabError(f"{error}. In this lab: {_usage(verb)}") from None
    operands = FORMS[verb].operands
    if not (names if operands.endswith("...") else len(names) == len(operands.split())):
        raise LabError(f"usage: {_usage(verb)}")
    return _request(verb, names, options)


def manual() -> str:
    width = max(len(_usage(verb)) for verb in FORMS)
    lines = [f"{_usage(verb):{width}}  {form.about}\n" for verb, form in FORMS.items()]
    return "".join(lines) + "\nType one command a line. `docker container …` works too.\n"


def completions(line: str, containers: Collection[str], networks: Collection[str]) -> list[str]:
    start = re.split(r"\s", line)[-1]
    before = line.removesuffix(start)
    words = _next_words(before.split(), {"CONTAINER": containers, "NETWORK": networks})
    options = start.startswith("-")
    return sorted(
        before + word
        for word in set(words)
        if word.startswith(start) and word.startswith("-") == options
    )


def _next_words(words: list[str], names: dict[str, Collection[str]]) -> Iterable[str]:
    plain = [verb for verb in FORMS if " " not in verb]
    match words:
        case []:
            return _PROGRAMS
        case ["docker"]:
            return [*plain, "container", "network", "help"]
        case ["docker", "container"]:
            return [*plain, "ls"]
        case ["docker", "network"]:
            return [verb.split()[1] for verb in FORMS if " " in verb]
    verb, rest = _verb(words[1:])
    if words[0] != "docker" or verb not in FORMS or words[-1] in ("-n", "--tail"):
        return []
    if verb == "ps" and words[-1] in ("-f", "-af", "--filter"):
        return [f"{key}={value}" for key, values in _FILTERS.items() for value in values]
    short, long = _OPTIONS.get(verb, ("", []))
    try:
        given = getopt.gnu_getopt(rest, short, long)[1]
    except getopt.GetoptError:
        return []
    operands = FORMS[verb].operands
    coming = [operands[:-3]] if operands.endswith("...") else operands.split()[len(given) :]
    fitting = names.get(coming[0], []) if coming else []
    flags = [f"--{option.rstrip('=')}" for option in long]
    return [*flags, *(name for name in fitting if name not in given)]


def _words(line: str) -> list[str]:
    if len(line) > _LONGEST_LINE:
        raise LabError("the line is longer than 64 KiB")
    tokens = [token for token in tokenize(line) if token.text != "\n"]
    if tokens and (reason := _UNFINISHED.get(tokens[-1].unclosed)):
        raise LabError(f"the line is unfinished: {reason}")
    words = [token.text for token in tokens]
    if any(re.search("[|&;<>`$]", word) for word in words):
        raise LabError("this lab has no shell: type one docker command, without | ; & < > or $")
    return words


def _verb(words: list[str]) -> tuple[str, list[str]]:
    if words[:1] == ["container"]:
        words = words[1:]
    length = 2 if words[:1] == ["network"] else 1
    verb = " ".join(words[:length])
    return _SYNONYMS.get(verb, verb), words[length:]


def _request(verb: str, names: list[str], options: list[tuple[str, str]]) -> Request:
    everything, tail = False, "all"
    filters: dict[str, set[str]] = {}
    for option, value in options:
        if option in ("-a", "--all"):
            everything = True
        elif option in ("-n", "--tail"):
            if not re.fullmatch("all|[0-9]{1,9}", tail := value.removeprefix("=")):
                raise LabError(f"{option} takes a number of lines, or all")
        else:
            key, _, wanted = value.removeprefix("=").partition("=")
            if key not in _FILTERS:
                raise LabError("a filter in this lab is status=… or health=…")
            if wanted not in _FILTERS[key]:
                raise LabError(f"{key} cannot be {wanted!r}: {suggest(wanted, _FILTERS[key])}")
            filters.setdefault(key, set()).add(wanted)
    return Request(verb, names, everything, filters, tail)


def _usage(verb: str) -> str:
    return " ".join(filter(None, ["docker", verb, FORMS[verb].options, FORMS[verb].operands]))
