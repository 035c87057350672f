"""Attaching an agent's session to a quest."""

import time
from contextlib import AbstractContextManager
from pathlib import Path

from garnish_tui.agents.caller import check_own_quest
from garnish_tui.agents.sessions import Session, change_session, read_session
from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.board.verdicts.judged_folder import note_work
from quests_store.files import locked


def attach(board: Board, name: str, session_id: str, agent: str = "") -> Session:
    key, quest = board.key(name), board.load(name)
    check_own_quest(key)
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


def claiming(home: Path) -> AbstractContextManager[None]:
    """Hold this between seeing that a quest is free and attaching to it."""
    return locked(paths.sessions(home) / "claims")


def _check_is_own(board: Board, session_id: str) -> None:
    if not session_id.strip():
        raise Refusal("name a session with --session, or set GARNISH_SESSION")
    caller = board.caller
    if caller and caller.session and caller.session != session_id:
        board.person_only("attach or detach another agent's session")
