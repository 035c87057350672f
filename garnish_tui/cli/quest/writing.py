"""Commands that write a quest's content."""

from collections.abc import Iterator, Sequence

import click

from garnish_tui.base import desktop
from garnish_tui.base.sources import read_text
from garnish_tui.base.text import listed, one_line
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.dependencies import unknown_dependencies
from garnish_tui.board.edit import elements, external_editor, lifecycle, new_quest, revise
from garnish_tui.board.workspaces import PROJECT_FILE
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board, quest_argument
from garnish_tui.cli.terminal import require_terminal
from garnish_tui.git.checkouts import checkout_of
from quests_store import comments
from quests_store.codec import loads
from quests_store.folder import Change
from quests_store.model import KINDS, Quest
from quests_store.triage import dependencies_of, kind_of


@click.command(cls=Command)
@click.option("--title", default="", help="By default, the id.")
@click.option("--summary", default="", help="What is true once it is done.")
@click.option(
    "--gate", "checks", multiple=True, metavar="COMMAND", help="A command or check. Repeatable."
)
@click.option("--kind", metavar="KIND", help=f"{', '.join(KINDS)} or none. By default, a guess.")
@click.option("--from", "source", metavar="FILE", help="A Markdown plan or JSON; - is stdin.")
@click.option("--split", is_flag=True, help="With --from: a quest for each task section.")
def new(
    title: str,
    summary: str,
    checks: tuple[str, ...],
    kind: str | None,
    source: str | None,
    split: bool,
) -> None:
    """Draft a quest in the current project."""
    board = current_board()
    if checks and source is not None and not split:
        raise click.UsageError("--gate does not go with --from: put the gates in the file")
    if split and source is None:
        raise click.UsageError("--split needs a plan: add --from FILE")
    if kind is not None:
        kind = new_quest.typed_kind(kind)
    if source is None:
        change = lifecycle.new(board, title, summary, gates=new_quest.gates_from(checks), kind=kind)
        for warning in views.check_warnings(change.quest):
            output.warn(warning)
        next_step = "Fill it in with `garnish quest edit"
        if checks:
            next_step = "Approve it with `garnish quest approve"
    else:
        from garnish_tui.importers.markdown.plans import draft_from

        text = read_text(source)
        gates = new_quest.gates_from(checks or _project_gates(board)) if split else []
        changes, warnings = draft_from(
            board, text, source, title, summary, kind=kind, split=split, gates=gates
        )
        for warning in (*warnings, *(w for c in changes for w in _warnings(board, c.quest))):
            output.warn(warning)
        if split:
            _report_parts(changes)
            return
        (change,) = changes
        next_step = "Read it with `garnish quest view"
    quest = change.quest
    named = f"{quest.id} ({kind})" if (kind := kind_of(quest)) else quest.id
    output.report(_drafted(change), f"Drafted {named}. {next_step} {quest.id}`.")


def _drafted(change: Change) -> dict[str, str]:
    quest = change.quest
    facts = {"quest_id": quest.id, "path": str(change.path), "status": "wip", "title": quest.title}
    return facts | ({"project": quest.project} if quest.project else {})


def _project_gates(board: Board) -> Sequence[str]:
    from garnish_tui.attempts.recognise import recognise

    if not (top := checkout_of(board.cwd)):
        return ()
    found = recognise(top)
    if found.setup and not (top / PROJECT_FILE).exists():
        output.warn(f"a new workspace may need `setup: {found.setup}` in {PROJECT_FILE}")
    return found.gates


def _report_parts(changes: list[Change]) -> None:
    numbers = {each.quest.id: str(number) for number, each in enumerate(changes, 1)}

    def line(quest: Quest) -> str:
        blockers = [numbers.get(name, name) for name in dependencies_of(quest)]
        after = f"after {', '.join(blockers)}" if blockers else "first"
        return f"  {numbers[quest.id]:>2}. {quest.id} ({after})  {quest.title}"

    checks = [{gate.check for gate in each.quest.gates if gate.check} for each in changes]
    shared = sorted(set.intersection(*checks))
    output.report(
        {"quests": [_drafted(each) for each in changes]},
        f"Drafted {len(changes)} quests{f', each gated by {listed(shared)}' if shared else ''}.",
        *(line(each.quest) for each in changes),
    )


@click.command("kind", cls=Command)
@quest_argument
@click.argument("kind")
def set_kind(name: str, kind: str) -> None:
    """Set a quest's kind: fix, feature, refactor, docs, tests, chore or none."""
    quest = elements.set_kind(current_board(), name, new_quest.typed_kind(kind)).quest
    output.report({"quest_id": quest.id, "kind": kind_of(quest)}, new_quest.kind_words(quest))


@click.command(cls=Command)
@quest_argument
def edit(name: str) -> None:
    """Edit a quest's JSON in $VISUAL or $EDITOR."""
    require_terminal("editing", "in a script, use `garnish quest apply ID --file PATH`")
    board = current_board()
    try:
        change = external_editor.edit(board, name, desktop.run_editor)
    except desktop.EditorDidNotWait as hint:
        change = None
        output.warn(str(hint))
    quest = change.quest if change else board.load(name)
    for warning in (*_reopening(change), *_warnings(board, quest)):
        output.warn(warning)
    output.report(
        {"quest_id": quest.id, "changed": change is not None},
        f"Saved {quest.id}." if change else f"{quest.id} is unchanged.",
    )


@click.command(cls=Command)
@quest_argument
@click.option("--file", required=True, metavar="PATH", help="The quest's JSON; - is stdin.")
def apply(name: str, file: str) -> None:
    """Replace a quest's content, keeping its status."""
    board, revised = current_board(), loads(read_text(file))
    change = revise.apply(board, name, revised)
    left_out = _comments_left_out(board, change, revised)
    for warning in (*left_out, *_reopening(change), *_warnings(board, change.quest)):
        output.warn(warning)
    output.report(
        {"quest_id": change.quest.id, "path": str(change.path)}, f"Saved {change.quest.id}."
    )


def _warnings(board: Board, quest: Quest) -> list[str]:
    return [*views.check_warnings(quest), *unknown_dependencies(board.folder, quest)]


def _reopening(change: Change | None) -> Iterator[str]:
    if change and change.before and change.before.status != change.quest.status:
        yield f"{change.quest.id} was done, and is active again: it has a gate that nobody proved"


def _comments_left_out(board: Board, change: Change, revised: Quest) -> Iterator[str]:
    """Say what became of each stored comment that the file lacks."""
    assert change.before is not None
    name, dropped = change.quest.id, comments.missing(change.before, change.quest)
    for comment in comments.missing(board.visible(change.before), revised):
        said = f"{comment.id} by {comment.author or 'someone'}, “{one_line(comment.body)}”"
        if comment not in dropped:
            way = f"`garnish quest comment delete {name} {comment.id}` removes it"
            yield f"kept {said}, which may be newer than your file: {way}"
        else:
            past = board.folder.history(change.key).newest_first()
            number = next(each.number for each in past if each.quest == change.before)
            way = f"`garnish quest restore {name} --revision {number}` takes this apply back"
            yield f"removed {said}, which your file lacks: {way}"
