"""What a person approves of a quest, and how a quest has drifted from that. It is pure."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from hashlib import sha256
from itertools import chain, repeat
from typing import Annotated, NamedTuple

from garnish_tui.board.proof_record import PLAN_CHANGED, Finding, plan_of, recorded_kind
from quests_store.model import Quest
from quests_store.triage import scope_of

Digests = Mapping[str, str]  # By part. They are small enough to hold for every quest.
NO_DIGESTS: Digests = {}


class Approval(NamedTuple):
    """A part that was never recorded is None, and cannot drift."""

    gates: Annotated[Sequence[Sequence[str]] | None, "approved"] = None  # Name, check, "before".
    scope: Annotated[Sequence[str] | None, "approved_scope"] = None
    kind: Annotated[str | bool | None, "approved_refactor"] = None  # See ``recorded_kind``.
    plan: Annotated[Sequence[str] | None, "approved_plan"] = None  # See ``plan_of``.

    @property
    def parts(self) -> dict[str, object]:
        """Those that are recorded, each in the one form that is compared."""
        parts = {
            "gates": None if self.gates is None else sorted({*map(tuple, self.gates)}),
            "scope": None if self.scope is None else [*self.scope],
            "kind": self.kind,
            "plan": None if self.plan is None else [*self.plan],
        }
        return {name: value for name, value in parts.items() if value is not None}

    @property
    def digests(self) -> Digests:
        return {
            name: sha256(ascii(([], value)).encode()).hexdigest()[:16]
            for name, value in self.parts.items()
        }

    def taking(self, parts: Sequence[str], other: "Approval") -> "Approval":
        return self._replace(**{name: getattr(other, name) for name in parts})


def approval_of(quest: Quest) -> Approval:
    """Comments, ticks, priority, labels and links are no part of it."""
    return Approval(
        gates=[(gate.name, gate.check.strip(), gate.before) for gate in quest.gates],
        scope=scope_of(quest),
        kind=recorded_kind(quest),
        plan=plan_of(quest),
    )


def drifted_parts(approved: Digests, now: Digests) -> list[str]:
    return [name for name, digest in now.items() if approved.get(name, digest) != digest]


def drift_finding(approved: Digests, now: Digests) -> Finding | None:
    """Its id follows what the parts now are, so an acceptance lapses when they change again."""
    if not (parts := drifted_parts(approved, now)):
        return None
    about = "".join(now[name][:8] for name in parts)
    words = f"The {' and the '.join(parts)} changed after approval."
    return Finding(f"{PLAN_CHANGED}-{about}", PLAN_CHANGED, words, own_words=words)


def drift_diff(approved: Approval, now: Approval) -> list[str]:
    """The lines of a diff."""
    parts = drifted_parts(approved.digests, now.digests)
    old, new = (_lines(Approval().taking(parts, side)) for side in (approved, now))
    changes: list[str] = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            changes += (f"- {line}" for line in old[start:end])
            changes += (f"+ {line}" for line in new[new_start:new_end])
    return changes or [f"± {name}" for name in parts]


def _lines(approval: Approval) -> list[str]:
    gates = sorted(tuple(gate) for gate in approval.gates or () if len(gate) == 3)
    plan = zip(chain(("title", "objective"), repeat("plan")), approval.plan or (), strict=False)
    kind = "refactor" if approval.kind is True else approval.kind
    return [
        *(f"{name}: {check or 'toggle'}{' (before PR)' * bool(pr)}" for name, check, pr in gates),
        *(f"scope: {pattern}" for pattern in approval.scope or ()),
        *([f"kind: {kind}"] if kind else []),
        *(f"{label}: {line}" for label, text in plan for line in text.split("\n")),
    ]
