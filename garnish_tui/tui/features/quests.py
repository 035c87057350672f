"""Actions on a whole quest: change status, edit, delete and open."""

from garnish_tui.base import desktop
from garnish_tui.base.text import counted
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.dependencies import unknown_dependencies
from garnish_tui.board.edit import external_editor, lifecycle
from garnish_tui.board.edit.new_quest import placeholder_warning
from garnish_tui.board.judge import Unproven
from garnish_tui.landing.done import turn_in as turn_quest_in
from garnish_tui.layout.gates import command_paragraphs, drift_lines
from garnish_tui.layout.landing import OPTIONAL_PROOF_PARAGRAPHS, refusal_paragraphs
from garnish_tui.tui.dialogs.reader import Confirm, ProofOffer
from garnish_tui.tui.features import bulk, changes, proof
from garnish_tui.tui.features.gates import ready_to_run
from garnish_tui.tui.features.jobs import run_job
from garnish_tui.tui.features.terminal import with_terminal
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import refresh_quests, write
from quests_store.folder import Change
from quests_store.model import Related


async def approve(screen: BoardScreen, focus: Focus) -> None:
    if focus.marked:
        await bulk.approve(screen, focus)
        return
    await approve_quest(screen, focus.quest_view)


async def approve_quest(screen: BoardScreen, view: QuestView) -> None:
    if view.untrusted or view.drift:
        intro = "Approving lets these commands run as you." if view.untrusted else ""
        question = command_paragraphs(intro, view.untrusted)[not intro :]
        if view.drift:
            question = [*drift_lines(view.drift, 10**6), [], *question]
        if not await screen.runner.ask(
            Confirm(f"Approve “{view.quest.title}”?", question, "approve")
        ):
            return
    await write(
        screen,
        f"approved “{view.quest.title}”",
        lambda: lifecycle.approve(screen.board, view.key, view.quest),
    )
    if view.quest.status != "active":
        screen.go_to(view.key)
    if warning := placeholder_warning(view.quest):
        screen.show_message(f"Approved, but {warning}.", "warn")


async def withdraw(screen: BoardScreen, focus: Focus) -> None:
    if focus.marked:
        await bulk.withdraw(screen, focus)
        return
    view = focus.quest_view
    await write(
        screen, f"withdrew “{view.quest.title}”", lambda: lifecycle.withdraw(screen.board, view.key)
    )


async def turn_in(screen: BoardScreen, focus: Focus) -> None:
    if focus.marked:
        await bulk.turn_in(screen, focus)
        return
    view, board = focus.quest_view, screen.board
    if view.workspace.lands:
        await changes.land(screen, focus)
        return
    label = f"turned in “{view.quest.title}”"
    remark = f"It has {counted(view.open_comments, 'open comment')}." if view.open_comments else ""
    if view.drift:
        question = Confirm("Turn it in all the same?", drift_lines(view.drift, 10**6), "turn in")
        if not await screen.runner.ask(question):
            return

    if _lacks_optional_proof(view) and not await _offer_proof(screen, view):
        return

    if view.untrusted:  # Should the person decline, its gates cannot run, and are named below.
        await ready_to_run(screen, view)

    async def try_to_turn_in(*, force: bool) -> Change | None:
        return await run_job(
            screen, view.key, lambda job: turn_quest_in(board, view.key, force=force, job=job)
        )

    try:
        change = await try_to_turn_in(force=False)
    except Unproven as refusal:
        await refresh_quests(screen, {view.key})
        lines = refusal_paragraphs(refusal, screen.keymap.first_key("proof.accept"), remark)
        question = Confirm("Not proven. Turn it in anyway?", lines, "override")
        change = await try_to_turn_in(force=True) if await screen.runner.ask(question) else None
    if change is None:
        return
    await write(screen, label, lambda: change)
    screen.show_message(f"Turned in “{view.quest.title}”. {remark}")


def _lacks_optional_proof(view: QuestView) -> bool:
    """A quest that was worked in place can be proved, though it need not be."""
    can_be_proved = bool(view.workspace.base and view.workspace.top)
    standing = view.standing
    return can_be_proved and standing.is_met and not (standing.needs_proof or standing.is_proven)


async def _offer_proof(screen: BoardScreen, view: QuestView) -> bool:
    """Whether to go on and turn the quest in."""
    offer = ProofOffer("Prove it first?", OPTIONAL_PROOF_PARAGRAPHS, "prove and turn in")
    if not await screen.runner.ask(offer):
        return False
    if offer.is_overridden:
        return True
    proved = await proof.prove_quest(screen, view)
    return proved is not None and proved.is_proven


async def delete(screen: BoardScreen, focus: Focus) -> None:
    view = focus.quest_view
    undo_key = screen.keymap.first_key("history.undo")
    question = [
        [(view.quest.title, "bold")],
        [(f"Its history is kept, and {undo_key} brings it back.", "muted")],
    ]
    if await screen.runner.ask(Confirm("Delete this quest?", question, "delete")):
        await write(
            screen,
            f"deleted “{view.quest.title}”",
            lambda: lifecycle.delete(screen.board, view.key),
        )


async def edit(screen: BoardScreen, focus: Focus) -> None:
    row = focus.row
    assert row is not None
    if focus.view is None:
        with_terminal(screen, lambda: desktop.run_editor(screen.board.folder.path / row.file))
        await refresh_quests(screen)
    elif change := with_terminal(
        screen, lambda: external_editor.edit(screen.board, row.key, desktop.run_editor)
    ):
        await write(screen, f"edited “{change.quest.title}”", lambda: change)
        if warnings := unknown_dependencies(screen.board.folder, change.quest):
            screen.show_message(warnings[0], "warn")
    else:
        screen.show_message("Nothing changed.", "muted")


async def open_link(screen: BoardScreen, focus: Focus) -> None:
    desktop.open_link(url := focus.on(Related).url)
    screen.show_message(f"Opened {url}")


async def open_page(screen: BoardScreen, focus: Focus) -> None:
    page = await screen.runner.off_thread(
        lambda: lifecycle.page(screen.board, focus.quest_view.key)
    )
    desktop.open_page(page)
    screen.show_message("Opened the page in your browser.")


def copy_id(screen: BoardScreen, focus: Focus) -> None:
    screen.app.copy_to_clipboard(focus.quest_view.quest.id)
    screen.show_message(f"Copied {focus.quest_view.quest.id}")
