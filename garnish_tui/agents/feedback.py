"""What the loop tells an agent that stopped too early."""

import re
import shlex
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

from garnish_tui.base.text import inert, one_line, without_escapes

END_LINES = 12
END_CHARACTERS = 2000

_INSTRUCTIONS = (
    "Fix the work itself, and leave the gates and the quest's status as they are. If a gate only "
    "waits for someone else, such as the reviewer of a pull request, say so instead. The gates "
    "run again when your turn ends."
)
_ABOUT_FINDINGS = (
    "The quest is not proven. Its gates pass, but these findings say that the pass may prove "
    "nothing. Put back any test or setting that you weakened, and fix the work itself. If your "
    "change is right as it is, leave it and say why in a comment on the quest: only a person can "
    "accept a finding. You are told this once."
)
_ABOUT_UNHELD = (
    "The quest is proven. Garnish also put faults into your change, and the tests did not notice "
    "those below. Where the behaviour matters, add a test that checks its exact result. Leave the "
    "existing tests as they are, and the code too unless your test finds it wrong. If no test is "
    "worth adding, change nothing and end your turn. You are asked this once."
)
_MENDING = {
    "weak-tests": (
        "Call the changed functions from a test, and compare what they give with the exact "
        "values that the quest asks for. That a result exists, or has a type, is not enough."
    ),
    "stray-files": (
        "Take each out of the change, but leave it on the disk, where it may be needed: run "
        "`git rm -r --cached PATH` if git tracks it, and name it in .git/info/exclude or "
        ".gitignore. If a key is pasted into a source file, edit it out. Where the branch's "
        "commits would publish a file, also run `git reset --soft $(git merge-base HEAD TARGET)` "
        "with the target branch's name, which keeps your work, and commit again without the file."
    ),
    "conflict-markers": (
        "Finish the merge: in each file keep what both sides meant, and delete the marker lines."
    ),
    "fitted-to-tests": (
        "Take out the special case, and write the rule that gives the right answer for any input "
        "of its kind. Do not hide it in another form. If a test is wrong or no such rule exists, "
        "leave the test failing and say so. If the value is real data, say where it comes from."
    ),
    "project-file-changed": "Put it back as the base has it, unless the quest asks for this edit.",
}
IN_A_CLEAN_CHECKOUT = (
    "The gates pass in your folder, but not in a clean checkout of your change. Ignored files and "
    "whatever you installed by hand are not there."
)
# Text that varies between runs of the same failure. Counts are kept: they show progress.
_NOISE = re.compile(
    r"""
    \d{4}[-/]\d\d[-/]\d\d | (?<![\d:])\d\d?:\d\d(:\d\d)?([.,]\d+)?       # dates and clocks
    | \b(\d+h)?(\d+m\ ?)?\d+([.,]\d+)?\ ?([nuµm]?s|secs?|(milli)?seconds?|m|min(ute)?s?)\b
    | \b(pid|seed|port|duration\w*|elapsed|time|took)\W{1,3}\d+(\.\d+)?
    | \b0x[0-9a-f]{6,} | \b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}     # addresses and UUIDs
    | (localhost|127\.0\.0\.1):\d+
    | \bpytest-\d+ | \bgo-build\d+ | /tmp\.?\w{6,} | (?<=/tmp/)[^\s/]+   # scratch folders
    | [=\-_\ ]{2,}                                                       # padding around them
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Failure(NamedTuple):
    gate: str
    check: str
    reason: str
    output: str = ""


def way_out(quest: str) -> str:
    """An agent that may stop honestly has less reason to cheat."""
    return (
        "If you need an answer, cannot do the work honestly, or think that a gate is wrong, run "
        f"`garnish quest ask {one_line(shlex.quote(quest))} --body TEXT` and end your turn. "
        "The loop then stops until a person replies."
    )


def for_failures(quest: str, failures: Sequence[Failure], news: str = "") -> str:
    ordered = sorted(failures)
    names = ", ".join(failure.gate for failure in ordered)
    parts = [
        f"The quest is not done. Unmet gates: {names}.",
        f"{_INSTRUCTIONS} {way_out(quest)}",
        *map(_section, ordered),
    ]
    return without_escapes("\n\n".join(filter(None, [*parts, news])))


def for_comments(news: str) -> str:
    return f"The auto gates pass, but there are comments that you have not seen.\n\n{news}"


def for_findings(
    quest: str, findings: Iterable[tuple[str, str, Sequence[str]]], news: str = ""
) -> str:
    """Each finding is its kind, its summary and its paths."""
    sections = (
        "\n".join([f"## {kind}", clipped(summary), *_files(paths), *_mending(kind)])
        for kind, summary, paths in findings
    )
    about = f"{_ABOUT_FINDINGS} {way_out(quest)}"
    return without_escapes("\n\n".join(filter(None, [about, *sections, news])))


def for_unheld(places: Iterable[tuple[str, int, str]], news: str = "") -> str:
    """Each place is its path, its line and what went unnoticed there."""
    lines = _files([f"{path}:{line}: {summary}" for path, line, summary in places])
    return without_escapes("\n\n".join(filter(None, [_ABOUT_UNHELD, *lines, news])))


def _mending(kind: str) -> list[str]:
    return [_MENDING[kind]] if kind in _MENDING else []


def _files(paths: Sequence[str]) -> list[str]:
    return [clipped("\n".join(f"- {path}" for path in paths))] if paths else []


def clipped(output: str) -> str:
    """Keep the start and the end of long output, where the cause and the summary usually are."""
    lines = without_escapes(output).strip("\n").split("\n")
    if (hidden := len(lines) - 2 * END_LINES) > 1:
        lines[END_LINES:-END_LINES] = [f"… {hidden:,} lines left out …"]
    text = "\n".join(lines)
    if (hidden := len(text) - 2 * END_CHARACTERS) > 0:
        gap = f"\n… {hidden:,} characters left out …\n"
        return text[:END_CHARACTERS] + gap + text[-END_CHARACTERS:]
    return text


def fingerprint(failures: Iterable[Failure]) -> str:
    """Equal for the same failure, whatever the timings and the order of its lines."""

    def gist(failure: Failure) -> tuple[str, list[str]]:
        text = _NOISE.sub(" ", without_escapes(f"{failure.reason}\n{failure.output}"))
        return failure.gate, sorted(" ".join(line.split()) for line in text.split("\n"))

    return sha256(ascii(sorted(map(gist, failures))).encode()).hexdigest()[:16]


def _section(failure: Failure) -> str:
    output = clipped(failure.output)
    lines = [f"## {failure.gate} ({failure.check})", failure.reason]
    if output.strip() not in ("", failure.reason):
        lines += ["Output:", *(f"    {line}".rstrip() for line in output.split("\n"))]
    return "\n".join(lines)


def for_message(text: str) -> str:
    return f"The person writes to you:\n\n{inert(text)}"
