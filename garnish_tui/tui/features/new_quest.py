"""Drafting a quest whose gate is the project's test command."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from garnish_tui.attempts.recognise import recognise, save_project_file
from garnish_tui.attempts.setup import UntrustedSetup, grant_trust, require_trust
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.base.home import abbreviate
from garnish_tui.base.sources import read_text
from garnish_tui.base.text import counted
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.edit import lifecycle
from garnish_tui.board.edit.new_quest import gates_from
from garnish_tui.board.verdicts.projects import current_project
from garnish_tui.board.workspaces import PROJECT_FILE
from garnish_tui.gates.parse import typed_check
from garnish_tui.gates.runners.runner import Found
from garnish_tui.git.checkouts import checkout_of, common_folder
from garnish_tui.layout.detail import notice
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.elements import kind_field
from garnish_tui.tui.dialogs.form import Choice, Field, Form, Values
from garnish_tui.tui.dialogs.reader import Reader
from garnish_tui.tui.features.quests import approve_quest
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import write, write_many
from quests_store.folder import Change
from quests_store.triage import suggest_kind


class NewQuestForm(Form):
    """It can approve the quest in the same step."""

    ACTIONS = dialog_actions.NEW_QUEST_FORM
    approves = False

    def on_input_changed(self) -> None:
        kind = self.editors["kind"]
        assert isinstance(kind, Choice)
        kind.suggest(suggest_kind(self.values["title"]))

    async def do_save(self) -> None:
        self.on_input_changed()  # Enter can arrive before the event of the last letter.
        await super().do_save()

    async def do_save_and_approve(self) -> None:
        self.approves = True
        await self.do_save()
        self.approves = False


class _ProjectGates:
    """The fields that offer the project's gate, and to save it in the project file."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._top = top = checkout_of(board.cwd)
        self.fault = ""
        try:
            self._found = recognise(top) if top else Found()
        except EXPECTED as error:
            self._found = Found()
            self.fault = explain(error)
        self._offered = "\n".join(self._found.gates)

    def gate_field(self) -> Field:
        offered, source = self._offered, self._found.source
        label = f"Gate, found in {source}" if offered else "Gate: a command that must pass"
        return Field("gates", label, offered, multiline="\n" in offered)

    def saving_fields(self) -> list[Field]:
        if not self._top or os.path.lexists(self._top / PROJECT_FILE):
            return []
        # Without its set-up, the gate that was found could not run in a workspace.
        keep = "yes" if self._found.setup else "no"
        return [
            Field("setup", "Set-up of a new checkout, used only if saved", self._found.setup),
            Field("keep", f"Save gate and set-up as {PROJECT_FILE}?", keep, choices=("no", "yes")),
        ]

    def commands(self, values: Values) -> Sequence[str]:
        if values["gates"] == self._offered:
            return self._found.gates  # One from the project file may be a script of several lines.
        return [line.strip() for line in values["gates"].splitlines() if line.strip()]

    def save_if_asked(self, values: Values) -> bool:
        if not (self._top and values.get("keep") == "yes"):
            return False
        _keep(self._board, self._top, self.commands(values), values["setup"].strip())
        return True

    def is_trusted(self) -> bool:
        return not self._top or _is_trusted(self._board, self._top, self._found)


async def new(screen: BoardScreen, focus: Focus) -> None:
    board = screen.board
    offer = await screen.runner.off_thread(lambda: _ProjectGates(board))
    to_approve: list[str] = []

    async def save(values: Values) -> None:
        title, summary, project = values["title"], values["summary"], values["project"].strip()
        if not title.strip():
            raise Refusal("a quest needs a title")
        gates = gates_from(offer.commands(values))
        is_saved = offer.save_if_asked(values)
        is_trusted = offer.is_trusted()
        change = await write(
            screen,
            f"drafted “{title}”",
            lambda: lifecycle.new(
                board,
                title,
                summary,
                project,
                gates,
                kind=values["kind"],
                trust_commands=is_trusted,
            ),
        )
        screen.go_to(change.key)
        if is_saved:
            screen.show_message(f"Drafted “{title}” and saved {PROJECT_FILE}.")
        if form.approves:
            to_approve.append(change.key)

    project = current_project(board) or (focus.row.project if focus.row else "")
    fields = [
        Field("title", "Title"),
        Field("summary", "Objective: what is true once this is done?", multiline=True),
        Field("project", "Project", project),
        offer.gate_field(),
        kind_field(),
        *offer.saving_fields(),
    ]
    form = NewQuestForm("New quest", fields, save, "create", intro=offer.fault)
    await screen.runner.ask(form)
    if to_approve:
        view = await screen.runner.off_thread(lambda: views.view(board, to_approve[0]))
        await approve_quest(screen, view)


async def from_plan(screen: BoardScreen, focus: Focus) -> None:
    """The drafts end up marked, so that one key approves them all."""
    from garnish_tui.importers.markdown.plans import draft_from

    board = screen.board
    offer = await screen.runner.off_thread(lambda: _ProjectGates(board))
    warnings: list[str] = []

    async def save(values: Values) -> None:
        if not (name := values["file"].strip()):
            raise Refusal("name the plan's file, such as docs/plan.md")
        path = str(board.cwd / os.path.expanduser(name))  # noqa: PTH111 - Path's raises for ~x.
        gates = gates_from(offer.commands(values))
        splits = values["split"] == "yes"

        def draft() -> list[Change]:
            if not Path(path).is_file():
                raise Refusal(f"there is no file {path}")
            changes, warnings[:] = draft_from(
                board, read_text(path), path, split=splits, gates=gates
            )
            return changes

        changes = await write_many(screen, f"drafted the quests of {Path(name).name}", draft)
        screen.quests.marked = {change.key for change in changes}
        screen.go_to(changes[0].key)
        approve = screen.keymap.first_key("quests.approve")
        screen.show_message(
            f"Drafted and marked {counted(len(changes), 'quest')}. {approve} approves."
        )
        try:
            offer.save_if_asked(values)
        except EXPECTED as error:  # Saving the form again would draft them twice.
            warnings.append(explain(error))

    fields = [
        Field("file", f"The plan's file, from {abbreviate(board.cwd)}"),
        Field("split", "A quest for each of its tasks?", "yes", choices=("yes", "no")),
        offer.gate_field(),
        *offer.saving_fields(),
    ]
    await screen.runner.ask(Form("Quests from a plan", fields, save, "draft", intro=offer.fault))
    if warnings:
        await screen.runner.ask(
            Reader("About the plan", partial(notice, "Drafted, but:", warnings))
        )


def _keep(board: Board, top: Path, commands: Sequence[str], setup: str) -> None:
    """The person has just read or typed these commands, so nobody asks about them again."""
    board.person_only("trust commands")
    save_project_file(top, commands, setup)
    shown = [*map(typed_check, commands), *filter(None, [setup])]
    grant_trust(board, UntrustedSetup(common_folder(top), shown))


def _is_trusted(board: Board, top: Path, found: Found) -> bool:
    """Someone else may have written the project file, and Enter alone is no consent to it."""
    if found.source != PROJECT_FILE:
        return True
    try:
        require_trust(board.home, common_folder(top), [*map(typed_check, found.gates)])
    except UntrustedSetup:
        return False
    return True
