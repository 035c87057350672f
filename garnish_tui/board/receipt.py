"""Reading a quest's receipt, which says how it was judged when it was turned in."""

import json
from hashlib import sha256
from typing import Literal

from quests_store.errors import UnreadableQuest
from quests_store.model import Quest, Receipt

VERSION = 1


def receipt_of(quest: Quest) -> Receipt | None:
    """Only a done quest has one: an older Garnish leaves the key behind when it reopens a quest."""
    if quest.status != "done":
        return None
    try:
        receipt = Receipt.from_dict(quest.extra.get("proof"))
    except UnreadableQuest:
        return None
    return receipt if receipt.at else None


def receipt_digest(receipt: Receipt) -> str:
    return sha256(json.dumps(receipt.to_dict(), sort_keys=True).encode()).hexdigest()[:16]


def turned_in_how(quest: Quest) -> Literal["", "proven", "checked", "forced"]:
    if quest.status == "done" and quest.extra.get("override"):
        return "forced"
    return ("proven" if receipt.proven else "checked") if (receipt := receipt_of(quest)) else ""
