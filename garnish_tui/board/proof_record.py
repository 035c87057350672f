"""A proof as it is kept: what each gate showed, what was found, and whether it still holds."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from quests_store.model import Quest
from quests_store.triage import kind_of, scope_of

PLAN_CHANGED = "plan-changed"


class Finding(NamedTuple):
    """A reason why a pass may prove nothing."""

    id: str = ""  # Its kind, and a digest of what it is about. It changes when that does.
    kind: str = ""
    summary: str = ""
    paths: Sequence[str] = ()
    tests: Sequence[str] = ()  # The first few that it rests on.
    own_words: str = ""  # The summary without what a gate printed. Only this may be shared.
    offered_kind: str = ""  # Set if giving the quest a kind would settle it: the likely one.


class Unheld(NamedTuple):
    """Changed code in which a fault went unnoticed. It is advice, and blocks nothing."""

    path: str = ""  # From the checkout's top.
    line: int = 0  # From 1, in the proof's commit.
    summary: str = ""  # Such as "No test fails when `<` becomes `>=` in clamp."


class Acceptance(NamedTuple):
    why: str = ""
    by: str = ""
    at: str = ""


class GateStory(NamedTuple):
    name: str = ""
    check: str = ""
    status: str = ""  # Of the new code with the new protected files.
    summary: str = ""
    story: str = ""  # Such as "red before, green now: 3 tests; 212 stayed green".
    flaky: Sequence[str] = ()


class Size(NamedTuple):
    """Of a change, in lines."""

    added: int = 0
    removed: int = 0


class Proof(NamedTuple):
    base: str = ""
    commit: str = ""  # What the gates ran on.
    tree: str = ""  # Of the workspace, which differs from the commit's after a merge.
    digest: str = ""  # Of the workspace's files on disk.
    claim: int = 0  # See ``claim_of``.
    at: str = ""
    merged_with: str = ""  # The target, if this is a landing's proof of the merged result.
    gates: Sequence[GateStory] = ()
    findings: Sequence[Finding] = ()
    unheld: Sequence[Unheld] = ()
    protected: Sequence[str] = ()  # The protected files that changed.
    accepted: Mapping[str, Acceptance] = {}  # By the id of a finding, also from earlier proofs.
    size: Size = Size()  # Zeros in a proof that did not record it.

    @property
    def open_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.id not in self.accepted]

    @property
    def accepted_findings(self) -> list[tuple[Finding, Acceptance]]:
        return [(f, self.accepted[f.id]) for f in self.findings if f.id in self.accepted]

    @property
    def offered_kind(self) -> str:
        """What the files suggest, if that kind would leave no finding open."""
        offers = [each.offered_kind for each in self.open_findings]
        return offers[0] if offers and all(offers) else ""

    def with_drift(self, drift: Finding | None) -> "Proof":
        """Approval can come and go with no new run, so its finding is never taken from a record."""
        others = [finding for finding in self.findings if finding.kind != PLAN_CHANGED]
        return self._replace(findings=[*others, drift] if drift else others)

    @property
    def gates_pass(self) -> bool:
        return all(gate.status == "pass" for gate in self.gates)

    @property
    def is_proven(self) -> bool:
        return bool(self.commit) and self.gates_pass and not self.open_findings


def claim_of(quest: Quest) -> int:
    """A digest of all in a quest that a proof depends on, small enough to hold for every quest."""
    gates = [(gate.name, gate.check.strip()) for gate in quest.gates if gate.type == "auto"]
    facts = gates, scope_of(quest), recorded_kind(quest), plan_of(quest)
    return int.from_bytes(sha256(ascii(facts).encode()).digest()[:7])


def recorded_kind(quest: Quest) -> str | bool:
    """The kind as proofs and approvals hold it: False for none, and True for a refactor."""
    kind = kind_of(quest)
    return {"": False, "refactor": True}.get(kind, kind)


def plan_of(quest: Quest) -> list[str]:
    """The title, the objective and the plan, without the ids that commenting hands out."""
    texts = ((b.text, b.fallback, b.content, *b.items) for b in quest.body)
    return [quest.title, quest.summary, *(text for block in texts for text in block if text)]
