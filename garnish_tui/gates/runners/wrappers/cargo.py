"""Runs ``cargo test`` or ``cargo nextest run`` to its end, and notes each test that it prints.

Neither has a report that stable Rust can ask for without displacing the project's own.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from garnish_tui.gates.runners.wrappers.journal import Journal, hand_over, leave, show

_NOT_TESTING = re.compile(r"(-h|--help|--no-run|--list|--(message-)?format|--bench)(=.*)?")
_LOUDNESS = re.compile(r"-q|--quiet|-v+|--verbose")
_CHOOSES_TESTS = re.compile(r"-p|--(lib|bin|example|test|bench|doc|all-t|package|manifest|archive)")
_COLOUR = re.compile(r"\x1b(\[[\d;]*m|\(B)")
_BINARY = re.compile(r" +Running (?:unittests )?(.+?) \(.*/([\w-]+)-[0-9a-f]{16}(?:\.\w+)?\)$")
_TEST = re.compile(r"test (\S+|\S+ - .*?\(line \d+\))(?: - [a-z ]+)? \.\.\. (\w*)")
_NEXTEST = re.compile(r"(.{12}) \[[^\]]*\] (?:\([^)]*\) )?(\S+) +(\S.*)")
_NEXTEST_OUTCOMES = {"PASS": "passed", "LEAK": "passed", "SKIP": "skipped"}


def main(journal: Journal, cargo: str, arguments: list[str]) -> None:
    words = [word for word in arguments if word[:1] not in "+-"]
    is_nextest = words[:2] in (["nextest", "run"], ["nextest", "r"])
    if not (is_nextest or words[:1] in (["test"], ["t"])) or any(
        map(_NOT_TESTING.fullmatch, arguments)
    ):
        hand_over(cargo, arguments)
    if (added := _picked(journal, arguments)) == []:
        return journal.end()
    added = added or []
    if not any(re.match("--((no-)?fail-fast|max-fail|n?ff)", word) for word in arguments):
        added.append("--no-fail-fast")
    # Only at its usual loudness does Cargo name each binary and each test.
    is_quiet = bool({"-q", "--quiet"} & {*arguments})
    arguments = [word for word in arguments if not _LOUDNESS.fullmatch(word)]
    at = arguments.index(words[is_nextest]) + 1
    arguments[at:at] = added
    usual = {"CARGO_TERM_QUIET": "false", "CARGO_TERM_VERBOSE": "false"}
    variables = {**os.environ, **usual, "NEXTEST_STATUS_LEVEL": "skip"}
    reader = _Nextest(journal) if is_nextest else _Libtest(journal, is_quiet)
    with subprocess.Popen(
        [cargo, *arguments],
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as child:
        for line in child.stdout or ():
            reader.take(line, _COLOUR.sub("", line).rstrip("\n"))
    if reader.finish() and child.returncode >= 0:
        journal.end()
    return leave(child.returncode)


def _picked(journal: Journal, arguments: list[str]) -> list[str] | None:
    """Each file in ``tests`` is a binary of its own. None unless that is plainly so here."""
    manifest = Path("Cargo.toml")
    if journal.only is None or not manifest.is_file() or any(map(_CHOOSES_TESTS.match, arguments)):
        return None
    if re.search(rb"\[workspace|\[\[test|autotests", manifest.read_bytes()):
        return None
    files = [journal.top / name for name in journal.only if name.endswith(".rs")]
    if any(file.parent != Path.cwd() / "tests" for file in files):
        return None
    return [f"--test={file.stem}" for file in files if file.is_file()]


class _Reader:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._first_error = ""
        self._has_report = False

    def _note_build(self, text: str) -> None:
        if found := re.match(
            r"error: (?:could not compile|failed to run custom).*?`([^` ]+)", text
        ):
            self._journal.add(found[1], "unloaded", self._first_error or text)
            self._has_report = True
        elif text.startswith("error"):
            self._first_error = self._first_error or text


class _Libtest(_Reader):
    """The output of ``cargo test``: that of each test binary in turn."""

    def __init__(self, journal: Journal, is_quiet: bool) -> None:
        super().__init__(journal)
        self._is_quiet = is_quiet
        self._binary = ""
        self._file: Path | None = None
        self._whole_binary = (
            ""  # The outcome of one that has named no tests, as under harness=false.
        )
        self._outcomes: dict[str, str] | None = None  # None outside a run of tests.
        self._messages: dict[str, str] = {}
        self._section = ""  # What the closing part of a run is now telling of.
        self._has_panicked = False

    def take(self, line: str, text: str) -> None:
        binary = _BINARY.match(text)
        starts = bool(binary) or text.startswith("   Doc-tests ")
        is_cargos = starts or not self._binary or text.startswith("error: ")
        if not (self._is_quiet and text.endswith(" ... ok")):
            show(line, sys.stderr if is_cargos else sys.stdout)
        if starts and not self._section:
            self._close_binary()
            self._has_report = True
            self._binary = binary[2] if binary else f"{text.split()[-1]} (doc)"
            self._file = Path.cwd() / binary[1] if binary and Path(binary[1]).is_file() else None
            self._whole_binary = "passed" if binary else ""
        elif self._outcomes is not None:
            self._take_test_line(text, self._outcomes)
        elif re.fullmatch(r"running \d+ tests?", text):
            self._outcomes = {}
            self._whole_binary = ""
        elif self._whole_binary and text.startswith("error: test failed"):
            self._whole_binary = "failed"
        else:
            self._note_build(text)

    def finish(self) -> bool:
        self._close_binary()
        return self._has_report

    def _take_test_line(self, text: str, outcomes: dict[str, str]) -> None:
        if text.startswith("test result: "):
            self._close_run(unnamed="passed")
        elif text in ("failures:", "successes:"):
            self._section = text
        elif not self._section:
            if found := _TEST.search(text):
                # A test that prints for itself can push its result off this line.
                said = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
                outcomes[found[1]] = said.get(found[2], "")
        elif self._section == "failures:" and text.startswith("    ") and text[4:] in outcomes:
            outcomes[text[4:]] = "failed"
        elif found := re.fullmatch(r"---- (.*) stdout ----", text):
            self._section = found[1]
        elif self._has_panicked:
            self._messages.setdefault(self._section, text)
        self._has_panicked = " panicked at " in text

    def _close_run(self, unnamed: str) -> None:
        for test, outcome in (self._outcomes or {}).items():
            name = re.sub(r" ?\(line \d+\)", "", test)  # Lines move with every edit.
            message = self._messages.pop(test, "")
            self._journal.add(f"{self._binary}::{name}", outcome or unnamed, message, self._file)
        self._outcomes = None
        self._section = ""

    def _close_binary(self) -> None:
        if self._outcomes is not None:
            self._journal.stopped = True
            self._close_run(unnamed="failed")
        elif self._whole_binary:
            self._journal.add(self._binary, self._whole_binary, file=self._file)


class _Nextest(_Reader):
    def __init__(self, journal: Journal) -> None:
        super().__init__(journal)
        self._outcomes: dict[tuple[str, str], str] = {}
        self._is_complete = False

    def take(self, line: str, text: str) -> None:
        show(line, sys.stderr)
        self._note_build(text)
        if found := re.match(r" {5}Summary \[[^\]]*\] (\d+)(/\d+)? tests? run", text):
            self._has_report = True
            ran = sum(outcome != "skipped" for outcome in self._outcomes.values())
            self._is_complete = not found[2] and ran == int(found[1])
        elif not self._is_complete and (found := _NEXTEST.match(text)):
            status = found[1].strip().rpartition(" ")[2]  # As in "TRY 2 PASS".
            if status.isupper() and status not in ("SLOW", "START", "TERMINATING", "SETUP"):
                self._outcomes[found[2], found[3]] = _NEXTEST_OUTCOMES.get(status, "failed")

    def finish(self) -> bool:
        for (binary, test), outcome in self._outcomes.items():
            file = Path.cwd() / "tests" / f"{binary.partition('::')[2]}.rs"
            self._journal.add(f"{binary}::{test}", outcome, file=file if file.is_file() else None)
        self._journal.stopped = not self._is_complete and bool(self._outcomes)
        return self._has_report
