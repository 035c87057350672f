"""The board's actions. Key handling, footer, help, palette and the key reference read this table.

The keys of dialogs are in ``dialog_actions``.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from garnish_tui.board.receipt import receipt_of
from garnish_tui.tui import conditions as on
from garnish_tui.tui import features
from garnish_tui.tui.conditions import Condition
from garnish_tui.tui.focus import Focus

LIST, DETAIL, TRACKER = ("list",), ("detail",), ("tracker",)
QUEST = LIST + DETAIL
ANYWHERE = QUEST + TRACKER

Handler = Callable[[Any, Focus], Awaitable[None] | None]  # It is given the screen and the focus.


@dataclass(frozen=True)
class Action:
    """When several actions share a key, the first whose condition holds runs."""

    id: str  # Users set keys by this name, so it can never change.
    load_handler: Callable[[], Handler]  # Calling it imports the feature. Start-up imports none.
    keys: str
    panes: tuple[str, ...]
    help: str
    condition: Condition = on.always
    hint: str | Callable[[Focus], str] = ""  # Its label in the footer.
    hinted: Callable[[Focus], object] = lambda focus: True  # When the footer shows that label.

    def label(self, focus: Focus) -> str:
        return self.hint if isinstance(self.hint, str) else self.hint(focus)


def _is(*statuses: str) -> Callable[[Focus], bool]:
    return lambda focus: any(row.status in statuses for row in focus.targets)


def _has_landed(focus: Focus) -> bool:
    if not _is("done")(focus) or focus.quest_view.workspace.is_started:
        return False
    receipt = receipt_of(focus.quest_view.quest)
    return bool(receipt and receipt.base and receipt.target)


def _lands(focus: Focus) -> bool:
    return focus.view is not None and focus.view.workspace.lands


def _finish_word(focus: Focus) -> str:
    if focus.marked:  # Their workspaces are not read until the key is pressed.
        return "land or mark done"
    return "land" if _lands(focus) else "mark done"


def _awaits_approval(focus: Focus) -> bool:
    return _is("wip")(focus) or (_is("active")(focus) and not focus.marked)


def _awaits_proof(focus: Focus) -> bool:
    is_due = focus.quest_view.proof_state in ("none", "stale", "failed")
    return is_due and focus.has_change and not focus.running


def _awaits_kind(focus: Focus) -> bool:
    view = focus.quest_view
    return view.proof_state == "findings" and bool(view.attempt.proof.offered_kind)


def _tick_word(focus: Focus) -> str:
    states = focus.quest_view.gate_states
    return "untick" if any(s.gate == focus.element and s.holds for s in states) else "tick"


def _has_running_loop(focus: Focus) -> bool:
    sessions = focus.view.sessions if focus.view else ()
    return any(session.pid and session.loop and not session.loop.stop for session in sessions)


def _may_finish(focus: Focus) -> bool:
    """A quest with no change to land gets the hint only when that is its next step."""
    if focus.marked:
        return _is("active")(focus)
    is_asking = focus.row is not None and focus.row.question
    return _lands(focus) and not (is_asking or _has_running_loop(focus))


def _is_being_written(focus: Focus) -> bool:
    return focus.pane == "detail" or _is("wip")(focus)


def _is_open(focus: Focus) -> bool:
    return focus.pack_quest.standing == "open" and not focus.pack_quest.quest.mission


def _is_mission(focus: Focus) -> bool:
    return not on.mission(focus)


def _has_toggle(focus: Focus) -> bool:
    return _is_open(focus) and any(check.gate.type == "toggle" for check in focus.pack_quest.checks)


# fmt: off
GROUPS: dict[str, tuple[Action, ...]] = {
    "Gates": (
        Action("gates.toggle", lambda: features.gates.toggle, "space x enter", DETAIL,
               "Tick or untick the gate", on.toggle, _tick_word),
        Action("gates.output", lambda: features.gates.output, "enter", DETAIL,
               "Show the gate's evidence and output", on.auto_gate, "output"),
        Action("gates.cancel", lambda: features.gates.cancel, "C", QUEST,
               "Cancel the running check or proof", on.running, "cancel"),
        Action("gates.check", lambda: features.gates.check, "c", QUEST, "Check: run the gates",
               on.checkable, "check", lambda focus: not focus.running),
        Action("gates.watch", lambda: features.gates.watch, "W", QUEST,
               "Watch: check whenever files change, or stop", on.checkable),
        Action("gates.folder", lambda: features.gates.folder, "F", QUEST,
               "Set the folder that the project's gates run in", on.quest),
    ),
    "Changes": (
        Action("changes.start", lambda: features.changes.start, "B", QUEST,
               "Start the quest in a branch and workspace of its own", on.startable, "start",
               lambda focus: not focus.running),
        Action("changes.review", lambda: features.review.review, "f", QUEST,
               "Review the quest's change", on.quest, "review",
               lambda focus: focus.has_change or _has_landed(focus)),
        Action("changes.review_file", lambda: features.review.review_file, "enter", DETAIL,
               "Review the change, from this file", on.changed_file),
        Action("changes.shell", lambda: features.changes.shell, "!", QUEST,
               "Open a shell in the quest's workspace", on.quest),
        Action("changes.abandon", lambda: features.changes.abandon, "ctrl+x", QUEST,
               "Abandon the workspace; its work stays on its branch", on.started),
        Action("changes.revert", lambda: features.revert.revert, "Z", QUEST,
               "Take the landing back, and work on its change again", on.done, "revert",
               _has_landed),
    ),
    "Proof": (
        Action("proof.prove", lambda: features.proof.prove, "P", QUEST,
               "Prove the change in a clean checkout, against its base", on.quest, "prove",
               _awaits_proof),
        Action("proof.show_finding", lambda: features.proof.show_finding, "enter", DETAIL,
               "Review the change where the finding is", on.finding, "show"),
        Action("triage.kind", lambda: features.triage.kind, "=", QUEST,
               "Set the kind, which says whether a gate must be red before", on.quest, "kind",
               _awaits_kind),
        Action("proof.accept", lambda: features.proof.accept, "O", QUEST,
               "Accept the finding, with a reason", on.open_finding, "accept"),
        Action("proof.challenge", lambda: features.challenge.challenge, "I", QUEST,
               "Have a second agent look for a failing test", on.quest),
    ),
    "Editing": (
        Action("elements.edit", lambda: features.elements.edit, "e", QUEST,
               "Edit the focused element", on.editable, "edit", _is_being_written),
        Action("elements.add", lambda: features.elements.add, "i", QUEST,
               "Add a gate, link or block after the cursor", on.quest, "add", _is("wip")),
        Action("elements.remove", lambda: features.elements.remove, "D", DETAIL,
               "Remove the element", on.movable),
        Action("elements.move_down", lambda: features.elements.move_down, "J", DETAIL,
               "Move the element down", on.movable),
        Action("elements.move_up", lambda: features.elements.move_up, "K", DETAIL,
               "Move the element up", on.movable),
    ),
    "Comments": (
        Action("comments.reply", lambda: features.comments.reply, "m", DETAIL,
               "Reply to the comment, or answer the question", on.comment, "reply"),
        Action("comments.resolve", lambda: features.comments.resolve, "R", DETAIL,
               "Resolve or reopen the comment", on.comment, "resolve"),
        Action("comments.edit", lambda: features.comments.edit, "e", DETAIL, "Edit the comment",
               on.comment, "edit"),
        Action("comments.delete", lambda: features.comments.delete, "D", DETAIL,
               "Delete the comment", on.comment, "delete"),
        Action("comments.add", lambda: features.comments.add, "m", QUEST,
               "Comment on the focused element", on.quest, "comment"),
        Action("comments.show_resolved", lambda: features.comments.show_resolved, "z", QUEST,
               "Show or hide resolved comments"),
    ),
    "Quests": (
        Action("quests.approve", lambda: features.quests.approve, "a", QUEST,
               "Approve the quest and trust its commands", on.or_marked(on.approvable), "approve",
               _awaits_approval),
        Action("quests.turn_in", lambda: features.landing.turn_in, "d", QUEST,
               "Land the quest, or mark it done if it has no change", on.or_marked(on.finishable),
               _finish_word, _may_finish),
        Action("quests.withdraw", lambda: features.quests.withdraw, "w", QUEST,
               "Withdraw the quest to the drafts",
               on.or_marked(on.status_is_not("wip", "It is a draft already."))),
        Action("quests.recheck", lambda: features.recheck.recheck, "R", QUEST,
               "Check every done quest again, on today's target", on.done, "check again",
               lambda focus: not focus.running),
        Action("quests.new", lambda: features.new_quest.new, "n", ANYWHERE, "New quest", hint="new",
               hinted=lambda focus: focus.pane == "list" and not _is_mission(focus)),
        Action("quests.from_plan", lambda: features.new_quest.from_plan, "ctrl+n", ANYWHERE,
               "New quests from a plan in Markdown"),
        Action("quests.edit", lambda: features.quests.edit, "E", QUEST,
               "Edit the whole quest in $EDITOR", on.file),
        Action("quests.delete", lambda: features.quests.delete, "x", LIST, "Delete the quest",
               on.quest),
        Action("quests.open_link", lambda: features.quests.open_link, "o enter", DETAIL,
               "Open the link", on.link, "open link"),
        Action("quests.open_page", lambda: features.quests.open_page, "o", QUEST,
               "Open the quest's page in a browser", on.quest),
        Action("quests.copy_id", lambda: features.quests.copy_id, "y", QUEST, "Copy the quest's id",
               on.quest),
    ),
    "History": (
        Action("history.undo", lambda: features.history.undo, "u", ANYWHERE,
               "Undo your last change", hint="undo", hinted=lambda focus: focus.view),
        Action("history.redo", lambda: features.history.redo, "U ctrl+r", ANYWHERE,
               "Redo what you undid"),
        Action("history.show", lambda: features.history.show, "H", QUEST,
               "Show the quest's history, and restore from it", on.file),
        Action("history.deleted", lambda: features.history.deleted, "X", ANYWHERE,
               "Find and restore a deleted quest"),
    ),
    "Finding and sorting": (
        Action("finding.search", lambda: features.search.search, "/", ANYWHERE,
               "Search and filter"),
        Action("finding.clear", lambda: features.search.clear, "escape", LIST,
               "Drop the marks, or else the search", on.narrowed, "clear"),
        Action("finding.project", lambda: features.search.this_project, ".", ANYWHERE,
               "Show only the project that the board was opened in, or all"),
        Action("finding.sort", lambda: features.search.sort, "s", QUEST,
               "Sort by id, priority or recent change"),
        Action("finding.mark", lambda: features.search.mark, "space v", LIST,
               "Mark the quest, to change several at once", on.quest),
        Action("finding.mark_all", lambda: features.search.mark_all, "V", LIST,
               "Mark every quest in the list", on.file),
        Action("triage.priority", lambda: features.triage.priority, "p", QUEST, "Set the priority",
               on.or_marked(on.quest), "priority", lambda focus: focus.marked),
        Action("triage.labels", lambda: features.triage.labels, "#", QUEST, "Change the labels",
               on.or_marked(on.quest), "labels", lambda focus: focus.marked),
        Action("triage.depend", lambda: features.triage.depend, "b", QUEST,
               "Add or remove a quest that blocks this one", on.quest),
        Action("move.follow", lambda: features.navigation.go_to_dependency, "enter", DETAIL,
               "Go to the dependency", on.dependency, "go to"),
    ),
    "Agents": (
        Action("agents.loop", lambda: features.agents.loop, "L", QUEST,
               "Have your agent work on the quest, or stop it", on.workable,
               lambda focus: "stop agent" if _has_running_loop(focus) else "run agent"),
        Action("agents.transcript", lambda: features.transcript.show, "A", ANYWHERE,
               "Follow the agent, talk to it, and answer its requests", on.quest_or_entry,
               "follow agent", _has_running_loop),
        Action("agents.queue", lambda: features.agents.queue, "Q", ANYWHERE,
               "Switch the queue, which gives ready quests to your agent", hint="queue",
               hinted=_is("active")),
        Action("agents.report", lambda: features.report.show, "$", ANYWHERE,
               "Show the night's report: what agents did, and its cost"),
        Action("agents.copy_brief", lambda: features.agents.copy_brief, "Y", QUEST,
               "Copy the brief for an agent", on.quest),
    ),
    "Packs": (
        Action("missions.play", lambda: features.missions.play, "enter", QUEST, "Play the mission",
               on.mission, "play"),
        Action("packs.confirm", lambda: features.packs.confirm, "space x", QUEST,
               "Tick what only you can confirm", on.pack_quest, "confirm", _has_toggle),
        Action("packs.evidence", lambda: features.packs.evidence, "enter", DETAIL,
               "Show what the check found", on.pack_check, "evidence"),
        Action("packs.check", lambda: features.packs.check, "c", QUEST, "Check the pack quest now",
               on.pack_quest, "check", _is_open),
        Action("packs.hint", lambda: features.packs.hint, "H", QUEST, "Open the next hint",
               on.pack_quest, "hint",
               lambda focus: _is_open(focus) and focus.pack_quest.quest.hints),
        Action("packs.map", lambda: features.packs.map, "M", QUEST, "Show the pack's map",
               on.pack_quest, "map"),
        Action("packs.folder", lambda: features.packs.folder, "F", QUEST,
               "Choose the folder that the pack checks", on.pack_quest),
    ),
    "Moving": (
        Action("move.down", lambda: features.navigation.down, "j down", ANYWHERE, "Down"),
        Action("move.up", lambda: features.navigation.up, "k up", ANYWHERE, "Up"),
        Action("move.into_detail", lambda: features.navigation.into_detail, "l right enter", LIST,
               "Enter the quest", on.stop, "open"),
        Action("move.jump", lambda: features.navigation.go_to_tracker_entry, "enter l right",
               TRACKER, "Go to the entry's quest", on.stop, "go to"),
        Action("move.back", lambda: features.navigation.back, "h left escape", DETAIL + TRACKER,
               "Back to the list", hint="back"),
        Action("move.tracker", lambda: features.navigation.tracker, "t", ANYWHERE,
               "To the tracker and back", hint="tracker",
               hinted=lambda focus: focus.pane == "list"),
        Action("move.next_tab", lambda: features.navigation.next_tab, "tab", ANYWHERE, "Next tab",
               hint="next tab", hinted=lambda focus: focus.pane == "list"),
        Action("move.previous_tab", lambda: features.navigation.previous_tab, "shift+tab", ANYWHERE,
               "Previous tab"),
        Action("move.first", lambda: features.navigation.first, "g home", ANYWHERE, "To the top"),
        Action("move.last", lambda: features.navigation.last, "G end", ANYWHERE, "To the bottom"),
        Action("move.leap_down", lambda: features.navigation.ten_down, "ctrl+d", ANYWHERE,
               "Ten down"),
        Action("move.leap_up", lambda: features.navigation.ten_up, "ctrl+u", ANYWHERE, "Ten up"),
        Action("move.page_down", lambda: features.navigation.page_down, "pagedown ctrl+f", ANYWHERE,
               "Scroll the quest down"),
        Action("move.page_up", lambda: features.navigation.page_up, "pageup ctrl+b", ANYWHERE,
               "Scroll the quest up"),
    ),
    "Board": (
        Action("board.help", lambda: features.board.help, "?", ANYWHERE, "Help"),
        Action("board.palette", lambda: features.board.palette, "ctrl+p :", ANYWHERE,
               "Command palette"),
        Action("board.theme", lambda: features.board.theme, "T", ANYWHERE,
               "Next theme: dark, light, terminal"),
        Action("sync.now", lambda: features.sync.now, "S", ANYWHERE,
               "Sync with the other machines"),
        Action("board.reload", lambda: features.board.reload, "r", ANYWHERE, "Reload"),
        Action("board.suspend", lambda: features.terminal.suspend, "ctrl+z", ANYWHERE,
               "Suspend to the shell, until fg"),
        Action("board.quit", lambda: features.board.quit, "q ctrl+c", ANYWHERE, "Quit"),
    ),
}
# fmt: on

ACTIONS = {action.id: action for group in GROUPS.values() for action in group}
