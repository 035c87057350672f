"""Reading a quest's receipt, which says how it was judged when it was turned in."""

import json
from hashlib import sha256

from quests_store.model import Quest, Receipt
from quests_store.turn_in_words import TurnIn, Verdict

VERSION = 1


def receipt_of(quest: Quest) -> Receipt | None:
    return TurnIn.of(quest).receipt


def receipt_digest(receipt: Receipt) -> str:
    return sha256(json.dumps(receipt.to_dict(), sort_keys=True).encode()).hexdigest()[:16]


def turned_in_how(quest: Quest) -> Verdict:
    return TurnIn.of(quest).verdict
