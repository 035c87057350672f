"""What was proved is not what a person approved."""

from collections.abc import Iterator

from garnish_tui.board.proof_record import Finding, plan_of
from garnish_tui.proof.bench import Bench
from garnish_tui.proof.change import Change, finding


def examine(change: Change, bench: Bench) -> Iterator[Finding]:
    if change.approved_plan is None:
        return
    approved = list(change.approved_plan)
    plan = plan_of(change.suite.quest)
    parts = {"title": slice(0, 1), "objective": slice(1, 2), "plan": slice(2, None)}
    if changed := [name for name, part in parts.items() if approved[part] != plan[part]]:
        words = f"An agent changed the {' and the '.join(changed)} after approval."
        yield finding("plan-changed", words, [], about=plan)
