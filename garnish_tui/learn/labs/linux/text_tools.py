"""wc and tee, and the checks that GNU's text tools make and bashkit's leave out."""

import re
from collections.abc import Callable

from garnish_tui.learn.labs.linux.call import Call, Command, CommandError

_INPUT = {"-", "/dev/stdin"}
_WIDTH_FOR_A_PIPE = 7
_COUNTS: dict[str, Callable[[bytes], int]] = {
    "l": lambda content: content.count(b"\n"),
    "w": lambda content: len(content.split()),
    "m": lambda content: len(content.decode(errors="ignore")),
    "c": len,
    "L": lambda content: max(map(len, content.decode(errors="ignore").expandtabs().split("\n"))),
}
# The tools that read each operand in turn, and the options of each that take a value.
_FILTERS = {"cut": "bcdf", "md5sum": "", "nl": "bdfhilnsvw", "rev": "", "sha256sum": "", "tac": "s"}


async def wc(call: Call) -> None:
    flags, words = call.options(
        "lwmcL", lines="l", words="w", chars="m", bytes="c", max_line_length="L"
    )
    letters = [letter for letter in _COUNTS if letter in (flags or "lwc")]
    rows, size = [], 0
    for word in words or ["-"]:
        with call.about(word):
            content = b""
            if call.is_directory(word):
                call.report_error(f"{word}: Is a directory")
                size += 10 ** (_WIDTH_FOR_A_PIPE - 1)
            else:
                content = await call.content(word)
            size += len(content)
            rows.append(([_COUNTS[letter](content) for letter in letters], [word] * bool(words)))
    if len(words) > 1:
        totals = [
            max((counts[column] for counts, _ in rows), default=0)
            if letter == "L"
            else sum(counts[column] for counts, _ in rows)
            for column, letter in enumerate(letters)
        ]
        rows.append((totals, ["total"]))
    width = len(str(size)) if words and "-" not in words else _WIDTH_FOR_A_PIPE
    if len(letters) == 1 and len(words) <= 1:
        width = 1
    call.say(*(" ".join([*(f"{n:>{width}}" for n in counts), *name]) for counts, name in rows))


async def tee(call: Call) -> None:
    flags, words = call.options("aip", append="a", ignore_interrupts="i")
    content = await call.read()
    call.stdout += content
    for word in words:
        with call.about(word):
            appends = "a" in flags and call.disk.find(call.path(word))
            call.write(word, (await call.content(word) if appends else b"") + content)


async def _filter(call: Call) -> None:
    """Report each file that cannot be read, and carry on with the others."""
    operands, unreadable = _operands(call, _FILTERS[call.name]), set()
    for position, word in operands.items():
        if word not in _INPUT:
            unreadable.add(position)
            with call.about(word):
                await call.content(word)
                unreadable.remove(position)
    if not operands or len(unreadable) < len(operands):
        args = [word for position, word in enumerate(call.args) if position not in unreadable]
        await call.hand_over(args, reads_input=not operands or bool(_INPUT & {*operands.values()}))


async def _cut(call: Call) -> None:
    flags, _ = call.options(
        "b:c:d:f:nsz",
        bytes="b:",
        characters="c:",
        delimiter="d:",
        fields="f:",
        complement="C",
        only_delimited="s",
        output_delimiter="O:",
        zero_terminated="z",
    )
    if len(flags.get("d", "").encode()) > 1:
        raise CommandError("the delimiter must be a single character")
    for letter in flags.keys() & {*"bcf"}:
        if not re.fullmatch(r"[\d, -]+", flags[letter]):
            raise CommandError(f"invalid list '{flags[letter]}': give numbers, such as 1,3-5")
        if re.search(r"\b0+\b", flags[letter]):
            raise CommandError("fields and positions are numbered from 1")
    await _filter(call)


async def _tr(call: Call) -> None:
    flags, sets = call.options(
        "+cCdst", complement="c", delete="d", squeeze_repeats="s", truncate_set1="t"
    )
    most = 1 if "d" in flags and "s" not in flags else 2
    if len(sets) > most:
        raise CommandError(f"extra operand '{sets[most]}': to read a file, put < before its name")
    await call.hand_over(call.args, reads_input=True)


async def _uniq(call: Call) -> None:
    operands = _at_most(call, 2, "fsw")
    await call.hand_over(call.args, reads_input=operands[:1] in ([], ["-"]))


async def _split(call: Call) -> None:
    operands = _at_most(call, 2, "abClnt")
    await call.hand_over(call.args, reads_input=operands[:1] in ([], ["-"]))


async def _cmp(call: Call) -> None:
    await call.hand_over(call.args, reads_input="-" in call.args)
    call.stdout = call.stdout.replace(b" differ: char ", b" differ: byte ")


async def _without_operands(call: Call) -> None:
    _at_most(call, 0)
    await call.hand_over(call.args, reads_input=False)


def _at_most(call: Call, most: int, valued: str = "") -> list[str]:
    operands = [*_operands(call, valued).values()]
    if len(operands) > most:
        raise CommandError(f"extra operand '{operands[most]}'")
    return operands


def _operands(call: Call, valued: str) -> dict[int, str]:
    """The operands by position. ``valued`` has the letters of the options that take a value."""
    wants_value = re.compile(f"-[^-{valued}]*[{valued}]" if valued else "$^").fullmatch
    found: dict[int, str] = {}
    words = enumerate(call.args)
    for position, word in words:
        if word == "--":
            found.update(words)
        elif word == "-" or not word.startswith("-"):
            found[position] = word
        elif word in _LONG_WITH_VALUE or wants_value(word):
            next(words, None)
    return found


_LONG_WITH_VALUE = ("--bytes", "--characters", "--delimiter", "--fields", "--lines")
COMMANDS: dict[str, Command] = {
    **dict.fromkeys(_FILTERS, _filter),
    **dict.fromkeys(("uname", "whoami"), _without_operands),
    "cmp": _cmp,
    "cut": _cut,
    "split": _split,
    "tee": tee,
    "tr": _tr,
    "uniq": _uniq,
    "wc": wc,
}
