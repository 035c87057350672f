"""Commenting on a stored quest."""

from garnish_tui.board.board import Board
from quests_store import comments
from quests_store.folder import Change
from quests_store.model import Anchor, Quest
from quests_store.places import OBJECTIVE, Place, PlaceTracker, locate
from quests_store.questions import is_unsent


def add(board: Board, name: str, anchor: str, body: str, **extra: object) -> Change:
    """The new comment is the last of the changed quest."""
    target = Anchor.parse(anchor)

    def post(quest: Quest) -> Quest:
        place = locate(quest, target)
        return comments.add(quest, place, body, board.author, board.clock(), **extra)

    return board.change(name, post)


def add_at(board: Board, name: str, seen: Quest, place: Place, body: str) -> Change:
    """Comment on the element that the user saw, wherever it has moved since."""

    def post(quest: Quest) -> Quest:
        moved = PlaceTracker(seen, quest).follow(place)
        text = body if moved or not body.strip() else comments.quoting(seen, place, body)
        return comments.add(quest, moved or OBJECTIVE, text, board.author, board.clock())

    return board.change(name, post)


def ask(board: Board, name: str, body: str) -> Change:
    return add(board, name, "quest", body, question=True)


def reply(board: Board, name: str, comment_id: str, body: str, *, unsent: bool = False) -> Change:
    """A person's reply to an unsent comment waits with it."""

    def post(quest: Quest) -> Quest:
        follows_unsent = not board.caller and is_unsent(comments.find(quest, comment_id))
        quest = comments.reply(quest, comment_id, body, board.author, board.clock())
        return comments.hold(quest, quest.comments[-1].id) if unsent or follows_unsent else quest

    return board.change(name, post)


def edit(board: Board, name: str, comment_id: str, body: str, *, unsent: bool = False) -> Change:
    def reword(quest: Quest) -> Quest:
        edited = comments.edit(quest, comment_id, body)
        return comments.hold(edited, comment_id) if unsent and edited != quest else edited

    return board.change(name, reword)


def send(board: Board, name: str) -> Change:
    """Let agents have all of the quest's unsent comments."""
    board.person_only("send comments")
    return board.change(name, comments.send)


def resolve(board: Board, name: str, comment_id: str) -> Change:
    def close(quest: Quest) -> Quest:
        comments.find(board.visible(quest), comment_id)  # An agent cannot dismiss what it lacks.
        return comments.resolve(quest, comment_id, board.clock())

    return board.change(name, close)


def reopen(board: Board, name: str, comment_id: str, *, unsent: bool = False) -> Change:
    def open_again(quest: Quest) -> Quest:
        quest = comments.reopen(quest, comment_id)
        return comments.hold(quest, comment_id) if unsent else quest

    return board.change(name, open_again)


def delete(board: Board, name: str, comment_id: str) -> Change:
    return board.change(name, lambda quest: comments.delete(quest, comment_id))
