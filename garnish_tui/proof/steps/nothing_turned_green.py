"""No gate fails on the old code, so none shows that the change does anything."""

from collections.abc import Iterator, Sequence

from garnish_tui.base.path_patterns import path_patterns
from garnish_tui.board.proof_record import Finding
from garnish_tui.gates.runners.known import PROTECTED, is_test_file
from garnish_tui.proof.bench import Bench
from garnish_tui.proof.change import Change, FourRuns, finding
from quests_store.triage import claims_behaviour, kind_of, with_suggested_kind

_TESTS = "test/ tests/ spec/ e2e/ testdata/ __tests__/ __mocks__/ __snapshots__/ *.snap conftest.py"
_DOCS = """*.md *.mdx *.rst *.adoc /docs/ /doc/ /man/ /README* /CHANGE*[GS] /CHANGE*.txt /AUTHORS*
    /LICEN[CS]E /LICEN[CS]E[-.]* /COPYING* /NOTICE mkdocs.yml"""
_UPKEEP = """.* /ci/ /*.toml /*.ini /*.cfg *.lock *.lockb *-lock.* go.mod go.sum Gemfile Pipfile
    *requirements*.txt /requirements/ MANIFEST.in Dockerfile renovate.json codecov.yml"""


def examine(change: Change, bench: Bench) -> Iterator[Finding]:
    quest = change.suite.quest
    if change.runs is None or not claims_behaviour(quest):
        return
    if not any(gate.turned_green for gate in change.runs):
        about = change.versions(change.paths)
        found = finding("nothing-turned-green", _why(change.runs), change.paths, about=about)
        # A label or a title that speaks of a fix counts against an offer, as a kind does.
        meant = with_suggested_kind(quest)
        is_known = kind_of(meant) and claims_behaviour(meant)
        yield found._replace(offered_kind="" if is_known else _kind_by_files(change))


def _kind_by_files(change: Change) -> str:
    """Empty if the change touches source. It is only ever an offer to a person."""
    tests = path_patterns(_TESTS.split(), "tests")
    docs = path_patterns(_DOCS.split(), "docs")
    upkeep = path_patterns([*_UPKEEP.split(), *PROTECTED], "upkeep")
    # This also sees tests inside a source file, as Rust has them.
    is_all_protected = change.crossing.new_tests == change.crossing.change
    kinds = set()
    for path in change.paths:
        if is_test_file(path) or tests.match_file(path):
            kinds.add("tests")
        elif docs.match_file(path):
            kinds.add("docs")
        elif upkeep.match_file(path):
            kinds.add("chore")
        elif is_all_protected:
            kinds.add("tests")
        else:
            return ""
    return next(kind for kind in ("chore", "tests", "docs") if kind in kinds)


def _why(gates: Sequence[FourRuns]) -> str:
    if not gates:
        return "No gate runs on the code, so none shows that the change does anything."
    if any(gate.turned_by_tests_alone for gate in gates):
        return "The gates pass on the old code too, once it has the new tests and settings."
    if any(map(_has_tests_in_code, gates)):
        return (
            "The new tests are not in protected files, so they cannot be run on the old code. "
            "Put one in a test file of its own."
        )
    if all(gate.new_tests.passed for gate in gates):
        return "Every gate passes without the change, so none shows that it does anything."
    return (
        "No gate fails on the old code: those that do not pass there could not run, "
        "were killed, or did not fail in the same way twice."
    )


def _has_tests_in_code(gate: FourRuns) -> bool:
    """Whether tests came with the code itself, as Rust's unit tests and doctests do."""
    before = gate.new_tests.counts
    now = gate.change.counts
    return bool(gate.new_tests.passed and before and now and now.passed > before.passed)
