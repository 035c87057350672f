import json
from datetime import UTC, datetime

import pytest

from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing
from garnish_tui.board.catalog.needs_you import NeedsYou
from garnish_tui.layout.listing import row_lines
from garnish_tui.layout.plain import sheet_text
from garnish_tui.layout.tracker import tracker_sheet
from quests_store.model import Gate
from tests.support.changes import edit, started
from tests.support.cli import garnish, succeeds

NOW = datetime(2026, 6, 9, tzinfo=UTC)
pytestmark = pytest.mark.usefixtures("person")


def grades():
    [listed] = succeeds("quest", "ls")["quests"]
    return {listed["grade"], succeeds("quest", "view", "q1")["runtime"]["grade"]}


def text(lines):
    return "\n".join("".join(words for words, _ in line) for line in lines)


def shown(board):
    overview = listing.overview(board)
    row = row_lines(overview, overview.rows["q1"], 60, NOW, running=False, marked=False)
    commands = (("ls",), ("ls", "--compact"), ("view", "q1"))
    return [text(row), *(garnish("quest", *words, "--text").out for words in commands)]


def tracker(board):
    overview = listing.overview(board)
    return sheet_text(tracker_sheet(overview, NeedsYou().needs(overview), {}, [], 60, NOW, 20), 60)


@pytest.mark.parametrize(
    ("grade", "mark", "label"),
    [
        ("proven", "✓✓", "proven"),
        ("nothing-broke", "✓=", "nothing broke"),
        ("accepted", "✓!", "accepted"),
    ],
)
def test_a_grade_has_its_own_mark_before_and_after_landing(home, repo, grade, mark, label):
    check = "cmd:grep -q two app.txt" if grade == "proven" else "cmd:true"
    kind = {"kind": "chore"} if grade == "nothing-broke" else {}
    edit(started(home, check=check, **kind), {"app.txt": "two\n"})
    board = Board(home)
    assert grades() == {"unproven"}
    if grade == "accepted":
        assert garnish("quest", "prove", "q1").json["grade"] == "unproven"
        succeeds("quest", "accept", "q1", "nothing-turned-green", "--why", "Seen by eye")
    proved = succeeds("quest", "prove", "q1")
    assert (proved["proven"], {proved["grade"], *grades()}) == (True, {grade})
    views = [tracker(board), *shown(board)]
    assert garnish("quest", "land", "q1", "--text").out.endswith(f", {label}.\n")
    views += (*shown(board), board.folder.find("q1").read_text().partition("<details class")[0])
    assert all(mark in each for each in views)
    assert grade == "proven" or not any("✓✓" in each or "Proven" in each for each in views)
    assert board.load("q1").extra["proof"]["grade"] == grade
    assert succeeds("quest", "verify", "q1")["grade"] == grade

    # The evidence decides, whether the receipt states no grade or a better one.
    path = board.folder.find("q1")
    for stated in ("", "proven"):
        board.write(path, lambda q, s=stated: q.replace(proof=q.extra["proof"] | {"grade": s}))
        assert grades() == {grade}
    added = Gate(name="more", type="auto", check="cmd:false")
    board.write(path, lambda quest: quest.replace(gates=[*quest.gates, added]))
    assert grades() == {"unproven"}


def test_a_forced_landing_is_unproven_in_the_list(home, repo):
    edit(started(home, check="cmd:false"), {"app.txt": "two\n"})
    garnish("quest", "land", "q1", "--force")
    assert grades() == {"unproven"}
    assert all("! unproven" in each for each in shown(Board(home))[1:])


def test_a_listed_quest_can_be_applied_without_storing_its_grade(home, repo):
    started(home, check="cmd:true")
    listed = json.dumps(succeeds("quest", "ls")["quests"][0])
    garnish(
        "quest", "apply", "q1", "--file", "-", stdin=listed.replace('"title": "', '"title": "A')
    )
    quest = Board(home).load("q1")
    assert quest.title.startswith("A") and "grade" not in quest.extra
