import json
import shutil

import pytest

from garnish_tui.base.errors import Refusal
from garnish_tui.layout.lines import plain
from garnish_tui.layout.sheet import Sheet
from garnish_tui.learn.campaign.packs import discovery
from garnish_tui.learn.layout.campaign import add_progress
from garnish_tui.learn.play import record_progress
from garnish_tui.learn.play.missions import choose
from tests.support.mission_files import DOCKER, numbered, write_missions


@pytest.fixture(autouse=True)
def chores(home, tmp_path, monkeypatch):
    monkeypatch.setattr(discovery, "shipped_root", lambda: tmp_path / "shipped")
    first = numbered(3, rewards={"xp": 120, "hint_penalty": 15})
    others = numbered(20), numbered(21, "Attic"), numbered(1, "Docks", DOCKER)
    return write_missions(home / "packs/chores", first, *others)


def win(board, name):
    return choose.award(board, choose.find(board, name))


def test_worlds_and_stages_are_counted_within_a_track(board):
    assert [
        (b.quest_id, b.world_number, b.world_total, b.stage_number, b.stage_total)
        for b in choose.catalog(board)
    ] == [("m3", 1, 2, 1, 2), ("m20", 1, 2, 2, 2), ("m21", 2, 2, 1, 1), ("m1", 1, 1, 1, 1)]


def test_a_mission_is_found_by_id_number_or_file(board, chores):
    for name in ("m20", "20", "020", str(chores / "m20.json")):
        assert choose.find(board, name).quest_id == "m20"
    assert choose.find(board, None).quest_id == "m3"
    win(board, "m3")
    assert choose.find(board, None).quest_id == "m20"


def test_a_name_that_finds_no_single_mission_says_why(board, home):
    write_missions(home / "packs/more", numbered(3, id="twin"))
    (board.cwd / "bad.json").write_text(json.dumps(numbered(9, title="", hints=[])))
    for name, words in {
        "twim": "did you mean twin?",
        "7": "no mission has the number 7",
        "3": "name it by its id (m3, twin)",
        "gone.json": "there is no file",
        "bad.json": "bad.json:1: title: '' must be text that is not blank (and 1 more problem",
    }.items():
        with pytest.raises(Refusal) as refusal:
            choose.find(board, name)
        assert words in str(refusal.value)


def test_a_hint_is_paid_for_even_by_an_attempt_that_began_before_it(board):
    earlier = choose.find(board, "m3")
    assert choose.reveal_hint(board, earlier).reward == 105
    assert choose.find(board, "m3").hints_used == 1
    assert choose.award(board, earlier) == (105, True, (), ("First Fix",), "Operator")


def test_a_replay_earns_nothing_and_its_hints_are_not_saved(board):
    stale = choose.find(board, "m3")
    win(board, "m3")
    replay = choose.reveal_hint(board, choose.find(board, "m3"))
    assert (replay.hints_used, replay.reward) == (1, 0)
    for briefing in (replay, choose.reveal_hint(board, stale)):
        assert choose.award(board, briefing) == (0, False, (), (), "Operator")
    state = record_progress.read_campaign(board).state
    assert (state.xp, state.hints) == (120, {})


def test_a_loose_file_earns_nothing(board):
    write_missions(board.cwd, numbered(3, rewards={"xp": 9000, "hint_penalty": 0}))
    loose = choose.reveal_hint(board, choose.find(board, "m3.json"))
    assert choose.award(board, loose).xp == 0
    briefing = choose.find(board, "m3")
    assert (briefing.solved, briefing.hints_used) == (False, 0)


def test_practice_is_counted_and_news_is_told_once(board):
    first = choose.note_practice(board, ["ls", "sort", "ls", "clear"], 3)
    assert (first.discovered_commands, first.achievements) == (("ls", "sort"), ("Pipe Dream",))
    again = choose.note_practice(board, ["ls", "wc"], 4)
    assert (again.discovered_commands, again.achievements) == (("wc",), ())
    assert record_progress.read_campaign(board).state.commands == {"ls": 3, "sort": 1, "wc": 1}


def test_an_achievement_stays_when_the_packs_change(board, chores):
    earned = [win(board, name).achievements for name in ("m3", "m20", "m21")]
    assert earned == [("First Fix",), (), ("Linux Completionist",)]
    shutil.rmtree(chores)
    state = record_progress.read_campaign(board).state
    assert (state.xp, state.achievements) == (200, ["first-fix", "linux-completionist"])


def test_the_tracker_shows_the_rank_and_what_hints_left_of_the_xp(board):
    choose.award(board, choose.reveal_hint(board, choose.find(board, "m3")))
    add_progress(sheet := Sheet(), record_progress.read_campaign(board), 30)
    lines = [plain(line) for line in map(sheet.line, range(len(sheet)))]
    assert "★ Operator" in lines and any(line.endswith(" 105/160") for line in lines)
