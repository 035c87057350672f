"""The real ``gh`` that ``make gh`` installs, talking to a stand-in for GitHub on a unix socket.

The replies are written from the queries that gh sends, not recorded from GitHub. To serve another
gh command, run it, read the operation's name in the test's failure, and add an ``@operation``.
"""

import json
import os
import re
import socketserver
import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from threading import Thread

import pytest

from tests.support.world import ROOT, git

GH_FOLDER = ROOT / ".tools/gh/bin"
HOST = "github.localhost"
REPOSITORY = f"http://{HOST}/acme/shop"
PAGE_SIZE = 100
HANG_UP = (0, None)  # A fault: the connection closes with no reply.

_OPERATIONS = {}


def operation(name):
    """Answer gh's query or mutation of this name. The function gets its variables."""
    return lambda answer: _OPERATIONS.setdefault(name, answer)


def ci_run(name, state):
    running = state in ("QUEUED", "IN_PROGRESS", "WAITING")
    return {
        "__typename": "CheckRun",
        "name": name,
        "status": state if running else "COMPLETED",
        "conclusion": None if running else state,
    }


def review(login, state, commit, association="MEMBER"):
    return {
        "author": {"login": login},
        "authorAssociation": association,
        "state": state,
        "commit": {"oid": commit},
    }


class GitHub:
    """One repository. Each pull request is a dict of GitHub's fields, which tests may change."""

    def __init__(self):
        self.pulls = []
        self.checks = {}  # The CI runs of each commit.
        self.faults = []  # Each is a status and a body, and replaces one reply.
        self.remote = None  # A bare repository, whose branches the open pull requests follow.
        self.protected_by = []  # The checks that main's protection requires.
        self.ruled_by = None  # Those that a ruleset requires. None on a plan without rulesets.
        self.forks = {}  # The bare repository of each owner.
        self.unknown = []  # The requests that nothing here answers.

    def open_pull(self, branch, head, **fields):
        number = len(self.pulls) + 1
        pull = {
            "id": f"pull-{number}",
            "number": number,
            "url": f"{REPOSITORY}/pull/{number}",
            "state": "OPEN",
            "baseRefName": "main",
            "headRefName": branch,
            "headRefOid": head,
            "headRepositoryOwner": {"login": "acme"},
            "mergeStateStatus": "CLEAN",
            "reviews": [],
        }
        self.pulls.append(pull | fields)
        return self.pulls[-1]

    def follow_pushes(self):
        for pull in self.pulls if self.remote else ():
            if pull["state"] == "OPEN":
                source = self.forks.get(pull["headRepositoryOwner"]["login"], self.remote)
                kept = f"refs/pull/{pull['number']}/head"
                git(self.remote, "fetch", "-q", source, f"+{pull['headRefName']}:{kept}")
                pull["headRefOid"] = git(self.remote, "rev-parse", kept)

    def squash(self, pull):
        """Merge it in the remote and delete its branch, as the button does."""
        self.follow_pushes()
        base = pull["baseRefName"]
        tree = git(self.remote, "merge-tree", "--write-tree", base, pull["headRefOid"])
        commit = git(self.remote, "commit-tree", "-p", base, "-m", "Squashed", tree)
        return self._merged(pull, commit)

    def rebase(self, pull):
        self.follow_pushes()
        base, work = pull["baseRefName"], self.remote.with_name("rebasing")
        git(self.remote, "worktree", "add", "-q", "--detach", work, pull["headRefOid"])
        git(work, "rebase", "-q", "--force-rebase", base)
        return self._merged(pull, git(work, "rev-parse", "HEAD"))

    def _merged(self, pull, commit):
        git(self.remote, "update-ref", f"refs/heads/{pull['baseRefName']}", commit)
        git(self.remote, "update-ref", "-d", f"refs/heads/{pull['headRefName']}")
        now = datetime.now(UTC).isoformat()
        pull.update(state="MERGED", mergedAt=now, closedAt=now, mergeCommit={"oid": commit})
        return commit

    def reply(self, path, request):
        if self.faults:
            return self.faults.pop(0)
        self.follow_pushes()
        if path.endswith("/repos/acme/shop/branches/main"):
            return 200, {"protection": {"required_status_checks": {"contexts": self.protected_by}}}
        if "/repos/acme/shop/rules/branches/main" in path:
            if self.ruled_by is None:
                return 403, {"message": "Upgrade to GitHub Pro or make this repository public."}
            checks = {"required_status_checks": [{"context": name} for name in self.ruled_by]}
            return 200, [{"type": "deletion"}, {"parameters": checks}]
        if request.get("variables", {}).get("owner", "acme") != "acme":
            return 404, {"message": "That is another repository"}
        named = re.search(r"(?:query|mutation) (\w+)", request.get("query", ""))
        if not named or named[1] not in _OPERATIONS:
            self.unknown.append((path, request))
            return 404, {"message": "Not Found"}
        try:
            return 200, {"data": _OPERATIONS[named[1]](self, request.get("variables") or {})}
        except _NotFound as error:
            return 200, {"errors": [{"type": "NOT_FOUND", "message": str(error)}]}

    def _pull(self, field, value):
        for pull in self.pulls:
            if pull[field] == value:
                return pull
        raise _NotFound(f"Could not resolve to a PullRequest with the {field} of {value}.")

    @operation("PullRequestByNumber")
    def _by_number(self, given):
        return {"repository": {"pullRequest": _node(self._pull("number", given["pr_number"]))}}

    @operation("PullRequestForBranch")
    def _for_branch(self, given):
        found = [_node(p) for p in self.pulls[::-1] if p["headRefName"] == given["headRefName"]]
        found = [
            pull for pull in found if pull["state"] in (given.get("states") or [pull["state"]])
        ]
        default = {"name": "main"}
        return {"repository": {"pullRequests": {"nodes": found}, "defaultBranchRef": default}}

    @operation("ReviewsForPullRequest")
    def _more_reviews(self, given):
        return {"node": {"reviews": _page(self._pull("id", given["id"])["reviews"], given)}}

    @operation("PullRequestStatusChecks")
    def _checks(self, given):
        runs = self.checks.get(self._pull("id", given["id"])["headRefOid"], [])
        commit = {"statusCheckRollup": {"contexts": _page(runs, given)}}
        return {"node": {"statusCheckRollup": {"nodes": [{"commit": commit}]}}}

    @operation("RepositoryInfo")
    def _repository(self, given):
        facts = {"id": "shop", "name": "shop", "owner": {"login": "acme"}}
        return {"repository": facts | {"defaultBranchRef": {"name": "main"}}}

    @operation("PullRequestCreate")
    def _create(self, given):
        fields = given["input"]
        owner, _, branch = fields.pop("headRefName").rpartition(":")
        if owner:
            fields |= {"headRepositoryOwner": {"login": owner}, "isCrossRepository": True}
        pull = self.open_pull(branch, "", **fields)
        return {"createPullRequest": {"pullRequest": {key: pull[key] for key in ("id", "url")}}}

    @operation("CommentCreate")
    def _comment(self, given):
        pull = self._pull("id", given["input"]["subjectId"])
        pull.setdefault("remarks", []).append(given["input"]["body"])
        return {"addComment": {"commentEdge": {"node": {"url": pull["url"]}}}}

    @operation("PullRequest_fields")
    @operation("PullRequest_fields2")
    def _optional_features(self, given):
        return {}


class _NotFound(Exception):
    pass


def _node(pull):
    return pull | {"reviews": _page(pull["reviews"], {})}


def _page(rows, given):
    start = int(given.get("endCursor") or 0)
    end = start + PAGE_SIZE
    more = {"hasNextPage": end < len(rows), "endCursor": str(end)}
    return {"nodes": rows[start:end], "pageInfo": more}


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, reply = self.server.github.reply(self.path, json.loads(sent or "{}"))
        if (status, reply) == HANG_UP:
            return
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = answer

    def log_message(self, *arguments):
        pass


@contextmanager
def real_gh(repo, monkeypatch):
    """For a fixture. It becomes the repository's origin, and skips the test without gh."""
    if not (GH_FOLDER / "gh").exists():
        pytest.skip("gh is not installed; run `make gh`")
    git(repo, "remote", "add", "origin", f"{REPOSITORY}.git")
    # A socket's path may have only about 100 bytes, which a test's own folder can exceed.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        socket = f"{folder}/api"
        Path(folder, "config.yml").write_text(f"version: 1\nhttp_unix_socket: {socket}\n")
        settings = {
            "PATH": f"{GH_FOLDER}{os.pathsep}{os.environ['PATH']}",
            "GH_CONFIG_DIR": folder,
            "GH_HOST": HOST,
            "GH_TOKEN": "stand-in",
            "GH_NO_UPDATE_NOTIFIER": "1",
            "GH_TELEMETRY": "false",
            "DO_NOT_TRACK": "1",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        with socketserver.ThreadingUnixStreamServer(socket, _Handler) as server:
            server.github = GitHub()
            Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield server.github
            finally:
                server.shutdown()
    assert not server.github.unknown
