import math
from threading import Lock

import pytest

from garnish_tui.agents.sessions import change_session
from garnish_tui.base.background import Worker
from garnish_tui.board.catalog import live_code
from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.verdicts import run_gates
from garnish_tui.board.verdicts.judged_folder import note_work
from tests.support.world import auto, make_repo, write


class OpenBoard:
    """Three passing quests in a checkout each, with a selected. The test makes the rounds."""

    def __init__(self, board, root):
        self.board = board
        self.folders = {key: make_repo(root / key) for key in "abc"}
        for key, folder in self.folders.items():
            write(board.home, key, gates=[auto("tests", "cmd:true")])
            note_work(board, key, folder, exactly=True)
            self.check(key)
        self.catalog = Catalog(board)
        self.code = live_code.LiveCode(board.home, self.catalog, Lock(), Worker("", float), "a")

    def check(self, key):
        run_gates.check(self.board, key, folder=self.folders[key])

    def edit_all(self):
        for folder in self.folders.values():
            (folder / "app.txt").write_text("edited\n")

    def agent_is(self, state, key):
        change_session(self.board.home, "agent", lambda s: s.attached_to(key).doing(state))

    def stale_after_a_round(self, *, with_a_turn=False):
        self.catalog.read_all()
        self.catalog.refresh_roster()
        self.code._turn_at = 0 if with_a_turn else math.inf
        self.code._read_round()
        seen = self.catalog.overview
        states = {key: seen.gate_states(row)[0].state for key, row in seen.rows.items()}
        assert {*states.values()} <= {"pass", "stale"}
        return "".join(key for key, state in states.items() if state == "stale")


@pytest.fixture
def opened(board, tmp_path, monkeypatch):
    monkeypatch.setattr(live_code, "LONGEST_REST", 0)
    opened = OpenBoard(board, tmp_path)
    assert opened.stale_after_a_round() == ""
    return opened


def test_the_selected_quest_is_read_in_every_round_and_the_rest_in_turn(opened):
    opened.edit_all()
    assert opened.stale_after_a_round() == "a"
    assert opened.stale_after_a_round(with_a_turn=True) == "ab"
    assert opened.stale_after_a_round(with_a_turn=True) == "abc"


def test_the_checkout_of_an_agent_at_work_is_read_in_every_round(opened):
    opened.agent_is("working", "c")
    assert opened.stale_after_a_round() == ""
    opened.edit_all()
    assert opened.stale_after_a_round() == "ac"


def test_what_an_agent_wrote_last_does_not_wait_for_its_turn(opened):
    opened.agent_is("working", "c")
    assert opened.stale_after_a_round() == ""
    opened.edit_all()
    opened.agent_is("waiting", "c")
    assert opened.stale_after_a_round() == "ac"


def test_a_costly_checkout_rests_but_a_new_selection_does_not(opened, monkeypatch):
    monkeypatch.setattr(live_code, "LONGEST_REST", 3600)
    monkeypatch.setattr(live_code, "FOLLOWED_SHARE", 1e-9)
    assert opened.stale_after_a_round() == ""
    opened.edit_all()
    assert opened.stale_after_a_round() == ""
    opened.code.first = "c"
    assert "c" in opened.stale_after_a_round()


def test_a_new_verdict_is_not_held_against_an_old_reading(opened):
    opened.edit_all()
    opened.check("b")
    assert opened.stale_after_a_round() == "a"


def test_every_checkout_is_read_when_the_user_is_back(opened):
    opened.edit_all()
    opened.code.reread_all()
    assert opened.stale_after_a_round() == "abc"
