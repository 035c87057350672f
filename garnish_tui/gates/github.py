"""``github:`` checks, through the ``gh`` program."""

from contextlib import suppress
from dataclasses import asdict, dataclass

from garnish_tui.base.errors import Refusal
from garnish_tui.base.spelling import suggest
from garnish_tui.gates.check import BadCheck, CheckContext
from garnish_tui.gates.github_rules import judge_checks, judge_reviews
from garnish_tui.gates.run_gh import Gh, Json, NoPullRequest, Unavailable, text_at
from garnish_tui.gates.verdict import Status, Verdict
from garnish_tui.git.history import is_ancestor
from quests_store.timestamps import parse_time

_FORMS = {
    "checks": "checks",
    "checks-green": "checks",
    "review-approved": "review",
    "pr-approved": "review",
    "pr-merged": "merge",
    "merged": "merge",
}
_GOALS = {"checks": "has green checks", "review": "is approved", "merge": "is merged"}
_FIELDS = (
    "number,url,state,headRefOid,headRefName,baseRefName,mergedAt,closedAt,mergeCommit"
    ",mergeStateStatus"
)
_MERGEABLE = ("CLEAN", "HAS_HOOKS", "UNSTABLE")  # In these states, no required check is missing.
_REVIEW_FIELDS = ",reviewDecision,reviews"


def parse_github(argument: str) -> "GitHubCheck":
    form, colon, target = (part.strip() for part in argument.partition(":"))
    if form not in _FORMS:
        raise BadCheck(f"{form!r} is no github: check; {suggest(form, _FORMS)}")
    target = target.removeprefix("#")
    if colon and (len(target.split()) != 1 or target.startswith("-")):
        raise BadCheck(f"{target!r} is no pull request: write github:{form}:NUMBER or :URL")
    return GitHubCheck(_FORMS[form], target)


@dataclass(frozen=True)
class MergedVerdict(Verdict):
    """A verdict on a merged pull request, with what is needed to find its work in the target."""

    branch: str = ""
    target: str = ""
    merge: str = ""  # The commit that brought the work into the target.
    is_prerequisite: bool = False  # The check asks only whether a named pull request is merged.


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
        gh = Gh(context)
        try:
            pull = self._find(gh, context)
            status, found = self._judge(gh, pull, context)
        except (NoPullRequest, Unavailable) as reason:
            status = "fail" if isinstance(reason, NoPullRequest) else "pending"
            found, where = str(reason), context.pull.last
            return Verdict(status, found, self.describe(), found, where, context.job.output.text())
        verdict = Verdict(
            status,
            f"#{pull['number']}: {found}",
            self.describe(),
            found,
            text_at(pull, "url"),
            context.job.output.text(),
            head=text_at(pull, "headRefOid"),
        )
        if _state(pull) != "merged":
            return verdict
        return MergedVerdict(
            **asdict(verdict),
            branch=text_at(pull, "headRefName"),
            target=text_at(pull, "baseRefName"),
            merge=text_at(pull, "mergeCommit", "oid") or verdict.head,
            is_prerequisite=self.subject == "merge" and bool(self.target),
        )

    def _find(self, gh: Gh, context: CheckContext) -> Json:
        last_url = context.pull.last
        fields = _FIELDS + (_REVIEW_FIELDS if self.subject == "review" else "")
        try:
            pull = gh.view(self.target, fields)
            if not self.target and is_for_earlier_work(pull, context):
                way_out = f"open one, or add :{pull['number']} to the check if that one is meant"
                raise NoPullRequest(f"no pull request since #{pull['number']} ended: {way_out}")
            return pull
        except NoPullRequest:
            # After a merge, people delete the branch and go back to the target.
            with suppress(Refusal):
                if last_url and not self.target:
                    pull = gh.view(last_url, fields)
                    if _state(pull) == "merged":
                        return pull
            raise

    def _judge(self, gh: Gh, pull: Json, context: CheckContext) -> tuple[Status, str]:
        if not (head := text_at(pull, "headRefOid")):
            raise Refusal(f"gh names no head commit for #{pull['number']}: update gh")
        state = _state(pull)
        if state == "closed" or self.subject == "merge":
            return ("pass", state) if state == "merged" else ("fail", f"{state}, not merged")
        if self.subject == "review":
            return judge_reviews(pull)
        target = text_at(pull, "url") or self.target or str(pull["number"])
        rows = gh.checks(target)
        status, found = judge_checks(rows, context.job.output)
        if status == "pass" and (missing := _unreported(gh, pull, rows)):
            return "pending", f"required, and not reported yet: {', '.join(missing):.200}"
        # A push between the two questions would credit one commit with another's checks.
        if status != "pending" and text_at(gh.view(target, _FIELDS), "headRefOid") != head:
            return "pending", "a new commit has just been pushed"
        return status, found


def is_for_earlier_work(pull: Json, context: CheckContext) -> bool:
    """GitHub finds a branch's pull request by a name, which people use again."""
    which = context.pull
    if _state(pull) == "open" or text_at(pull, "url") == which.last:
        return False
    ended = parse_time(pull.get("mergedAt") or pull.get("closedAt"))
    if ended and ended.timestamp() < int(which.since):
        return True
    merge = text_at(pull, "mergeCommit", "oid")
    return bool(merge and which.start) and is_ancestor(context.folder, merge, which.start)


def _unreported(gh: Gh, pull: Json, rows: list[Json]) -> list[str]:
    """gh lists only checks that have reported, and a missing review blocks a merge too."""
    if _state(pull) != "open" or pull.get("mergeStateStatus") in _MERGEABLE:
        return []
    required = gh.required_checks(text_at(pull, "url"), text_at(pull, "baseRefName"))
    return sorted(required - {text_at(row, "name") for row in rows})


def _state(pull: Json) -> str:
    return "merged" if pull.get("mergedAt") else text_at(pull, "state").lower() or "open"
