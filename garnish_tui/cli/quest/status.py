"""Commands that change a quest's status, or delete it."""

from collections.abc import Mapping

import click

from garnish_tui.base.errors import Refusal
from garnish_tui.board.attempt import current_attempt
from garnish_tui.board.catalog import views
from garnish_tui.board.edit import lifecycle, new_quest
from garnish_tui.board.trust import needs_trust
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board, quest_argument
from garnish_tui.cli.quest.changes import run_job, warn_before_turning_in
from garnish_tui.cli.quest.gates import ask_for_trust, show_commands
from garnish_tui.cli.terminal import agrees
from quests_store.grades import GRADES
from quests_store.model import Quest
from quests_store.turn_in_words import TurnIn


@click.command(cls=Command)
@quest_argument
def approve(name: str) -> None:
    """Make a quest active, and trust its commands."""
    from garnish_tui.loop.unworkable import why_unworkable

    board = current_board()
    seen = views.view(board, name)
    quest = lifecycle.approve(board, name, seen.quest).quest
    if warning := new_quest.placeholder_warning(quest):
        output.warn(f"{warning}: fill them in with `garnish quest edit {quest.id}`")
    if reason := why_unworkable(board, seen.key):
        output.warn(f"no agent can work it: {reason}")
    if output.wants_text():
        output.note(new_quest.kind_words(seen.quest))
    commands = [gate for gate in seen.quest.gates if gate.check and needs_trust(gate.check)]
    if commands and output.wants_text():
        output.note("These commands are now trusted:")
        show_commands(commands)
    _report(quest, "is active", {"trusted": [gate.check for gate in commands]} if commands else {})


@click.command(cls=Command)
@quest_argument
def withdraw(name: str) -> None:
    """Make a quest a draft again."""
    _report(lifecycle.withdraw(current_board(), name).quest, "is a draft")


@click.command(cls=Command)
@quest_argument
@click.option("--force", is_flag=True, help="Override gates and findings. The quest records it.")
def done(name: str, force: bool) -> None:
    """Turn a quest in, if its gates hold.

    Whatever is stale or has not run is run first, and a started quest is proved.
    Nothing is merged: `quest land` does that.
    """
    from garnish_tui.landing.done import turn_in

    board = current_board()
    board.person_only("turn a quest in")
    warn_before_turning_in(board, name)
    if not force:
        ask_for_trust(board, name, lambda gate: True, granted=False)
    quest = run_job(board, lambda job: turn_in(board, name, force=force, job=job)).quest
    if (attempt := current_attempt(board.home, board.key(name))).is_unlanded:
        target = attempt.workspace.target
        way_out = f"`garnish quest land {quest.id}` merges it"
        output.warn(f"its change is not on {target} yet, so its dependants cannot land: {way_out}")
    override = quest.to_dict().get("override")
    recorded = TurnIn.of(quest)
    is_graded = recorded.verdict in GRADES
    state = f"is turned in, {recorded.label}" if is_graded else "is turned in"
    _report(quest, state, {"override": override} if override else {})


@click.command(cls=Command)
@quest_argument
def delete(name: str) -> None:
    """Delete a quest. Its history is kept."""
    board = current_board()
    quest = board.load(name)
    if not agrees(f"Delete {quest.id}, “{quest.title}”?"):
        raise Refusal(f"{quest.id} was not deleted")
    lifecycle.delete(board, name)
    output.report({"quest_id": quest.id, "deleted": True}, f"Deleted {quest.id}.")


def _report(quest: Quest, state: str, more: Mapping[str, object] | None = None) -> None:
    data = {"quest_id": quest.id, "status": quest.status, **(more or {})}
    output.report(data, f"{quest.id} {state}.")
