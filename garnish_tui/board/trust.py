"""Which of a quest's commands a person on this machine trusts, and what they approved."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from garnish_tui.base import paths, records
from garnish_tui.base.records import updating
from garnish_tui.board.approval import Approval, approval_of, drift_finding, drifted_parts
from garnish_tui.board.proof_record import Finding
from garnish_tui.board.receipt import receipt_digest
from garnish_tui.board.recheck_record import Recheck
from garnish_tui.gates.check import BadCheck
from garnish_tui.gates.parse import parse_check
from quests_store.model import Gate, Quest, Receipt

KEPT_AMENDMENTS = 100


class Trust(NamedTuple):
    checks: Sequence[str] = ()
    approval: Approval = Approval()  # Its keys are at the top of the record.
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

    def drift(self, quest: Quest) -> Finding | None:
        """A draft has no approval to differ from."""
        if quest.status == "wip":
            return None
        return drift_finding(self.approval.digests, approval_of(quest).digests)


def needs_trust(check: str) -> bool:
    try:
        return parse_check(check).runs_commands
    except BadCheck:
        return False  # It will not run at all.


def read_trust(path: Path) -> Trust:
    record = records.read_record(path)
    return records.decode(Trust, record)._replace(approval=records.decode(Approval, record))


def drift_in(home: Path, key: str, quest: Quest) -> Finding | None:
    return trust_in(home, key).drift(quest)


def trust_in(home: Path, key: str) -> Trust:
    return read_trust(trust_path(home, key))


def trust_commands(home: Path, key: str, checks: Iterable[str]) -> None:
    if new := {check.strip() for check in checks if check} - set(trust_in(home, key).checks):
        with updating(trust_path(home, key)) as record:
            record["checks"] = sorted({*trust_in(home, key).checks, *new})


def trusted_project_commands(home: Path, common: Path) -> list[str]:
    """Those of a repository's project file, by their exact text."""
    return [*records.field(records.read_record(paths.setup_trust(home)), str(common), [])]


def note_approval(home: Path, key: str, quest: Quest) -> None:
    records.edit(trust_path(home, key), Approval, lambda _: approval_of(quest))


def note_agent_edit(home: Path, key: str, before: Quest, after: Quest, author: str) -> None:
    """Keep which of other people's comments an agent resolved."""
    was_open = {c.id for c in before.comments if c.status == "open" and c.author != author}
    if resolved := {c.id for c in after.comments if c.status == "resolved"} & was_open:
        with updating(trust_path(home, key)) as record:
            record["resolved_by_agent"] = sorted(
                {*trust_in(home, key).resolved_by_agent, *resolved}
            )


def note_receipt(home: Path, key: str, receipt: Receipt) -> None:
    """Any other receipt is only a claim."""
    with updating(trust_path(home, key)) as record:
        record["receipt"] = receipt_digest(receipt)


def note_recheck(home: Path, key: str, recheck: Recheck) -> None:
    with updating(trust_path(home, key), durable=False) as record:
        record["recheck"] = recheck._asdict()


def amend_approval(home: Path, key: str, old: Quest, new: Quest) -> None:
    """Count a person's own edit as approved, but for a part where another edit awaits approval."""
    was, now = approval_of(old), approval_of(new)
    if old.status == "wip" or not (edited := drifted_parts(was.digests, now.digests)):
        return
    with updating(trust_path(home, key)) as record:
        known = trust_in(home, key)
        waiting = drifted_parts(known.approval.digests, was.digests)
        if own := [part for part in edited if part not in waiting]:
            record |= records.encode(known.approval.taking(own, now))
            record["amended"] = [*known.amended[-KEPT_AMENDMENTS:], _amendment(old, new)]


def reverse_amendment(home: Path, key: str, old: Quest, new: Quest) -> None:
    """Undoing an edit that moved the approval moves it back."""
    if _amendment(new, old) in trust_in(home, key).amended:
        amend_approval(home, key, old, new)


def _amendment(old: Quest, new: Quest) -> str:
    was, now = approval_of(old).digests, approval_of(new).digests
    return " ".join(f"{was[part]}>{now[part]}" for part in drifted_parts(was, now))


def assume_approval(home: Path, key: str, quest: Quest) -> None:
    """A quest that was made active elsewhere counts as approved as it is first seen."""

    def completed(known: Approval) -> Approval:
        return approval_of(quest).taking([*known.parts], known)

    if None in trust_in(home, key).approval:
        records.edit(trust_path(home, key), Approval, completed, durable=False)


def checks_of(quest: Quest | None) -> set[str]:
    return {gate.check.strip() for gate in quest.gates} if quest else set()


def trust_path(home: Path, key: str) -> Path:
    return paths.trust(home) / f"{key}.json"
