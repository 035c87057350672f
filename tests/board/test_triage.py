import json

import pytest

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.edit import triage
from tests.support.cli import refused, succeeds
from tests.support.world import put, quest


def test_a_cycle_is_refused_with_its_path(home):
    put(home, "a")
    put(home, "b", depends_on=["a"])
    put(home, "c", depends_on=["gone", "b"])
    with pytest.raises(Refusal, match="a → c → b → a"):
        triage.depend(Board(home), "a", "c", wanted=True)
    with pytest.raises(Refusal, match=r"cycle: a → a$"):
        triage.depend(Board(home), "a", "a", wanted=True)


def test_a_cycle_made_elsewhere_does_not_freeze_its_quests(home):
    put(home, "a", depends_on=["b"])
    put(home, "b", depends_on=["a"])
    assert triage.prioritise(Board(home), "a", "high").quest.extra["priority"] == "high"
    assert "depends_on" not in triage.depend(Board(home), "a", "b", wanted=False).quest.to_dict()


@pytest.mark.parametrize("key, value", [("priority", 1), ("labels", "ui"), ("depends_on", [1])])
def test_a_value_of_the_wrong_shape_is_refused_but_another_programs_is_kept(home, key, value):
    put(home, "ours")
    revised = json.dumps(quest("ours", **{key: value}).to_dict())
    assert f"{key}: must be" in refused("quest", "apply", "ours", "--file", "-", stdin=revised)
    put(home, "theirs", **{key: value})
    succeeds("quest", "withdraw", "theirs")
    assert succeeds("quest", "view", "theirs")["quest"][key] == value


def test_view_names_the_blockers(home):
    put(home, "a", status="done")
    put(home, "b")
    put(home, "c", depends_on=["a", "b", "gone"])
    assert succeeds("quest", "view", "c")["runtime"]["blocked_by"] == ["b", "gone"]
