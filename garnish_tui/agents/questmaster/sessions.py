"""Questmaster's sessions, from its state folder. We only ever read it."""

import os
import re
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from garnish_tui.agents.sessions import Loop, Session, State
from garnish_tui.base.records import Record, field, parse_record

_ID = re.compile(r"qm-[A-Za-z0-9_-]+")
_STATES: dict[str, State] = {
    "starting": "working",
    "working": "working",
    "blocked": "blocked",
    "stopped": "stopped",
}
_LATEST = 2**33  # A later time means a damaged file, and some platforms cannot format it.


class Sighting(NamedTuple):
    session: Session
    event: tuple[int, float]  # Increases with each action of the agent.
    turn_ended: bool


def state_root() -> Path:
    chosen = os.environ.get("QUESTMASTER_STATE_ROOT") or "~/.questmaster-state"
    return Path(os.path.expanduser(chosen))  # noqa: PTH111 - this one never raises


def questmaster_sessions() -> list[Session]:
    """In these sessions, ``quest`` holds a quest's id and not its key."""
    try:
        ids = sorted({path.name.removesuffix(".json") for path in state_root().iterdir()})
    except OSError:
        return []
    return [sighting.session for sighting in map(sight, ids) if sighting]


def sight(session_id: str) -> Sighting | None:
    """None if there is no such session, or nothing of it can be read."""
    if not _ID.fullmatch(session_id):
        return None
    record = _read(state_root() / session_id / "state.json")
    manifest = _read(state_root() / f"{session_id}.json")
    if not record and not manifest:
        return None
    pane = field(field(record, "panes", {}), "primary", {})
    state, last_event = field(pane, "state", ""), _time(pane, "last_event")
    seen = last_event or _time(record, "seen_at") or _time(manifest, "created_at")
    session = Session(
        session_id,
        agent=field(pane, "agent", "") or _primary_agent(manifest),
        state=_STATES.get(state, "waiting"),
        activity=field(pane, "activity", ""),
        since=(state == "working" and _time(pane, "working_since")) or seen,
        seen=seen,
        cwd=field(manifest, "cwd", ""),
        quest=field(record, "quest_id", ""),
        loop=_loop(field(record, "quest_loop", {})),
        foreign=True,
    )
    return Sighting(session, (field(pane, "seq", 0), last_event), state == "done")


def _read(path: Path) -> Record:
    try:
        return (parse_record(path.read_bytes()) or {}) if path.is_file() else {}
    except OSError:
        return {}


def _primary_agent(manifest: Record) -> str:
    agents = (agent for agent in field(manifest, "agents", []) if isinstance(agent, dict))
    return next((field(a, "name", "") for a in agents if a.get("role") == "primary"), "")


def _loop(record: Record) -> Loop | None:
    if not record:
        return None
    return Loop(
        since=_time(record, "since"),
        iterations=field(record, "iterations", 0),
        last_verdict=field(record, "last_verdict", ""),
        phase=field(record, "phase", ""),
    )


def _time(record: Record, key: str) -> float:
    """0 for no time, which Questmaster writes as the year 1."""
    try:
        seconds = datetime.fromisoformat(field(record, key, "")).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0
    return seconds if 0 < seconds < _LATEST else 0.0
