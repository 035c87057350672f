"""Commenting on a stored quest."""

from garnish_tui.board.board import Board
from quests_store import comments
from quests_store.folder import Change
from quests_store.model import Anchor, Quest
from quests_store.places import OBJECTIVE, Place, PlaceTracker, locate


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


def reply(board: Board, name: str, comment_id: str, body: str) -> Change:
    return board.change(
        name, lambda quest: comments.reply(quest, comment_id, body, board.author, board.clock())
    )


def edit(board: Board, name: str, comment_id: str, body: str) -> Change:
    return board.change(name, lambda quest: comments.edit(quest, comment_id, body))


def resolve(board: Board, name: str, comment_id: str) -> Change:
    return board.change(name, lambda quest: comments.resolve(quest, comment_id, board.clock()))


def reopen(board: Board, name: str, comment_id: str) -> Change:
    return board.change(name, lambda quest: comments.reopen(quest, comment_id))


def delete(board: Board, name: str, comment_id: str) -> Change:
    return board.change(name, lambda quest: comments.delete(quest, comment_id))
