"""What a pull request's CI checks and reviews amount to."""

from garnish_tui.gates.run_gh import Json, rows_of, text_at
from garnish_tui.gates.verdict import Status
from garnish_tui.process.output import Output

_STATES = {
    "pass": ("success", "passed"),
    "skipping": ("skipped", "neutral"),
    "fail": ("failure", "failed", "error", "timed_out", "action_required", "startup_failure"),
    "cancel": ("cancelled", "canceled", "stale"),
    "pending": ("pending", "queued", "in_progress", "waiting", "requested", "expected"),
}
# The first of these that has a check in it decides.
_DECIDING: list[tuple[tuple[str, ...], Status, str]] = [
    (("fail", "cancel"), "fail", "failed"),
    (("unknown",), "error", "in an unknown state"),
    (("pending",), "pending", "still running"),
]
# Anyone can review a public repository. These are the people who belong to it.
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")


def judge_checks(rows: list[Json], output: Output) -> tuple[Status, str]:
    if not rows:
        return "pending", "no checks reported yet"
    for row in rows:
        name = " / ".join(str(row[key]) for key in ("workflow", "name") if row.get(key))
        output.feed(f"{_bucket(row):9} {name}\n".encode(errors="replace"))
    for buckets, status, words in _DECIDING:
        if names := [str(row.get("name")) for row in rows if _bucket(row) in buckets]:
            return status, f"{len(names)} of {len(rows)} {words}: {', '.join(names):.200}"
    passed = sum(_bucket(row) == "pass" for row in rows)
    if not passed:
        return "fail", f"no check passed: {len(rows)} skipped"
    skipped = f", {len(rows) - passed} skipped" if passed < len(rows) else ""
    return "pass", f"{passed} passed{skipped}"


def _bucket(row: Json) -> str:
    """The state decides, since gh calls every state that it does not know pending."""
    if state := text_at(row, "state").lower():
        return next((name for name, states in _STATES.items() if state in states), "unknown")
    bucket = text_at(row, "bucket").lower()
    return bucket if bucket in _STATES else "unknown"


def judge_reviews(pull: Json) -> tuple[Status, str]:
    decision = text_at(pull, "reviewDecision").lower()
    if decision not in ("", "approved"):
        return "fail", decision.replace("_", " ")
    stances = _stances(rows_of(pull.get("reviews") or []))
    insiders = [each for each in stances if text_at(each, "authorAssociation") in _INSIDERS]
    approvals = _in_state("APPROVED", insiders)
    if decision:
        # GitHub knows of members who hide their membership, but it may accept an old approval.
        approvals = approvals or _in_state("APPROVED", stances)
        if not approvals:
            return "pass", decision
    elif objections := _in_state("CHANGES_REQUESTED", insiders):
        return "fail", f"changes requested by {_authors(objections)}"
    head = text_at(pull, "headRefOid")
    if current := [each for each in approvals if text_at(each, "commit", "oid") == head]:
        return "pass", f"approved by {_authors(current)}"
    if approvals:
        return "fail", f"{_authors(approvals)} approved an earlier commit, not {head[:7]}"
    if outsiders := _in_state("APPROVED", stances):
        return "fail", f"approved only from outside the repository, by {_authors(outsiders)}"
    return "fail", "no approval yet"


def _stances(reviews: list[Json]) -> list[Json]:
    """Each reviewer's last review that was more than a comment."""
    latest = {
        text_at(review, "author", "login"): review
        for review in sorted(reviews, key=lambda review: text_at(review, "submittedAt"))
        if text_at(review, "state").upper() in ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")
    }
    return list(latest.values())


def _in_state(state: str, reviews: list[Json]) -> list[Json]:
    return [review for review in reviews if text_at(review, "state").upper() == state]


def _authors(reviews: list[Json]) -> str:
    return ", ".join(text_at(each, "author", "login") or "a deleted account" for each in reviews)
