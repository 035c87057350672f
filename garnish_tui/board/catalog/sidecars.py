"""What the list needs to know of a quest's verdicts and of its trust, each a file of its own."""

import json
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base.errors import EXPECTED
from garnish_tui.board.approval import Digests
from garnish_tui.board.catalog.index import Kind
from garnish_tui.board.catalog.summaries import Summaries
from garnish_tui.board.trust import Trust, read_trust
from garnish_tui.board.verdicts import run_log
from garnish_tui.board.verdicts.judged_folder import folders_of


class PackedRuns(NamedTuple):
    runs: str  # JSON, without output.
    folders: Sequence[str]  # Newest first.


class PackedTrust(NamedTuple):
    terms: Digests  # Of what a person approved.
    receipt: str = ""  # The digest of the receipt that was made or verified here.
    regression: str = ""  # What failed in the last recheck.
    rechecked: str = ""  # The digest of the receipt that the quest had then.


NO_RUNS = PackedRuns("{}", ())


class Runs(Summaries[PackedRuns]):
    """By the quest's id."""

    @cached_property
    def folders(self) -> Mapping[str, Sequence[str]]:
        """Where each quest was checked."""
        packed = self._index.select("json_extract(summary, '$[1]') || ''", "stamp NOT NULL")
        unpack = cache(json.loads)  # Most quests share theirs with others.
        return {quest_id: unpack(folders) for quest_id, folders in packed.items()}


def _pack_runs(path: Path) -> tuple[PackedRuns, tuple[()]]:
    try:
        latest = run_log.latest_in(path)
    except EXPECTED:
        return NO_RUNS, ()
    records = {
        gate: run.to_record() | {"output": "", "wrote": [], "tests": []}
        for gate, run in latest.items()
    }
    return PackedRuns(json.dumps(records), folders_of(latest)), ()


def _pack_trust(path: Path) -> tuple[PackedTrust, tuple[()]]:
    trust = trust_at(path)
    regression = trust.recheck.headline if trust.recheck.failing else ""
    return PackedTrust(trust.approval.digests, trust.receipt, regression, trust.recheck.receipt), ()


def trust_at(path: Path) -> Trust:
    try:
        return read_trust(path)
    except EXPECTED:
        return Trust()


RUNS = Kind((".json",), _pack_runs, PackedRuns._make)
APPROVALS = Kind((".json",), _pack_trust, PackedTrust._make)
