"""``github:`` checks, through the ``gh`` program."""

import json
import shutil
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any

from garnish_tui.base.errors import Refusal
from garnish_tui.base.spelling import suggest
from garnish_tui.gates.check import BadCheck, CheckContext
from garnish_tui.gates.process import Unfinished
from garnish_tui.gates.run_gh import Answer, ask
from garnish_tui.gates.verdict import Status, Verdict

SECONDS = 45.0

_FORMS = {
    "checks": "checks",
    "checks-green": "checks",
    "review-approved": "review",
    "pr-approved": "review",
    "pr-merged": "merge",
    "merged": "merge",
}
_GOALS = {"checks": "has green checks", "review": "is approved", "merge": "is merged"}
_FIELDS = "number,url,state,headRefOid"
_MORE_FIELDS = {"checks": "", "review": ",reviewDecision,reviews", "merge": ",mergedAt"}
_STATES = {
    "pass": ("success", "passed"),
    "skipping": ("skipped", "neutral"),
    "fail": ("failure", "failed", "error", "timed_out", "action_required"),
    "cancel": ("cancelled", "canceled"),
    "pending": ("pending", "queued", "in_progress", "waiting", "requested", "expected"),
}
# The first of these that has a check in it decides.
_DECIDING: list[tuple[tuple[str, ...], Status, str]] = [
    (("pending",), "pending", "still running"),
    (("unknown",), "error", "in an unknown state"),
    (("fail", "cancel"), "fail", "failed"),
]

Json = dict[str, Any]


def parse_github(argument: str) -> "GitHubCheck":
    form, colon, target = (part.strip() for part in argument.partition(":"))
    if form not in _FORMS:
        raise BadCheck(f"{form!r} is no github: check; {suggest(form, _FORMS)}")
    target = target.removeprefix("#")
    if colon and (len(target.split()) != 1 or target.startswith("-")):
        raise BadCheck(f"{target!r} is no pull request: write github:{form}:NUMBER or :URL")
    return GitHubCheck(_FORMS[form], target)


@dataclass(frozen=True)
class GitHubCheck:
    subject: str
    target: str = ""
    runs_commands = False
    remote = True
    cheap = False

    def describe(self) -> str:
        which = f"pull request {self.target}" if self.target else "this branch's pull request"
        return f"{which} {_GOALS[self.subject]}"

    def examine(self, context: CheckContext) -> Verdict:
        gh = _Gh(context)
        pull = gh.view(self.target, _FIELDS + _MORE_FIELDS[self.subject])
        merged = bool(pull.get("mergedAt")) or _word(pull, "state") == "merged"
        head = "" if merged else _word(pull, "headRefOid")
        if not merged and not head:
            raise Refusal(f"gh names no head commit for #{pull['number']}: update gh")
        status: Status
        if self.subject == "merge":
            status = "pass" if merged else "fail"
            found = "merged" if merged else f"{_word(pull, 'state') or 'open'}, not merged"
        elif self.subject == "review":
            status, found = _judge_reviews(pull)
        else:
            target = self.target or str(pull["number"])
            status, found = _judge_checks(gh.checks(target), context)
            # A push between the two questions would credit one commit with another's checks.
            if status == "pass" and head and _word(gh.view(target, _FIELDS), "headRefOid") != head:
                status, found = "pending", "a new commit has just been pushed"
        summary, where = f"#{pull['number']}: {found}", str(pull.get("url") or "")
        output = context.output.text()
        return Verdict(status, summary, self.describe(), found, where, output, head=head)


class _Gh:
    """Questions that share one time limit."""

    def __init__(self, context: CheckContext) -> None:
        if not shutil.which("gh", path=context.environment.get("PATH")):
            raise Refusal("gh is not installed: github: checks need the GitHub CLI on PATH")
        self._site = context
        self._seconds = min(SECONDS, context.seconds)
        self._deadline = time.monotonic() + self._seconds

    def view(self, target: str, fields: str) -> Json:
        answer = self._ask("view", fields, target)
        if answer.code:
            raise Refusal(f"gh: {answer.complaint}")
        pull = _decode(answer)
        if not isinstance(pull, dict) or not pull.get("number"):
            raise Refusal("gh's answer names no pull request")
        return pull

    def checks(self, target: str) -> list[Json]:
        # The exit code only repeats what the rows say.
        answer = self._ask("checks", "name,workflow,bucket,state", target)
        if not answer.text.strip() and "no checks reported" in answer.errors:
            return []
        return _rows(_decode(answer))

    def _ask(self, verb: str, fields: str, target: str) -> Answer:
        argv = ["gh", "pr", verb, "--json", fields, *(["--", target] if target else [])]
        try:
            return ask(argv, self._site, self._site.folder, self._deadline - time.monotonic())
        except Unfinished:
            if time.monotonic() > self._deadline:
                raise Unfinished(f"gh timed out after {self._seconds:g} s") from None
            raise


def _decode(answer: Answer) -> Any:
    try:
        return json.loads(answer.text)
    except (ValueError, RecursionError):
        reason = answer.complaint if answer.code else "its answer is not JSON"
        raise Refusal(f"gh: {reason}") from None


def _rows(value: Any) -> list[Json]:
    if not isinstance(value, list) or not all(isinstance(row, dict) for row in value):
        raise Refusal("gh: its answer is not the list that was asked for")
    return value


def _word(row: Any, key: str) -> str:
    return str(row.get(key) or "").lower() if isinstance(row, dict) else ""


def _bucket(row: Json) -> str:
    if bucket := _word(row, "bucket"):
        return bucket if bucket in _STATES else "unknown"
    return next((name for name in _STATES if _word(row, "state") in _STATES[name]), "unknown")


def _judge_checks(rows: list[Json], context: CheckContext) -> tuple[Status, str]:
    if not rows:
        return "pending", "no checks reported yet"
    for row in rows:
        name = " / ".join(str(row[key]) for key in ("workflow", "name") if row.get(key))
        context.output.feed(f"{_bucket(row):9} {name}\n".encode(errors="replace"))
    for buckets, status, words in _DECIDING:
        if names := [str(row.get("name")) for row in rows if _bucket(row) in buckets]:
            return status, f"{len(names)} of {len(rows)} {words}: {', '.join(names):.200}"
    counts = Counter(map(_bucket, rows))
    skipped = f", {counts['skipping']} skipped" if counts["skipping"] else ""
    return "pass", f"{counts['pass']} passed{skipped}"


def _judge_reviews(pull: Json) -> tuple[Status, str]:
    if decision := _word(pull, "reviewDecision"):
        return "pass" if decision == "approved" else "fail", decision.replace("_", " ")
    reviews = sorted(_rows(pull.get("reviews") or []), key=lambda row: _word(row, "submittedAt"))
    latest = {
        _word(review.get("author"), "login") or "a deleted account": _word(review, "state")
        for review in reviews
        if _word(review, "state") in ("approved", "changes_requested")
    }
    if objectors := [name for name, state in latest.items() if state != "approved"]:
        return "fail", f"changes requested by {', '.join(objectors)}"
    return ("pass", f"approved by {', '.join(latest)}") if latest else ("fail", "no approval yet")
