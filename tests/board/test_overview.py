from contextlib import closing

import pytest

from garnish_tui.board.catalog import listing, needs_you, overview
from garnish_tui.board.catalog.live import LiveCatalog
from garnish_tui.board.catalog.overview import Catalog
from garnish_tui.board.edit import lifecycle
from garnish_tui.board.verdicts import run_gates
from quests_store import Store, UnreadableQuest
from tests.support.world import auto, put, toggle, wait_for, write


def test_only_changed_files_are_parsed_even_after_a_restart(board, monkeypatch):
    for name in "abc":
        put(board.home, name)
    listing.overview(board)
    parsed, summarise = [], overview.summarise
    monkeypatch.setattr(overview, "summarise", lambda p: parsed.append(p.stem) or summarise(p))
    lifecycle.withdraw(board, "b")
    lifecycle.delete(board, "c")
    rows = listing.overview(board).rows
    assert {key: row.status for key, row in rows.items()} == {"a": "active", "b": "wip"}
    assert parsed == ["b"]


def test_a_damaged_cache_changes_no_result(board):
    put(board.home)
    before = listing.overview(board).rows
    caches = list((board.home / "cache").iterdir())
    for cache in caches:
        cache.write_text("not a database" * 100)
    assert caches and listing.overview(board).rows == before


def test_a_broken_file_is_listed_and_never_overwritten(board):
    put(board.home)
    torn = board.folder.path / "torn.json"
    torn.write_text("{")
    broken, sound = listing.overview(board).by_status["active"]
    assert broken.broken and "bad JSON" in broken.problem and sound.id == "q1"
    for change in (lifecycle.approve, lifecycle.delete, lifecycle.page):
        with pytest.raises(UnreadableQuest):
            change(board, "torn")
    assert torn.read_text() == "{"


def test_what_needs_the_user_comes_most_urgent_first(board):
    put(board.home, "draft", status="wip")
    put(board.home, "ready", gates=[toggle("review", checked=True)])
    put(board.home, "under-way", gates=[toggle("review")])
    put(board.home, "gateless")
    needs = needs_you.NeedsYou().needs(listing.overview(board))
    assert [(need.kind, need.key) for need in needs] == [("passing", "ready"), ("draft", "draft")]


def test_the_feed_follows_outside_changes_from_an_empty_home_on(board):
    told = []
    with closing(LiveCatalog(board)) as feed:
        feed.start(lambda: told.append([row.title for row in feed.overview.rows.values()]))
        put(board.home)
        wait_for(lambda: told[-1:] == [["Quest q1"]])
        Store(board.home).update("q1", lambda quest: quest.replace(title="Renamed"))
        wait_for(lambda: told[-1] == ["Renamed"])
        Store(board.home).delete("q1")
        wait_for(lambda: told[-1] == [])


def test_a_large_store_is_listed_before_it_is_read_and_ends_up_the_same(board):
    for name in "abc":
        put(board.home, name, project="shop", gates=[toggle("review")])
    (board.folder.path / "d.html").write_text("<p>half a")
    catalog = Catalog(board)
    catalog.refresh(1)
    assert catalog.preview(10) and not catalog.preview(10)
    assert [(r.title, r.unticked) for r in catalog.overview.by_status["active"]] == [
        ("Quest a", 1),
        ("Quest b", 0),
        ("Quest c", 0),
    ]
    assert catalog.overview.unread == 3
    assert catalog.refresh().rows["b"] == listing.overview(board).rows["b"]
    assert catalog.overview.rows["d"].broken and catalog.overview.rows["c"].unticked == 1


def test_a_look_at_some_files_leaves_the_others_as_they_were(board):
    for name in "abc":
        put(board.home, name)
    catalog = Catalog(board)
    catalog.refresh()
    for name in "ab":
        board.change(name, lambda _: None)
    put(board.home, "d")
    assert catalog.refresh(only={"a", "d", "nothing"}).rows.keys() == {"b", "c", "d"}
    assert catalog.refresh().rows.keys() == {"c", "d"}


@pytest.mark.parametrize("broken", ["read_code", "refresh"])
def test_no_gate_is_fresh_while_freshness_cannot_be_judged(board, repo, monkeypatch, broken):
    write(board.home, project="shop", gates=[auto("tests", "cmd:true")])
    run_gates.check(board, "q1", folder=repo)

    def state():
        return feed.overview.gate_states(feed.overview.rows["q1"])[0].state

    with closing(LiveCatalog(board)) as feed:
        feed.start(lambda: None)
        wait_for(lambda: state() == "pass")
        with monkeypatch.context() as patched:
            patched.setattr(Catalog, broken, lambda *_: {}["gone"])
            feed.rescan()
            feed.nudge()
            wait_for(lambda: feed.failures and state() == "stale")
        wait_for(lambda: not feed.failures and state() == "pass")
