"""Commands that show quests."""

from collections.abc import Iterator
from itertools import groupby

import click

from garnish_tui.base import desktop
from garnish_tui.base.text import counted, one_line
from garnish_tui.board.catalog import listing, views
from garnish_tui.board.catalog.overview import Overview
from garnish_tui.board.catalog.rows import Row
from garnish_tui.board.edit import lifecycle
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, chosen_format, current_board, quest_argument
from quests_store import rules
from quests_store.grades import GRADES

_MARKS = {"active": "◆", "wip": "○", "done": "●"}


@click.command(cls=Command)
@output.width_option
@click.option(
    "--filter", "query", default="", metavar="QUERY", help="Such as 'label:ui is:ready -cache'."
)
@click.option(
    "--compact", is_flag=True, help="Print one line for each quest, with its gates' states."
)
def ls(width: int, query: str, compact: bool) -> None:
    """List the quests."""
    if compact and chosen_format() == "json":
        raise click.UsageError("--compact prints text, so it cannot go with --json")
    board = current_board()
    if compact or output.wants_text():
        overview, rows = listing.found(board, query)
        readable = [row for row in rows if not row.broken]
        if not readable:
            first = "No quests yet. Draft one with `garnish quest new --title TITLE`."
            output.print_text("No quest matches." if overview.rows else first)
        elif compact:
            output.print_text("\n".join(_compact_line(overview, row) for row in readable))
        else:
            output.print_text("\n".join(_list_lines(overview, readable, width)))
        unreadable = [row.problem for row in rows if row.broken]
        invalid = [row.id for row in rows if row.problem and not row.broken]
    else:
        found, unreadable = listing.whole_quests(board, query)
        output.print_json(
            {"quests": [quest.to_dict() | {"grade": grade} for quest, grade in found]}
        )
        invalid = [quest.id for quest, _ in found if rules.problems(quest)]
    for reason in sorted(unreadable):
        output.warn(reason)
    for quest_id in sorted(invalid):
        output.warn(f"{quest_id} is invalid: `garnish quest validate` says why")


@click.command(cls=Command)
@quest_argument
@output.width_option
@click.option("--markdown", is_flag=True, help="Print Markdown, with the evidence for each gate.")
def view(name: str, width: int, markdown: bool) -> None:
    """Show a quest and where its gates stand."""
    board = current_board()
    seen = views.view(board, name)
    if markdown:
        from garnish_tui.layout.to_markdown import quest_markdown

        output.print_text(quest_markdown(seen))
    elif output.wants_text():
        from garnish_tui.attempts.diff import changed_files
        from garnish_tui.layout.plain import quest_text

        files = changed_files(board, seen.key, seen.workspace)
        output.print_text(quest_text(seen, width, board.clock(), files).rstrip("\n"))
    else:
        output.print_json({"quest": seen.quest.to_dict(), "runtime": seen.runtime(board.clock())})


@click.command(cls=Command)
@quest_argument
def validate(name: str) -> None:
    """Report every rule that a quest breaks."""
    quest = current_board().load(name)
    for warning in (*views.check_warnings(quest), *views.check_cautions(quest)):
        output.warn(warning)
    rules.validate(quest)
    output.report({"quest_id": quest.id, "valid": True}, f"{quest.id} is valid.")


@click.command("open", cls=Command)
@quest_argument
@click.option("--browser", is_flag=True, help="Show the page in your browser too.")
def open_page(name: str, browser: bool) -> None:
    """Rebuild a quest's page and print its path."""
    board = current_board()
    path = lifecycle.page(board, name)
    if chosen_format() == "json":
        output.print_json({"quest_id": board.load(name).id, "path": str(path)})
    else:  # Print only the path even when piped, for "$(garnish quest open ID)".
        output.print_text(str(path))
    if browser:
        desktop.open_page(path)


def _list_lines(overview: Overview, rows: list[Row], width: int) -> Iterator[str]:
    from garnish_tui.layout.marks import CONNECTOR

    rows = sorted(rows, key=lambda r: (not r.project, r.project))
    shown = {row.key for row in rows}
    for position, (project, members) in enumerate(groupby(rows, lambda row: row.project)):
        if position:
            yield ""
        yield _truncated(project or "Unsorted", width)
        for row in members:
            is_under = overview.rows.listing(row.status).under.get(row.key) in shown
            lead = f"  {CONNECTOR * is_under}{_MARKS[row.status]} "
            yield _truncated(f"{lead}{row.title}", width)
            yield _truncated(f"{' ' * len(lead)}{' · '.join(_details(overview, row))}", width)


def _compact_line(overview: Overview, row: Row) -> str:
    """Nothing is cut to a width, because an agent needs whole ids and gate names."""
    project = row.project and f"project {row.project}"
    about = [_status(row), *_grade(overview, row), project, *_notes(overview, row, compact=True)]
    gates = ", ".join(f"{each.gate.name}={each.state}" for each in overview.gate_states(row))
    parts = (row.id, row.title, ", ".join(filter(None, about)), gates or "no gates")
    return " | ".join(map(one_line, parts))


def _status(row: Row) -> str:
    return "draft" if row.status == "wip" else row.status


def _details(overview: Overview, row: Row) -> Iterator[str]:
    yield row.id
    yield _status(row)
    if gates := overview.gate_states(row):
        yield f"{sum(gate.holds for gate in gates)}/{len(gates)} gates"
    yield from _grade(overview, row)
    yield from _notes(overview, row)


def _grade(overview: Overview, row: Row) -> Iterator[str]:
    """Nothing for a quest that has yet to be judged."""
    from garnish_tui.layout import marks

    if row.turned_in:
        mark, _ = marks.bare(marks.turned_in(row.turned_in, overview.is_receipt_verified(row)))
        yield f"{mark} {GRADES[row.turned_in].label if row.turned_in in GRADES else row.turned_in}"
    elif overview.attempt(row).proof.commit and (standing := overview.standing(row)).proof:
        yield f"{GRADES[standing.grade].mark} {GRADES[standing.grade].label}"


def _notes(overview: Overview, row: Row, *, compact: bool = False) -> Iterator[str]:
    from garnish_tui.layout import marks

    if overview.is_unlanded(row):
        yield "not landed"
    dependencies = overview.dependencies(row) if row.status != "done" else []
    if compact and any(other.blocks for other in dependencies):
        yield "blocked"  # Programs look for this word.
    elif footing := marks.footing(dependencies, lambda other: other.id):
        yield footing[0]
    if row.priority:
        yield f"{row.priority} priority"
    yield from (f"#{label}" for label in row.labels)
    if row.open_comments:
        yield counted(row.open_comments, "open comment")
    if row.unsent_comments:
        yield counted(row.unsent_comments, "unsent comment")


def _truncated(text: str, width: int) -> str:
    from rich.cells import cell_len, set_cell_size

    line = one_line(text)
    return line if cell_len(line) <= width else f"{set_cell_size(line, width - 1)}…"
