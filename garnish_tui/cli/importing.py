"""``garnish import``."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from garnish_tui.base.errors import Refusal
from garnish_tui.base.sources import read_text
from garnish_tui.base.text import counted, listed, one_line
from garnish_tui.cli import output
from garnish_tui.cli.options import Group, current_board
from garnish_tui.importers.trackers.backlog import read_backlog
from garnish_tui.importers.trackers.beads import read_beads
from garnish_tui.importers.trackers.github import read_github
from garnish_tui.importers.trackers.importing import Report, import_tasks
from garnish_tui.importers.trackers.json_files import JsonFile
from garnish_tui.importers.trackers.model import Export, Progress
from garnish_tui.importers.trackers.taskmaster import read_taskmaster
from garnish_tui.learn.campaign.progress.ranks import achievement_title
from garnish_tui.learn.opsquest import ImportedProgress, import_profile
from quests_store import timestamps

_dry_run = click.option(
    "--dry-run", is_flag=True, help="Say what would be imported, and change nothing."
)


@click.group("import", cls=Group)
def command() -> None:
    """Bring in quests or progress from another tool."""


@command.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@_dry_run
def backlog(folder: Path, dry_run: bool) -> int:
    """Import a Backlog.md project. DIR is the project or its backlog folder.

    A second run adds only the tasks that are new. Exits with 1 if a file could not be read.
    """
    return _import(lambda now, progress: read_backlog(folder, now, progress), dry_run)


@command.command()
@click.argument("file", type=click.Path())
@_dry_run
def beads(file: str, dry_run: bool) -> int:
    """Import Beads issues. FILE is .beads/issues.jsonl, or - for the output of `bd export`.

    A second run adds only the issues that are new. Exits with 1 if one could not be read.
    """
    return _import_file(read_beads, file, ".beads/issues.jsonl", dry_run)


@command.command()
@click.argument("file", type=click.Path())
@_dry_run
def taskmaster(file: str, dry_run: bool) -> int:
    """Import Task Master's tasks. FILE is .taskmaster/tasks/tasks.json.

    A second run adds only the tasks that are new. Exits with 1 if one could not be read.
    """
    return _import_file(read_taskmaster, file, ".taskmaster/tasks/tasks.json", dry_run)


@command.command()
@click.argument("file", type=click.Path())
@_dry_run
def github(file: str, dry_run: bool) -> int:
    """Import GitHub issues. FILE is the JSON of `gh issue list`, or - for standard input.

    Ask gh for --json number,title,body,state,labels,url,createdAt,comments. A second run adds only
    the issues that are new. Exits with 1 if one could not be read.
    """
    return _import_file(read_github, file, "", dry_run)


def _import_file(
    reader: Callable[[JsonFile], Export], source: str, usual_path: str, dry_run: bool
) -> int:
    """A project's folder stands for the tracker's file at its ``usual_path``."""
    if source != "-" and Path(source).is_dir():
        source = str(Path(source, usual_path))

    def read(now: str, _: Progress) -> Export:
        file = JsonFile(source, read_text(source), current_board().cwd, now)
        try:
            return reader(file)
        except Refusal as error:
            raise Refusal(f"{file.name}: {error}") from None

    return _import(read, dry_run)


def _import(read: Callable[[str, Progress], Export], dry_run: bool) -> int:
    board = current_board()
    board.person_only("import quests")
    with _progress() as progress:
        export = read(timestamps.timestamp(board.clock()), progress)
        report = import_tasks(board, export, dry_run=dry_run, progress=progress)
    for warning in report.warnings:
        output.warn(warning)
    for place, reason in report.unreadable:
        output.warn(f"{', '.join(filter(None, place))} was not imported: {reason}")
    if output.wants_text():
        output.print_text("\n".join(map(one_line, _report_lines(report, dry_run))))
    else:
        added = [{"quest_id": q.id, "title": q.title, "status": q.status} for q in report.added]
        failed = [
            {"path": place.path, "reason": f"{place.part}: {why}" if place.part else why}
            for place, why in report.unreadable
        ]
        output.print_json(
            {"dry_run": dry_run, "added": added, "skipped": report.skipped, "unreadable": failed}
        )
    return 1 if report.unreadable else 0


@command.command()
@click.argument("file", required=False, metavar="[FILE]")
def opsquest(file: str | None) -> None:
    """Import your progress from an OpsQuest profile.json.

    By default it is the one in $OPSQUEST_HOME, or else in OpsQuest's configuration folder. A second
    run adds only what is new.
    """
    if file == "":  # An unset shell variable must not select another profile.
        raise click.BadParameter("it is empty.", param_hint="FILE")
    folder = os.environ.get("OPSQUEST_HOME") or click.get_app_dir("opsquest")
    imported = import_profile(current_board(), Path(file or folder))
    if imported.unknown_achievements:
        output.warn(f"unknown achievements were left out: {listed(imported.unknown_achievements)}")
    if output.wants_text():
        output.print_text("\n".join(_profile_lines(imported)))
    else:
        output.print_json(imported._asdict())


def _profile_lines(imported: ImportedProgress) -> Iterator[str]:
    amounts = {
        "solved mission": len(imported.missions),
        "practised command": len(imported.commands),
        "opened hint": imported.hints,
    }
    news = [counted(amount, noun) for noun, amount in amounts.items() if amount]
    news += [f"{imported.xp:,} XP"] if imported.xp else []
    if news:
        yield f"Imported {', '.join(news)}. Your rank is {imported.rank}."
    elif not imported.achievements:
        yield "The profile has nothing new."
    yield from (f"★ Achievement: {achievement_title(name)}" for name in imported.achievements)
    if absent := imported.absent_missions:
        yield f"In no pack yet: {listed(absent)}. `garnish pack add` takes OpsQuest's missions."


def _report_lines(report: Report, dry_run: bool) -> Iterator[str]:
    if dry_run:
        yield from (f"{quest.status:<6}  {quest.id}  {quest.title}" for quest in report.added)
    facts = [f"{'Would import' if dry_run else 'Imported'} {counted(len(report.added), 'quest')}."]
    if report.skipped:
        facts.append(f"Skipped {counted(len(report.skipped), 'task')} imported before.")
    if report.unreadable:
        noun = "task" if any(place.part for place, _ in report.unreadable) else "file"
        facts.append(f"Could not read {counted(len(report.unreadable), noun)}.")
    yield " ".join(facts)


@contextmanager
def _progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn
    from rich.progress import Progress as Bar

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn())
    with Bar(*columns, console=Console(stderr=True), transient=True) as bar:
        row = bar.add_task("Reading", total=None)
        yield lambda doing, done, of: bar.update(row, description=doing, completed=done, total=of)
