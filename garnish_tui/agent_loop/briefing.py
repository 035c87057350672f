"""Telling an agent about its quest, and then only what it has not heard."""

import json
import shlex
from hashlib import sha256

from garnish_tui.agents import briefs
from garnish_tui.agents.caller import Caller
from garnish_tui.agents.sessions import Session, change_session, read_session
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.workspaces import Workspace
from quests_store.errors import QuestNotFound
from quests_store.model import Comment


def working_brief(board: Board, name: str) -> str:
    return _brief(views.view(board, name))


def authoring_brief() -> str:
    return briefs.authoring()


def news(board: Board, session_id: str, most: int | None = None) -> str:
    """The brief, once; after that, other people's comments that are new, edited or reopened.

    The plan is shortened to fit ``most`` characters. Comments and rules are always whole.
    """
    session = read_session(board.home, session_id)
    if session is None or not session.quest:
        return ""
    own_name = Board(board.home, caller=Caller(session_id)).author
    text = ""

    def tell(session: Session) -> Session:
        nonlocal text
        if not session.quest:
            return session
        # Before the read, so that a write in between is noticed next time.
        session = session._replace(quest_stamp=briefs.quest_stamp(board.home, session.quest))
        try:
            seen = None if session.briefed else views.view(board, session.quest)
            quest = seen.quest if seen else board.load(session.quest)
        except QuestNotFound:
            return session
        if quest.status != "active":
            return session
        current = {_digest(c): c for c in quest.comments if c.status == "open"}
        unheard = (c for digest, c in current.items() if digest not in session.told)
        if seen:
            text = _brief(seen, most)
        elif ids := {comment.id for comment in unheard if comment.author != own_name}:
            text = briefs.new_comments(quest, ids)
        return session._replace(briefed=True, told=tuple(current))

    change_session(board.home, session_id, tell)
    return text


def _brief(seen: QuestView, most: int | None = None) -> str:
    states = {gate_state.gate.name: gate_state.describe() for gate_state in seen.gate_states}
    return briefs.working(seen.quest, states, most, _about_workspace(seen.workspace))


def _about_workspace(workspace: Workspace) -> str:
    if not workspace.is_started:
        return ""
    lines = [
        f"Work only in {workspace.folder}, on the branch {workspace.branch or 'that it is on'}. "
        "Commit there if you like: uncommitted and untracked files count too, but ignored ones do "
        f"not. A person lands the change. If you need a port, use {workspace.port}."
    ]
    if workspace.obstacle:
        lines.append(
            f"The change cannot land, because {workspace.obstacle}. First commit your work, run "
            f"`git merge {shlex.quote(workspace.target)}`, put that right, and commit the merge."
        )
    return "\n".join(lines)


def _digest(comment: Comment) -> str:
    """Without the anchor, which moves when the plan is revised."""
    return sha256(json.dumps([comment.id, comment.body]).encode()).hexdigest()[:16]
