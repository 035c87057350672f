"""Making the receipt that a quest gets when it is turned in."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from garnish_tui.attempts.snapshot import private_store, take_snapshot
from garnish_tui.board.judge import Standing
from garnish_tui.board.proof_record import Acceptance, Proof
from garnish_tui.board.verdicts.freshness import Code
from garnish_tui.board.verdicts.gate_state import GateState
from garnish_tui.board.workspaces import Workspace
from garnish_tui.git.checkouts import checkout_of, subfolder_of
from garnish_tui.git.history import resolve, tree_of
from garnish_tui.proof.examine import story_of
from quests_store.model import Receipt


def proof_receipt(workspace: Workspace, standing: Standing) -> Receipt:
    """It has no commit yet, since a landing makes its own."""
    proof, states = standing.proof or Proof(), standing.gates
    stories = {gate.name: gate for gate in proof.gates}
    gates = (
        stories[s.gate.name]._replace(status=s.state) if s.gate.name in stories else story_of(s)
        for s in states
    )
    findings = (
        {"kind": f.kind, "summary": f.summary, "paths": f.paths}
        | proof.accepted.get(f.id, Acceptance())._asdict()
        for f in proof.findings
    )
    return Receipt.from_dict(
        {
            "proven": standing.is_proven,
            "base": proof.base,
            "target": workspace.target,
            "folder": _subfolder(workspace.folder),
            **_sandbox(states),
            "gates": [gate._asdict() for gate in gates],
            "findings": [*findings],
        }
    )


def on_commit(receipt: Receipt, repository: Path, commit: str) -> Receipt:
    return receipt.replace(commit=commit, tree=tree_of(repository, commit))


def checked_receipt(workspace: Workspace, code: Code, states: Sequence[GateState]) -> Receipt:
    """For gates that were only checked where the work is."""
    gates = [story_of(state)._asdict() for state in states]
    return Receipt.from_dict(
        {"base": workspace.base, "folder": _subfolder(code.folder), "gates": gates}
        | _sandbox(states)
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


def _sandbox(states: Sequence[GateState]) -> dict[str, str]:
    """Nothing if no gate ran a command."""
    seen = {state.run.verdict.sandbox for state in states if state.run}
    return next(({"sandbox": word} for word in ("off", "on") if word in seen), {})


def _subfolder(folder: str) -> str:
    return "" if not folder or (inside := subfolder_of(Path(folder))) == "." else inside
