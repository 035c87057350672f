import json
import os
import random

from garnish_tui.agents.sessions import Loop, Session, change_session
from garnish_tui.agents.skips import Skip, note_skips
from garnish_tui.board.catalog import listing
from garnish_tui.board.catalog.catalog import Catalog
from garnish_tui.board.catalog.needs_you import NeedsYou
from garnish_tui.board.catalog.position import position_of
from garnish_tui.loop.ready import ready_rows
from tests.support.world import auto, comment, put, quest, toggle

STOPS = ["", "green", "findings", "asked", "stuck", "budget", "failed", "idle", "stopped"]


def test_no_active_quest_falls_out_of_both_the_queue_and_the_needs(board):
    dice, catalog, kept, states = random.Random(3), Catalog(board), NeedsYou(), set()

    def rewrite(key):
        question = comment("c1", author="agent", question=True)
        new = quest(
            key,
            status=dice.choice(["active"] * 5 + ["wip", "done"]),
            gates=dice.choice([[], [auto("unit", "cmd:true")], [toggle("seen", checked=True)]]),
            depends_on=dice.sample([*"abcde".replace(key, ""), "gone"], dice.choice([0, 0, 1])),
            comments=dice.choice([[], [], [], [question]]),
        )
        (board.folder.path / f"{key}.json").write_text(json.dumps(new.to_dict()))

    def loop(key):
        stop = dice.choice(STOPS)
        state = "stopped" if stop or dice.random() < 0.3 else "working"
        session = Session(f"loop-{key}", state=state, quest=key, pid=os.getpid())
        session = session._replace(seen=dice.choice([1.0, 1e11]), loop=Loop(1.0, stop=stop))
        night, trouble = dice.choice([0, 1.0]), "no login" * (stop == "failed")
        ending = session.loop._replace(trouble=trouble, is_cut_short=dice.random() < 0.2)
        session = session._replace(night=night, loop=ending)
        change_session(board.home, session.id, lambda _: session)

    def skip(key):
        changed = catalog.overview.rows[key].changed
        note_skips(board.home, {key: Skip("no trust", changed, dice.choice([0.0, 2.0]))})

    board.folder.path.mkdir(parents=True)
    for key in "abcde":
        rewrite(key)
    catalog.read_all()
    for _ in range(150):
        dice.choice([rewrite, rewrite, loop, skip])(dice.choice("abcde"))
        catalog.refresh_roster()
        overview = catalog.read_all()
        needs = kept.needs(overview)
        assert needs == NeedsYou().needs(overview)
        listed = {need.key for need in needs}
        queued = {r.key for r in ready_rows(overview) if position_of(overview, r).state == "ready"}
        live = {s.quest for s in overview.roster.sessions if overview.roster.is_live(s)}
        accounted = listed | queued | live
        active = [*overview.with_status("active")]
        for _ in active:
            accounted |= {row.key for row in active if accounted.intersection(row.depends_on)}
        assert accounted >= {row.key for row in active}
        states |= {position_of(overview, row).state for row in active}
    assert states == {"ready", "worked", "waiting", "parked", "skipped"}


def test_a_wait_that_cannot_end_needs_the_person(board):
    for key, blocker in {"a": "b", "b": "a", "c": "a", "d": "gone"}.items():
        put(board.home, key, depends_on=[blocker])
    assert {need.key: need.reason for need in NeedsYou().needs(listing.overview(board))} == {
        "a": "waits for “Quest b”, but that makes a cycle",
        "b": "waits for “Quest a”, but that makes a cycle",
        "d": "waits for “gone”, but there is no quest gone",
    }
