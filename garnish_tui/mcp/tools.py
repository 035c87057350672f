"""The MCP tools. Each passes its arguments to the board, and shapes the result for the agent."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

from garnish_tui.attempts.diff import Diff, read_change
from garnish_tui.attempts.start import start
from garnish_tui.base.errors import Refusal
from garnish_tui.base.schema import Strict
from garnish_tui.base.text import without_escapes
from garnish_tui.board import ids
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing, views
from garnish_tui.board.dependencies import unknown_dependencies
from garnish_tui.board.edit import comments, lifecycle, revise
from garnish_tui.board.permissions import PersonOnly
from garnish_tui.board.verdicts import run_gates
from garnish_tui.landing.for_agent import propose
from garnish_tui.loop import attachment, briefing
from garnish_tui.mcp import arguments, paging
from garnish_tui.process.job import Job
from garnish_tui.proof.prove import prove
from garnish_tui.review import code_comments
from quests_store import rules
from quests_store.errors import InvalidQuest, QuestNotFound
from quests_store.model import Quest
from quests_store.places import anchors
from quests_store.schema import restricted_values

OUTPUT_HEAD, OUTPUT_TAIL = 2000, 4000
PATCH_CHARACTERS = 40_000
_LISTED_IF_SET = ("priority", "labels", "depends_on", "problem")

Data = dict[str, Any]


@dataclass(frozen=True)
class Call:
    board: Board
    session_id: str
    job: Job


def with_whole_ids(board: Board, given: Strict) -> Strict:
    """Every tool takes a unique ending in place of an id."""
    whole = {}
    if typed := getattr(given, "quest_id", ""):
        name = whole["quest_id"] = ids.whole_quest_id(board.folder, typed)
        if typed := getattr(given, "comment_id", ""):
            whole["comment_id"] = ids.whole_comment_id(board.folder, name, typed)
    return given.model_copy(update=whole)


def list_quests(call: Call, given: arguments.ListQuests) -> Data:
    overview, rows = listing.found(call.board, given.filter)
    roster = overview.roster
    rows = [row for row in rows if given.status in ("any", row.status)]
    about_page: Data = {}
    if given.limit or given.cursor:
        about_page["total"] = len(rows)
        rows, next_cursor = paging.page(rows, given.limit, given.cursor)
        if next_cursor:
            about_page["next_cursor"] = next_cursor
    found = []
    for row in rows:
        gates, sessions = overview.gate_states(row), roster.on(row.key, row.id)
        found.append(
            {
                "quest_id": row.id,
                "title": row.title,
                "status": row.status,
                "project": row.project,
                "gates_met": sum(gate.holds for gate in gates),
                "gates_total": len(gates),
                "open_comments": row.open_comments,
                "sessions": [each.id for each in sessions if roster.is_live(each)],
            }
            | {key: value for key in _LISTED_IF_SET if (value := getattr(row, key))}
        )
    return {"quests": found, **about_page}


def view_quest(call: Call, given: arguments.ViewQuest) -> Data:
    seen = views.view(call.board, given.quest_id)
    return {
        "quest": seen.quest.to_dict(),
        "runtime": seen.runtime(call.board.clock()),
        "anchors": [str(anchor) for anchor, _ in anchors(seen.quest)],
        "problems": [*seen.problems, *seen.warnings],
    }


def get_brief(call: Call, given: arguments.GetBrief) -> str:
    return briefing.working_brief(call.board, given.quest_id)


def get_authoring_brief(call: Call, given: arguments.GetAuthoringBrief) -> str:
    return briefing.authoring_brief()


def draft_quest(call: Call, given: arguments.DraftQuest) -> Data:
    quest = _with_arguments(Quest(id="new", status="wip"), given.model_dump(exclude_unset=True))
    _validate(quest, checks=True)
    return _saved(call.board, lifecycle.draft(call.board, quest).quest)


def revise_quest(call: Call, given: arguments.ReviseQuest) -> Data:
    base = call.board.load(given.quest_id)
    parts = given.model_dump(exclude_unset=True, exclude={"quest_id"})
    revised = _with_arguments(base, parts)
    _validate(revised.replace(comments=()), checks="gates" in parts)
    return _saved(call.board, revise.apply(call.board, given.quest_id, revised, base=base).quest)


def add_comment(call: Call, given: arguments.AddComment) -> Data:
    extra = given.model_dump(exclude_unset=True, exclude={"quest_id", "anchor", "at", "body"})
    quest = code_comments.add_comment(
        call.board, given.quest_id, given.body, given.anchor, given.at or None, **extra
    ).quest
    return _posted(quest)


def _posted(quest: Quest) -> Data:
    return {"quest_id": quest.id, "comment_id": quest.comments[-1].id, "status": "open"}


def ask_question(call: Call, given: arguments.AskQuestion) -> Data:
    return _posted(comments.ask(call.board, given.quest_id, given.body).quest)


def reply_to_comment(call: Call, given: arguments.ReplyToComment) -> Data:
    return _posted(comments.reply(call.board, given.quest_id, given.comment_id, given.body).quest)


def resolve_comment(call: Call, given: arguments.ResolveComment) -> Data:
    still_open = [c.id for c in call.board.load(given.quest_id).comments if c.status == "open"]
    try:
        quest = comments.resolve(call.board, given.quest_id, given.comment_id).quest
    except QuestNotFound as error:
        raise QuestNotFound(f"{error}; open comments: {', '.join(still_open) or 'none'}") from None
    return {"quest_id": quest.id, "comment_id": given.comment_id, "status": "resolved"}


def check_quest(call: Call, given: arguments.CheckQuest) -> Data:
    board, name = call.board, given.quest_id
    runs = run_gates.check(board, name, job=call.job, propose=propose)
    quest = board.load(name)
    gates = run_gates.states_after(board, name, quest.gates, runs)
    return {
        "quest_id": quest.id,
        "results": [_shortened(gate_state.to_result()) for gate_state in gates if gate_state.run],
        "unmet": [s.gate.name for s in gates if s.gate.type == "auto" and not s.holds],
        "unticked": [s.gate.name for s in gates if s.state == "unticked"],
    }


def prove_quest(call: Call, given: arguments.ProveQuest) -> Data:
    proved: Data = prove(call.board, given.quest_id, call.job).to_json()
    results = [*map(_shortened, proved["results"])]
    return {"quest_id": call.board.load(given.quest_id).id, **proved, "results": results}


def attach_quest(call: Call, given: arguments.AttachQuest) -> str:
    attachment.attach(call.board, given.quest_id, call.session_id)
    briefing.news(call.board, call.session_id)  # So that a hook does not repeat the brief.
    return briefing.working_brief(call.board, given.quest_id)


def start_quest(call: Call, given: arguments.StartQuest) -> Data:
    workspace, warnings = start(call.board, given.quest_id, job=call.job)
    return {
        "quest_id": call.board.load(given.quest_id).id,
        "folder": workspace.folder,
        "branch": workspace.branch if workspace.is_started else "",
        "base": workspace.base,
        "warnings": warnings,
    }


def diff_quest(call: Call, given: arguments.DiffQuest) -> Data:
    change = read_change(call.board, given.quest_id)
    patch = change.patch(*_paths_below(change, given.path))
    if (extra := len(patch) - PATCH_CHARACTERS) > 0:
        patch = f"{patch[:PATCH_CHARACTERS]}\n… {extra:,} characters cut: ask for one path …"
    return {"quest_id": call.board.load(given.quest_id).id, **change.to_json(), "patch": patch}


def _paths_below(change: Diff, path: str) -> list[str]:
    """With the old name of a renamed file, so that it shows as a rename."""
    if not path:
        return []
    if not (files := [file for file in change.files if PurePath(file.path).is_relative_to(path)]):
        raise Refusal(f"the change has nothing in {path!r}: leave out path to list its files")
    return [path, *(file.old_path for file in files if file.status == "renamed")]


def _with_arguments(quest: Quest, given: Data) -> Quest:
    """Replace each given key. An optional key that is given an empty value is removed."""
    changed = quest.replace(**given)
    old, new = restricted_values(quest), restricted_values(changed)
    if keys := {entry[0] for entry in (*old, *new) if (entry in old) != (entry in new)}:
        raise PersonOnly(f"change {' or '.join(sorted(keys))}")
    return changed.without(*(key for key in given if key in changed.extra and not given[key]))


def _validate(quest: Quest, *, checks: bool) -> None:
    """A quest file may hold a check that does not parse, but an agent is told to fix it now."""
    if found := [*rules.problems(quest), *(views.check_warnings(quest) if checks else ())]:
        raise InvalidQuest(found)


def _saved(board: Board, quest: Quest) -> Data:
    warnings = unknown_dependencies(board.folder, quest)
    return {"quest_id": quest.id, "status": quest.status} | (
        {"warnings": warnings} if warnings else {}
    )


def _shortened(result: Data) -> Data:
    output = without_escapes(str(result.get("output", "")))
    if (extra := len(output) - OUTPUT_HEAD - OUTPUT_TAIL) > 0:
        output = f"{output[:OUTPUT_HEAD]}\n… {extra:,} characters cut …\n{output[-OUTPUT_TAIL:]}"
    return result | {"output": output}


class Tool(NamedTuple):
    takes: type[Strict]
    run: Callable[[Call, Any], Data | str]
    reads_only: bool = False
    overwrites: bool = False  # It may replace what someone wrote.
    repeatable: bool = False  # A second, identical call changes nothing more.
    runs_commands: bool = False  # The project's commands may change or reach anything.


TOOLS = {
    "list_quests": Tool(arguments.ListQuests, list_quests, reads_only=True),
    "view_quest": Tool(arguments.ViewQuest, view_quest, reads_only=True),
    "get_brief": Tool(arguments.GetBrief, get_brief, reads_only=True),
    "get_authoring_brief": Tool(arguments.GetAuthoringBrief, get_authoring_brief, reads_only=True),
    "draft_quest": Tool(arguments.DraftQuest, draft_quest),
    "revise_quest": Tool(arguments.ReviseQuest, revise_quest, overwrites=True, repeatable=True),
    "add_comment": Tool(arguments.AddComment, add_comment),
    "ask_question": Tool(arguments.AskQuestion, ask_question),
    "reply_to_comment": Tool(arguments.ReplyToComment, reply_to_comment),
    "resolve_comment": Tool(arguments.ResolveComment, resolve_comment, repeatable=True),
    "check_quest": Tool(arguments.CheckQuest, check_quest, runs_commands=True),
    "attach_quest": Tool(arguments.AttachQuest, attach_quest, repeatable=True),
    "start_quest": Tool(arguments.StartQuest, start_quest, repeatable=True, runs_commands=True),
    "diff_quest": Tool(arguments.DiffQuest, diff_quest, reads_only=True),
    "prove_quest": Tool(arguments.ProveQuest, prove_quest, runs_commands=True),
}
