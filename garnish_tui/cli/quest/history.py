"""Commands that show a quest's history and restore a revision."""

from datetime import UTC, datetime

import click

from garnish_tui.agents.past_loops import PastLoop
from garnish_tui.agents.sessions import Wait
from garnish_tui.base.errors import Refusal
from garnish_tui.board import trust
from garnish_tui.board.history import restore_revision
from garnish_tui.board.history.timeline import Entry, timeline
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board, past_quest_argument
from quests_store.timestamps import timestamp


@click.command(cls=Command)
@past_quest_argument
@click.option("--revision", type=int, metavar="N", help="Show this revision's diff.")
@output.width_option
def history(name: str, revision: int | None, width: int) -> None:
    """Show who changed a quest, when and how, and the loops that it has had."""
    from garnish_tui.layout.plain import sheet_text
    from garnish_tui.layout.timeline import entry_sheet, events_sheet

    board = current_board()
    past, now = timeline(board, name), board.clock()
    entries = [entry for entry in past.entries if revision in (None, entry.number)]
    if revision is not None and not entries:
        raise Refusal(f"{name} has no revision {revision}: leave out --revision to list them")
    if not output.wants_text():
        quest_id = past.last_known.id if past.last_known else past.path.stem
        loops = [*map(_loop_record, past.loops)] if revision is None else []
        revisions = [*map(_record, entries)]
        output.print_json({"quest_id": quest_id, "revisions": revisions, "loops": loops})
    elif revision is None:
        output.print_text(sheet_text(events_sheet(past.events, width, now), width))
    else:
        output.print_text(sheet_text(entry_sheet(entries[0], width, now), width))


@click.command(cls=Command)
@past_quest_argument
@click.option("--revision", type=int, metavar="N", help="As numbered by `quest history`.")
def restore(name: str, revision: int | None) -> None:
    """Bring back a deleted quest or an earlier revision.

    Without --revision, that is a deleted or broken quest's last state, and else the previous one.
    """
    board = current_board()
    change, number, reopened, copy = restore_revision.restore(
        board, timeline(board, name), revision
    )
    quest, changed = change.quest, change.before != change.after
    if reopened:
        output.warn(f"revision {number} was done, but {quest.id} has to be turned in again")
    if copy:
        output.warn(f"the broken file is kept as {copy}")
    if untrusted := trust.trust_in(board.home, change.key).untrusted(quest.gates):
        output.warn(f"not trusted until you approve: {', '.join(g.name for g in untrusted)}")
    output.report(
        {"quest_id": quest.id, "revision": number, "status": quest.status, "changed": changed},
        f"Restored {quest.id} to revision {number}." if changed else "Nothing changed.",
    )


def _loop_record(loop: PastLoop) -> dict[str, object]:
    return {
        "session": loop.session,
        "agent": loop.agent,
        "began": moment(loop.began),
        "ended": moment(loop.ended) if loop.stop else None,
        "stop": loop.stop or None,
        "summary": loop.summary,
        "turns": loop.turns,
        "seconds": round(loop.seconds, 1),
        "cost": loop.cost,
        "currency": loop.currency or None,
        "waits": [*map(wait_record, loop.waits)],
    }


def moment(seconds: float) -> str:
    return timestamp(datetime.fromtimestamp(seconds, UTC))


def wait_record(wait: Wait) -> dict[str, object]:
    return {"since": moment(wait.since), "until": moment(wait.until), "reason": wait.reason}


def _record(entry: Entry) -> dict[str, object]:
    return {
        "revision": entry.number,
        "at": timestamp(entry.when) if entry.when else None,
        "author": entry.who or None,
        "what": entry.what,
        "diff": [f"{sign} {text}".rstrip() for sign, text in entry.diff],
    }
