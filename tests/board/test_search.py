import pytest
from hypothesis import given
from hypothesis import strategies as st

from garnish_tui.agent_loop import queue
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing
from garnish_tui.board.catalog.query import parse_query
from garnish_tui.board.verdicts import run_gates
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import auto, comment, put, write


@pytest.fixture
def board(home, repo):
    steps = [{"type": "list", "items": ["Drain the Straße queue", "100% of rows"]}]
    put(home, "hooks", title="Idempotent webhook retries", project="Pay API", body=steps)
    put(home, "cart", title="Cart totals", labels=["UI", "needs design"], priority="high")
    put(home, "card", title="Card form", labels=["uitest"], depends_on=["cart"])
    put(
        home,
        "cjk",
        title="注文画面を日本語に",
        status="wip",
        comments=[comment("c", body="ＡＢＣ")],
    )
    put(home, "old", title="Old thing", status="done", priority="low", labels="not a list")
    write(home, "red", title="Red", depends_on=["old"], gates=[auto("t", "cmd:false")])
    run_gates.check(board := Board(home), "red")
    return board


def found(board, text):
    return " ".join(sorted(row.id for row in listing.found(board, text)[1]))


def test_what_each_query_finds(board):
    expected = {
        "": "card cart cjk hooks old red",
        "WEBHOOK": "hooks",
        "webhok retreis": "hooks",
        "idmepot": "hooks",
        "cart": "cart",  # No typo is assumed where the word exists.
        "strasse queue": "hooks",
        '"queue drain"': "",
        '"drain the"': "hooks",
        "100%": "hooks",
        "_": "",
        "日本": "cjk",
        "abc": "cjk",
        "cmd:false": "red",
        'project:"pay api"': "hooks",
        "label:ui": "cart",
        'Label:"needs design"': "cart",
        "priority:high,low": "cart old",
        "priority:none status:draft": "cjk",
        "-status:active": "cjk old",
        "is:ready": "cart hooks red",
        "is:blocked": "card",
        "is:failing": "red",
        "is:stale": "",
        "is:commented": "cjk",
        "is:ready -webhook -label:ui": "red",
    }
    assert {text: found(board, text) for text in expected} == expected


def test_a_verdict_on_other_code_is_stale_and_no_longer_failing(board, repo):
    (repo / "app.txt").write_text("changed")
    assert (found(board, "is:stale"), found(board, "is:failing")) == ("red", "")


def test_the_command_line_filters_alike(board):
    quests = succeeds("quest", "ls", "--filter", "is:blocked")["quests"]
    assert [quest["id"] for quest in quests] == ["card"]
    text = garnish("quest", "ls", "--text", "--filter", "label:ui").out
    assert "high priority · #UI" in text and "Card" not in text
    assert "did you mean ready" in refused("quest", "ls", "--filter", "is:redy")
    assert "needs a value" in refused("quest", "ls", "--filter", "label: ui")


def test_next_takes_the_most_urgent_ready_quest(board):
    picked = [queue.next_quest(board, f"s{n}") for n in range(4)]
    assert [row and row.id for row in picked] == ["cart", "hooks", "red", None]


@given(
    st.lists(st.sampled_from([*'-:", \t\n“', "is", "label", "re", "ß"]) | st.text()), st.booleans()
)
def test_any_query_parses_or_is_refused(parts, typing):
    try:
        query = parse_query("".join(parts), typing=typing)
    except Refusal as refusal:
        assert str(refusal)
    else:
        assert all(term.values for term in query.terms) and "" not in query.words
