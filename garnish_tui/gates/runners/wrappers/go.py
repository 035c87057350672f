"""Runs ``go test -json``, notes each test, and prints what ``go test`` would have."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from garnish_tui.gates.runners.wrappers.journal import Journal, hand_over, leave, show

_NOT_TESTING = re.compile(r"--?(c|n|h|help|list|bench|fuzz)(=.*)?")
_OUTCOMES = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_PROGRESS = ("=== RUN", "=== PAUSE", "=== CONT", "=== NAME")


def main(journal: Journal, go: str, arguments: list[str]) -> None:
    here = Path.cwd()
    lead = 1
    if "-C" in arguments[:2] and len(arguments) > 2:  # Go takes it only as the first flag.
        here = (here / arguments[arguments.index("-C") + 1]).resolve()
        lead = 3
    flags = arguments[lead:]
    if "test" not in arguments[:lead] or any(map(_NOT_TESTING.fullmatch, flags)):
        hand_over(go, arguments)
    if (packages := _picked(journal, here, flags)) == []:
        return journal.end()
    if packages:
        at = flags.index("./...")
        flags[at : at + 1] = packages
    asked = {flag.lstrip("-").removesuffix("=true") for flag in flags if flag[:1] == "-"}
    asked.update(flag.lstrip("-") for flag in os.environ.get("GOFLAGS", "").split())
    events = _Events(journal, here, verbose="v" in asked, raw="json" in asked)
    command = [go, *arguments[:lead], "-json", "-count=1", *flags]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, encoding="utf-8", errors="replace"
    ) as child:
        for line in child.stdout or ():
            events.take(line)
    if child.returncode in (0, 1) and events.has_package:
        journal.end()
    return leave(child.returncode)


def _module(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / "go.mod").is_file()), None)


def _picked(journal: Journal, here: Path, flags: list[str]) -> list[str] | None:
    """A test file bears only on its own package. None if ``./...`` must stay as it is."""
    if journal.only is None or flags.count("./...") != 1 or any("cover" in flag for flag in flags):
        return None
    folders = {(journal.top / name).parent for name in journal.only if name.endswith(".go")}
    below = sorted(each for each in folders if each.is_relative_to(here) and any(each.glob("*.go")))
    names = [f"./{folder.relative_to(here)}" for folder in below]
    if any(re.search(r"/(testdata|vendor|_|\.[^/])", name) for name in names):
        return None
    # With the dots, Go passes over a package that its build tags leave out.
    is_plain = all(
        _module(folder) == _module(here)
        and not all(b"//go:build" in file.read_bytes() for file in folder.glob("*.go"))
        for folder in below
    )
    return names if is_plain else None


class _Package:
    def __init__(self) -> None:
        self.outcomes: dict[str, str] = {}  # Empty for a test that has not ended.
        self.output: dict[str, list[str]] = defaultdict(list)  # By test. Its own is under "".


class _Events:
    def __init__(self, journal: Journal, here: Path, *, verbose: bool, raw: bool) -> None:
        self._journal = journal
        self._module = _module(here)
        self._is_verbose = verbose
        self._is_raw = raw
        self._packages: dict[str, _Package] = defaultdict(_Package)
        self._build_error = ""
        self.has_package = False

    def take(self, line: str) -> None:
        try:
            event = json.loads(line)
            action = event["Action"]
        except (ValueError, LookupError, TypeError):
            # Before Go 1.24, a package that does not build is told of in plain text.
            if found := re.match(r"FAIL\t(\S+) \[\w+ failed\]", line):
                self._close(found[1], "fail")
            return show(line)
        if self._is_raw:
            show(line)
        name = event.get("Package", "")
        test = event.get("Test", "")
        text = event.get("Output", "")
        if action == "build-output":
            self._build_error = self._build_error or ("" if text.startswith("#") else text)
            show("" if self._is_raw else text, sys.stderr)
        elif action == "output":
            self._packages[name].output[test].append(text)
            show(text if self._is_verbose and not self._is_raw else "")
        elif test and action in ("run", *_OUTCOMES):
            package = self._packages[name]
            if package.outcomes.get(test) != "failed":  # With -count, it runs several times.
                package.outcomes[test] = _OUTCOMES.get(action, "")
                if action in ("pass", "skip"):
                    package.output.pop(test, None)
        elif action in _OUTCOMES:
            self._close(name, action)
        return None

    def _close(self, name: str, action: str) -> None:
        self.has_package = True
        package = self._packages.pop(name, _Package())
        own = package.output.pop("", [])
        if not (self._is_verbose or self._is_raw):
            for lines in package.output.values():
                told = (line for line in lines if not line.startswith(_PROGRESS))
                show("".join(sorted(told, key=lambda line: not line.startswith("--- "))))
            show("".join(own if action == "fail" else own[-1:]))
        self._note_tests(name, package)
        last = "".join(own[-1:])
        is_built = not re.search(r"\[\w+ failed\]", last)
        if action == "fail" and not {"failed", ""} & {*package.outcomes.values()}:
            said = "".join(own[:1]) if is_built and own else self._build_error
            self._journal.add(name, "unloaded", said)
        # A test binary says one of these as it ends. Go prints "ok" even if it left before that.
        has_ended = any(line.endswith(("PASS\n", "FAIL\n")) for line in own)
        if is_built and last.startswith(("ok", "FAIL")) and not has_ended:
            self._journal.stopped = True

    def _note_tests(self, name: str, package: _Package) -> None:
        """A test with subtests counts as those, unless it failed by itself."""
        outcomes = {test: outcome or "failed" for test, outcome in package.outcomes.items()}
        parents = {test.rpartition("/")[0] for test in outcomes}
        excused = {test.rpartition("/")[0] for test, was in outcomes.items() if was == "failed"}
        files = self._files(name)
        for test, outcome in outcomes.items():
            if test in parents and (outcome != "failed" or test in excused):
                continue
            function, _, subtest = test.partition("/")
            lines = package.output.get(test, ())
            said = next(
                (line for line in lines if not line.lstrip().startswith(("===", "---"))), ""
            )
            # Subtests are named as parameters are, since their names may come from the code.
            case = f"{name}.{function}" + (f"[{subtest}]" if subtest else "")
            self._journal.add(case, outcome, said, files.get(function))

    def _files(self, package: str) -> dict[str, Path]:
        """The file of each test function, for a package of the module that Go started in."""
        if self._module is None:
            return {}
        text = (self._module / "go.mod").read_text("utf-8", "replace")
        found = re.search(r'(?m)^module\s+"?([^\s"]+)', text)
        if not found or not f"{package}/".startswith(f"{found[1]}/"):
            return {}
        folder = self._module / package.removeprefix(found[1]).lstrip("/")
        return {
            function: file
            for file in folder.glob("*_test.go")
            for function in re.findall(r"\bfunc (\w+)\(", file.read_text("utf-8", "replace"))
        }
