"""Which of a quest's commands a person on this machine trusts, and which gates they approved."""

import json
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from hashlib import sha256
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple, get_args

from garnish_tui.base import paths, records
from garnish_tui.base.records import updating
from garnish_tui.board.proof_record import plan_of
from garnish_tui.board.receipt import receipt_digest
from garnish_tui.board.recheck_record import Recheck
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.outline import GateOutline
from garnish_tui.gates.parse import parse_check
from quests_store.model import Gate, Quest, Receipt

KEPT_AMENDMENTS = 100

Terms = tuple[str, str, str]  # A gate's name, check and "before". A tick is not a term.


class Trust(NamedTuple):
    checks: Sequence[str] = ()
    approved: Sequence[Sequence[str]] | None = None
    approved_plan: Sequence[str] | None = None  # Kept once an agent changes it after approval.
    amended: Sequence[str] = ()  # Digests of the edits that moved the approval.
    resolved_by_agent: Sequence[str] = ()  # The ids of comments.
    receipt: str = ""  # The digest of a receipt that was made or verified here.
    recheck: Recheck = Recheck()  # The latest that was run here.

    def recheck_of(self, receipt: Receipt | None) -> Recheck | None:
        """None unless the quest was rechecked since it was turned in with this receipt."""
        digest = receipt_digest(receipt) if receipt else ""
        return self.recheck if self.recheck.at and self.recheck.receipt == digest else None

    def allows(self, check: str) -> bool:
        return check.strip() in self.checks or not needs_trust(check)

    def untrusted(self, gates: Iterable[Gate]) -> list[Gate]:
        return [gate for gate in gates if gate.type == "auto" and not self.allows(gate.check)]

    def drift(self, gates: Iterable[Gate | GateOutline]) -> list[str]:
        """How the gates differ from those approved, as the lines of a diff."""
        if self.approved is None:
            return []
        then = {tuple(terms) for terms in self.approved if len(terms) == len(get_args(Terms))}
        now = set(terms_of(gates))
        changes = [(terms, "-") for terms in then - now] + [(terms, "+") for terms in now - then]
        return [
            f"{sign} {name}: {check or 'toggle'}{' (before PR)' if before else ''}"
            for (name, check, before), sign in sorted(changes, key=lambda c: (c[0][0], c[1] == "+"))
        ]

    def plan_drift(self, quest: Quest) -> list[str]:
        """How the title, objective and plan differ from those approved, as the lines of a diff."""
        if self.approved_plan is None:
            return []
        then, now = _plan_lines(self.approved_plan), _plan_lines(plan_of(quest))
        changes: list[str] = []
        for tag, start, end, new_start, new_end in SequenceMatcher(None, then, now).get_opcodes():
            if tag != "equal":
                changes += (f"- {line}" for line in then[start:end])
                changes += (f"+ {line}" for line in now[new_start:new_end])
        return changes


def _plan_lines(plan: Sequence[str]) -> list[str]:
    labelled = zip(chain(("title", "objective"), repeat("plan")), plan, strict=False)
    return [f"{label}: {line}" for label, text in labelled for line in text.split("\n")]


def plan_fingerprint(plan: Sequence[str]) -> int:
    """Equal for plans with equal lines."""
    text = "\0".join([*plan[:2], "\n".join(plan[2:])])
    return int.from_bytes(sha256(text.encode(errors="replace")).digest()[:7])


def fingerprint(terms: Iterable[Sequence[str]]) -> int:
    """A small number that is equal for equal gates, so that it can be held for every quest."""
    lines = sorted({"\0".join(each) for each in terms})
    return int.from_bytes(sha256(repr(lines).encode(errors="replace")).digest()[:7])


def needs_trust(check: str) -> bool:
    try:
        return parse_check(check).runs_commands
    except BadCheck:
        return False  # It will not run at all.


def read_trust(path: Path) -> Trust:
    return records.load(path, Trust)


def trust_in(home: Path, key: str) -> Trust:
    return read_trust(trust_path(home, key))


def trust_commands(home: Path, key: str, checks: Iterable[str]) -> None:
    if new := {check.strip() for check in checks if check} - set(trust_in(home, key).checks):
        with updating(trust_path(home, key)) as record:
            record["checks"] = sorted({*trust_in(home, key).checks, *new})


def trusted_project_commands(home: Path, common: Path) -> list[str]:
    """Those of a repository's project file, by their exact text."""
    return [*records.field(records.read_record(paths.setup_trust(home)), str(common), [])]


def note_approval(home: Path, key: str, gates: Iterable[Gate]) -> None:
    with updating(trust_path(home, key)) as record:
        record["approved"] = terms_of(gates)
        record.pop("approved_plan", None)


def note_agent_edit(home: Path, key: str, before: Quest, after: Quest, author: str) -> None:
    """Keep what a person should be shown of an agent's edit to an approved quest."""
    was_open = {c.id for c in before.comments if c.status == "open" and c.author != author}
    resolved = {c.id for c in after.comments if c.status == "resolved"} & was_open
    if resolved or plan_of(before) != plan_of(after):
        with updating(trust_path(home, key)) as record:
            record["resolved_by_agent"] = sorted(
                {*trust_in(home, key).resolved_by_agent, *resolved}
            )
            if plan_of(before) != plan_of(after):
                record.setdefault("approved_plan", plan_of(before))


def note_receipt(home: Path, key: str, receipt: Receipt) -> None:
    """Any other receipt is only a claim."""
    with updating(trust_path(home, key)) as record:
        record["receipt"] = receipt_digest(receipt)


def note_recheck(home: Path, key: str, recheck: Recheck) -> None:
    with updating(trust_path(home, key), durable=False) as record:
        record["recheck"] = recheck._asdict()


def amend_approval(home: Path, key: str, old: Iterable[Gate], new: Iterable[Gate]) -> None:
    """Count a person's own edit as approved, unless someone else's edit still awaits approval."""
    if not trust_in(home, key).drift(old):
        with updating(trust_path(home, key)) as record:
            earlier = trust_in(home, key).amended[-KEPT_AMENDMENTS:]
            record.update(approved=terms_of(new), amended=[*earlier, _amendment(old, new)])


def reverse_amendment(home: Path, key: str, old: Iterable[Gate], new: Iterable[Gate]) -> None:
    """Undoing an edit that moved the approval moves it back."""
    if _amendment(new, old) in trust_in(home, key).amended:
        amend_approval(home, key, old, new)


def _amendment(old: Iterable[Gate], new: Iterable[Gate]) -> str:
    return sha256(json.dumps([terms_of(old), terms_of(new)]).encode()).hexdigest()[:16]


def assume_approval(home: Path, key: str, gates: Iterable[Gate]) -> None:
    """A quest that was made active elsewhere counts as approved with the gates first seen."""
    if trust_in(home, key).approved is None:
        with updating(trust_path(home, key), durable=False) as record:
            if trust_in(home, key).approved is None:
                record["approved"] = terms_of(gates)


def checks_of(quest: Quest | None) -> set[str]:
    return {gate.check.strip() for gate in quest.gates} if quest else set()


def terms_of(gates: Iterable[Gate | GateOutline]) -> list[Terms]:
    return [(gate.name, gate.check.strip(), gate.before) for gate in gates]


def trust_path(home: Path, key: str) -> Path:
    return paths.trust(home) / f"{key}.json"
