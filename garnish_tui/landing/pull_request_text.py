"""What a pull request says about its quest, in Markdown."""

import re

from garnish_tui.base.text import one_line
from garnish_tui.board.judge import Standing
from garnish_tui.board.proof_record import Proof
from garnish_tui.gates.cautions import check_caution
from garnish_tui.landing.merge import Merge
from garnish_tui.proof.receipt import own_account
from quests_store.model import Quest

_LONGEST_OBJECTIVE = 30_000  # GitHub takes 65,536 characters in all.
_LONGEST_FACT = 200


def pull_request_body(quest: Quest, evidence: str) -> str:
    objective = quest.summary.strip()[:_LONGEST_OBJECTIVE]
    return f"## Objective\n\n{objective}\n\n{evidence}\nQuest: {as_code(quest.id)}\n"


def evidence_text(quest: Quest, merge: Merge, commit: str, standing: Standing) -> str:
    """Nothing that a gate printed is given, since it may hold secrets."""
    proof = standing.proof or Proof()
    target = f"{as_code(merge.attempt.workspace.target)} at {merge.tip[:7]}"
    lines = ["## Evidence", "", f"{commit[:7]}, merged with {target}, in a clean checkout:", ""]
    judged = {state.gate.name: state for state in standing.gates}
    for gate in quest.gates:
        state = judged.get(gate.name)
        if state is None:
            outcome = "due before the quest is turned in"
        else:
            outcome = state.state if state.holds else f"**{state.state}, and overridden**"
        facts = [gate.check, own_account(state, proof) if state else ""]
        if state and state.holds and state.run:
            facts.append("its output speaks against the pass" if state.run.verdict.caution else "")
            facts.append(check_caution(gate.check))
        tick = "x" if state and state.holds else " "
        details = "".join(f" · {as_code(fact)}" for fact in facts if fact.strip())
        lines.append(f"- [{tick}] {as_code(gate.name)}: {outcome}{details}")
    if not quest.gates:
        lines.append("The quest has no gates.")
    for finding in proof.findings:
        given = proof.accepted.get(finding.id)
        fate = (
            f"accepted by {as_code(given.by)}: {as_code(given.why)}" if given else "**overridden**"
        )
        words = f": {as_code(finding.own_words)}" if finding.own_words else ""
        lines.append(f"- {finding.kind}{words} · {fate}")
    return "\n".join(lines) + "\n"


def as_code(text: str) -> str:
    """Inside it, nothing is markup or mentions anyone."""
    text = one_line(text)[:_LONGEST_FACT]
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
