import math
import os
import random
import shutil
from contextlib import closing

import pytest

from garnish_tui.board.catalog import index, listing, live, rows
from garnish_tui.board.catalog.catalog import Catalog, cache_path
from garnish_tui.board.catalog.row_queries import ORDERS
from garnish_tui.board.edit import lifecycle
from quests_store import Store
from quests_store.codec import dumps
from quests_store.model import STATUSES
from tests.support.world import put, quest, toggle, wait_for


def statuses(overview):
    return {key: row.status for key, row in overview.rows.items()}


@pytest.fixture
def three(board):
    for name in "abc":
        put(board.home, name, gates=[toggle("review")])


def test_only_changed_files_are_parsed_even_after_a_restart(board, three, monkeypatch):
    listing.overview(board)
    lifecycle.withdraw(board, "b")
    lifecycle.delete(board, "c")
    parsed, read = [], rows.read
    monkeypatch.setattr(rows, "read", lambda path: parsed.append(path.stem) or read(path))
    assert statuses(listing.overview(board)) == {"a": "active", "b": "wip"}
    assert parsed == ["b"]


def test_a_look_at_some_files_leaves_the_others_as_they_were(board, three):
    catalog = Catalog(board)
    catalog.refresh()
    for name in "ab":
        board.change(name, lambda _: None)
    put(board.home, "d")
    assert [*catalog.refresh(only={"a", "d", "nothing"}).rows] == ["b", "c", "d"]
    assert [*catalog.refresh().rows] == ["c", "d"]


def test_a_change_that_another_process_indexed_first_is_still_news(board, three):
    catalog = Catalog(board)
    before = catalog.read_all()
    assert statuses(before) == dict.fromkeys("abc", "active")
    lifecycle.withdraw(board, "b")
    lifecycle.delete(board, "c")
    Catalog(board).read_all()
    after = catalog.refresh()
    assert statuses(after) == {"a": "active", "b": "wip"} and "c" not in after.rows
    assert after.rows.changed_since(before.rows) == {"b", "c"}
    assert catalog.refresh() is after


def test_a_slow_process_does_not_put_back_what_it_saw_earlier(board, three, monkeypatch):
    slow, read = Catalog(board), rows.read
    slow.read_all()
    page = (board.folder.path / "a.html").read_bytes()
    (board.folder.path / "a.html").unlink()
    lifecycle.withdraw(board, "b")

    def read_and_be_overtaken(path):
        quest = read(path)
        monkeypatch.setattr(rows, "read", read)
        (board.folder.path / "a.html").write_bytes(page)
        lifecycle.approve(board, "b")
        Catalog(board).read_all()
        return quest

    monkeypatch.setattr(rows, "read", read_and_be_overtaken)
    assert statuses(slow.refresh()) == dict.fromkeys("abc", "active")


@pytest.mark.parametrize("while_open", [False, True])
@pytest.mark.parametrize("damage", ["overwritten", "pages zeroed", "row garbled", "deleted"])
def test_a_damaged_cache_changes_no_result(board, three, damage, while_open):
    catalog = Catalog(board)
    expected = dict(catalog.read_all().rows)
    catalog = Catalog(board) if while_open else None
    cache = cache_path(board.home, "quests")
    content = bytearray(cache.read_bytes())
    content[24:28] = b"\xff" * 4  # SQLite reads the pages again only if this counter has moved.
    if damage == "deleted":
        shutil.rmtree(cache.parent)
    else:
        damaged = {
            "overwritten": b"not a database" * 100,
            "pages zeroed": content[:4096].ljust(len(content), b"\0"),
            "row garbled": content.replace(b'["a.html"', b'{"a.html"'),
        }
        cache.write_bytes(damaged[damage])
    lifecycle.withdraw(board, "c")
    overview = (catalog or Catalog(board)).read_all()
    assert statuses(overview) == {"a": "active", "b": "active", "c": "wip"}
    assert overview.rows["a"] == expected["a"]


def test_any_file_name_and_any_text_survive_the_cache(board):
    names = ['it\'s "%_"', "日本語", "line\nbreak", os.fsdecode(b"caf\xe9")]
    board.folder.path.mkdir(parents=True)
    for name in names:
        (board.folder.path / f"{name}.json").write_text("{")
    put(board.home, "sound", project="a\0b", summary="before\0after")
    overview = listing.overview(board)
    assert [row.key for row in overview.with_status("active")] == [*sorted(names), "sound"]
    assert [row.project for row in listing.found(board, "after")[1]] == ["a\0b"]


def test_a_long_read_that_was_cut_short_goes_on_where_it_ended(board, three, monkeypatch):
    monkeypatch.setattr(index, "READ_AT_ONCE", 1)
    assert [Catalog(board).refresh().unread for _ in range(3)] == [2, 1, 0]


@pytest.mark.slow
def test_an_edit_during_a_long_read_does_not_wait_for_progress_to_be_shown(
    board, three, monkeypatch
):
    monkeypatch.setattr(index, "READ_AT_ONCE", 1)
    monkeypatch.setattr(index, "BATCH", 0)  # The read never ends.
    monkeypatch.setattr(live, "SHOW_SECONDS", 3600)
    with closing(live.LiveCatalog(board)) as feed:
        feed._show_at = math.inf  # Progress has just been shown.
        feed.start(lambda: None)
        wait_for(lambda: feed._watching)
        shown = feed.overview
        lifecycle.withdraw(board, "a")
        wait_for(lambda: feed.overview is not shown)
        assert (feed.overview.rows["a"].status, feed.overview.unread) == ("wip", 2)


def tabs(rows):
    return [rows.listing(status, order) for status in STATUSES for order in ORDERS]


def test_a_change_that_moves_no_quest_keeps_the_sorted_tab(board, three):
    catalog = Catalog(board)
    before = catalog.read_all().rows.listing("active")
    Store(board.home).update("b", lambda stored: stored.replace(title="Renamed"))
    rows = catalog.read_all().rows
    assert rows["b"].title == "Renamed" and rows.listing("active") is before


def test_kept_tabs_equal_tabs_that_are_sorted_anew(board):
    chance, catalog, quests = random.Random(1), Catalog(board), {}
    choices = {
        "title": ["One", "Two"],
        "status": STATUSES,
        "project": ["", "pay", "shop"],
        "priority": ["high", "low"],
    }
    for step in range(150):
        key, field = chance.choice("abcd"), chance.choice([*choices, "id", "broken", "gone"])
        fields = quests.setdefault(key, {})
        if field in choices:
            fields[field] = chance.choice(choices[field])
        path = board.folder.path / f"{key}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        page = dumps(quest(chance.choice("wxyz") if field == "id" else key, **fields))
        path.write_text("{" if field == "broken" else page)
        os.utime(path, (step, step))
        if field == "gone":
            path.unlink()
        if chance.random() < 0.3:
            Catalog(board).read_all()  # Another process indexes the change first.
        assert tabs(catalog.read_all().rows) == tabs(Catalog(board, cached=False).read_all().rows)
