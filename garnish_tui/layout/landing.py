"""What the person is told before a quest is landed or turned in."""

from collections.abc import Sequence

from garnish_tui.base.text import counted, listed
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.judge import Unproven
from garnish_tui.board.proof_record import Finding, Proof
from garnish_tui.landing.merge import Merge
from garnish_tui.layout import marks
from garnish_tui.layout.diffstat import file_line, total_line
from garnish_tui.layout.gates import drift_lines
from garnish_tui.layout.lines import Line, spread

SHOWN_FILES = 5
_FILE_WIDTH = 74  # It fits a dialog in 80 columns.

OPTIONAL_PROOF_PARAGRAPHS: list[Line] = [
    [("Its gates pass, but nothing shows yet that the change is why.", "")],
    [],
    [("It was worked in place, so it can be turned in without a proof.", "muted")],
]


def landing_paragraphs(view: QuestView, merge: Merge, accept_key: str) -> list[Line]:
    workspace, files = merge.attempt.workspace, merge.diff.files
    proof, pull_request = merge.attempt.proof, merge.attempt.landing.pull_request
    target = workspace.target
    route = [(f" ↳  {workspace.branch}", "info"), (f" → {target}", "muted")]
    lines = [spread(route, total_line(files), _FILE_WIDTH)]
    lines += ([(" ", ""), *file_line(file, _FILE_WIDTH - 1)] for file in files[:SHOWN_FILES])
    if len(files) > SHOWN_FILES:
        lines.append([(f"    and {len(files) - SHOWN_FILES:,} more", "faint")])
    steps = [f"Merge it with {target} at {merge.tip[:7]}, and prove that in a clean checkout."]
    if merge.method == "pr" and pull_request:
        steps.append(f"Push any new work to {pull_request}.")
        steps.append("If that pull request is merged, turn the quest in.")
    elif merge.method == "pr":
        steps.append("Push the branch and open a pull request. Once that is merged, land again.")
    else:
        commit = "one commit" if merge.method == "squash" else "a merge commit"
        removal = " and remove its workspace" if workspace.worktree else ""
        steps += [f"If it is proven, add {commit} to {target}.", f"Turn the quest in{removal}."]
    lines += [[], *([(f" {n}. ", "muted"), (step, "")] for n, step in enumerate(steps, 1))]
    unticked = [s for s in view.gate_states if s.gate.type == "toggle" and not s.holds]
    cautions = [[marks.margin(marks.GATE[s.state]), (s.describe(), "warn")] for s in unticked]
    if view.open_comments:
        cautions.append([(" ✎  ", "note"), (counted(view.open_comments, "open comment"), "warn")])
    cautions += drift_lines(view.drift, 10**6) if view.drift else []
    lines += [[], *cautions] if cautions else []
    if proof.tree == merge.snapshot.tree and (found := proof.open_findings):
        lines += [[], *finding_paragraphs(found, accept_key)]
    return lines


def refusal_paragraphs(refusal: Unproven, accept_key: str, remark: str = "") -> list[Line]:
    """For someone deciding whether to override. The refusal's own words are for a shell."""
    standing = refusal.standing
    lines = finding_paragraphs(standing.open_findings, accept_key) if standing.open_findings else []
    if lines and standing.unmet:
        lines.append([])
    for state in standing.unmet:
        words = f"{state.describe()} {refusal.when}".rstrip()
        lines.append([marks.margin(marks.GATE[state.state]), (words, "")])
        if state.run and state.failing:
            lines.append([("    ", ""), (state.run.verdict.summary, "muted")])
    if standing.lacks_proof:
        lines.append([marks.margin(marks.PROOF["stale"]), ("The change has no proof.", "")])
    return [*lines, [], [(f"{remark} An override is recorded in the quest.".strip(), "muted")]]


def finding_paragraphs(findings: Sequence[Finding], accept_key: str) -> list[Line]:
    """Open findings, and how to accept them. The key is empty if the person has none for it."""
    mark = marks.margin(marks.PROOF["findings"])
    lines: list[Line] = [[mark, (finding.summary, "warn")] for finding in findings]
    how = f"press {accept_key} on the board" if accept_key else "run `garnish quest accept`"
    which = "it" if len(findings) == 1 else "each"
    return [*lines, [], [(f"If that is intended, {how} to accept {which} with a reason.", "")]]


def verdict_words(title: str, proof: Proof) -> str:
    """The verdict comes first, since a narrow footer cuts off the rest."""
    if proof.is_proven:
        return f"Proven: “{title}”, against {proof.base[:7]}."
    if failing := [gate.name for gate in proof.gates if gate.status != "pass"]:
        return f"Not proven: “{title}” does not pass {listed(failing)}."
    return f"Not proven: “{title}” has {counted(len(proof.open_findings), 'open finding')}."
