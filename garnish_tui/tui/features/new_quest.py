"""Drafting a quest whose gate is the project's test command."""

import os
from collections.abc import Sequence
from pathlib import Path

from garnish_tui.attempts.recognise import recognise, save_project_file
from garnish_tui.attempts.setup import UntrustedSetup, grant_trust, require_trust
from garnish_tui.base.errors import EXPECTED, Refusal, explain
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import views
from garnish_tui.board.edit import lifecycle
from garnish_tui.board.edit.new_quest import gates_from
from garnish_tui.board.verdicts.projects import current_project
from garnish_tui.board.workspaces import PROJECT_FILE
from garnish_tui.gates.parse import typed_check
from garnish_tui.gates.runners.runner import Found
from garnish_tui.git.checkouts import checkout_of, common_folder
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.elements import kind_field
from garnish_tui.tui.dialogs.form import Choice, Field, Form, Values
from garnish_tui.tui.features.quests import approve_quest
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import write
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


async def new(screen: BoardScreen, focus: Focus) -> None:
    board, top, fault = screen.board, checkout_of(screen.board.cwd), ""
    try:
        found = await screen.runner.off_thread(lambda: recognise(top) if top else Found())
    except EXPECTED as error:
        found, fault = Found(), explain(error)
    offered = "\n".join(found.gates)
    to_approve: list[str] = []

    async def save(values: Values) -> None:
        title, summary, project = values["title"], values["summary"], values["project"].strip()
        if not title.strip():
            raise Refusal("a quest needs a title")
        lines = [line.strip() for line in values["gates"].splitlines() if line.strip()]
        # An untouched gate of the project file may be a script of several lines.
        commands = found.gates if values["gates"] == offered else lines
        gates, label = gates_from(commands), f"drafted “{title}”"
        if top and values.get("keep") == "yes":
            _keep(board, top, commands, values["setup"].strip())
        is_trusted = not top or _is_trusted(board, top, found)
        change = await write(
            screen,
            label,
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
        if values.get("keep") == "yes":
            screen.show_message(f"Drafted “{title}” and saved {PROJECT_FILE}.")
        if form.approves:
            to_approve.append(change.key)

    project = current_project(board) or (focus.row.project if focus.row else "")
    gate_label = f"Gate, found in {found.source}" if offered else "Gate: a command that must pass"
    fields = [
        Field("title", "Title"),
        Field("summary", "Objective: what is true once this is done?", multiline=True),
        Field("project", "Project", project),
        Field("gates", gate_label, offered, multiline="\n" in offered),
        kind_field(),
    ]
    if top and not os.path.lexists(top / PROJECT_FILE):
        # Without its set-up, the gate that was found could not run in a workspace.
        keep = "yes" if found.setup else "no"
        fields += [
            Field("setup", "Set-up of a new checkout, used only if saved", found.setup),
            Field("keep", f"Save gate and set-up as {PROJECT_FILE}?", keep, choices=("no", "yes")),
        ]
    form = NewQuestForm("New quest", fields, save, "create", intro=fault)
    await screen.runner.ask(form)
    if to_approve:
        view = await screen.runner.off_thread(lambda: views.view(board, to_approve[0]))
        await approve_quest(screen, view)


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
