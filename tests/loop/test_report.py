import json
import os
import time

import pytest

from garnish_tui.agents.past_loops import loops_of
from garnish_tui.agents.sessions import Loop, Wait, change_session, forget_old_sessions
from garnish_tui.base import paths
from garnish_tui.board.edit import lifecycle
from garnish_tui.layout.lines import plain, width_of
from garnish_tui.layout.loops import money
from garnish_tui.layout.plain import sheet_text
from garnish_tui.layout.report import report_sheet
from garnish_tui.loop.report import merged, read_report
from garnish_tui.sync.id_collisions import rename_local_quest
from tests.support.claude import hook
from tests.support.cli import garnish, refused, spawn, succeeds
from tests.support.past_loops import looped
from tests.support.world import auto, put, send_signal, toggle, wait_for, write

GATE = [auto("unit", "cmd:grep -q two app.txt")]


def history(home, key="q1"):
    return loops_of(home, key, time.time())


def reported(*options):
    return {quest["quest_id"]: quest for quest in succeeds("report", *options)["quests"]}


def test_loops_outlast_their_sessions_and_follow_their_quest(home, board):
    write(home)
    looped(home, "q1", "stuck", hours_ago=400, iterations=3, cost=0.5, summary="the same failure")
    killed = looped(home, "q1", "", hours_ago=300, minutes=0)
    change_session(home, killed, lambda session: session._replace(seen=session.seen + 120))
    before = history(home)
    assert [(loop.stop, loop.turns, round(loop.seconds), loop.cost) for loop in before] == [
        ("stuck", 3, 600, 0.5),
        ("killed", 2, 120, None),
    ]
    forget_old_sessions(home)
    assert not [*paths.sessions(home).glob("*.json")] and history(home) == before

    looped(home, "q1", "green")
    name = rename_local_quest(board, board.folder.find("q1"))
    assert history(home) == []
    lifecycle.delete(board, name)
    loops = succeeds("quest", "history", name)["loops"]
    assert [loop["stop"] for loop in loops] == ["green", "killed", "stuck"]
    assert reported()[name]["reason"] == "deleted"


def test_a_session_keeps_each_of_its_loops_and_most_events_write_none(home):
    def begin(session):
        return session.attached_to("q1")._replace(loop=Loop(time.time()), pid=os.getpid())

    change_session(home, "s1", begin)
    stamp = paths.loops(home, "q1").stat().st_ino
    change_session(home, "s1", lambda session: session.doing("working", "Bash ls"))
    assert paths.loops(home, "q1").stat().st_ino == stamp
    change_session(home, "s1", begin)
    assert [loop.stop for loop in history(home)] == ["stopped", ""]
    change_session(home, "s1", lambda session: session.attached_to(""))
    assert [loop.stop for loop in history(home)] == ["stopped", "idle"]


def test_a_resumed_session_does_not_lengthen_the_loop_that_died_in_it(home):
    looped(home, "q1", "", hours_ago=9, session="s1")
    change_session(home, "s1", lambda session: session.doing("waiting")._replace(pid=os.getpid()))
    change_session(home, "s1", lambda session: session._replace(loop=None))
    assert [(loop.stop, round(loop.seconds)) for loop in history(home)] == [("killed", 600)]


def test_a_loop_of_hooks_counts_from_the_prompt(home, repo):
    write(home, project="shop", gates=[auto("unit", "cmd:true")])
    hook("UserPromptSubmit", prompt="Go")
    (session,) = (path.stem for path in paths.sessions(home).glob("*.json"))
    change_session(home, session, lambda s: s.attached_to("q1")._replace(since=s.since - 300))
    hook("Stop")
    hook("UserPromptSubmit", prompt="Thanks")
    (loop,) = history(home)
    assert (loop.stop, loop.turns) == ("green", 1) and loop.summary and loop.seconds >= 300


def test_a_cost_is_never_made_up_nor_added_across_currencies(home):
    for key in "none", "free", "mixed", "part":
        put(home, key)
    looped(home, "none", "stuck")
    looped(home, "free", "stuck", cost=0.0, currency="USD")
    looped(home, "mixed", "stuck", cost=1.5, currency="USD")
    looped(home, "mixed", "stuck", hours_ago=2, cost=2.0, currency="EUR")
    looped(home, "part", "stuck", cost=0.25, currency="USD")
    looped(home, "part", "failed", hours_ago=2, iterations=2)
    quests, total = reported(), succeeds("report")["total"]
    costs = {key: quest["cost"] for key, quest in quests.items()}
    assert costs == {"none": None, "free": 0, "mixed": None, "part": 0.25}
    assert [quests["part"][key] for key in ("stop", "turns", "seconds")] == ["stuck", 3, 1200]
    assert (total["cost"], total["costs"]) == (None, {"EUR": 2, "USD": 1.75})
    text = garnish("report", terminal=True).out
    assert "≥ €2.00 + $1.75" in text and "reported no cost for 2 loops" in text
    assert [money(x, "USD") for x in (0.004, 1e-5, 1e-8)] == ["$0.004", "$0.00001", "$0.00"]


@pytest.mark.parametrize(
    ("stop", "verdict"), [("pending", "pending"), ("budget", "pending"), ("stopped", ""), ("", "")]
)
def test_a_turn_that_got_no_verdict_is_counted(home, stop, verdict):
    looped(home, "q1", stop, iterations=0, last_verdict=verdict)
    assert reported()["q1"]["turns"] == 1


def test_the_report_has_the_boards_words_and_names_blockers_by_title(home, board):
    put(home, "first", title="Lay the floor", gates=[toggle("seen", checked=True)])
    put(home, "second", depends_on=["first"])
    put(home, "over", status="done")
    for key in "first", "over":
        looped(home, key, "green")
    text = sheet_text(report_sheet(read_report(board), 100, board.clock()), 100)
    assert "waits for Lay the floor" in text and "mark done" in text and "passed" in text
    assert not any(word in text for word in ("first", "green", "turned"))
    assert "first" in garnish("report", terminal=True).out


def test_waits_at_the_same_time_count_once():
    waits = [Wait(50, 60, "c"), Wait(10, 30, "a"), Wait(12, 14, "x"), Wait(20, 40, "b")]
    assert [*merged(waits)] == [Wait(10, 40, "a"), Wait(50, 60, "c")]


def test_a_wait_ends_with_its_loop(home):
    now = time.time()
    looped(home, "q1", "stopped", waits=(Wait(now - 3300, now + 9000, "quota"),))
    assert succeeds("report")["total"]["waited_seconds"] == pytest.approx(300, abs=5)


def test_a_loop_that_waits_says_until_when(home):
    put(home)
    now = time.time()
    session = looped(home, "q1", "", waits=(Wait(now - 60, now + 600, "quota"),))
    change_session(home, session, lambda stored: stored.doing("working"))
    quest = reported()["q1"]
    assert (quest["state"], quest["stop"]) == ("at-work", None)
    assert quest["reason"].startswith("waits until") and quest["reason"].endswith("quota")


def test_a_skipped_quest_is_listed_with_its_cause(home, repo):
    write(home, project="shop")
    text = garnish("work", "--", "true", terminal=True).out
    assert "NEEDS YOU" in text and "no auto gate" in " ".join(text.split())
    quest = reported()["q1"]
    assert [quest[key] for key in ("need", "stop", "turns", "cost")] == ["skipped", None, 0, None]


def test_the_default_is_the_latest_night_and_all_of_it(home):
    looped(home, "thursday", "green", hours_ago=85)
    looped(home, "friday-early", "green", hours_ago=64)
    looped(home, "friday-late", "green", hours_ago=63)
    assert [*reported()] == ["friday-early", "friday-late"]
    looped(home, "afternoon", "green", hours_ago=18.6)
    looped(home, "evening", "green", hours_ago=17.8)
    looped(home, "morning", "green", hours_ago=0.5)
    assert [*reported()] == ["afternoon", "evening", "morning"]
    assert [len(reported("--since", since)) for since in ("1s", "90m", "3d", "1w")] == [0, 1, 5, 6]
    assert "not a time" in refused("report", "--since", "lately", code=2)


def test_what_needs_the_person_comes_first_and_fits_any_width(home, board):
    put(home, "done", status="done")
    put(home, "stuck", title="直す " * 30 + "\x1b[2J")
    put(home, "behind", depends_on=["stuck"])
    put(home, "fresh", gates=GATE)
    looped(home, "done", "green", hours_ago=3)
    looped(home, "stuck", "stuck", summary="the same failure " * 40)
    report = read_report(board)
    assert [(quest.id, quest.group) for quest in report.quests] == [
        ("stuck", "needs-you"),
        ("behind", "waiting"),
        ("done", "done"),
    ]
    assert "stuck" in report.quests[1].note and report.still_ready == ["fresh"]
    for width in 20, 40, 78, 160:
        sheet = report_sheet(report, width, board.clock())
        lines = [sheet.line(number) for number in range(len(sheet))]
        assert max(map(width_of, lines)) <= width
        assert all(plain(line).isprintable() for line in lines)


def test_a_home_with_no_work_is_not_made(home):
    assert "No quest was worked" in garnish("report", terminal=True).out
    assert not paths.loop_records(home).exists()


@pytest.mark.slow
def test_a_night_that_was_killed_and_begun_again(home, repo, tmp_path):
    write(home, project="shop", gates=GATE)
    started = tmp_path / "started"
    night = spawn("work", "--", "sh", "-c", f"touch {started}; sleep 60")
    wait_for(started.exists)
    assert reported()["q1"]["state"] == "at-work"
    send_signal(night.pid)
    night.communicate()
    assert reported()["q1"]["stop"] == "killed"

    text = garnish("work", "--", "sh", "-c", "echo two > app.txt", terminal=True).out
    assert "1 quest worked" in text and "1 proven" in text and "1 loop " in text
    quest = reported()["q1"]
    assert [quest[key] for key in ("grade", "stop", "turns", "cost")] == [
        "proven",
        "green",
        2,  # The turn that was killed is one of them.
        None,
    ]
    stored = json.loads(paths.loops(home, "q1").read_text())
    assert (stored["version"], len(stored["loops"])) == (1, 2)
