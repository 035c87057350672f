"""Attaching an agent's session to a quest, and handing out the next quest."""

import time
from pathlib import Path

from garnish_tui.agents.roster import Roster, read_roster
from garnish_tui.agents.sessions import Session, change_session, read_session
from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.verdicts.judged_folder import note_work
from quests_store.files import locked


def attach(board: Board, name: str, session_id: str, agent: str = "") -> Session:
    key, quest = board.key(name), board.load(name)
    if quest.status != "active":
        state = "a draft: a person must approve it first" if quest.status == "wip" else "done"
        raise Refusal(f"only an active quest can be worked on, and {quest.id} is {state}")
    _check_is_own(board, session_id)
    mine = board.caller is not None

    def link(session: Session) -> Session:
        return session.attached_to(key)._replace(
            agent=session.agent or agent or (board.caller.agent if board.caller else ""),
            cwd=str(board.cwd) if mine or not session.cwd else session.cwd,
            seen=time.time(),
            state="waiting" if session.state == "stopped" else session.state,
            pid=session.pid if session.is_live(time.time()) else 0,
        )

    attached = change_session(board.home, session_id, link)
    note_work(board, key, Path(attached.cwd))
    return attached


def detach(board: Board, session_id: str) -> Session:
    """The session as it was."""
    _check_is_own(board, session_id)
    if (session := read_session(board.home, session_id)) is None or not session.quest:
        raise Refusal(f"the session {session_id!r} is not on a quest")
    change_session(board.home, session_id, lambda stored: stored.attached_to(""))
    return session


def next_quest(board: Board, session_id: str = "") -> Row | None:
    """The most urgent ready quest that no one is on. A session is attached in the same step."""
    overview = listing.overview(board, with_code=False)
    ready = list(filter(overview.is_ready, overview.rows.by_status("priority")["active"]))
    if not ready:
        return None
    with locked(_claims(board.home)):
        roster = read_roster(board.home)
        row = next((row for row in ready if not _is_taken(roster, row)), None)
        if row and session_id:
            attach(board, row.key, session_id)
    return row


def _is_taken(roster: Roster, row: Row) -> bool:
    return any(session.is_live(time.time()) for session in roster.on(row.key, row.id))


def _claims(home: Path) -> Path:
    return paths.sessions(home) / "claims"


def _check_is_own(board: Board, session_id: str) -> None:
    if not session_id.strip():
        raise Refusal("name a session with --session, or set GARNISH_SESSION")
    caller = board.caller
    if caller and caller.session and caller.session != session_id:
        board.person_only("attach or detach another agent's session")
