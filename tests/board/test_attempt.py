from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.catalog import views
from garnish_tui.board.edit import lifecycle
from tests.support.changes import started
from tests.support.world import toggle


def test_a_tick_keeps_one_that_was_given_while_it_read_the_code(board, repo, monkeypatch):
    started(board.home, gates=[toggle("a"), toggle("b")])
    read_code = lifecycle.code_in

    def read_code_while_b_is_ticked(*arguments):
        monkeypatch.setattr(lifecycle, "code_in", read_code)
        lifecycle.toggle(board, "q1", "b")
        return read_code(*arguments)

    monkeypatch.setattr(lifecycle, "code_in", read_code_while_b_is_ticked)
    lifecycle.toggle(board, "q1", "a")
    assert [each.state for each in views.view(board, "q1").gate_states] == ["ticked", "ticked"]


def test_storing_one_part_leaves_the_others_as_they_are_by_then(home):
    early = read_attempt(home, "q1")
    read_attempt(home, "q1").with_workspace(branch="work").with_landing(pushed="abc")
    early.with_landing(obstacle="it conflicts")
    now = read_attempt(home, "q1")
    assert (now.workspace.branch, now.landing.pushed) == ("work", "abc")
    assert now.landing.obstacle == "it conflicts"
