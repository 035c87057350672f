"""What the person is told before a quest is landed."""

from garnish_tui.base.text import counted
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.changes.land import Plan
from garnish_tui.layout import marks
from garnish_tui.layout.diffstat import file_line, total_line
from garnish_tui.layout.gates import drift_lines
from garnish_tui.layout.lines import Line

SHOWN_FILES = 5
_FILE_WIDTH = 60


def landing_paragraphs(view: QuestView, plan: Plan) -> list[Line]:
    workspace, files = plan.workspace, plan.merged.files
    target = workspace.target
    lines: list[Line] = [[(f"{workspace.branch} → {target}   ", "info"), *total_line(files)]]
    lines += (file_line(file, _FILE_WIDTH) for file in files[:SHOWN_FILES])
    if len(files) > SHOWN_FILES:
        lines.append([(f"   and {len(files) - SHOWN_FILES:,} more", "faint")])
    steps = [f"Merge it with {target} at {plan.tip[:7]}, and run the gates in a clean checkout."]
    if plan.method == "pr":
        steps.append("Push the branch and open a pull request. Once that is merged, land again.")
    else:
        commit = "one commit" if plan.method == "squash" else "a merge commit"
        removal = " and remove its workspace" if workspace.worktree else ""
        steps += [f"If they pass, add {commit} to {target}.", f"Turn the quest in{removal}."]
    lines += [[], *([(f"{n}. ", "muted"), (step, "")] for n, step in enumerate(steps, 1))]
    unticked = [s for s in view.gate_states if s.gate.type == "toggle" and not s.holds]
    cautions: list[Line] = [[marks.GATE[s.state], (f" {s.describe()}", "warn")] for s in unticked]
    if view.open_comments:
        cautions.append([(f" ✎  {counted(view.open_comments, 'open comment')}", "warn")])
    cautions += drift_lines(view.drift, 10**6) if view.drift else []
    return [*lines, [], *cautions] if cautions else lines
