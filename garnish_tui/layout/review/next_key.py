"""Which of the review's keys brings the quest nearer to landing."""

from typing import NamedTuple

from garnish_tui.board.catalog.views import QuestView
from quests_store.places import Place


class Offer(NamedTuple):
    action: str  # Its name in the review's table.
    label: str = ""  # Empty for the table's own.


def next_key(view: QuestView, *, is_busy: bool) -> Offer:
    state, lands = view.proof_state, view.workspace.lands
    if is_busy or (view.quest.status == "done" and not lands):
        return Offer("next_quest")
    if state == "stale" or (state == "none" and lands):
        return Offer("prove")
    if state == "failed":
        return Offer("quest", "see what failed")
    if state == "findings":
        lacks_kind = view.attempt.proof.offered_kind
        return Offer("quest", "set its kind") if lacks_kind else Offer("accept")
    if unticked(view):
        return Offer("quest", "tick")
    return Offer("land", "land" if lands else "mark done")


def unticked(view: QuestView) -> Place | None:
    """The first toggle that waits for the person."""
    states = enumerate(view.gate_states)
    waiting = (n for n, state in states if state.gate.type == "toggle" and not state.holds)
    return next((Place("gates", position) for position in waiting), None)
