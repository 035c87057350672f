import json
import time
from datetime import UTC, datetime

import pytest

from garnish_tui.agents.questmaster.sessions import questmaster_sessions, state_root


def test_the_samples_are_read(samples, monkeypatch):
    monkeypatch.setenv("QUESTMASTER_STATE_ROOT", str(samples / "questmaster" / "state"))
    master, worker = questmaster_sessions()
    assert (master.agent, master.state, master.quest, master.loop) == (
        "claude",
        "waiting",
        "",
        None,
    )
    assert (worker.agent, worker.state, worker.quest) == ("codex", "working", "quest-1781000000")
    assert worker.since == datetime(2026, 6, 9, 12, 38, 55, tzinfo=UTC).timestamp()
    assert (worker.loop.iterations, worker.loop.last_verdict, worker.foreign) == (2, "fail", True)
    assert worker.presence(worker.seen + 86400) == "silent"


def test_no_state_folder_means_no_sessions_and_creates_none():
    assert questmaster_sessions() == []
    assert not state_root().exists()


@pytest.mark.parametrize(
    "state",
    [
        b"\xff{",
        b"[]",
        b"[" * 100_000,
        b'{"panes": 3, "quest_id": [], "quest_loop": "x"}',
        b'{"panes": {"primary": {"state": [], "seq": "x", "last_event": "9999-12-31T23:59:59Z"}}}',
    ],
    ids=range(5),
)
def test_a_damaged_state_leaves_what_the_manifest_says(state):
    (state_root() / "qm-1").mkdir(parents=True)
    (state_root() / "qm-1" / "state.json").write_bytes(state)
    manifest = {"cwd": "/src", "agents": [7, {"name": "pi", "role": "primary"}]}
    (state_root() / "qm-1.json").write_text(json.dumps(manifest))
    (state_root() / "quests.json").write_text('{"quests": []}')
    (session,) = questmaster_sessions()
    assert (session.id, session.agent, session.cwd, session.quest) == ("qm-1", "pi", "/src", "")
    assert session.presence(time.time()) == "silent"
