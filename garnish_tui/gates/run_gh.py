"""Asking ``gh`` about a pull request or for a new one, and telling its kinds of failure apart."""

import json
import re
import shutil
from dataclasses import dataclass
from tempfile import NamedTemporaryFile
from typing import Any
from urllib.parse import quote, urlsplit

from garnish_tui.base.errors import Refusal
from garnish_tui.gates.check import CheckContext
from garnish_tui.gates.verdict import telling_line
from garnish_tui.process.command import ending
from garnish_tui.process.job import TimedOut, Unfinished
from garnish_tui.process.output import Output

SECONDS = 45.0
MAX_BYTES = 16 * 1024 * 1024
OLDEST_VERSION = (2, 50)  # The first with ``gh pr checks --json``.

Json = dict[str, Any]

_NEEDED = "github: checks need gh {}.{} or later".format(*OLDEST_VERSION)
_SETTINGS = {
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
    "GH_PROMPT_DISABLED": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GH_DEBUG": None,
    "DEBUG": None,
    "GH_FORCE_TTY": None,
    "CLICOLOR_FORCE": None,
}
# gh exits with 1 for all of these, so only its words tell them apart.
_NO_PULL_REQUEST = re.compile(r"^no (open )?pull requests found", re.MULTILINE)
_NO_RULES = re.compile("HTTP 404|Upgrade to GitHub")  # The server or the plan has none.
_NO_BRANCH = "not on any branch"
_TEMPORARY = re.compile(
    r"(HTTP|status code:) (5\d\d|429)|rate limit|abuse detection|something went wrong while"
    r"|error connecting to|dial (tcp|unix)|connection reset|i/o timeout|handshake timeout"
    r"|\bEOF$|stream error|unexpected end of JSON",
    re.IGNORECASE | re.MULTILINE,
)


class NoPullRequest(Refusal):
    """The work has no pull request, which whoever does the work can change."""


class Unavailable(Refusal):
    """GitHub cannot answer now, and may later."""


@dataclass(frozen=True)
class _Answer:
    code: int
    text: str
    errors: str


class Gh:
    """Questions that share one time limit."""

    def __init__(self, context: CheckContext) -> None:
        if not shutil.which("gh", path=context.environment.get("PATH")):
            raise Refusal(f"gh is not installed: {_NEEDED} on PATH")
        self._context = context
        self._job = context.job.child(SECONDS)

    def view(self, target: str, fields: str) -> Json:
        """Without a target, the branch's pull request."""
        answer = self._ask("view", fields, target or self._context.pull.head)
        if answer.code:
            raise self._failure(answer)
        pull = self._decode(answer)
        if not isinstance(pull, dict) or not pull.get("number"):
            raise Refusal("gh's answer names no pull request")
        return pull

    def checks(self, target: str) -> list[Json]:
        # The exit code only repeats what the rows say.
        answer = self._ask("checks", "name,workflow,bucket,state", target)
        if not answer.text.strip() and "no checks reported" in answer.errors:
            return []
        return rows_of(self._decode(answer))

    def required_checks(self, url: str, base: str) -> set[str]:
        """Their names, from the branch's protection and from rulesets. Any reader may ask."""
        address, branch = urlsplit(url), quote(base, safe="")
        root = f"repos{address.path.rpartition('/pull/')[0]}"

        def get(path: str) -> Any:
            answer = self._run("api", f"--hostname={address.hostname}", f"{root}/{path}")
            if answer.code and not _NO_RULES.search(answer.errors):
                raise self._failure(answer)
            return None if answer.code else self._decode(answer)

        protection = value_at(get(f"branches/{branch}"), "protection", "required_status_checks")
        names = set(value_at(protection, "contexts") or [])
        for rule in rows_of(get(f"rules/branches/{branch}?per_page=100") or []):
            checks = rows_of(value_at(rule, "parameters", "required_status_checks") or [])
            names |= {text_at(check, "context") for check in checks}
        return names

    def create(self, base: str, title: str, body: str) -> str:
        """Returns its URL. The branch must have been pushed."""
        head = self._context.pull.head
        said = self._send(body, "create", f"--head={head}", f"--base={base}", f"--title={title}")
        if not (url := re.search(r"^https?://\S+/pull/\d+$", said, re.MULTILINE)):
            raise Refusal("gh's answer names no pull request")
        return url[0]

    def comment(self, url: str, body: str) -> None:
        self._send(body, "comment", "--", url)

    def _send(self, body: str, verb: str, *arguments: str) -> str:
        with NamedTemporaryFile(prefix="garnish-body-") as file:
            file.write(body.encode(errors="replace"))
            file.flush()
            answer = self._pr(verb, f"--body-file={file.name}", *arguments)
        if answer.code:
            raise self._failure(answer)
        return answer.text

    def _ask(self, verb: str, fields: str, target: str) -> _Answer:
        return self._pr(verb, "--json", fields, *(["--", target] if target else []))

    def _pr(self, verb: str, *arguments: str) -> _Answer:
        repository = self._context.pull.repository
        return self._run("pr", verb, *([f"--repo={repository}"] if repository else []), *arguments)

    def _run(self, *arguments: str) -> _Answer:
        stdout = Output(head=MAX_BYTES)
        stderr = Output()
        command = self._context.command(["gh", *arguments], _SETTINGS)
        try:
            code = command.run(self._job, stdout, stderr)
        except TimedOut as error:
            raise TimedOut(f"gh {error}") from None
        self._job.output.feed(stderr.text().encode())
        if stdout.clipped:
            raise Unfinished(f"gh printed {stdout.size:,} bytes, too much to judge")
        return _Answer(code, stdout.text(), stderr.text())

    def _decode(self, answer: _Answer) -> Any:
        try:
            return json.loads(answer.text)
        except (ValueError, RecursionError):
            if answer.code:
                raise self._failure(answer) from None
            raise Refusal("gh: its answer is not JSON") from None

    def _failure(self, answer: _Answer) -> Refusal:
        first = answer.errors.strip().partition("\n")[0]
        complaint = telling_line(first) or ending(answer.code)
        if _NO_PULL_REQUEST.search(answer.errors):
            return NoPullRequest("no pull request yet: push the branch and open one")
        if _NO_BRANCH in answer.errors:
            return NoPullRequest("no pull request yet: switch to a branch, push it and open one")
        if _TEMPORARY.search(answer.errors):
            return Unavailable(f"GitHub cannot answer now: {complaint}")
        version = re.match(r"gh version (\d+)\.(\d+)\S*", self._run("--version").text)
        if version and (int(version[1]), int(version[2])) < OLDEST_VERSION:
            return Refusal(f"{version[0]} is too old: {_NEEDED}")
        return Refusal(f"gh: {complaint}")


def rows_of(value: Any) -> list[Json]:
    if not isinstance(value, list) or not all(isinstance(row, dict) for row in value):
        raise Refusal("gh: its answer is not the list that was asked for")
    return value


def value_at(row: Any, *keys: str) -> Any:
    """What is under these nested keys. None where GitHub left any of them out."""
    for key in keys:
        row = row.get(key) if isinstance(row, dict) else None
    return row


def text_at(row: Any, *keys: str) -> str:
    return str(value_at(row, *keys) or "")
