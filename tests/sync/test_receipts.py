"""A receipt on its way to teammates."""

import pytest

from garnish_tui.board.board import Board
from garnish_tui.board.catalog.views import view
from garnish_tui.layout.to_markdown import quest_markdown
from tests.support.changes import edit, started
from tests.support.cli import succeeds
from tests.support.world import git, name_the_person

pytestmark = pytest.mark.slow


@pytest.fixture
def receipt(home, repo, remote):
    """Of q1, which was proven, landed and synced from this home."""
    name_the_person(repo)
    edit(started(home), {"app.txt": "two\n"})
    succeeds("quest", "land", "q1")
    succeeds("sync", "--remote", remote)
    stored = Board(home).load("q1").to_dict()["proof"]
    assert stored["proven"] and stored["commit"] == git(repo, "rev-parse", "main")
    return stored


def test_a_receipt_arrives_whole_and_as_a_claim(home, receipt, laptop):
    laptop.sync()
    here, there = view(Board(home), "q1"), view(laptop.board, "q1")
    assert there.quest.to_dict()["proof"] == receipt
    assert (here.is_receipt_verified, there.is_receipt_verified) == (True, False)
    assert "This is a claim" not in quest_markdown(here)
    text = quest_markdown(there)
    assert "This is a claim" in text and "- [x] tests" in text and "not run" not in text
    assert f"commit {receipt['commit'][:12]}, base {receipt['base'][:12]}" in text
