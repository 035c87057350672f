from datetime import UTC, datetime
from pathlib import Path

import pytest

from garnish_tui import demo
from garnish_tui.board.catalog import listing, needs_you
from garnish_tui.board.verdicts import run_gates
from garnish_tui.demo import stand_in
from tests.support.cli import garnish, succeeds
from tests.support.world import git


def clock():
    return datetime(2026, 6, 9, 12, tzinfo=UTC)


@pytest.mark.slow
def test_the_first_quest_fails_for_real_until_its_own_fix_is_made(tmp_path):
    board = demo.build(tmp_path / "demo", clock)
    first = next(listing.overview(board).with_status("active"))
    runs = run_gates.check(board, first.id)
    assert [run.verdict.status for run in runs] == ["pass", "fail", "pass"]
    assert runs[1].verdict.summary == "AssertionError: total is -150 cents, want 0"
    assert git(board.cwd, "status", "--porcelain") == ""
    needs = {need.kind for need in needs_you.NeedsYou().needs(listing.overview(board))}
    assert needs == {"passing", "failing", "draft"}

    fix = next(block.text for block in board.load(first.id).body if block.type == "code")
    source = board.cwd / "coupons.py"
    kept = source.read_text().splitlines()[:-1]
    source.write_text("\n".join([*kept, f"    {fix.splitlines()[-1]}\n"]))
    gift_cards = next(listing.overview(board).with_status("wip"))  # Its gate runs every test.
    assert [run.verdict.status for run in run_gates.check(board, gift_cards.id)] == ["pass"]


def test_the_demo_is_the_same_whatever_the_users_git_settings(tmp_path, monkeypatch):
    one = demo.build(tmp_path / "one", clock)
    with monkeypatch.context() as patch:
        (Path.home() / ".gitconfig").write_text("[commit]\ngpgsign = true\n")
        (Path.home() / ".config/git").mkdir(parents=True)
        (Path.home() / ".config/git/ignore").write_text("coupons.py\n")
        patch.setenv("GIT_DIR", str(tmp_path / "theirs"))
        two = demo.build(tmp_path / "two", clock)
    assert listing.whole_quests(one) == listing.whole_quests(two)
    assert git(one.cwd, "rev-parse", "HEAD") == git(two.cwd, "rev-parse", "HEAD")
    assert listing.overview(one).rows.counts.keys() == {"wip", "active", "done"}


def test_the_demo_leaves_nothing_behind(home, monkeypatch):
    opened = []

    def look(board):
        opened.append((board.home.parent, len(board.folder.files())))

    monkeypatch.setattr("garnish_tui.tui.launch.open_board", look)
    assert garnish("demo", terminal=True).code == 0
    [(folder, count)] = opened
    assert count == 10 and not folder.exists() and not home.exists()


@pytest.mark.slow
def test_the_first_quest_is_looped_reviewed_and_landed(tmp_path, monkeypatch):
    (Path.home() / ".gitconfig").write_text(
        "[commit]\ngpgsign = true\n[user]\nuseConfigOnly = true\n"
    )
    board = demo.build(tmp_path / "the demo", clock)
    monkeypatch.setenv("GARNISH_HOME", str(board.home))
    monkeypatch.chdir(board.cwd)
    name = next(listing.overview(board).with_status("active")).id
    succeeds("quest", "start", name)
    looped = garnish("quest", "loop", name)
    assert looped.json["summary"] == "proven: every auto gate passes after 2 turns"
    assert "Sent back: the gates pass, but it is not proven" in looped.err
    assert "old-tests-fail" in looped.err
    assert git(board.cwd, "status", "--porcelain") == ""
    succeeds("quest", "comment", "add", name, "--at", "coupons.py:12", "--body", "No credit.")
    assert garnish("quest", "loop", name).json["stop"] == "green"
    assert board.load(name).comments[-1].status == "resolved"
    for toggle in ("rule-agreed", "receipt-reviewed"):
        assert garnish("quest", "gate-toggle", name, toggle).json["checked"]
    assert garnish("quest", "land", name).code == 0
    assert (
        "    # From the review: No credit.\n    return max(0,"
        in (board.cwd / "coupons.py").read_text()
    )
    assert git(board.cwd, "log", "-1", "--format=%an: %s").startswith("Garnish demo: Coupons")


@pytest.mark.slow
def test_the_challenger_shows_what_the_fix_missed(tmp_path, monkeypatch):
    board = demo.build(tmp_path / "demo", clock)
    monkeypatch.setenv("GARNISH_HOME", str(board.home))
    monkeypatch.chdir(board.cwd)
    name = next(listing.overview(board).with_status("active")).id
    folder = Path(garnish("quest", "start", name).json["folder"])
    stand_in.fix(folder)
    assert garnish("quest", "challenge", name).json["paths"] == ["tests/test_coupons.py"]
    assert garnish("quest", "loop", name).json["stop"] == "green"
    assert "SORRY120" in (folder / "tests/test_coupons.py").read_text()
