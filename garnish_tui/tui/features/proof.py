"""Proving a quest, and looking at or accepting what the proof found."""

from garnish_tui.attempts.snapshot import require_checkout
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.proof_record import Proof
from garnish_tui.board.workspaces import read_workspace
from garnish_tui.layout.landing import verdict_words
from garnish_tui.proof import prove as proving
from garnish_tui.tui.dialogs.form import Field, Form, Values
from garnish_tui.tui.features.gates import ready_to_run
from garnish_tui.tui.features.jobs import run_job, trusts_project
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import refresh_quests


async def prove(screen: BoardScreen, focus: Focus) -> None:
    await prove_quest(screen, focus.quest_view, frees_keys=True)


async def prove_quest(
    screen: BoardScreen, view: QuestView, *, frees_keys: bool = False
) -> Proof | None:
    """None if the user will not trust its commands."""
    board, key = screen.board, view.key
    workspace = await screen.runner.off_thread(lambda: read_workspace(board.home, key))
    await screen.runner.off_thread(lambda: require_checkout(workspace))
    if not (await ready_to_run(screen, view) and await trusts_project(screen, workspace)):
        return None
    proved = await run_job(
        screen, key, lambda job: proving.prove(board, key, job), frees_keys=frees_keys
    )
    await refresh_quests(screen, {key})
    role = "good" if proved.proof.is_proven and not proved.proof.findings else "warn"
    screen.show_message(verdict_words(view.quest.title, proved.proof), role)
    return proved.proof


async def show_finding(screen: BoardScreen, focus: Focus) -> None:
    from garnish_tui.tui.features.review import open_review
    from garnish_tui.tui.features.reviewer import place_of_finding

    if place := await place_of_finding(screen, focus):
        await open_review(screen, focus.quest_view, *place)


async def accept(screen: BoardScreen, focus: Focus) -> None:
    """The finding under the cursor, or else the first that is open."""
    board, key = screen.board, focus.quest_view.key
    finding = focus.finding or focus.quest_view.attempt.proof.open_findings[0]

    async def save(values: Values) -> None:
        await screen.runner.off_thread(
            lambda: proving.accept(board, key, finding.id, values["why"])
        )

    about = "The reason goes into the receipt, and holds until what was found changes."
    why = Field("why", "Why is this acceptable?", help=about)
    form = Form("Accept this finding?", [why], save, "accept", intro=finding.summary)
    if await screen.runner.ask(form):
        await refresh_quests(screen, {key})
        attempt = await screen.runner.off_thread(lambda: read_attempt(board.home, key))
        left = len(attempt.proof.open_findings)
        screen.show_message(f"Accepted. {left} still open." if left else "Accepted.")
