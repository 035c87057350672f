"""The form for a new quest, which can approve it in the same step."""

from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.form import Form


class NewQuestForm(Form):
    ACTIONS = dialog_actions.NEW_QUEST_FORM
    approves = False

    async def do_save_and_approve(self) -> None:
        self.approves = True
        await self.do_save()
        self.approves = False
