"""Telling an agent about its quest, and then only what it has not heard."""

import json
import shlex
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from garnish_tui.agents import briefs
from garnish_tui.agents.caller import Caller
from garnish_tui.agents.sessions import Session, change_session, read_session
from garnish_tui.base.text import inert, listed
from garnish_tui.board.attempt import Attempt, current_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.verdicts.pull_request import needs_own_pull_request
from garnish_tui.board.workspaces import Workspace
from garnish_tui.git.checkouts import checkout_of
from garnish_tui.git.history import is_ancestor
from garnish_tui.review import discard
from garnish_tui.review.code_comments import locate_now
from quests_store.errors import QuestNotFound
from quests_store.model import Comment, Gate, Quest
from quests_store.questions import as_sent


def working_brief(board: Board, name: str) -> str:
    return _brief(board, views.view(board, name))


def authoring_brief() -> str:
    return briefs.authoring()


def news(board: Board, session_id: str, most: int | None = None) -> str:
    """The brief, once; after that, a new workspace, discards, and others' new or changed comments.

    The plan is shortened to fit ``most`` characters. Comments and rules are always whole.
    """
    session = read_session(board.home, session_id)
    if session is None or not session.quest:
        return ""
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
        attempt = seen.attempt if seen else current_attempt(board.home, session.quest)
        is_ready = attempt.workspace.state == "ready"
        about = _about_workspace(attempt, quest.gates) if is_ready else ""
        notes = [*filter(None, (about, discard.for_agent(board.home, session.quest)))]
        told = (*_open_comments(quest), *map(_digest, notes))
        if seen:
            text = _brief(board, seen, most)
        else:
            parts = [inert(note) for note in notes if _digest(note) not in session.told]
            if new := _unheard(board, session, quest):
                code = _code_now(board, session.quest, new)
                parts.append(briefs.new_comments(as_sent(quest), {c.id for c in new}, code))
            text = "\n\n".join(parts)
        return session._replace(briefed=True, told=told)

    change_session(board.home, session_id, tell)
    return text


def has_new_comments(board: Board, session_id: str) -> bool:
    """Whether ``news`` has comments to tell."""
    session = read_session(board.home, session_id)
    return bool(session and session.quest and _unheard(board, session, board.load(session.quest)))


def _unheard(board: Board, session: Session, quest: Quest) -> list[Comment]:
    own_name = Board(board.home, caller=Caller(session.id)).author
    comments = (
        each for digest, each in _open_comments(quest).items() if digest not in session.told
    )
    return [comment for comment in comments if comment.author != own_name]


def _open_comments(quest: Quest) -> dict[str, Comment]:
    """By a digest that leaves out the anchor, which moves when the plan is revised."""
    return {_digest(c.id, c.body): c for c in as_sent(quest).comments if c.status == "open"}


def directions(workspace: Workspace, session: Session) -> str:
    """A reminder for an agent that stands outside the workspace of its started quest."""
    if not (workspace.is_started and session.cwd and (top := workspace.top)):
        return ""
    if checkout_of(Path(session.cwd).resolve()) == top:
        return ""
    return inert(
        f"You are in {session.cwd}, but this quest is worked and judged in {workspace.folder}. "
        "Make your changes there: those made anywhere else do not count."
    )


def _brief(board: Board, seen: QuestView, most: int | None = None) -> str:
    states = {gate_state.gate.name: gate_state.describe() for gate_state in seen.gate_states}
    quest = as_sent(seen.quest)
    code = _code_now(board, seen.key, [c for c in quest.comments if c.status == "open"])
    held = seen.workspace.parent_keys
    lacking = (d for d in seen.dependencies if not (d.is_finished or d.key in held))
    blockers = [f"{d.id} ({d.title or 'missing'})" for d in lacking]
    notes = (
        _about_workspace(seen.attempt, seen.quest.gates),
        discard.for_agent(board.home, seen.key),
    )
    about = "\n".join(filter(None, notes))
    return briefs.working(quest, states, most, about, code, blockers)


def _code_now(board: Board, key: str, comments: list[Comment]) -> dict[str, briefs.CodeNow]:
    located = locate_now(board, key, comments)
    return {name: briefs.CodeNow(found.code, found.outdated) for name, found in located.items()}


def _about_workspace(attempt: Attempt, gates: Sequence[Gate]) -> str:
    workspace, obstacle = attempt.workspace, attempt.landing.obstacle
    if not workspace.is_started:
        return ""
    lines = [
        f"Work only in {workspace.folder}, on the branch {workspace.branch or 'that it is on'}. "
        "Commit there if you like: uncommitted and untracked files count too, but ignored ones do "
        f"not. A person lands the change. If you need a port, use {workspace.port}.",
        briefs.about_proof(attempt.project.protect),
    ]
    if unlanded := workspace.unlanded_parent_keys:
        lines.append(
            f"This quest builds on {listed(unlanded, 20)}. "
            f"That work is proven, has not landed, and is in your base {workspace.base[:12]}. Its "
            "tests are old tests for you. If it changes, Garnish moves your work onto it between "
            "two turns, so do not merge or rebase."
        )
    if workspace.troubles:
        lines.append(f"If a gate fails, know this of the quest: {'; '.join(workspace.troubles)}.")
    if workspace.conflicts:
        lines.append(
            "Garnish has moved your work onto its blockers' latest, and the two conflict in "
            f"{listed([*workspace.conflicts], 20)}. First put that right, keeping what both meant. "
            "A file without conflict markers is binary, or one side deleted it: compare it with "
            f"the base, {workspace.base[:12]}."
        )
    if workspace.worktree and any(map(needs_own_pull_request, gates)):
        lines.append(
            "You cannot push, so do not run `git push` or `gh pr create`. Commit, and at the next "
            "`garnish quest check` Garnish pushes the branch for you. It opens the pull request "
            "once the gates marked `before: pr` hold."
        )
    if obstacle and attempt.landing.refused_code:
        lines.append(
            f"The change cannot land, because {obstacle}\n"
            "Mend what the hook objects to. Do not change, skip or weaken the hook."
        )
    elif obstacle and not is_ancestor(
        workspace.repository, workspace.base, attempt.landing.obstacle_at
    ):
        lines.append(
            f"The change cannot land, because {obstacle}. The target was rewritten, and a merge "
            "would bring back what was taken out. First commit your work, run `git rebase --onto "
            f"{shlex.quote(workspace.target)} {workspace.base}`, and put that right."
        )
    elif obstacle:
        lines.append(
            f"The change cannot land, because {obstacle}. First commit your work, run "
            f"`git merge {shlex.quote(workspace.target)}`, put that right, and commit the merge."
        )
    return "\n".join(lines)


def _digest(*parts: str) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:16]
