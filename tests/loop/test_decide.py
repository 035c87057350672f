import pytest

from garnish_tui.agents.sessions import Loop
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.board.judge import Standing
from garnish_tui.board.proof_record import Finding, Proof
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.loop.decide import count_turn, decide
from quests_store.model import Gate
from tests.support.world import auto

DOUBTED = Proof(commit="abc", findings=[Finding("id", "old-tests-fail")])


def gates(*states):
    return [GateState(Gate.from_dict(auto(state, "cmd:true")), state) for state in states]


@pytest.mark.parametrize(
    ("standing", "loop", "stop"),
    [
        (Standing(gates("pass")), Loop(), "green"),
        (Standing(gates("pass")), Loop(iterations=5), "green"),
        (Standing(gates("pass"), needs_proof=True), Loop(), "pending"),
        (Standing(gates("pass", "pending")), Loop(), "pending"),
        (Standing(gates("stale", "pending")), Loop(), None),
        (Standing(gates("unrun")), Loop(iterations=5), "budget"),
        (Standing(gates("pass"), "findings", DOUBTED, True), Loop(), None),
        (Standing(gates("pass"), "findings", DOUBTED, True), Loop(iterations=5), "findings"),
    ],
)
def test_only_a_standing_that_is_met_is_green(standing, loop, stop):
    assert decide(count_turn(loop, standing), standing, LoopLimits(), now=1.0).stop == stop
