"""When an action can run. A condition returns the reason why it cannot, or "" if it can."""

from collections.abc import Callable

from garnish_tui.board.dependencies import Dependency
from garnish_tui.layout.change import ChangedPath
from garnish_tui.tui.focus import Focus
from quests_store.model import Comment, Gate, Related

Condition = Callable[[Focus], str]


def always(focus: Focus) -> str:
    return ""


def file(focus: Focus) -> str:
    if focus.pack_view:
        return "That is for quests of the board, not of a pack."
    return "" if focus.row else "No quest is selected."


def pack_quest(focus: Focus) -> str:
    return "" if focus.pack_view else "That is for the Packs tab."


def mission(focus: Focus) -> str:
    return "" if focus.pack_view and focus.pack_view.quest.mission else "Move to a mission first."


def pack_check(focus: Focus) -> str:
    on_check = getattr(focus.stop, "section", "") == "check"
    return pack_quest(focus) or ("" if on_check else "Move to a check first.")


def dependency(focus: Focus) -> str:
    return "" if isinstance(focus.stop, Dependency) else "Move to a dependency first."


def quest(focus: Focus) -> str:
    return file(focus) or ("" if focus.view else "This file cannot be read: repair it first.")


def editable(focus: Focus) -> str:
    """Broken files are editable, in $EDITOR. Comments have their own action."""
    return file(focus) or (
        "Move off the comment first." if focus.place.section == "comments" else ""
    )


def stop(focus: Focus) -> str:
    return "" if focus.stop is not None else "There is nothing here."


def quest_or_entry(focus: Focus) -> str:
    return stop(focus) if focus.pane == "tracker" else quest(focus)


def when(test: Callable[[Focus], object], otherwise: str) -> Condition:
    return lambda focus: quest(focus) or ("" if test(focus) else otherwise)


def or_marked(condition: Condition) -> Condition:
    return lambda focus: "" if focus.marked else condition(focus)


def narrowed(focus: Focus) -> str:
    return "" if focus.narrowed else "Nothing is marked or searched for."


def status_is_not(status: str, otherwise: str) -> Condition:
    return when(lambda focus: focus.quest_view.quest.status != status, otherwise)


def _gate_type(focus: Focus) -> str:
    return focus.element.type if isinstance(focus.element, Gate) else ""


toggle = when(lambda focus: _gate_type(focus) == "toggle", "Only a [ ] gate can be ticked by hand.")
auto_gate = when(lambda focus: _gate_type(focus) == "auto", "Move to an auto gate first.")
comment = when(lambda focus: isinstance(focus.element, Comment), "Move to a comment first.")
link = when(
    lambda focus: isinstance(focus.element, Related) and focus.element.url, "Move to a link first."
)
movable = when(
    lambda focus: focus.place.section in ("gates", "related", "body"),
    "Move to a gate, a link or a part of the plan first.",
)
checkable = when(
    lambda focus: any(gate.type == "auto" for gate in focus.quest_view.quest.gates),
    "This quest has no auto gates.",
)
running = when(lambda focus: focus.running, "Nothing is running for this quest.")
approvable = when(
    lambda focus: (
        focus.quest_view.quest.status != "active"
        or focus.quest_view.drift
        or focus.quest_view.untrusted
    ),
    "It is active already.",
)
workable = when(
    lambda focus: focus.quest_view.quest.status == "active" and not checkable(focus),
    "A loop needs an active quest with an auto gate.",
)
done = when(lambda focus: focus.quest_view.quest.status == "done", "That is for the Done tab.")
started = when(lambda focus: focus.quest_view.workspace.is_started, "It has not been started.")
changed_file = when(
    lambda focus: isinstance(focus.stop, ChangedPath), "Move to a changed file first."
)
finishable = when(
    lambda focus: focus.quest_view.quest.status != "done" or focus.quest_view.workspace.lands,
    "It is done already.",
)


finding = when(lambda focus: focus.finding, "Move to a finding first.")


def open_finding(focus: Focus) -> str:
    if reason := quest(focus):
        return reason
    view = focus.quest_view
    waiting = view.attempt.proof.open_findings
    if focus.finding:
        return "" if focus.finding in waiting else "It is accepted already."
    if not waiting or view.quest.status == "done":
        return "No finding is open."
    return "The proof is out of date: prove it again." if view.proof_state == "stale" else ""


def startable(focus: Focus) -> str:
    if reason := quest(focus):
        return reason
    view = focus.quest_view
    if view.quest.status != "active":
        return "Only an active quest can be started."
    is_there = view.code is None or view.code.folder in ("", view.workspace.folder)
    return "It is started already." if view.workspace.state == "ready" and is_there else ""
