"""Adding, replying to, editing, resolving and deleting comments."""

from collections.abc import Awaitable, Callable
from functools import partial

from garnish_tui.base.text import counted
from garnish_tui.board.edit import comments
from garnish_tui.layout.detail import NestedBullet
from garnish_tui.tui import dialog_actions
from garnish_tui.tui.dialogs.form import Field, Form, Values
from garnish_tui.tui.dialogs.reader import Confirm
from garnish_tui.tui.focus import Focus
from garnish_tui.tui.screen import BoardScreen
from garnish_tui.tui.writes import write
from quests_store.folder import Change
from quests_store.model import Comment, Quest
from quests_store.places import OBJECTIVE, Place, comment_places, text_at
from quests_store.questions import count_unsent, open_questions


class CommentForm(Form):
    """It opens at the bottom and does not dim the board, so the element stays readable."""

    ACTIONS = dialog_actions.COMMENT_FORM
    DEFAULT_CSS = """
    CommentForm { align: center bottom; background: transparent; }
    CommentForm > #box { width: 100%; }
    """

    def __init__(
        self,
        quest: Quest,
        place: Place,
        post: Callable[[Place, str], Awaitable[object]],
        body: str = "",
        verb: str = "Comment on",
        quotation: str = "",
    ) -> None:
        """A comment on the nested bullet of an item starts with its ``quotation``."""

        async def save(values: Values) -> None:
            target, typed = self._places[0], values["body"].strip()
            await post(target, quotation + typed if typed and target == place else typed)

        self._quest, self._verb = quest, verb
        self._quoted = quotation.removeprefix(">").strip()
        self._places = [place] if place.item is None else [place, place._replace(item=None)]
        hints = {"switch_target": ""} if place.item is None else {}
        super().__init__("", [Field("body", value=body, multiline=True)], save, "post", hints)
        self._update_title()

    def do_switch_target(self) -> None:
        self._places.reverse()
        self._update_title()

    def _update_title(self) -> None:
        place = self._places[0]
        whole = "the list " if len(self._places) > 1 and place.item is None else ""
        words = self._quoted if self._quoted and not whole else text_at(self._quest, place)
        self.caption(f"{self._verb} {whole}“{words[:200]}”")


async def add(screen: BoardScreen, focus: Focus) -> None:
    key, quest, place = focus.quest_view.key, focus.quest_view.quest, focus.place
    is_on_title = focus.pane == "list" or focus.stop == OBJECTIVE
    if is_on_title and (asked := open_questions(quest)):
        # A comment beside the question would leave it waiting.
        await _reply_at(screen, focus, Place("comments", quest.comments.index(asked[0])))
        return
    if place.section == "comments":  # It goes on the comment's element.
        place = comment_places(quest)[place.position] or OBJECTIVE

    async def post(target: Place, body: str) -> None:
        use_case = partial(comments.add_at, screen.board, key, quest, target, body)
        await _post(screen, "added a comment", use_case)

    quotation = focus.stop.quotation if isinstance(focus.stop, NestedBullet) else ""
    await screen.runner.ask(CommentForm(quest, place, post, quotation=quotation))


async def reply(screen: BoardScreen, focus: Focus) -> None:
    await _reply_at(screen, focus, focus.place)


async def _reply_at(screen: BoardScreen, focus: Focus, place: Place) -> None:
    key, quest = focus.quest_view.key, focus.quest_view.quest
    comment = quest.comments[place.position]

    async def post(_: Place, body: str) -> None:
        use_case = partial(comments.reply, screen.board, key, comment.id, body)
        await _post(screen, "added a reply", use_case)

    await screen.runner.ask(CommentForm(quest, place, post, verb="Reply to"))


async def _post(screen: BoardScreen, label: str, use_case: Callable[[], Change]) -> None:
    change = await write(screen, label, use_case)
    if screen.list.key == change.key:
        screen.detail.show_stop(Place("comments", len(change.quest.comments) - 1))


async def edit(screen: BoardScreen, focus: Focus) -> None:
    key, comment = focus.quest_view.key, focus.on(Comment)

    async def post(_: Place, body: str) -> None:
        await write(
            screen, "edited a comment", lambda: comments.edit(screen.board, key, comment.id, body)
        )

    form = CommentForm(focus.quest_view.quest, focus.place, post, comment.body, "Edit")
    await screen.runner.ask(form)


async def resolve(screen: BoardScreen, focus: Focus) -> None:
    key, comment = focus.quest_view.key, focus.on(Comment)
    is_open = comment.status != "resolved"
    verb, use_case = ("resolved", comments.resolve) if is_open else ("reopened", comments.reopen)
    await write(screen, f"{verb} a comment", lambda: use_case(screen.board, key, comment.id))


async def delete(screen: BoardScreen, focus: Focus) -> None:
    key, comment = focus.quest_view.key, focus.on(Comment)
    if await screen.runner.ask(Confirm("Delete this comment?", [[(comment.body, "")]], "delete")):
        await write(
            screen, "deleted a comment", lambda: comments.delete(screen.board, key, comment.id)
        )


async def send_unsent(screen: BoardScreen, key: str) -> str:
    """Returns a sentence on what was sent, if anything."""
    quest = await screen.runner.off_thread(lambda: screen.board.load(key))
    if not (unsent := count_unsent(quest.comments)):
        return ""
    what = counted(unsent, "comment")
    await write(screen, f"sent {what}", lambda: comments.send(screen.board, key))
    return f"Sent {what}. "


def show_resolved(screen: BoardScreen, focus: Focus) -> None:
    shown = screen.quests.show_resolved = not screen.quests.show_resolved
    screen.open_selected()
    screen.show_message(f"Resolved comments are {'shown' if shown else 'hidden'}.", "muted")
