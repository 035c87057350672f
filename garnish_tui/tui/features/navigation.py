"""Moving the cursor, and switching between panes and tabs."""

from garnish_tui.agents.mailbox import Mailbox
from garnish_tui.board.catalog.needs_you import Need
from garnish_tui.board.conflicts import is_open_conflict
from garnish_tui.board.dependencies import Dependency
from garnish_tui.layout.tracker import TrackerEntry, entry_of
from garnish_tui.tui.actions import ACTIONS
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.widgets.pane import ALL_THE_WAY
from quests_store.places import Place
from quests_store.questions import open_questions


def down(screen: BoardScreen, focus: Focus) -> None:
    _step(screen, 1)


def up(screen: BoardScreen, focus: Focus) -> None:
    _step(screen, -1)


def ten_down(screen: BoardScreen, focus: Focus) -> None:
    _step(screen, 10)


def ten_up(screen: BoardScreen, focus: Focus) -> None:
    _step(screen, -10)


def first(screen: BoardScreen, focus: Focus) -> None:
    _step(screen, -ALL_THE_WAY)


def last(screen: BoardScreen, focus: Focus) -> None:
    _step(screen, ALL_THE_WAY)


def page_down(screen: BoardScreen, focus: Focus) -> None:
    screen.detail.scroll_lines(max(screen.detail.size.height - 2, 1))


def page_up(screen: BoardScreen, focus: Focus) -> None:
    screen.detail.scroll_lines(-max(screen.detail.size.height - 2, 1))


def into_detail(screen: BoardScreen, focus: Focus) -> None:
    screen.detail.move(-ALL_THE_WAY)
    screen.activate(screen.detail)


def back(screen: BoardScreen, focus: Focus) -> None:
    screen.activate(screen.list)


def tracker(screen: BoardScreen, focus: Focus) -> None:
    screen.activate(screen.list if screen.pane is screen.tracker else screen.tracker)


def go_to_tracker_entry(screen: BoardScreen, focus: Focus) -> None:
    assert isinstance(focus.stop, TrackerEntry)
    _go_to_entry(screen, focus.stop)


def go_to_need(screen: BoardScreen, need: Need) -> None:
    _go_to_entry(screen, entry_of(need))


def _go_to_entry(screen: BoardScreen, entry: TrackerEntry) -> None:
    if entry.session and Mailbox(screen.board.home, entry.session).read().open_requests:
        screen.perform(ACTIONS["agents.transcript"])
        return
    if entry.section == "packs":
        screen.go_to_pack_quest(entry.key)
        return
    if not entry.key:
        screen.show_message("That agent is not on a quest.", "muted")
    row = screen.quests.overview.rows.get(entry.key)
    names = [gate.name for gate in row.gates] if row else []
    screen.go_to(
        entry.key, Place("gates", names.index(entry.gate)) if entry.gate in names else None
    )
    if not (entry.section == "needs" and row and (view := screen.quests.view)):
        return
    if row.unsent_comments and not row.question and view.workspace.is_started:
        screen.perform(ACTIONS["changes.review"])
    elif row.question and (asked := open_questions(view.quest)):
        screen.go_to(entry.key, Place("comments", view.quest.comments.index(asked[0])))
    elif row.conflicts:
        noted = (n for n, comment in enumerate(view.quest.comments) if is_open_conflict(comment))
        screen.go_to(entry.key, Place("comments", next(noted, -1)))


def go_to_dependency(screen: BoardScreen, focus: Focus) -> None:
    other = focus.on(Dependency)
    (screen.go_to_pack_quest if focus.pack_view else screen.go_to)(other.key)
    if not other.key:
        key = screen.keymap.first_key("triage.depend")
        screen.show_message(f"There is no quest {other.id}. {key} removes the dependency.", "warn")


def next_tab(screen: BoardScreen, focus: Focus) -> None:
    _switch_tab(screen, 1)


def previous_tab(screen: BoardScreen, focus: Focus) -> None:
    _switch_tab(screen, -1)


def _switch_tab(screen: BoardScreen, step: int) -> None:
    names = [tab.name for tab in screen.tab_labels]
    screen.show_tab(names[(names.index(screen.tab) + step) % len(names)])


def _step(screen: BoardScreen, steps: int) -> None:
    screen.pane.move(steps)
    if screen.pane is screen.list:
        screen.open_selected()
