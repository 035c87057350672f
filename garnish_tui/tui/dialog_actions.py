"""The actions of each dialog. Key handling, hints and the key reference read these tables.

To give a dialog a key, add a row to its table and a ``do_<name>`` method to its class.
Users cannot set these keys: they have no ids, so they are free to change with their dialogs.
"""

from typing import NamedTuple


class DialogAction(NamedTuple):
    name: str  # The key runs the dialog's ``do_<name>``, which returns False to decline it.
    keys: str
    help: str
    hint: str = ""  # Its label at the bottom of the dialog. Hints follow the table's order.
    hint_keys: str = ""  # What the hint shows in place of the first key.


DialogActions = tuple[DialogAction, ...]


def _moves(hint: str = "") -> DialogActions:
    return (
        DialogAction("down", "j down", "Down", hint, "j/k"),
        DialogAction("up", "k up", "Up"),
        DialogAction("first", "g home", "To the top"),
        DialogAction("last", "G end", "To the bottom"),
    )


def _pages(hint: str = "") -> DialogActions:
    return (
        DialogAction("page_down", "pagedown ctrl+f ctrl+d space", "Scroll a page down", hint),
        DialogAction("page_up", "pageup ctrl+b ctrl+u", "Scroll a page up"),
    )


def _close(more_keys: str = "", hint: str = "close") -> DialogAction:
    return DialogAction("close", f"escape ctrl+c {more_keys}".strip(), "Close", hint)


READER: DialogActions = (*_moves("scroll"), *_pages(), _close("q ? enter"))
ANNOUNCEMENT = (
    *_moves(),
    *_pages(),
    DialogAction("close", "enter escape ctrl+c q ?", "Close", "go on"),
)
CONFIRM = (
    DialogAction("yes", "y Y enter", "Yes", "yes"),
    DialogAction("no", "n N", "No", "no"),
    *_moves(),
    *_pages(),
    _close("q ?", hint=""),
)
DECISION = (
    CONFIRM[0]._replace(help="Go ahead, if it is proven"),
    # No typed text can hold this key.
    DialogAction("override", "ctrl+o", "Go ahead though it is not proven, which is recorded"),
    DialogAction("edit", "e", "Edit the commit message"),
    DialogAction("hand_over", "L", "Hand what stands in the way to the agent"),
    *CONFIRM[1:],
)
PROOF_OFFER = (
    *CONFIRM[:1],
    DialogAction("override", "o", "Mark it done without a proof, which is recorded", "without"),
    *CONFIRM[1:],
)
DISCARD = (
    CONFIRM[0]._replace(help="Discard it", hint="discard"),
    DialogAction("whole_file", "f", "Discard all of the file's change", "whole file"),
    *CONFIRM[1:],
)
QUITTING = (
    DialogAction("no", "l enter", "Leave the agents to finish, and quit", "leave them and quit"),
    DialogAction("yes", "s", "Stop the agents, and quit", "stop them and quit"),
    *_moves(),
    _close(hint="stay"),
)
FINISHING = (
    DialogAction("yes", "s", "Stop the landings, and quit", "stop them and quit"),
    *_moves(),
    _close(hint="stay"),
)
CHOOSER = (
    *_moves("move"),
    *_pages(),
    DialogAction("choose", "enter", "Go to the selected quest", "go to"),
    _close("q ?"),
)
PICKER = (
    DialogAction("down", "down ctrl+n", "Down", "move", "↑/↓"),
    DialogAction("up", "up ctrl+p", "Up"),
    DialogAction("pick", "enter", "Pick the selected option", "pick"),
    _close(),
)

_SAVE = DialogAction("save", "enter ctrl+s", "Save", "save")
_NEW_LINE = DialogAction("new_line", "ctrl+j alt+enter shift+enter", "Start a new line", "new line")
_FIELDS = (
    DialogAction("next_field", "tab", "Next field", "next field"),
    DialogAction("previous_field", "shift+tab", "Previous field"),
    DialogAction("next_choice", "space right l", "Next choice, in a field of choices"),
    DialogAction("previous_choice", "left h", "Previous choice, in a field of choices"),
)
_CANCEL = _close(hint="cancel")._replace(help="Close without saving")

FORM: DialogActions = (_SAVE, _NEW_LINE, *_FIELDS, _CANCEL)
NEW_QUEST_FORM = (
    _SAVE,
    DialogAction("save_and_approve", "ctrl+g", "Create the quest and approve it", "and approve"),
    _NEW_LINE,
    *_FIELDS,
    _CANCEL,
)
GATE_FORM = (
    _SAVE,
    _NEW_LINE,
    *_FIELDS,
    DialogAction("try", "ctrl+t", "Try the check without saving it", "try"),
    _CANCEL,
)
COMMENT_FORM = (
    _SAVE,
    _NEW_LINE,
    DialogAction("switch_target", "tab", "Comment on the item or its list", "item or whole list"),
    _CANCEL,
)
TIMELINE = (
    *_moves("choose"),
    *_pages("scroll"),
    DialogAction(
        "restore", "enter", "Restore the revision, or open the loop's transcript", "restore"
    ),
    _close("q H"),
)
OUTPUT = (
    DialogAction("search", "/", "Search the output", "search"),
    DialogAction("next_match", "n", "Next match", "next"),
    DialogAction("previous_match", "N", "Previous match"),
    DialogAction("older", "h left", "Show the run before this one", "older"),
    DialogAction("newer", "l right", "Show the run after this one", "newer"),
    *_moves(),
    *_pages(),
    _close("q ? enter"),
)
REVIEW = (
    *_moves(),
    *_pages(),
    DialogAction("next_hunk", "]", "Next hunk, going on to the next file", "hunk"),
    DialogAction("previous_hunk", "[", "Previous hunk"),
    DialogAction("next_pointer", "p", "Next untested line, debug print or TODO", "marked line"),
    DialogAction("previous_pointer", "b", "Previous such line"),
    DialogAction("next_file", "J }", "Next file", "file"),
    DialogAction("previous_file", "K {", "Previous file"),
    DialogAction("switch_pane", "tab shift+tab", "To the list of files, and back", "files"),
    DialogAction("left", "h left", "To the old side, and then to the list"),
    DialogAction("right", "l right", "To the new side"),
    DialogAction("open", "enter", "Open the file or the fold, or else comment", "open"),
    DialogAction("more_context", "+ =", "More context, up to whole files", "context"),
    DialogAction("less_context", "-", "Less context"),
    DialogAction("side_by_side", "s", "Side by side, or in one column", "split"),
    DialogAction("hide_list", "z", "Hide or show the list beside the diff"),
    DialogAction("search", "/", "Search the change", "search"),
    DialogAction("next_match", "n", "Next match", "next match"),
    DialogAction("previous_match", "N", "Previous match"),
    DialogAction("mark", "x", "Mark the file as read and go on, or unmark it", "read"),
    DialogAction(
        "since", "i", "Show only what changed since the last review, or all", "unreviewed"
    ),
    DialogAction("select", "v V", "Start a range of lines, or drop it", "range"),
    DialogAction("comment", "m", "Comment on the line or the range, or reply", "comment"),
    DialogAction("next_comment", "c", "Next comment", "next"),
    DialogAction("previous_comment", "C", "Previous comment"),
    DialogAction("resolve", "R", "Resolve or reopen the comment", "resolve"),
    DialogAction("edit", "e E", "Open your editor at the line, or edit the comment", "edit"),
    DialogAction("discard", "D", "Discard the hunk or the file, or delete the comment", "discard"),
    DialogAction("restore", "X", "Put back something that was discarded"),
    DialogAction("undo", "u", "Undo your last change to a quest"),
    DialogAction("redo", "U ctrl+r", "Redo what you undid"),
    DialogAction("send_back", "L", "Send all comments, and loop the agent", "send back"),
    DialogAction(
        "quest", "o", "To the objective, gates and plan, where you tick; and back", "quest"
    ),
    DialogAction("prove", "P", "Prove the change", "prove"),
    DialogAction("accept", "O", "Accept a finding, with a reason", "accept"),
    DialogAction("land", "d", "Land the quest, or mark it done", "land"),
    DialogAction("next_quest", "t", "Go to the next quest that needs you", "next quest"),
    DialogAction("help", "?", "Show these keys", "help"),
    _close("q")._replace(help="Drop the range or the search, or else close"),
)
TRANSCRIPT = (
    DialogAction("choose", "tab", "Choose the next answer to a permission request", "choose"),
    DialogAction("choose_back", "shift+tab", "Choose the previous answer"),
    DialogAction("send", "enter", "Give the chosen answer, or else send the message", "send"),
    DialogAction("interrupt", "ctrl+t", "Interrupt the agent with the message", "interrupt"),
    DialogAction("fold", "ctrl+o", "Unfold or fold the brief"),
    DialogAction("up", "up", "Scroll up", "scroll", "↑/↓"),
    DialogAction("down", "down", "Scroll down"),
    DialogAction("page_up", "pageup", "Scroll a page up"),
    DialogAction("page_down", "pagedown", "Scroll a page down"),
    DialogAction("first", "home", "To the top, when the line is empty"),
    DialogAction("last", "end", "To the end, and follow it"),
    _close()._replace(help="Close; what you typed is kept"),
)
CONSOLE = (
    DialogAction("run", "enter", "Run the line"),
    DialogAction("complete", "tab", "Complete the command or path", "complete"),
    DialogAction("interrupt", "ctrl+c", "Interrupt the command, or drop the line", "interrupt"),
    DialogAction("open_web_page", "ctrl+o", "Open the mission's web page", "web page"),
    DialogAction("clear", "ctrl+l", "Clear the console"),
    DialogAction("page_down", "pagedown", "Scroll a page down"),
    DialogAction("page_up", "pageup", "Scroll a page up"),
    DialogAction("mission_down", "shift+down", "Scroll the mission and its outcomes down"),
    DialogAction("mission_up", "shift+up", "Scroll the mission and its outcomes up"),
    DialogAction("leave", "ctrl+d", "Leave the mission, when the line is empty", "leave"),
)

# The tables under their headings in the key reference.
DIALOGS: dict[str, DialogActions] = {
    "Help and evidence": READER,
    "Questions": CONFIRM,
    "Landing and marking done": DECISION,
    "Marking done without a proof": PROOF_OFFER,
    "Quitting while agents work": QUITTING,
    "Quitting while quests land": FINISHING,
    "Pickers and the palette": PICKER,
    "Forms": FORM,
    "The form for a new quest": NEW_QUEST_FORM,
    "The gate form": GATE_FORM,
    "The comment form": COMMENT_FORM,
    "A quest's history": TIMELINE,
    "A gate's output": OUTPUT,
    "The review": REVIEW,
    "Discarding in the review": DISCARD,
    "An agent's transcript": TRANSCRIPT,
    "The report, and a pack's map": CHOOSER,
    "A completed level": ANNOUNCEMENT,
    "The mission console": CONSOLE,
}
