"""Applying JSON that was exported before the quest changed."""

import re

from garnish_tui.board.conflicts import is_open_conflict
from quests_store import Store, dumps
from tests.support.cli import garnish, succeeds
from tests.support.world import auto, comment, toggle, write


def apply(home, revised):
    result = garnish("quest", "apply", "q1", "--file=-", stdin=dumps(revised))
    return Store(home).load("q1"), result.err


def follow(warning):
    succeeds(*re.search("`garnish (.*)`", warning)[1].split())


def test_a_comment_added_since_the_export_stays_on_its_element(home):
    write(home, gates=[toggle("review")], comments=[comment("c1")])
    exported = Store(home).load("q1")
    succeeds("quest", "comment", "add", "q1", "--anchor", "gate:review", "--body", "By whom?")
    saved, warning = apply(home, exported.replace(gates=[toggle("reviews")]))
    assert (str(saved.comments[1].anchor), saved.comments[1].body) == ("gate:reviews", "By whom?")
    assert "kept" in warning and "By whom?" in warning
    follow(warning)
    assert Store(home).load("q1").comments == exported.comments


def test_a_comment_that_the_author_removed_is_quoted_with_the_way_back(home):
    write(home)
    for words in ("First.", "Second."):
        succeeds("quest", "comment", "add", "q1", "--anchor", "quest", "--body", words)
    exported = Store(home).load("q1")
    saved, warning = apply(home, exported.replace(comments=exported.comments[1:]))
    assert [each.body for each in saved.comments] == ["Second."]
    assert "removed" in warning and "First." in warning
    follow(warning)
    assert Store(home).load("q1") == exported


def test_a_turn_in_since_the_export_holds_unless_the_file_has_a_new_gate(home):
    write(home, gates=[toggle("review")])
    exported = Store(home).load("q1")
    succeeds("quest", "done", "q1", "--force")
    saved, warning = apply(home, exported.replace(title="New"))
    assert (saved.status, "override" in saved.extra, warning) == ("done", True, "")
    saved, warning = apply(home, exported.replace(gates=[auto("tests", "cmd:false")]))
    assert (saved.status, "override" in saved.extra) == ("active", False)
    assert is_open_conflict(saved.comments[0]) and "nobody proved" in warning
