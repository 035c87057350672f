"""Opening the review of a quest's change, and going on once it is closed."""

from collections.abc import Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

from garnish_tui.attempts.diff import ChangedFile, final_change
from garnish_tui.attempts.snapshot import require_checkout
from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import counted
from garnish_tui.board.catalog.needs_you import Need
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.workspaces import Workspace, read_workspace
from garnish_tui.gates.outline import judges_files
from garnish_tui.layout.change import ChangedPath
from garnish_tui.layout.review.file_list import FirstFiles
from garnish_tui.proof.examine import protection_for
from garnish_tui.review.live import LiveReview
from garnish_tui.tui.dialogs.review.diff_pane import DiffPane
from garnish_tui.tui.dialogs.review.quest_pane import QuestPane
from garnish_tui.tui.dialogs.review.screen import ReviewScreen
from garnish_tui.tui.features import navigation
from garnish_tui.tui.features.reviewer import QuestReviewer
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import refresh_quests

_DECIDED_IN_REVIEW = (
    *("unsent", "findings", "proven", "nothing-broke", "accepted", "passing", "tick", "unlanded"),
)


async def review(screen: BoardScreen, focus: Focus) -> None:
    path = focus.stop.path if isinstance(focus.stop, ChangedPath) else None
    await open_review(screen, focus.quest_view, path)


async def review_file(screen: BoardScreen, focus: Focus) -> None:
    await review(screen, focus)


async def open_review(
    screen: BoardScreen,
    view: QuestView,
    path: str | None = None,
    line: int | None = None,
) -> None:
    """Returns when the review is closed. ``line`` is in the file as it is now."""
    # The view may be older than the workspace, as just after the board has opened.
    workspace = await screen.runner.off_thread(lambda: read_workspace(screen.board.home, view.key))
    final = await screen.runner.off_thread(lambda: final_change(screen.board, view.key, workspace))
    if final:
        workspace = workspace._replace(folder=str(final.top), base=final.base)
    top = await screen.runner.off_thread(lambda: require_checkout(workspace))
    likely = screen.services.diffstat.files(view) or ()
    with closing(LiveReview(screen.board, view.key, likely)) as live:
        live.start()  # Git reads the change while the screen is being built.
        first = await screen.runner.off_thread(
            lambda: _protected_files(view, workspace, top, likely)
        )
        diff = DiffPane(screen.board.clock)
        quest = QuestPane(screen, view.key)
        reviewer = QuestReviewer(screen, view.key, live, quest)
        dialog = ReviewScreen(view.quest.title, live, reviewer, diff, quest, (path, line), first)
        answer = await screen.runner.ask(dialog)
    await refresh_quests(screen, {view.key})  # Once it is all read, the next step is to land it.
    if isinstance(answer, Need):
        await _go_on_to(screen, answer)
    elif answer:
        await reviewer.send_back(answer)
    elif unsent := reviewer.unsent:
        how = f"{screen.keymap.first_key('changes.review')} and then L sends all to the agent"
        screen.show_message(f"{counted(unsent, 'unsent comment')}: {how}.", "warn")


async def _go_on_to(screen: BoardScreen, need: Need) -> None:
    """To its review, if there is a change to decide on. Otherwise as from the tracker."""
    screen.go_to(need.key)
    view = screen.quests.view
    if need.kind in _DECIDED_IN_REVIEW and view and view.key == need.key and view.workspace.base:
        await open_review(screen, view)
    else:
        navigation.go_to_need(screen, need)


def _protected_files(
    view: QuestView, workspace: Workspace, top: Path, likely: Sequence[ChangedFile]
) -> FirstFiles | None:
    gates = [*filter(judges_files, view.quest.gates)]
    try:
        covers = cache(protection_for(gates, workspace, top, workspace.base).covers)
    except Refusal:
        return None  # A broken .garnish.yml stops a proof, but need not stop the reading.
    for file in likely:
        covers(file.path)  # Matching is slow, and there is time for it while git reads.
    return FirstFiles("Protected", covers)
