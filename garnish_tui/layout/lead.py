"""What the detail pane leads with: why a quest needs the person, and the keys that answer it."""

from collections.abc import Callable

from garnish_tui.base.text import capitalised, counted, without_escapes
from garnish_tui.board.catalog.needs_you import Kind, Need
from garnish_tui.board.catalog.views import QuestView
from garnish_tui.layout import marks
from garnish_tui.layout.inline_code import with_code
from garnish_tui.layout.lines import Line, Span, clip, hang, indented, wrap_facts
from garnish_tui.layout.next_step import NextStep
from garnish_tui.layout.proof import title_of

KeyOf = Callable[[str], str]  # The person's key for an action's id. Empty if it has none.

_MOST_LINES = 3  # Of the evidence, all of which stands further down.
_YOUR_TURN: Span = (" ▸ ", "warn bold")
_MARKS: dict[Kind, Span] = {
    **dict.fromkeys(("failing", "halted", "regressed", "setup", "refused"), marks.GATE["fail"]),
    "obstacle": (" ≠ ", "bad bold"),
    "findings": marks.GRADE["unproven"],
    "proven": marks.GRADE["proven"],
    "nothing-broke": marks.GRADE["nothing-broke"],
    "accepted": marks.GRADE["accepted"],
}
_VERBS = {
    "agents.loop": "hands it to an agent",
    "agents.transcript": "shows the agent",
    "changes.review": "reviews",
    "comments.add": "comments",
    "elements.add": "adds a gate",
    "gates.check": "checks again",
    "gates.toggle": "on a box ticks it",
    "proof.accept": "accepts a finding",
    "proof.prove": "proves",
    "quests.approve": "approves",
    "triage.depend": "changes its blockers",
    "triage.kind": "sets its kind",
}


def lead_lines(
    view: QuestView, step: NextStep, key_of: KeyOf, width: int, *, is_running: bool
) -> list[Line]:
    actions = [("gates.cancel", "cancels what runs")] if is_running else _actions(view, step)
    keys = [*filter(None, (key_hint(key_of(name), verb) for name, verb in actions))]
    if step.need is None:
        is_said_by_key = keys and step.action in ("elements.add", "gates.toggle")
        words = [] if is_said_by_key or not step.words else [(capitalised(step.words), "muted")]
        return wrap_facts([words, *keys], width)
    mark = _MARKS.get(step.need.kind, _YOUR_TURN)
    headline, evidence = _why(view, step.need)
    lines = hang([marks.margin(mark)], with_code(headline, mark[1]), width)
    if evidence:
        said = hang([("    ", "")], with_code(evidence), width)
        if said[_MOST_LINES:]:
            said[_MOST_LINES - 1 :] = [clip([*said[_MOST_LINES - 1], (" …", "")], width)]
        lines += said
    return lines + indented(wrap_facts(keys, width - 4))


def key_hint(key: str, verb: str) -> Line:
    return [(key, "accent bold"), (f" {verb}", "muted")] if key else []


def _why(view: QuestView, need: Need) -> tuple[str, str]:
    """A headline, and what it rests on."""
    standing, reason = view.standing, capitalised(need.reason)
    if need.kind == "findings" and standing.proof and standing.proof.offered_kind:
        return "No source changed", f"Is its kind {standing.proof.offered_kind}?"
    if need.kind == "findings" and standing.proof:
        # That nothing was red is mostly the effect of another finding, which says more.
        first, *rest = sorted(
            standing.proof.open_findings, key=lambda each: each.kind == "nothing-turned-green"
        )
        more = f" (and {counted(len(rest), 'more finding')})" if rest else ""
        return f"{title_of(first)}{more}", first.summary
    if need.kind in ("failing", "halted") and standing.failing:
        red = standing.failing[0]
        name, summary = red.gate.name, red.run.verdict.summary if red.run else ""
        if need.kind == "failing" and len(standing.failing) == 1:
            return f"{name} {'fails' if red.state == 'fail' else 'cannot run'}", summary
        return reason, f"{name}: {summary}" if summary else name
    if need.kind == "obstacle":
        return "Cannot land", need.reason
    if need.kind == "setup":
        return reason, without_escapes(view.workspace.setup_output).strip().rpartition("\n")[2]
    if need.kind in ("skipped", "refused", "regressed", "blocked"):
        headline, _, evidence = reason.partition(": ")
        return headline, evidence
    return reason, ""


def _actions(view: QuestView, step: NextStep) -> list[tuple[str, str]]:
    """The next step, and what a person may do instead or straight after it."""
    kind = step.need.kind if step.need else ""
    verbs = _VERBS | {"quests.turn_in": "lands" if view.workspace.lands else "marks it done"}
    names = [step.action]
    match kind:
        case "unsent":
            verbs["agents.loop"] = "sends to an agent"
        case "skipped":
            verbs["agents.loop"] = "tries again"
        case "halted":
            names.append("agents.loop")
        case "failing":
            names.append("gates.check")
        case "findings" if step.action == "changes.review":
            names += "agents.loop", "proof.accept"
        case _ if step.action == "changes.review":
            names.append("quests.turn_in")
    return [(name, verbs[name]) for name in names if name in verbs]
