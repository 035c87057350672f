"""Making the receipt that a quest gets when it is turned in.

It is shared, so it holds counts and our own words, and nothing that a gate printed.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from garnish_tui.attempts.snapshot import private_store, take_snapshot
from garnish_tui.base.text import counted
from garnish_tui.board.judge import Standing
from garnish_tui.board.proof_record import Acceptance, GateStory, Proof
from garnish_tui.board.verdicts.freshness import Code
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.board.workspaces import Workspace
from garnish_tui.git.checkouts import checkout_of, subfolder_of
from garnish_tui.git.history import resolve, tree_of
from garnish_tui.proof.outcome import GateOutcome
from quests_store.model import Receipt


def proof_receipt(workspace: Workspace, standing: Standing) -> Receipt:
    """It has no commit yet, since a landing makes its own."""
    proof, states = standing.proof or Proof(), standing.gates
    findings = (
        {"kind": f.kind, "summary": f.own_words, "paths": f.paths}
        | proof.accepted.get(f.id, Acceptance())._asdict()
        for f in proof.findings
    )
    return Receipt.from_dict(
        {
            "proven": standing.is_proven,
            "grade": standing.grade,
            "base": proof.base,
            "target": workspace.target,
            "folder": _subfolder(workspace.folder),
            **_sandbox(states),
            "gates": [_gate(state, proof) for state in states],
            "findings": [*findings],
        }
    )


def on_commit(receipt: Receipt, repository: Path, commit: str) -> Receipt:
    return receipt.replace(commit=commit, tree=tree_of(repository, commit))


def checked_receipt(workspace: Workspace, code: Code, states: Sequence[GateState]) -> Receipt:
    """For gates that were only checked where the work is."""
    gates = [_gate(state, Proof()) for state in states]
    return Receipt.from_dict(
        {"base": workspace.base, "folder": _subfolder(code.folder), "gates": gates}
        | {"grade": "unproven", **_sandbox(states)}
    )


def code_as_it_is(home: Path, workspace: Workspace, code: Code) -> dict[str, str]:
    """The keys of a receipt that name the code in a folder. It writes nothing to the repository."""
    top = checkout_of(Path(code.folder)) if code.digest else None
    if top is None or not (head := resolve(top, "HEAD")):
        return {}
    here = Workspace(folder=code.folder, base=head, included=workspace.included)
    with TemporaryDirectory(prefix="garnish-objects-") as scratch:
        tree = take_snapshot(home, here, private_store(Path(scratch), top)).tree
    return {"tree": tree, "commit": head if tree == tree_of(top, head) else ""}


def own_account(state: GateState, proof: Proof) -> str:
    """How a gate went. Even the name of a test is left out, since it can hold a value."""
    told = next((gate for gate in proof.gates if gate.name == state.gate.name), GateStory())
    flaky = counted(len(told.flaky), "flaky test") if told.flaky else ""
    return ", ".join(filter(None, (told.story or _tally(state), flaky)))


def _tally(state: GateState) -> str:
    if state.run is None or (counts := GateOutcome(state.run).counts) is None:
        return ""
    numbers = {"passed": counts.passed, "failed": counts.failed, "skipped": counts.skipped}
    return ", ".join(f"{number:,} {word}" for word, number in numbers.items() if number)


def _gate(state: GateState, proof: Proof) -> dict[str, str]:
    gate, story = state.gate, own_account(state, proof)
    return {"name": gate.name, "check": gate.check, "status": state.state, "story": story}


def _sandbox(states: Sequence[GateState]) -> dict[str, str]:
    """Nothing if no gate ran a command."""
    seen = {state.run.verdict.sandbox for state in states if state.run}
    return next(({"sandbox": word} for word in ("off", "on") if word in seen), {})


def _subfolder(folder: str) -> str:
    return "" if not folder or (inside := subfolder_of(Path(folder))) == "." else inside
