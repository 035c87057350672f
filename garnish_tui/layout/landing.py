"""What the person is told before a quest is landed or turned in."""

from collections.abc import Sequence

from garnish_tui.base.text import counted, listed
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.proof_record import Finding, Proof
from garnish_tui.landing.land import Plan
from garnish_tui.layout import marks
from garnish_tui.layout.diffstat import file_line, total_line
from garnish_tui.layout.gates import drift_lines
from garnish_tui.layout.lines import Line, spread

SHOWN_FILES = 5
_FILE_WIDTH = 74  # It fits a dialog in 80 columns.

NO_PROOF_PARAGRAPHS: list[Line] = [
    [("A started quest needs a proof of its change as it is now, and this one has none.", "")],
    [],
    [("Its gates run in a clean checkout. An override is recorded in the quest.", "muted")],
]
OPTIONAL_PROOF_PARAGRAPHS: list[Line] = [
    [("Its gates pass, but nothing shows yet that the change is why.", "")],
    [],
    [("It was worked in place, so it can be turned in without a proof.", "muted")],
]


def landing_paragraphs(view: QuestView, plan: Plan, accept_key: str) -> list[Line]:
    workspace, files = plan.workspace, plan.merged.files
    target = workspace.target
    route = [(f" ↳  {workspace.branch}", "info"), (f" → {target}", "muted")]
    lines = [spread(route, total_line(files), _FILE_WIDTH)]
    lines += ([(" ", ""), *file_line(file, _FILE_WIDTH - 1)] for file in files[:SHOWN_FILES])
    if len(files) > SHOWN_FILES:
        lines.append([(f"    and {len(files) - SHOWN_FILES:,} more", "faint")])
    steps = [f"Merge it with {target} at {plan.tip[:7]}, and prove that in a clean checkout."]
    if plan.method == "pr" and workspace.pull_request:
        steps.append(f"Push any new work to {workspace.pull_request}.")
        steps.append("If that pull request is merged, turn the quest in.")
    elif plan.method == "pr":
        steps.append("Push the branch and open a pull request. Once that is merged, land again.")
    else:
        commit = "one commit" if plan.method == "squash" else "a merge commit"
        removal = " and remove its workspace" if workspace.worktree else ""
        steps += [f"If it is proven, add {commit} to {target}.", f"Turn the quest in{removal}."]
    lines += [[], *([(f" {n}. ", "muted"), (step, "")] for n, step in enumerate(steps, 1))]
    unticked = [s for s in view.gate_states if s.gate.type == "toggle" and not s.holds]
    cautions = [[marks.margin(marks.GATE[s.state]), (s.describe(), "warn")] for s in unticked]
    if view.open_comments:
        cautions.append([(" ✎  ", "note"), (counted(view.open_comments, "open comment"), "warn")])
    cautions += drift_lines(view.drift, 10**6) if view.drift else []
    lines += [[], *cautions] if cautions else []
    if workspace.proof.tree == plan.snapshot.tree and (found := workspace.proof.open_findings):
        lines += [[], *finding_paragraphs(found, accept_key)]
    return lines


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
