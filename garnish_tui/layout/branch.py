"""What ``garnish prove`` says of a branch, as text and as Markdown."""

from collections.abc import Iterator, Sequence

from garnish_tui.base.text import counted, listed, one_line
from garnish_tui.board.judge import grade_of
from garnish_tui.board.proof_record import Proof
from garnish_tui.board.workspaces import PROJECT_FILE
from garnish_tui.landing.pull_request_text import as_code
from garnish_tui.proof.branch import Branch
from garnish_tui.proof.examine import Proved
from garnish_tui.proof.receipt import own_account
from quests_store.grades import GRADES


def plan_lines(branch: Branch) -> Iterator[str]:
    fork = branch.fork
    yield one_line(f"Base: {fork.commit[:7]}, the last commit shared with {fork.name}")
    source = f", found in {branch.found_in}" if branch.found_in else ""
    for gate in branch.gates:
        yield one_line(f"Gate: {gate.check.removeprefix('cmd:')}{source}")


def verdict(proof: Proof) -> str:
    grade = GRADES[grade_of(proof)]
    return f"{grade.mark} {grade.label.capitalize()}: {_why(proof)}."


def notes(branch: Branch, proof: Proof, kind: str, suggested_kind: str) -> Iterator[str]:
    """Garnish's own words only, so that they can stand in Markdown as they are."""
    kinds = {finding.kind for finding in proof.findings}
    if "no-change" in kinds:
        yield "To prove the last commit, add `--base HEAD~1`."
    would_kind_settle = kinds == {"nothing-turned-green"} and not kind
    if would_kind_settle and suggested_kind:
        option = f"`--kind {suggested_kind}`"
        yield f"Its commits suggest that it changes no behaviour. If that is so, add {option}."
    elif would_kind_settle:
        option = "`--kind refactor`, `docs`, `tests` or `chore`"
        yield f"Add a test that fails without the change. If it changes no behaviour, add {option}."
    elif "nothing-turned-green" in kinds:
        yield "Add a test that fails without the change."
    if "project-file-changed" in kinds:
        yield f"The change's `{PROJECT_FILE}` played no part: only the base's is read."
    if branch.skipped:
        names = listed([as_code(gate.check) for gate in branch.skipped])
        yield f"Skipped, since only a commit's files are judged: {names}."


def markdown(branch: Branch, proved: Proved, kind: str, notes: Sequence[str]) -> str:
    """Nothing that a gate printed is given, since it may hold secrets."""
    proof = proved.proof
    grade = GRADES[grade_of(proof)]
    base = f"{proof.base[:7]}, the last commit shared with {as_code(branch.fork.name)}"
    facts = f"Judged in a clean checkout against {base}." + (f" Kind: {kind}." if kind else "")
    items = []
    for state in proved.states:
        outcome = ", ".join(filter(None, (state.state, own_account(state, proof))))
        check = as_code(state.gate.check.removeprefix("cmd:"))
        items.append(f"- {'✓' if state.holds else '✗'} {check}: {outcome}")
    items += (f"- ! **{each.kind}**: {as_code(each.own_words)}" for each in proof.findings)
    for place in proof.unheld:
        items.append(f"- ? {as_code(f'{place.path}:{place.line}')}: {as_code(place.summary)}")
    heading = f"### {grade.mark} {grade.label.capitalize()}"
    return "\n\n".join([heading, f"{_why(proof).capitalize()}. {facts}", "\n".join(items), *notes])


def _why(proof: Proof) -> str:
    if not proof.gates_pass:
        return "not every gate passes in a clean checkout"
    if proof.open_findings:
        return f"the gates pass, with {counted(len(proof.open_findings), 'finding')}"
    return GRADES[grade_of(proof)].meaning
