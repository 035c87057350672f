"""``garnish status``, ``garnish unlock`` and the bare ``garnish quest``."""

from pathlib import Path
from threading import Event

import click

from garnish_tui.base.text import one_line
from garnish_tui.board.board import Board
from garnish_tui.cli import output
from garnish_tui.cli.options import Command, current_board
from garnish_tui.cli.terminal import Interruption, can_ask
from garnish_tui.learn.layout.progress import earnings_text, pack_quest_text, status_text
from garnish_tui.learn.play import record_progress
from garnish_tui.learn.play.campaign_state import Campaign, PackQuestView, earned_between


@click.command("status", cls=Command)
@click.option(
    "--folder",
    type=(str, click.Path(path_type=Path)),
    metavar="PACK FOLDER",
    help="First name the folder that this pack checks.",
)
@output.width_option
def status(folder: tuple[str, Path] | None, width: int) -> None:
    """Check the open pack quests, and show your XP, rank, levels, badges and achievements."""
    board = current_board()
    if folder:
        record_progress.choose_folder(board, *folder)
    campaign = _verified(board)
    for rejected in campaign.library.rejected:
        output.warn(f"a pack is left out: {rejected.problems[0]}")
    if output.wants_text():
        output.print_text(status_text(campaign, width))
    else:
        output.print_json(campaign.state.to_json(campaign.library))


@click.command("unlock", cls=Command)
@click.option("--all", "everything", is_flag=True, help="Open every level and feature.")
@click.option("--level", metavar="ID|ORDER", help="Open this level and those before it.")
def unlock(everything: bool, level: str | None) -> None:
    """Skip ahead. This earns no XP, and the skipped quests can still be played."""
    if everything == (level is not None):
        raise click.UsageError("Give either --all or --level.")
    board = current_board()
    before = record_progress.read_campaign(board).state
    after = record_progress.unlock(board, level, reason="cheat")
    levels = [each for each in after.library.levels if each in after.state.levels - before.levels]
    news = [*levels, *sorted(after.state.features - before.features)]
    line = f"Unlocked {', '.join(news)}." if news else "That is already unlocked."
    output.report(after.state.to_json(after.library), line)


def show_next_quest(width: int) -> None:
    board = current_board()
    campaign = _verified(board)
    if campaign.next is None:
        output.report(
            {"quest": None}, "No pack quest is open. `garnish status` shows your progress."
        )
        return
    lesson = campaign.quest_view(campaign.next.id)
    if not output.wants_text():
        output.print_json({"quest": _pack_quest_json(lesson)})
        return
    output.print_text(pack_quest_text(campaign, lesson, width))
    if can_ask() and not board.caller and not lesson.obstacle:
        _announce(campaign, _ask_confirms(board, campaign, lesson))


def _ask_confirms(board: Board, campaign: Campaign, lesson: PackQuestView) -> Campaign:
    """Ask the quest's confirm questions, but only once all its automatic checks pass."""
    if any(check.gate.type == "auto" and not check.holds for check in lesson.checks):
        return campaign
    for position, check in enumerate(lesson.quest.checks):
        if check["type"] == "confirm" and not campaign.confirmed(lesson.quest, check):
            if not click.confirm(f"\n{one_line(check.get('prompt', 'Is it done?'))}", err=True):
                break
            campaign = record_progress.confirm(board, lesson.quest.id, position, True)
    return campaign


def _verified(board: Board) -> Campaign:
    before, cancel = record_progress.read_campaign(board), Event()
    with Interruption(cancel) as interruption:
        after = record_progress.verify(board, cancel=cancel)
    if interruption.exit_code:
        raise click.exceptions.Exit(interruption.exit_code)
    _announce(before, after)
    return after


def _announce(before: Campaign, after: Campaign) -> None:
    if output.wants_text() and (won := earned_between(before, after)):
        output.print_text(f"{earnings_text(won, after.library)}\n")


def _pack_quest_json(lesson: PackQuestView) -> dict[str, object]:
    keys = ("id", "pack", "level", "title", "description", "xp", "required")
    checks = [
        {"check": c.gate.name, "state": c.state, "found": c.run.verdict.summary if c.run else ""}
        for c in lesson.checks
    ]
    facts = {key: getattr(lesson.quest, key) for key in keys}
    return facts | {"checks": checks, "hints": lesson.hints, "obstacle": lesson.obstacle}
