"""The same for a home after a night's queue, with a stack of two that has not landed.

Its first quest was challenged and mended, and the second then moved onto it. It adds workspaces
that are repositories of their own, loops, a skip, approvals, kinds, a grade, an unsent comment and
a discard that was undone.
"""

from pathlib import Path

import pytest

from garnish_tui.agents.sessions import own_sessions
from garnish_tui.agents.skips import read_skips
from garnish_tui.base import paths, records
from garnish_tui.base.config import read_config
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.receipt import receipt_of
from garnish_tui.board.trust import trust_in
from garnish_tui.git.folders import loan_of
from garnish_tui.review import discard
from quests_store.triage import kind_of, with_kind
from tests.support.cli import garnish, succeeds
from tests.support.frozen import import_commits, thaw_home
from tests.support.world import git, name_the_person

FROZEN = Path(__file__).with_name("version-2-stack")
LANDED, SKIPPED = "quest-1798616837", "quest-1798616851"
STACK = FIRST, SECOND = "quest-1798616850", "quest-1798616850-1"


@pytest.fixture(autouse=True)
def shop(home, tmp_path, monkeypatch):
    """Git cannot hold a folder called .git, so each is frozen as dot-git, without its objects."""
    thaw_home(FROZEN, home)
    git(tmp_path, "init", "-q", "-b", "main", shop := tmp_path / "shop")
    import_commits(FROZEN / "shop.fast-export", shop)
    for path in (*home.rglob("loan"), *home.rglob("alternates")):
        path.write_text(path.read_text().replace("/ROOT", str(tmp_path)))
    for folder in [*home.rglob("dot-git")]:
        folder.rename(folder.with_name(".git"))
    for top in (shop, *home.glob("worktrees/shop/task-*")):
        git(top, "reset", "-q", "--hard")
    monkeypatch.chdir(shop)
    return shop


def test_the_stack_is_still_proven(home, shop):
    first, second = (read_attempt(home, key) for key in STACK)
    (parent,) = second.workspace.parents
    assert (parent.key, parent.tree, second.is_behind) == (FIRST, first.proof.tree, False)
    assert first.challenge.rounds == 1 and "half(7), 3" in first.challenge.files[0].after
    assert loan_of(second.workspace.top).source == shop
    assert [succeeds("quest", "view", key)["runtime"]["proof"] for key in STACK] == ["proven"] * 2
    files = succeeds("quest", "diff", SECOND)["files"]
    assert [file["path"] for file in files] == ["quarter.py", "test_quarter.py"]


def test_the_records_of_the_night(home):
    assert "no auto gate" in read_skips(home)[SKIPPED].reason
    assert [each.loop.stop for each in own_sessions(home) if each.night] == ["green"] * 3
    for path in home.glob("sessions/*"):
        path.unlink()
    assert "proven: every auto gate passes" in garnish("quest", "history", FIRST).out
    config = read_config(home)
    assert (config.max_cost, config.agents["mine"]["sandbox"]["env"]) == (2.5, ["MINE_TOKEN"])


def test_a_receipt_an_approval_and_an_unsent_comment(home):
    board = Board(home)
    receipt = receipt_of(landed := board.load(LANDED))
    assert (kind_of(landed), receipt.grade, receipt.sandbox) == ("docs", "nothing-broke", "on")
    assert succeeds("quest", "view", LANDED)["runtime"]["receipt"] == "verified"
    trust, quest = trust_in(home, FIRST), board.load(FIRST)
    assert trust.drift(quest) is None and "kind" in trust.drift(with_kind(quest, "docs")).summary
    assert [comment.body for comment in board.load(SKIPPED).comments] == ["Which red?"]
    assert "Which red?" not in garnish("quest", "brief", SKIPPED).out


def test_a_discard_can_be_made_again_and_undone(home):
    (stored,) = records.read_record(paths.discard_list(home, SECOND))["discards"]
    made = records.decode(discard.Discard, stored)
    file = read_attempt(home, SECOND).workspace.top / "quarter.py"
    text = file.read_text()
    discard.discard_again(Board(home), SECOND, made)
    assert not file.exists()
    discard.restore(Board(home), SECOND, made)
    assert file.read_text() == text


@pytest.mark.slow
def test_the_stack_lands(home, shop):
    name_the_person(shop)
    landing = garnish("quest", "land", *STACK)
    assert landing.code == 0, landing
    subjects = git(shop, "log", "--format=%s").splitlines()
    assert subjects == ["Add quarter", "Add half", "Update the README", "Start"]
    assert (shop / "half.py").read_text().endswith("n // 2\n")
    assert [receipt_of(Board(home).load(key)).grade for key in STACK] == ["proven"] * 2
    assert not [*home.glob("worktrees/shop/*")]
