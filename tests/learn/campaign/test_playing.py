import json
import shutil
import sys
from contextlib import closing
from subprocess import PIPE, Popen

import pytest

from garnish_tui.agents.caller import Caller
from garnish_tui.base import background, paths
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.learn.campaign.packs import discovery
from garnish_tui.learn.campaign.progress import log
from garnish_tui.learn.campaign.progress.agent_events import read_agent_events, record_agent_event
from garnish_tui.learn.campaign.progress.event_checks import judge
from garnish_tui.learn.campaign.progress.snapshot import read_snapshot
from garnish_tui.learn.play import auto_check, record_progress
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import git, make_repo, wait_for

FLAG = {"type": "file_exists", "path": "flag"}


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    (root := tmp_path / "shipped").mkdir()
    monkeypatch.setattr(discovery, "shipped_root", lambda: root)
    return root


@pytest.fixture
def board(home):
    make_repo(home / "sandbox")
    return Board(home)


def pack(root, **quests):
    (folder := root / "drill").mkdir(parents=True)
    levels = [{"id": "drill", "title": "Drill", "order": 0, "unlocks": ["drilled"]}]
    manifest = {"id": "drill", "title": "Drill", "version": "1.0.0", "levels": levels}
    (folder / "pack.json").write_text(json.dumps(manifest | {"requires": {"adapters": []}}))
    for name, check in quests.items():
        fields = {"id": name, "level": "drill", "title": name, "xp": 7, "required": True}
        fields |= {"checks": [check], "hints": ["Look."]}
        (folder / f"{name}.md").write_text(f"---\n{json.dumps(fields)}\n---\nDo it.\n")


def test_the_sample_session_finishes_the_sample_level(board, shipped, samples):
    shutil.copytree(samples / "garnish/packs", shipped, dirs_exist_ok=True)
    for event in log.read_log(samples / "garnish/events/l0-session.jsonl"):
        record_agent_event(board.home, event["type"], event["sessionId"], event)
    paths.progress_snapshot(board.home).write_text('{"runtime": {"certifiedVersion": "1"}}')
    (board.home / "agent/config.yml").write_text("providers: {any: {apiKeyRef: KEY}}")
    state = succeeds("status")
    assert (state["xpTotal"], state["currentLevel"]) == (50, "first-quest")
    assert state["unlockSet"]["features"] == ["tool:file", "tool:shell"]
    snapshot = read_snapshot(board.home)
    paths.progress_snapshot(board.home).unlink()
    assert read_snapshot(board.home) | {"version": 1} == snapshot
    assert "runtime" in snapshot and succeeds("status") == state


def test_git_dirty_follows_its_cause_and_recurs(board):
    def met(event, *events):
        for name, session in events:
            record_agent_event(board.home, name, session, {})
        check = {"match": {"event": event}, "after": {"ref": "gitDirty"}, "sameSession": True}
        return judge(check, read_agent_events(board.home), ()).status == "pass"

    assert not met("agent_end", ("agent_end", "one"))
    (board.home / "sandbox/app.txt").write_text("two\n")
    assert not met("tool_result", ("tool_result", "one"))
    git(board.home / "sandbox", "commit", "-qam", "Two")
    assert not met("agent_end", ("agent_end", "two"))
    (board.home / "sandbox/app.txt").write_text("three\n")
    assert met("agent_end", ("agent_end", "two"))


def test_only_events_after_a_quest_count_and_a_new_session_inherits_it(board, shipped):
    later = {"type": "event", "match": {"event": "turn_end"}, "after": "a", "sameSession": True}
    pack(shipped, a=FLAG, b=later)
    record_agent_event(board.home, "turn_end", "one", {})
    (board.home / "sandbox/flag").touch()
    assert list(record_progress.verify(board).state.completed) == ["a"]
    record_agent_event(board.home, "turn_end", "bystander", {})
    assert record_progress.verify(board).standing("b") == "open"
    record_agent_event(board.home, "session_start", "two", {})
    record_agent_event(board.home, "turn_end", "two", {})
    assert record_progress.verify(board).standing("b") == "done"


@pytest.mark.slow
def test_racing_processes_award_once_and_keep_unknown_events(board):
    pack(board.home / "packs", raced=FLAG)
    (board.home / "sandbox/flag").touch()
    log.append(path := paths.progress_log(board.home), [{"type": "from_the_future"}])
    code = (
        "import sys; from pathlib import Path; from garnish_tui.board import board\n"
        "from garnish_tui.learn.play import record_progress\n"
        "print(flush=True); input()\n"
        "record_progress.verify(board.Board(Path(sys.argv[1])), only={'drill'})"
    )
    command, pipes = [sys.executable, "-c", code, board.home], {"stdin": PIPE, "stdout": PIPE}
    racers = [Popen(command, bufsize=0, **pipes) for _ in range(3)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.write(b"\n")
    for racer in racers:
        racer.communicate(timeout=60)
        assert racer.returncode == 0
    types = [event["type"] for event in log.read_log(path)]
    assert types == ["from_the_future", "quest_completed", "unlock", "badge_award", "badge_award"]


def test_an_untrusted_command_never_runs(board, shipped):
    pack(board.home / "packs", a={"type": "command", "command": "touch ran"})
    assert "Trust" in record_progress.verify(board).quest_view("a").obstacle
    assert not (board.home / "sandbox/ran").exists()


def test_a_check_that_runs_status_starts_no_checks(board, shipped, monkeypatch):
    pack(shipped, a={"type": "command", "command": 'echo "$GARNISH_VERIFYING" >> runs; false'})
    succeeds("status")
    monkeypatch.setenv("GARNISH_VERIFYING", (board.home / "sandbox/runs").read_text().strip())
    succeeds("status")
    assert (board.home / "sandbox/runs").read_text() == "1\n"


def test_confirm_and_hint(board, shipped):
    pack(shipped, a={"type": "confirm", "prompt": "Did you look?"})
    assert record_progress.open_hint(board, "a").quest_view("a").hints == ["Look."]
    with pytest.raises(Refusal, match="no more hints"):
        record_progress.open_hint(board, "a")
    with pytest.raises(Refusal, match="only a person"):
        record_progress.confirm(Board(board.home, caller=Caller("s")), "a", 0, True)
    assert succeeds("quest")["quest"]["checks"][0]["state"] == "unticked"
    assert "+7 XP" not in garnish("quest", stdin="n\n", terminal=True).out
    won = garnish("quest", stdin="y\n", terminal=True).out
    assert "+7 XP" in won and "Unlocked drilled" in won and "No-hint" not in won
    assert succeeds("quest") == {"quest": None}


def test_auto_checkers_complete_a_quest_and_ignore_a_commands_own_writes(
    board, shipped, monkeypatch
):
    class Counting(auto_check.AutoChecker):
        polls = 0

        def _poll(self):
            super()._poll()
            self.polls += 1

    def rest():
        goals = {each: each.polls + 6 for each in (one, two)}
        wait_for(lambda: all(each.polls > goal for each, goal in goals.items()))
        return runs.read_text() if runs.exists() else ""

    monkeypatch.setattr(auto_check, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(auto_check, "WALK_SHARE", 1000)
    monkeypatch.setattr(auto_check, "IDLE_SHARE", 1000)
    pack(shipped, a=FLAG, b={"type": "command", "command": "echo >> runs; false"})
    runs = board.home / "sandbox/runs"
    with closing(Counting(board)) as one, closing(Counting(board)) as two:
        one.start(lambda: None)
        two.start(lambda: None)
        assert rest() == ""
        one.engage()
        two.engage()
        rest()
        assert "" != rest() == rest()
        (board.home / "sandbox/flag").touch()
        wait_for(lambda: one.campaign.state.xp == two.campaign.state.xp == 7)


def test_a_crash_in_the_auto_checker_is_reported_logged_and_retried(board, shipped, monkeypatch):
    crashes, verify = [KeyError("lost")], record_progress.verify

    def crash_once(*arguments, **options):
        if crashes:
            raise crashes.pop()
        return verify(*arguments, **options)

    monkeypatch.setattr(background, "FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(record_progress, "verify", crash_once)
    pack(shipped, a=FLAG)
    (board.home / "sandbox/flag").touch()
    reported = []
    with closing(auto_check.AutoChecker(board)) as checker:
        checker.engage()
        checker.start(lambda: reported.append(checker.failures))
        failure = ["checking packs failed: KeyError: 'lost'"]
        wait_for(lambda: failure in reported and reported[-1] == [])
        assert checker.campaign.state.xp == 7
    assert "in crash_once" in paths.error_log(board.home).read_text()


def test_unlock_works_before_init_and_brings_the_earlier_features(home):
    state = succeeds("unlock", "--level", "2")
    assert {"tool:file", "context"} <= set(state["unlockSet"]["features"])
    assert "subagents" not in state["unlockSet"]["features"] and state["xpTotal"] == 0
    written = paths.progress_log(home).read_bytes()
    assert succeeds("cheat", "--level", "2") == state
    assert paths.progress_log(home).read_bytes() == written
    assert "subagents" in succeeds("unlock", "--all")["unlockSet"]["features"]
    assert "there is no level 'nine'" in refused("unlock", "--level", "nine")
    assert "--all or --level" in refused("unlock", code=2)
