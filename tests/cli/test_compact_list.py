from tests.support.cli import garnish, refused
from tests.support.world import auto, toggle, write


def test_each_quest_is_one_line_with_its_gate_states(home, repo):
    gates = [auto("lint", "cmd:true"), auto("tests", "cmd:false"), toggle("review")]
    write(home, gates=gates, priority="high")
    write(home, "q2", title="Long " * 20 + "Long\nend", status="wip", gates=[], depends_on=["q1"])
    garnish("quest", "check", "q1")
    first, second = garnish("quest", "ls", "--compact").out.splitlines()
    assert first.startswith("q1 | Quest q1 | active, ")
    assert first.endswith("high priority | lint=pass, tests=fail, review=unticked")
    assert "Long end | draft, " in second and second.endswith("blocked | no gates")
    (repo / "app.txt").write_text("two\n")
    only = garnish("quest", "ls", "--compact", "--filter", "priority:high").out
    assert "lint=stale" in only and "q2" not in only


def test_an_empty_board_says_so_and_json_is_refused(home):
    assert garnish("quest", "ls", "--compact").out.startswith("No quests yet.")
    assert "--json" in refused("quest", "ls", "--compact", "--json", code=2)
