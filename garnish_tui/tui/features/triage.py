"""Kind, priority, labels and dependencies."""

from collections import Counter
from functools import partial
from itertools import islice

from garnish_tui.base.text import counted
from garnish_tui.board.catalog.search import by_title
from garnish_tui.board.edit import elements, triage
from garnish_tui.layout import marks
from garnish_tui.tui.dialogs.form import Field, Form, Values
from garnish_tui.tui.dialogs.picker import SHOWN_OPTIONS, Option, Picker
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import write, write_all
from quests_store.model import KINDS, PRIORITIES
from quests_store.triage import kind_named, kind_of, suggest_kind


def describe_targets(focus: Focus) -> str:
    first, *others = focus.targets
    return counted(len(others) + 1, "quest") if others else f"“{first.title}”"


async def kind(screen: BoardScreen, focus: Focus) -> None:
    """The likeliest comes first, so that Enter takes it."""
    view = focus.quest_view
    by_files = view.attempt.proof.offered_kind if view.proof_state == "findings" else ""
    reasons = {
        "as it is now": kind_of(view.quest),
        "as the changed files suggest": by_files,
        "as the title suggests": suggest_kind(view.quest.title),
    }
    note, first = next((each for each in reasons.items() if each[1]), ("as it is now", "none"))

    def options(text: str) -> list[Option[str]]:
        return [
            (word, [(word, "")], [(note, "muted")] if word == first else [])
            for word in dict.fromkeys((first, *KINDS, "none"))
            if word.startswith(text.strip().lower()) or word == kind_named(text)
        ]

    if word := await screen.runner.ask(Picker(f"Kind of “{view.quest.title}”", options)):
        await write(
            screen,
            f"set the kind of “{view.quest.title}” to {word}",
            lambda: elements.set_kind(screen.board, view.key, kind_named(word)),
        )


async def priority(screen: BoardScreen, focus: Focus) -> None:
    def options(text: str) -> list[Option[str]]:
        return [
            (word, [marks.PRIORITY.get(word, (" ", "")), (f" {word}", "")], [])
            for word in (*PRIORITIES, "none")
            if word.startswith(text.strip().lower())
        ]

    if word := await screen.runner.ask(Picker(f"Priority of {describe_targets(focus)}", options)):
        value = word if word in PRIORITIES else ""
        writes = [partial(triage.prioritise, screen.board, r.key, value) for r in focus.targets]
        await write_all(screen, f"set the priority of {describe_targets(focus)} to {word}", writes)


async def labels(screen: BoardScreen, focus: Focus) -> None:
    """The field holds the labels that all the quests share. Other labels are left alone."""
    rows = focus.targets
    shared = [name for name in rows[0].labels if all(name in row.labels for row in rows)]

    async def save(values: Values) -> None:
        wanted = _split(values["labels"])
        unwanted = [name for name in shared if name not in wanted] + _split(values.get("drop", ""))
        writes = [partial(triage.relabel, screen.board, r.key, wanted, unwanted) for r in rows]
        await write_all(screen, f"changed the labels of {describe_targets(focus)}", writes)

    used = Counter(screen.quests.overview.rows.labels)
    advice = f"In use: {', '.join(name for name, _ in used.most_common(12))}" if used else ""
    fields = [Field("labels", "Labels, with commas between", ", ".join(shared), help=advice)]
    if mixed := sorted({name for row in rows for name in row.labels}.difference(shared)):
        fields.append(Field("drop", "Remove too", help=f"On some of them: {', '.join(mixed)}"))
    await screen.runner.ask(Form(f"Labels of {describe_targets(focus)}", fields, save))


async def depend(screen: BoardScreen, focus: Focus) -> None:
    view, rows = focus.quest_view, screen.quests.overview.rows
    current = {other.id: other.title or other.id for other in view.dependencies}

    def options(text: str) -> list[Option[str]]:
        found = (r for r in by_title(rows, text) if r.key != view.key and r.id not in current)
        removable: list[Option[str]] = [
            (name, [(title, "")], [("remove", "warn")])
            for name, title in current.items()
            if text.casefold() in f"{title} {name}".casefold()
        ]
        return removable + [
            (row.id, [(row.title, "")], [marks.STATUS[row.status]])
            for row in islice(found, SHOWN_OPTIONS)
        ]

    if other := await screen.runner.ask(Picker(f"“{view.quest.title}” waits for", options)):
        wanted = other not in current
        await write(
            screen,
            f"{'added' if wanted else 'removed'} a dependency",
            lambda: triage.depend(screen.board, view.key, other, wanted=wanted),
        )


def _split(text: str) -> list[str]:
    return [name for part in text.replace("，", ",").split(",") if (name := part.strip(" #"))]
