"""How much reading a change needs, with the mark and the words that every view of it shares."""

from collections.abc import Iterable, Sized
from typing import Literal, NamedTuple

Grade = Literal["proven", "nothing-broke", "accepted", "unproven"]

# How a gate's story starts if the gate failed on the old code. Stored receipts have these words.
TURNED_GREEN = "red before, green now"


class Wording(NamedTuple):
    mark: str
    label: str
    predicate: str  # What follows a quest's name in a sentence.
    meaning: str


GRADES: dict[Grade, Wording] = {
    "proven": Wording("✓✓", "proven", "is proven", "red before, green now, and nothing broke"),
    "nothing-broke": Wording(
        "✓=",
        "nothing broke",
        "broke nothing",
        "the old tests pass, and it claims no change of behaviour",
    ),
    "accepted": Wording(
        "✓!", "accepted", "rests on an acceptance", "a person accepted a finding of its proof"
    ),
    "unproven": Wording("!", "unproven", "is not proven", "a finding is open, or it was forced"),
}


def graded(is_proven: bool, findings: Sized, stories: Iterable[str]) -> Grade:
    """The grade of a proof, or of the receipt that records it."""
    if not is_proven:
        return "unproven"
    if len(findings):
        return "accepted"
    return "proven" if any(story.startswith(TURNED_GREEN) for story in stories) else "nothing-broke"
