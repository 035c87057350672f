"""The runners of which little needs saying: Mocha, Ruby's, TAP, Bats, scripts and Make."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from garnish_tui.gates.runners import node
from garnish_tui.gates.runners.runner import (
    Counts,
    Found,
    Runner,
    find,
    rest_passed,
    tally,
    text_of,
)

_TEST_TARGET = re.compile(r"^(?:[\w.-]+[ \t]+)*test(?:[ \t]+[\w.-]+)*[ \t]*:(?!:*=)", re.MULTILINE)


def _mocha(text: str) -> Iterator[Counts]:
    ending = r"^ *(\d+) passing \(\d+\w+\)(?:\n +(\d+) pending)?(?:\n +(\d+) failing)?$"
    for found in find(ending, text):
        passed, pending, failed = map(int, found.groups("0"))
        yield Counts(passed, failed, pending)


def _rspec(text: str) -> Iterator[Counts]:
    outside = r"(?:, (\d+) errors? occurred outside of examples)?"
    for found in find(rf"^(\d+) examples?, (\d+) failures?(?:, (\d+) pending)?{outside}$", text):
        total, failed, pending, errors = map(int, found.groups("0"))
        yield rest_passed(total, failed, pending)._replace(failed=failed + errors)


def _minitest(text: str) -> Iterator[Counts]:
    ending = r"^(\d+) (?:runs|tests), \d+ assertions, (\d+) failures, (\d+) errors, (\d+) skips"
    for found in find(ending, text):
        total, failed, errors, skipped = map(int, found.groups())
        yield rest_passed(total, failed + errors, skipped)


def _tap(text: str) -> Iterator[Counts]:
    """Count the top level's results. Those of node are in its own summary already."""
    for stream in re.split(r"(?m)^TAP version \d+$", text):
        ends = [found.end() for found in find(node.SUMMARY, stream) if found[0][0] == "#"]
        rest = stream[max(ends, default=0) :]
        plans = [int(found[1]) for found in find(r"^1\.\.(\d+)(?: +#.*)?$", rest)]
        if not plans:
            continue
        n = Counter[str]()
        for found in find(r"^(not )?ok(?: (?! *\t).*)?$", rest):  # Go's "ok" has a tab.
            set_aside = re.search(r"(?i)(?<!\\)# *(?:skip|todo)", found[0])
            n["skipped" if set_aside else "failed" if found[1] else "passed"] += 1
        yield Counts(n["passed"], n["failed"], n["skipped"], n.total() == sum(plans))


def _bats(text: str) -> Iterator[Counts]:
    more = r"(?:, \d+ (?:skipped|timed out|not run))*(?: in \d+ seconds?)?"
    for found in find(rf"^(\d+) tests?, (\d+) failures?({more})$", text):
        n = tally(found[3].partition(" in ")[0])
        failed = int(found[2]) + n["timed out"]
        yield rest_passed(int(found[1]), failed, n["skipped"] + n["not run"])


def _recognise_make(top: Path) -> Found | None:
    # Make reads only the first of these that exists.
    names = (name for name in ("GNUmakefile", "makefile", "Makefile") if (top / name).is_file())
    name = next(names, "")
    return Found(name, ["make test"]) if name and _TEST_TARGET.search(text_of(top / name)) else None


MOCHA = Runner(counts=_mocha, protected=".mocharc.*")
RSPEC = Runner(counts=_rspec, manifests="Gemfile", protected="*_spec.rb .rspec .rubocop.yml")
MINITEST = Runner(
    counts=_minitest,
    says_missing="Don't know how to build task",
    protected="*_test.rb test_*.rb Rakefile",
)
TAP = Runner(counts=_tap)
BATS = Runner(counts=_bats, protected="*.bats")
SCRIPTS = Runner(
    protected="""test*.sh *[-_.]test*.sh check.sh checks.sh check[-_]*.sh assert*.sh
        run_tests.* run-tests.* runtests.* .shellcheckrc"""
)
MAKE = Runner(
    recognise=_recognise_make,
    says_missing=r"No rule to make target [`'][^']*'\.  Stop",
    manifests="Makefile",
    protected="Makefile GNUmakefile makefile *.mk",
    task_files={"make": "Makefile"},
)
