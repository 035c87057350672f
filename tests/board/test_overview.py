import random
from contextlib import closing
from threading import Event, Semaphore

import pytest

from garnish_tui.board import trust
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.catalog import listing, live_code, needs_you
from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.catalog.live import LiveCatalog
from garnish_tui.board.edit import lifecycle
from garnish_tui.board.verdicts import run_gates
from garnish_tui.board.verdicts.judged_folder import note_work
from garnish_tui.loop import attachment
from quests_store import Store, UnreadableQuest
from tests.support.world import auto, make_repo, put, toggle, wait_for, write


def test_a_broken_file_is_listed_and_never_overwritten(board):
    put(board.home)
    torn = board.folder.path / "torn.json"
    torn.write_text("{")
    broken, sound = listing.overview(board).with_status("active")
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


def test_needs_that_are_kept_up_to_date_equal_needs_that_are_judged_anew(board, repo):
    dice, catalog, kept, kinds = random.Random(1), Catalog(board), needs_you.NeedsYou(), set()

    def rewrite(key):
        gates = [auto("tests", f"cmd:test -e {key}"), toggle("seen", checked=dice.random() < 0.5)]
        board.change(key, lambda quest: quest.replace(gates=gates[: dice.choice([1, 2])]))

    def flip_file(key):
        (repo / key).unlink() if (repo / key).exists() else (repo / key).touch()

    steps = [
        lambda key: run_gates.check(board, key, folder=repo),
        lambda key: trust.note_approval(
            board.home, key, board.load(key).replace(**dice.choice([{"gates": []}, {}]))
        ),
        lambda key: attachment.attach(board, key, "agent"),
        flip_file,
        rewrite,
    ]
    for key in "ab":
        write(board.home, key, project="shop")
        rewrite(key)
    for _ in range(30):
        dice.choice(steps)(dice.choice("ab"))
        catalog.refresh_roster()
        catalog.read_all()
        overview = catalog.set_code(dict(catalog.read_code({})), {})
        assert kept.needs(overview) == needs_you.NeedsYou().needs(overview)
        kinds.update(need.kind for need in kept.needs(overview))
    assert {"drift", "failing"} <= kinds


def test_needs_are_judged_a_few_at_a_time_and_shown_only_when_whole(board, monkeypatch):
    monkeypatch.setattr("garnish_tui.board.catalog.live.JUDGED_AT_ONCE", 2)
    for name in "abcde":
        put(board.home, name, status="wip")
    with closing(LiveCatalog(board)) as feed:
        assert (feed.overview.unread, feed.latest.needs) == (3, None)
        feed.start(lambda: None)
        assert [need.key for need in wait_for(lambda: feed.latest.needs)] == [*"abcde"]
        assert not feed.overview.unread


def test_an_edit_does_not_wait_for_other_quests_to_be_judged(board):
    for name in "abcdefg":
        put(board.home, name, status="wip")
    catalog, judge = Catalog(board), needs_you.NeedsYou()
    judge.needs(catalog.read_all(), 3)
    Store(board.home).update("a", lambda quest: quest.replace(title="Renamed"))
    judge.needs(catalog.read_all(), 3)
    assert judge.unjudged == [*"defg"]
    assert [need.title for need in judge.needs(catalog.overview)][:2] == ["Renamed", "Quest b"]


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


def test_a_slow_checkout_does_not_hold_back_the_selected_quest(board, repo, tmp_path, monkeypatch):
    for key in "ab":
        write(board.home, key, gates=[auto("tests", "cmd:true")])
        folder = repo if key == "b" else make_repo(tmp_path / "slow")
        note_work(board, key, folder, exactly=True)
        run_gates.check(board, key, folder=folder)
    is_released, code_in = Event(), live_code.code_in

    def read(home, folder):
        if folder and folder.name == "slow":
            is_released.wait()
        return code_in(home, folder)

    def states():
        return [feed.overview.gate_states(feed.overview.rows[key])[0].state for key in "ab"]

    monkeypatch.setattr(live_code, "code_in", read)
    monkeypatch.setattr("garnish_tui.board.catalog.live_code.SHOW_SECONDS", 0)
    with closing(LiveCatalog(board, first="b")) as feed:
        feed.start(lambda: None)
        try:
            wait_for(lambda: states() == ["pending", "pass"])
        finally:
            is_released.set()
        wait_for(lambda: states() == ["pass", "pass"])


def test_ones_own_change_to_a_workspace_shows_at_once_and_stays(board, repo, monkeypatch):
    write(board.home, project="shop", gates=[auto("tests", "cmd:true")])
    read_attempt(board.home, "q1").with_landing(obstacle="before")
    rounds, may_go_on, read_code = Semaphore(0), Semaphore(0), Catalog.read_code

    def read_when_allowed(*arguments):
        rounds.release()
        may_go_on.acquire()
        return read_code(*arguments)

    monkeypatch.setattr(Catalog, "read_code", read_when_allowed)
    with closing(LiveCatalog(board)) as feed:
        feed.start(lambda: None)
        try:
            assert rounds.acquire(timeout=30)  # This round has read the workspace as it was.
            read_attempt(board.home, "q1").with_landing(obstacle="after")
            assert feed.refresh({"q1"}).attempts["q1"].landing.obstacle == "after"
            feed.nudge()
            may_go_on.release()
            assert rounds.acquire(timeout=30)
            assert feed.refresh().attempts["q1"].landing.obstacle == "after"
        finally:
            may_go_on.release(100)


def test_ones_own_change_neither_waits_for_a_comparison_nor_is_undone_by_it(board, monkeypatch):
    for key in "abc":
        put(board.home, key)
    has_compared, may_go_on, compare = Event(), Event(), Catalog.compare

    def compare_slowly(catalog):
        found = compare(catalog)
        has_compared.set()
        may_go_on.wait(30)  # If this runs out, the refresh below sees the change to c.
        return found

    def statuses(overview):
        return {key: row.status for key, row in overview.rows.items()}

    monkeypatch.setattr(Catalog, "compare", compare_slowly)
    with closing(LiveCatalog(board)) as feed:
        lifecycle.delete(board, "a")
        lifecycle.withdraw(board, "b")
        lifecycle.withdraw(board, "c")
        feed.start(lambda: None)
        try:
            assert has_compared.wait(30)
            write(board.home, "a")
            lifecycle.delete(board, "b")
            assert statuses(feed.refresh({"a", "b"})) == {"a": "active", "c": "active"}
        finally:
            may_go_on.set()
        wait_for(lambda: feed.overview.rows["c"].status == "wip")
        assert statuses(feed.overview) == {"a": "active", "c": "wip"}


@pytest.mark.parametrize("broken", ["read_code", "compare"])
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
