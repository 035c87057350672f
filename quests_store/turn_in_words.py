"""How a quest came to be done, in the words that its page and its Markdown share."""

from typing import Literal, NamedTuple, Self, TypeVar

from quests_store.errors import UnreadableQuest
from quests_store.grades import GRADES, Grade, graded
from quests_store.model import Gate, Override, Quest, Receipt, ReceiptFinding, ReceiptGate
from quests_store.timestamps import parse_time

Verdict = Grade | Literal["", "checked", "outdated"]
_Signed = TypeVar("_Signed", Receipt, Override)


class TurnIn(NamedTuple):
    """A quest that was imported as done has no receipt, but may have an override."""

    receipt: Receipt | None
    override: Override | None
    unjudged: tuple[str, ...] = ()  # The names of the gates that the receipt does not speak for.

    @classmethod
    def of(cls, quest: Quest) -> Self:
        receipt = _read(Receipt, quest, "proof")
        override = _read(Override, quest, "override")
        if override is None and quest.status == "done" and quest.extra.get("override"):
            override = Override()  # One that cannot be read still means that it was forced.
        if not (receipt and receipt.at):
            return cls(None, override)
        unjudged = (gate.name for gate in quest.gates if _result_in(receipt, gate) is None)
        return cls(receipt, override, tuple(unjudged))

    @property
    def verdict(self) -> Verdict:
        """Empty if nothing was recorded."""
        if self.override is not None:
            return "unproven"
        if self.receipt is None:
            return ""
        if self.unjudged:
            return "outdated"
        if not self.receipt.proven:
            return "checked"
        # It is read from the evidence, which every receipt has, and so cannot contradict that.
        return graded(True, self.receipt.findings, (gate.story for gate in self.receipt.gates))

    @property
    def grade(self) -> Grade:
        verdict = self.verdict
        return verdict if verdict in GRADES else "unproven"

    @property
    def label(self) -> str:
        """The verdict in a word or two."""
        return GRADES[self.grade].label if self.verdict in GRADES else self.verdict

    @property
    def mark(self) -> str:
        return {"": "", "checked": "✓"}.get(self.verdict, GRADES[self.grade].mark)

    @property
    def grade_words(self) -> str:
        grade = GRADES[self.grade]
        return (
            "Proven." if self.grade == "proven" else f"{grade.label.capitalize()}: {grade.meaning}."
        )

    @property
    def outdated_words(self) -> str:
        return f"Not proven: the receipt did not judge {', '.join(self.unjudged)}."

    @property
    def landed(self) -> bool | None:
        """As it was when the receipt was made. None if that does not say."""
        return self.receipt.landed if self.receipt else None

    def sentences(self) -> list[str]:
        if self.override is not None:
            unmet = "; ".join(self.override.gates) or "no reason was recorded"
            lines = [f"Unproven. Forced{_signature(self.override)}: {unmet}."]
        elif self.receipt is not None and self.unjudged:
            lines = [f"{self.outdated_words} {_ending(self.receipt)}"]
        elif self.receipt is not None:
            how = self.grade_words if self.receipt.proven else "Checked in place, with no proof."
            lines = [f"{how} {_ending(self.receipt)}"]
        else:
            return []
        code = _code(self.receipt) if self.receipt else ""
        return [*lines, code] if code else lines

    def result_of(self, gate: Gate) -> ReceiptGate | None:
        return _result_in(self.receipt, gate) if self.receipt else None


def _result_in(receipt: Receipt, gate: Gate) -> ReceiptGate | None:
    """A check proves the same under any name, but a toggle has only its name."""
    check = gate.check.strip()
    alike = [each for each in receipt.gates if each.check.strip() == check]
    renamed = alike[0] if alike and check else None
    return next((each for each in alike if each.name == gate.name), renamed)


def result_words(result: ReceiptGate) -> str:
    status = {"unrun": "not run", "error": "could not run"}.get(result.status, result.status)
    flaky = f"flaky: {', '.join(result.flaky)}" if result.flaky else ""
    return " · ".join(filter(None, (status, result.story or result.summary, flaky)))


def acceptance_words(finding: ReceiptFinding) -> str:
    return f"Accepted{_signature(finding)}: {finding.why}" if finding.why else "Not accepted."


def _ending(receipt: Receipt) -> str:
    if receipt.landed:
        return f"Landed{_signature(receipt)}."
    unlanded = ", before it had landed" if receipt.landed is False else ""
    return f"Marked done{_signature(receipt)}{unlanded}."


def _code(receipt: Receipt) -> str:
    uncommitted = f"uncommitted code (tree {receipt.tree[:12]})" if receipt.tree else ""
    facts = (
        f"commit {receipt.commit[:12]}" if receipt.commit else uncommitted,
        f"base {receipt.base[:12]}" if receipt.base else "",
        f"target {receipt.target}" if receipt.target else "",
        f"folder {receipt.folder}" if receipt.folder else "",
    )
    return f"Judged: {', '.join(filter(None, facts))}." if any(facts) else ""


def _signature(record: Receipt | Override | ReceiptFinding) -> str:
    moment = parse_time(record.at)
    who = f" by {record.by}" if record.by else ""
    return f"{who} on {moment:%Y-%m-%d %H:%M %Z}" if moment else who


def _read(shape: type[_Signed], quest: Quest, key: str) -> _Signed | None:
    if quest.status != "done" or not quest.extra.get(key):
        return None
    try:
        return shape.from_dict(quest.extra[key])
    except UnreadableQuest:
        return None
