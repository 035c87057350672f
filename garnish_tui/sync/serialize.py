"""The form in which a quest is stored on the remote, and its git id."""

import hashlib
import json
from functools import partial
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base import paths
from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.board.catalog.index import Index, Kind
from garnish_tui.board.catalog.summaries import Summaries
from quests_store import codec
from quests_store.folder import SUFFIXES, read
from quests_store.model import Quest
from quests_store.rules import id_problem, validate
from quests_store.turn_in_words import TurnIn

_QUOTING = ("old-tests-fail", "fewer-tests")  # The findings that quoted a gate.


class PackedQuest(NamedTuple):
    file: str
    blob: str = ""
    problem: str = ""  # Why the quest cannot be sent.


def pack(quest: Quest) -> bytes:
    """Keys are sorted, so that equal quests are equal files on every machine."""
    document = without_output(quest).replace(agent="").to_dict()
    return f"{json.dumps(document, indent=2, ensure_ascii=False, sort_keys=True)}\n".encode()


def without_output(quest: Quest) -> Quest:
    """An older receipt quotes what its gates printed, which stays on the machine that has it."""
    receipt = TurnIn.of(quest).receipt
    if receipt is None or not any(gate.summary or gate.flaky for gate in receipt.gates):
        return quest
    gates = [gate.replace(summary="", flaky=()) for gate in receipt.gates]
    findings = [f.replace(summary="") if f.kind in _QUOTING else f for f in receipt.findings]
    return quest.replace(proof=receipt.replace(gates=gates, findings=findings).to_dict())


def with_own_output(arrived: Quest, stored: Quest) -> Quest:
    """Keep the stored receipt where the one that arrived is the same but for that output."""
    shared = [without_output(quest).extra.get("proof") for quest in (arrived, stored)]
    is_same = shared[1] and shared[0] == shared[1]
    return arrived.replace(proof=stored.extra["proof"]) if is_same else arrived


def unpack(content: bytes) -> Quest:
    validate(quest := codec.loads(content))
    return quest


def blob_of(quest: Quest | None, algorithm: str = "sha1") -> str:
    """The id that git gives the packed quest."""
    if quest is None:
        return ""
    content = pack(quest)
    stored = b"blob %d\0%b" % (len(content), content)
    return hashlib.new(algorithm, stored, usedforsecurity=False).hexdigest()


def packed_quests_in(home: Path, algorithm: str) -> dict[str, PackedQuest]:
    kind = Kind(SUFFIXES, partial(_summarise, algorithm), PackedQuest._make)
    index = Index(paths.quests(home), kind, paths.cache(home, f"parcels-3-{algorithm}.db"))
    index.read_all()
    summaries = Summaries(index)
    return {key: packed for key, packed in summaries.load(summaries).items() if packed}


def _summarise(algorithm: str, path: Path) -> tuple[PackedQuest, tuple[()]]:
    if reason := id_problem(path.stem):
        return PackedQuest(path.name, problem=f"its file name {reason}"), ()
    try:
        validate(quest := read(path))
    except EXPECTED as error:
        return PackedQuest(path.name, problem=explain(error)), ()
    return PackedQuest(path.name, blob_of(quest, algorithm)), ()
