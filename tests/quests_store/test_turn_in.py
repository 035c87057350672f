"""Merging a turn-in with another edit."""

import pytest

from quests_store.merge import UnprovenGates, merge
from tests.support.world import auto, quest, toggle

TESTS, REVIEW = auto("tests", "cmd:make"), toggle("review", checked=True)
BASE = quest(gates=[TESTS, REVIEW])
DONE = BASE.replace(status="done", override={"by": "someone"}, proof={"commit": "abc"})


@pytest.mark.parametrize("base", [BASE, DONE])
@pytest.mark.parametrize(
    ("gates", "unproven"),
    [
        ([TESTS, REVIEW, auto("lint", "cmd:lint")], "lint"),
        ([TESTS, REVIEW, toggle("docs")], "docs"),
        ([auto("tests", "cmd:make all"), REVIEW], "tests"),
        ([TESTS, toggle("review")], "review"),
    ],
)
def test_a_gate_that_nobody_proved_ends_the_turn_in(base, gates, unproven):
    sides = DONE.replace(title="New"), base.replace(gates=gates)
    conflict = UnprovenGates("status", "active", "done", (unproven,))
    for ours, theirs in (sides, sides[::-1]):
        assert merge(base, ours, theirs) == (quest(title="New", gates=gates), [conflict])


@pytest.mark.parametrize(
    "gates",
    [[TESTS], [auto("suite", "cmd:make"), REVIEW], [TESTS, REVIEW, toggle("docs", checked=True)]],
)
def test_other_changes_to_the_gates_leave_it_done(gates):
    assert merge(BASE, DONE, BASE.replace(gates=gates)) == (DONE.replace(gates=gates), [])


def test_each_side_may_prove_a_gate_of_its_own():
    sides = (BASE.replace(status="done", gates=[TESTS, auto(n, f"cmd:{n}")]) for n in "ab")
    merged, conflicts = merge(BASE, *sides)
    assert (merged.status, len(merged.gates), conflicts) == ("done", 3, [])


def test_a_turn_in_that_loses_leaves_no_record():
    assert merge(BASE, BASE.replace(status="wip"), DONE)[0] == BASE.replace(status="wip")
