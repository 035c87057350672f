"""Commands for a quest's own change: start, diff, land and abandon."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from textwrap import indent
from typing import TYPE_CHECKING, TypeVar

import click

from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import counted, listed, one_line
from garnish_tui.board.board import Board
from garnish_tui.cli import completion, output
from garnish_tui.cli.echo import Echo
from garnish_tui.cli.options import Command, current_board, quest_argument, quest_folder
from garnish_tui.cli.quest.gates import ask_for_trust, print_run
from garnish_tui.cli.terminal import Interruption, agrees, can_ask
from garnish_tui.process.job import Job

if TYPE_CHECKING:
    from garnish_tui.landing.journal import Landed

T = TypeVar("T")

trust_option = click.option(
    "--trust", is_flag=True, help="Trust the quest's and the project's commands as they are now."
)


@click.command(cls=Command)
@quest_argument
@click.option("--here", is_flag=True, help="Work in this checkout, with HEAD as the base.")
@trust_option
def start(name: str, here: bool, trust: bool) -> None:
    """Give a quest a branch and a workspace of its own, and set that up."""
    from garnish_tui.attempts.start import start as start_quest

    board = current_board()
    if trust:
        ask_for_trust(board, name, lambda gate: True, granted=True)
    workspace, warnings = run_job(
        board, lambda job: start_quest(board, name, here=here, job=job), trust=trust
    )
    for warning in warnings:
        output.warn(warning)
    quest_id, branch = board.load(name).id, workspace.branch if workspace.is_started else ""
    where = abbreviate(workspace.folder) + (f", on {branch}" if branch else "")
    output.report(
        {
            "quest_id": quest_id,
            "folder": workspace.folder,
            "branch": branch,
            "base": workspace.base,
        },
        f"{quest_id} is worked in {where}.",
    )


@click.command(cls=Command)
@quest_argument
@click.option("--stat", is_flag=True, help="List the files instead of printing the patch.")
def diff(name: str, stat: bool) -> None:
    """Show a quest's change: commits, edits and untracked files."""
    from garnish_tui.attempts.diff import read_change
    from garnish_tui.layout.diffstat import diffstat_text

    board = current_board()
    change = read_change(board, name)
    if not output.wants_text():
        output.print_json({"quest_id": board.load(name).id, **change.to_json()})
    elif stat or not change.files:
        output.print_text(diffstat_text(change.files, output.text_width()))
    else:
        output.print_patch(change.patch())


@click.command(cls=Command)
@quest_argument
@click.argument("others", metavar="[ID]...", nargs=-1, shell_complete=completion.quest_ids)
@click.option("--force", is_flag=True, help="Override gates and findings. The quest records it.")
@click.option("--message", metavar="TEXT", help="The commit's message, for one quest.")
def land(name: str, others: tuple[str, ...], force: bool, message: str | None) -> None:
    """Merge a quest's change, prove the result, move the target and turn the quest in.

    Several land in turn, blockers first, until one is refused.
    """
    from garnish_tui.board.ids import whole_quest_id
    from garnish_tui.landing.land import blockers_first

    if message is not None and others:
        raise click.UsageError("Give --message with one quest only.")
    board = current_board()
    board.person_only("land a quest")
    folder = quest_folder(click.get_current_context())
    keys = blockers_first(board, [name, *(whole_quest_id(folder, other) for other in others)])
    results = []
    try:
        for key in keys:
            landed = _land_one(board, key, force, message)
            results.append(_facts_of(landed))
            if output.wants_text():
                output.report(results[-1], landed.describe(landed.quest.id))
    except Refusal as refusal:
        if not others:
            raise
        raise Refusal(f"{listed(keys[len(results) :])} did not land. {key}: {refusal}") from None
    finally:
        if results and not output.wants_text():
            output.print_json({"landed": results} if others else results[0])


def _land_one(board: Board, key: str, force: bool, message: str | None) -> "Landed":
    from garnish_tui.landing.land import land as land_quest

    warn_before_turning_in(board, key)
    ask_for_trust(board, key, lambda gate: True, granted=False)
    landed = run_job(
        board, lambda job: land_quest(board, key, force=force, job=job, message=message)
    )
    for warning in landed.warnings:
        output.warn(warning)
    return landed


def _facts_of(landed: "Landed") -> dict[str, object]:
    facts = {"override": landed.quest.extra.get("override"), "pull_request": landed.pull_request}
    given = {key: value for key, value in facts.items() if value}
    return {"quest_id": landed.quest.id, "commit": landed.commit, **given}


@click.command(cls=Command)
@quest_argument
def abandon(name: str) -> None:
    """Remove a quest's workspace. All its work stays on its branch."""
    from garnish_tui.attempts.remove import abandon as abandon_quest

    board = current_board()
    branch, warnings = run_job(board, lambda job: abandon_quest(board, name, job))
    for warning in warnings:
        output.warn(warning)
    output.report({"quest_id": name, "branch": branch}, f"The work of {name} stays on {branch}.")


def warn_before_turning_in(board: Board, name: str) -> None:
    from garnish_tui.board.catalog import views

    seen = views.view(board, name)
    if seen.open_comments:
        output.warn(f"{seen.quest.id} has {counted(seen.open_comments, 'open comment')}")
    if seen.drift:
        output.warn(f"its gates or plan changed since approval: {'; '.join(seen.drift)}")


def run_job(board: Board, task: Callable[[Job], T], *, trust: bool = False) -> T:
    """Run a long job that Ctrl-C cancels. If the project's commands need trust, ask for it."""
    from garnish_tui.attempts.setup import UntrustedSetup, grant_trust

    try:
        with _shown_progress() as job:
            return task(job)
    except UntrustedSetup as untrusted:
        if not trust:
            if board.caller or not can_ask():
                raise
            output.note("The project's .garnish.yml has commands that would run as you:")
            output.note("\n".join(indent(command, "  ") for command in untrusted.commands))
            if not agrees("Trust them?"):
                raise
        grant_trust(board, untrusted)
    with _shown_progress() as job:
        return task(job)


@contextmanager
def _shown_progress() -> Iterator[Job]:
    from garnish_tui.board.judge import Unproven
    from garnish_tui.layout.marks import last_time

    def announce(job: Job) -> None:
        took = last_time(job.took_before.get(job.stage, 0))
        output.note(one_line(f"… {job.stage}" + (f" ({took})" if took else "")))
        if job.is_worth_watching:
            job.output = Echo()

    job = Job(on_stage=announce) if output.wants_text() else Job()
    job.has_terminal = can_ask()
    with Interruption(job.cancel):
        try:
            yield job
        except Unproven as refusal:
            for state in refusal.standing.failing if output.wants_text() else ():
                if state.run:
                    print_run(state.run)
            raise
