import pytest

from garnish_tui.agents.sessions import Loop
from garnish_tui.base.config_values import LoopLimits
from garnish_tui.board.judge import Standing
from garnish_tui.board.proof_record import Finding, GateStory, Proof, Unheld
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.loop.decide import count_turn, decide, send_back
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


@pytest.mark.parametrize(
    ("loop", "now", "asks"),
    [(Loop(), 1.0, True), (Loop(iterations=5), 1.0, False), (Loop(), 700.0, False)],
)
def test_unheld_code_is_told_once_if_turns_and_time_are_to_spare(loop, now, asks):
    proof = Proof(
        commit="abc",
        gates=[GateStory("tests", status="pass", story="red before, green now")],
        unheld=[Unheld("calc.py", 3, "The tests pass when `<` becomes `>=`.")],
    )
    standing = Standing(gates("pass"), "proven", proof, True)
    assert decide(loop, standing, LoopLimits(), now).stop == (None if asks else "green")
    told, words = send_back(loop, standing, "q1", "")
    assert "- calc.py:3: The tests pass when" in words
    assert decide(told, standing, LoopLimits(), now).stop == "green"
