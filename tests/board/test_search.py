import random
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing, search
from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.catalog.query import parse_query
from garnish_tui.board.catalog.text_search import TextSearch
from garnish_tui.board.verdicts import run_gates
from garnish_tui.loop import ready
from quests_store.page import render
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import auto, comment, put, quest, write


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


@pytest.fixture
def catalog(board):
    catalog = Catalog(board)
    catalog.read_all()
    yield catalog


def test_an_open_search_finds_what_a_new_one_does_through_typing_and_changes(home):
    dice, words = random.Random(1), ["cart", "carton", "cartoon", "cord", "webhook", "retries"]
    last, answers, typed = None, set(), ""
    (folder := home / "quests").mkdir(parents=True)
    catalog = Catalog(board := Board(home))
    for _ in range(60):
        page = folder / f"q{dice.randrange(12)}.html"
        if dice.random() < 0.2:
            page.unlink(missing_ok=True)
        else:
            title, summary = dice.choices(words, k=2)
            page.write_text(render(quest(page.stem, title=title, summary=summary)))
        overview = catalog.read_all()
        if dice.random() < 0.5:
            typed = dice.choice(["cartoon", "-carton", "webhok", "cord retreis", "cartno"])
        # It is typed on, or some of it is taken back.
        query = parse_query(typed[: dice.randint(3, 12)] or "c")
        last = search.find(overview, query, "id", 0, last)
        new = search.find(listing.overview(board), query, "id", 0, None)
        assert (last.by_status, last.words) == (new.by_status, new.words)
        answers.add(tuple(last.by_status["active"].keys))
    assert len(answers) > 20


@pytest.fixture
def scans_of_all(monkeypatch):
    """The texts for which every quest was scanned."""
    texts, scan = [], TextSearch._scan

    def noting(self, column, text, among):
        texts.extend([text] if among is None else [])
        return scan(self, column, text, among)

    monkeypatch.setattr(TextSearch, "_scan", noting)
    return texts


def test_an_open_search_of_any_length_scans_only_what_changed(home, catalog, scans_of_all):
    words = "idempotent webhook retries drain strasse queue rows"
    query = parse_query(words)
    first = search.find(catalog.overview, query)
    assert search.find(catalog.set_code({"red": None}, {}), query, last=first) is first
    scans_of_all.clear()
    put(home, "twin", title=words)
    second = search.find(catalog.refresh(), query, last=first)
    assert (second.by_status["active"].keys, scans_of_all) == (["hooks", "twin"], [])


def test_a_change_that_does_not_concern_a_search_leaves_its_result_uncopied(home, catalog):
    first = catalog.overview.rows
    keys = first.text_search().containing("words", "webhook")
    put(home, "basket", title="Basket totals")
    second = catalog.refresh().rows
    assert second is not first
    assert second.text_search(first).containing("words", "webhook") is keys


def test_typing_on_scans_only_what_matched(catalog, scans_of_all):
    last = None
    for typed in ("webh", "webho", "webhook"):
        last = search.find(catalog.overview, parse_query(typed), last=last)
    assert (last.by_status["active"].keys, set(scans_of_all)) == (["hooks"], {"webh"})


def test_an_open_search_starts_over_when_most_quests_have_changed(home, catalog, scans_of_all):
    first = search.find(catalog.overview, query := parse_query("web"))
    for number in range(8):
        put(home, f"new-{number}")
    search.find(catalog.refresh(), query, last=first)
    assert scans_of_all == ["web", "web"]


def test_an_open_search_moves_quests_to_older_groups_as_time_passes(catalog):
    query, now = parse_query("webhook"), time.time()
    first = search.find(catalog.overview, query, "recent", now)
    later = search.find(catalog.overview, query, "recent", now + 2 * 86400, first)
    assert [each.by_status["active"].groups for each in (first, later)] == [[(0, 1)], [(2, 1)]]


def test_an_open_search_by_state_follows_the_verdicts(board, catalog):
    write(board.home, "late", gates=[auto("t", "cmd:false")])
    catalog.read_all()
    query = parse_query("is:stale,failing")
    catalog.set_code(dict(catalog.read_code({})), {})
    first = search.find(catalog.overview, query, "id", 0, None)
    run_gates.check(board, "late")
    catalog.read_all()
    catalog.set_code(dict(catalog.read_code({})), {})
    second = search.find(catalog.overview, query, "id", 0, first)
    assert second.rows is first.rows
    assert [each.by_status["active"].keys for each in (first, second)] == [["red"], ["late", "red"]]


def test_the_command_line_filters_alike(board):
    quests = succeeds("quest", "ls", "--filter", "is:blocked")["quests"]
    assert [quest["id"] for quest in quests] == ["card"]
    text = garnish("quest", "ls", "--text", "--filter", "label:ui").out
    assert "high priority · #UI" in text and "Card" not in text
    assert "did you mean ready" in refused("quest", "ls", "--filter", "is:redy")
    assert "needs a value" in refused("quest", "ls", "--filter", "label: ui")


def test_next_takes_the_most_urgent_ready_quest(board):
    picked = [ready.next_quest(board, f"s{n}") for n in range(4)]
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
