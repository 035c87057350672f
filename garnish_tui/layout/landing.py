"""What the person is told before a quest is landed or marked done."""

from collections.abc import Sequence

from garnish_tui.base.text import capitalised, counted, listed, without_escapes
from garnish_tui.board.catalog.needs_you import is_known_unproven, refusal_of
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.board.judge import grade_of
from garnish_tui.board.proof_record import Finding, Proof
from garnish_tui.landing.merge import Merge
from garnish_tui.layout import marks
from garnish_tui.layout.diffstat import file_line, total_line
from garnish_tui.layout.gates import drift_lines
from garnish_tui.layout.lines import Line, spread
from quests_store.grades import GRADES

SHOWN_FILES = 5
_FILE_WIDTH = 74  # It fits a dialog in 80 columns.
_OVERRIDE = "An override is recorded in the quest."

OPTIONAL_PROOF_PARAGRAPHS: list[Line] = [
    [("Its gates pass, but nothing shows yet that the change is why.", "")],
    [],
    [("It was worked in place, so it can be marked done without a proof.", "muted")],
]


def landing_paragraphs(
    view: QuestView, merge: Merge, message: str, accept_key: str, unread: Sequence[str] = ()
) -> list[Line]:
    workspace, files = merge.attempt.workspace, merge.diff.files
    pull_request = merge.attempt.landing.pull_request
    target = workspace.target
    route = [(f" ↳  {workspace.branch}", "info"), (f" → {target}", "muted")]
    # What stands in the way comes first, since a small terminal has to scroll to the rest.
    lines = _unread_paragraphs(unread) + _trouble_paragraphs(view, accept_key)
    lines += [[]] if lines else []
    lines.append(spread(route, total_line(files), _FILE_WIDTH))
    lines += ([(" ", ""), *file_line(file, _FILE_WIDTH - 1)] for file in files[:SHOWN_FILES])
    if len(files) > SHOWN_FILES:
        lines.append([(f"    and {len(files) - SHOWN_FILES:,} more", "faint")])
    lines += [], *([(" │  ", "rule"), (line, "")] for line in message.strip().split("\n"))
    steps = [f"Merge it with {target} at {merge.tip[:7]}, and prove that in a clean checkout."]
    if merge.method == "pr" and pull_request:
        steps.append(f"Push any new work to {pull_request}.")
        steps.append("If that pull request is merged, mark the quest done.")
    elif merge.method == "pr":
        steps.append("Push the branch and open a pull request. Once that is merged, land again.")
    else:
        commit = "one commit" if merge.method == "squash" else "a merge commit"
        removal = " and remove its workspace" if workspace.worktree else ""
        steps += [f"If it is proven, add {commit} to {target}.", f"Mark the quest done{removal}."]
    lines += [[], *([(f" {n}. ", "muted"), (step, "")] for n, step in enumerate(steps, 1))]
    return lines


def obstacle_paragraphs(reason: str) -> list[Line]:
    advice = "The agent's brief now tells it to merge the target and resolve this."
    return [[(f"{capitalised(reason)}.", "warn")], [], [(advice, "muted")]]


def unproven_paragraphs(view: QuestView, accept_key: str) -> list[Line]:
    """For someone deciding whether to override."""
    return [*_trouble_paragraphs(view, accept_key), [], [(_OVERRIDE, "muted")]]


def marked_paragraphs(
    quests: Sequence[tuple[QuestView, Merge | None, Sequence[str]]],
) -> list[Line]:
    """Each quest comes with its unread files."""
    lines: list[Line] = []
    for number, (view, merge, unread) in enumerate(quests, 1):
        title = [(f" {number}. ", "muted"), (view.quest.title, "bold")]
        lines.append(spread(title, total_line(merge.diff.files) if merge else [], _FILE_WIDTH))
        troubles = [view.attempt.landing.obstacle]
        if is_known_unproven(view):
            troubles += view.standing.shortfalls
        lines += ([("    ", ""), (trouble, "warn")] for trouble in troubles if trouble)
        lines += _unread_paragraphs(unread)
    note = "One that is refused goes to “Needs you”, and stops only those that wait for it."
    return [*lines, [], [(note, "muted")]]


def turned_in_words(view: QuestView) -> str:
    remark = f" It has {counted(view.open_comments, 'open comment')}." if view.open_comments else ""
    return f"Marked “{view.quest.title}” done.{remark}"


def _unread_paragraphs(paths: Sequence[str]) -> list[Line]:
    words = f"{counted(len(paths), 'unread file')}: {listed(paths)}"
    return [[(" ●  ", "warn"), (words, "warn")]] if paths else []


def _trouble_paragraphs(view: QuestView, accept_key: str) -> list[Line]:
    standing, landing = view.standing, view.attempt.landing
    lines: list[Line] = []
    was_unproven = landing.refused.kind == "unproven"
    if said := landing.obstacle or ("" if was_unproven else refusal_of(view)):
        first, *rest = without_escapes(said).split("\n")
        lines.append([(" ✗  ", "bad bold"), (f"Refused: {first}", "bad")])
        lines += ([("    ", ""), (line, "muted")] for line in rest)
    for state in standing.unmet:
        if was_unproven or state.failing or state.gate.type == "toggle":
            lines.append([marks.margin(marks.GATE[state.state]), (state.describe(), "warn")])
        if state.run and state.failing:
            lines.append([("    ", ""), (state.run.verdict.summary, "muted")])
    if view.open_comments:
        lines.append([(" ✎  ", "note"), (counted(view.open_comments, "open comment"), "warn")])
    lines += drift_lines(view.drift, 10**6) if view.drift else []
    if standing.open_findings:
        lines += finding_paragraphs(standing.open_findings, accept_key)
    return lines


def finding_paragraphs(findings: Sequence[Finding], accept_key: str) -> list[Line]:
    """Open findings, and how to accept them. The key is empty if the person has none for it."""
    mark = marks.margin(marks.PROOF["findings"])
    lines: list[Line] = [[mark, (finding.summary, "warn")] for finding in findings]
    how = f"close this and press {accept_key}" if accept_key else "run `garnish quest accept`"
    which = "it" if len(findings) == 1 else "each"
    return [*lines, [], [(f"If that is intended, {how} to accept {which} with a reason.", "")]]


def verdict_words(title: str, proof: Proof) -> str:
    """The verdict comes first, since a narrow footer cuts off the rest."""
    if proof.is_proven:
        label = GRADES[grade_of(proof)].label.capitalize()
        return f"{label}: “{title}”, against {proof.base[:7]}."
    if failing := [gate.name for gate in proof.gates if gate.status != "pass"]:
        return f"Not proven: “{title}” does not pass {listed(failing)}."
    return f"Not proven: “{title}” has {counted(len(proof.open_findings), 'open finding')}."
