"""The board itself: help, the palette, the theme."""

import asyncio
from itertools import islice

from garnish_tui.agents.running_loops import running_loops
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.board.catalog.search import by_title
from garnish_tui.layout import marks
from garnish_tui.layout.lines import Line, hang, heading, pad
from garnish_tui.layout.sessions import loop_paragraph
from garnish_tui.layout.sheet import Sheet
from garnish_tui.tui import dialog_actions, themes
from garnish_tui.tui.actions import ACTIONS, GROUPS, Action
from garnish_tui.tui.dialogs.picker import SHOWN_OPTIONS, Option, Picker
from garnish_tui.tui.dialogs.reader import Confirm, Reader
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.keymap import Keymap, shown
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import refresh_quests
from quests_store.grades import GRADES

# Each stage of the job: its name, its words, and the actions whose keys go into those.
_JOB = (
    ("Draft", "{} writes a quest: a goal, and gates that say when it is met.", "quests.new"),
    ("Approve", "{} makes it active, and lets its commands run.", "quests.approve"),
    (
        "Work",
        "{} gives it to your agent, and {} all that are ready. {} checks it.",
        "agents.loop agents.queue gates.check",
    ),
    (
        "Review",
        "{} shows the change. {} proves it: red before, green now.",
        "changes.review proof.prove",
    ),
    ("Land", "{} merges the change, or marks the quest done. Only you can.", "quests.turn_in"),
    ("Keys", "They are all below. {} finds one by name, and {} quits.", "board.palette board.quit"),
)
_FIRST_IN_HELP = ("Moving", "Quests", "Agents", "Changes", "Gates", "Proof")
_LEGEND = [
    *((marks.GRADE[grade], f"{each.label}: {each.meaning}") for grade, each in GRADES.items()),
    (marks.GATE["pass"], "passed on the code as it is now"),
    (marks.GATE["fail"], "failed"),
    (marks.GATE["error"], "could not be read or run"),
    (marks.GATE["stale"], "stale: the code or the check changed since"),
    (marks.GATE["pending"], "waiting, as for CI"),
    (marks.GATE["unrun"], "not run yet"),
    (marks.GATE["ticked"], "ticked by a person"),
    ((" ✓~", "warn"), "its gates pass, but its proof is stale"),
    (marks.turned_in("proven", False), "done, but not proven on this machine"),
    ((" ☐ ", "good"), "only its toggles are left"),
    ((" ± ", "warn"), "changed since it was approved"),
    ((" ≠ ", "bad"), "in conflict: with its target, or after a sync"),
    ((" ↳ ", "info"), "started: it has a workspace of its own"),
    ((" ↧ ", "warn"), "done, but its change is not landed"),
    ((" ✎ ", "note"), "open comments"),
    ((" ? ", "warn bold"), "a question waits for your answer"),
    ((" ↑ ", "bad"), "high priority; → is medium and ↓ low"),
    ((" ⊘ ", "warn"), "waits for another quest"),
    ((" ⚔ ", "info"), "an agent is working on it"),
    ((" ▲ ", "warn"), "its agent is blocked"),
    ((" ◌ ", "muted"), "its agent waits for a prompt"),
    ((" ↻ ", "bad"), "its loop ended short of green"),
]


class Quitting(Confirm):
    """Answers whether to stop the agents. Closing it keeps the board open."""

    ACTIONS = dialog_actions.QUITTING

    def __init__(self, paragraphs: list[Line]) -> None:
        super().__init__("Agents are still at work", paragraphs, "stop them and quit")


class Finishing(Confirm):
    """It stays open while quests land. Then it answers whether all did, so a refusal is seen."""

    ACTIONS = dialog_actions.FINISHING

    def __init__(self, landings: dict[asyncio.Future[bool], list[str]]) -> None:
        paragraphs: list[Line] = [
            [(" ↳  ", "info"), (title, "")] for titles in landings.values() for title in titles
        ]
        paragraphs += [], [("The board quits when they are done, unless one is refused.", "")]
        super().__init__("Landings are under way", paragraphs, "stop them and quit")
        self._outcomes = [*landings]

    def on_mount(self) -> None:
        self.run_worker(self._close_when_done())

    async def _close_when_done(self) -> None:
        await asyncio.wait(self._outcomes)
        self.close(all(outcome.result() for outcome in self._outcomes))


async def help(screen: BoardScreen, focus: Focus) -> None:
    await screen.runner.ask(Reader("Help", lambda width: _help(screen.keymap, focus, width)))


def _help(keymap: Keymap, focus: Focus, width: int) -> Sheet:
    """The job and the marks, then every key, with those of other panes dimmed."""
    sheet = Sheet()
    sheet.add([heading("From a goal to landed code", width)])
    for stage, sentence, actions in _JOB:
        line = _with_keys(sentence, [keymap.first_key(name) for name in actions.split()])
        sheet.add(hang(pad([(stage, "bold")], 9), line, width))
    sheet.gap()
    sheet.add([heading("Marks", width)])
    for mark, meaning in _LEGEND:
        sheet.add(hang(pad([mark], 9), [(meaning, "")], width))
    column = 16 if width > 48 else 14
    for title in dict.fromkeys([*_FIRST_IN_HELP, *GROUPS]):
        sheet.gap()
        sheet.add([heading(title, width)])
        for action in GROUPS[title]:
            here = focus.pane in action.panes
            keys = " ".join(map(shown, keymap.keys[action.id]))
            where = "" if here else f" ({action.panes[0]} pane)"
            words = [(action.help, "" if here else "muted"), (where, "faint")]
            prefix = pad([(keys, "accent bold" if here else "muted")], column)
            sheet.add(hang(prefix, words, width))
    return sheet


def _with_keys(sentence: str, keys: list[str]) -> Line:
    """An action that has no key is run from the palette."""
    first, *rest = sentence.split("{}")
    line: Line = [(first, "")]
    for key, words in zip(keys, rest, strict=True):
        line += (key or "(palette)", "accent bold"), (words, "")
    return line


async def palette(screen: BoardScreen, focus: Focus) -> None:
    def options(query: str) -> list[Option[Action | str]]:
        words = query.casefold().split()
        actions: list[Option[Action | str]] = [
            (action, [(action.help, "")], [(screen.keymap.first_key(action.id), "accent")])
            for action in ACTIONS.values()
            if focus.pane in action.panes
            and not action.condition(focus)
            and all(word in f"{action.help} {action.label(focus)}".casefold() for word in words)
        ]
        rows = islice(by_title(screen.quests.overview.rows, query), SHOWN_OPTIONS)
        return actions + [(r.key, [(r.title, "title")], [marks.STATUS[r.status]]) for r in rows]

    chosen = await screen.runner.ask(Picker("Commands and quests", options))
    if isinstance(chosen, Action):
        screen.call_later(screen.perform, chosen)
    elif chosen:
        screen.go_to(chosen)


async def theme(screen: BoardScreen, focus: Focus) -> None:
    from garnish_tui.base.config_file import save_setting

    if reason := themes.why_off(screen.app):
        screen.show_message(f"Themes are off, since {reason}.", "muted")
        return
    names = themes.NAMES
    name = screen.app.theme = names[(names.index(screen.app.theme) + 1) % len(names)]
    try:
        await screen.runner.off_thread(lambda: save_setting(screen.board.home, "theme", name))
    except EXPECTED as error:
        screen.runner.show_error(f"The theme was not saved: {explain(error)}")
    screen.show_message(f"Theme: {name}.", "muted")


async def reload(screen: BoardScreen, focus: Focus) -> None:
    await refresh_quests(screen)
    screen.show_message("Reloaded.", "muted")


async def quit(screen: BoardScreen, focus: Focus) -> None:
    should_stop: bool | None = False
    home, rows = screen.board.home, screen.quests.overview.rows
    if not screen.board.is_temporary and (loops := running_loops(home)):
        paragraphs: list[Line] = []
        for each in loops:
            title = rows[each.quest].title if each.quest in rows else each.quest
            paragraphs.append(loop_paragraph(each, title))
        paragraphs += [], [("If you leave them, they go on, and the next board shows them.", "")]
        if (should_stop := await screen.runner.ask(Quitting(paragraphs))) is None:
            return
    if screen.landings and not await screen.runner.ask(Finishing(screen.landings)):
        return
    if should_stop:
        await screen.runner.off_thread(screen.services.loops.stop_all)
    screen.app.exit()
