"""A scripted ``gh`` that refuses the flags and fields that the real one refuses."""

import json
import sys

from tests.support.world import program

# From the help of gh 2.102.0.
FIELDS = {
    "view": "additions assignees author autoMergeRequest baseRefName baseRefOid body changedFiles "
    "closed closedAt closingIssuesReferences comments commits createdAt deletions files "
    "fullDatabaseId headRefName headRefOid headRepository headRepositoryOwner id isCrossRepository "
    "isDraft labels latestReviews maintainerCanModify mergeCommit mergeStateStatus mergeable "
    "mergedAt mergedBy milestone number potentialMergeCommit projectCards projectItems "
    "reactionGroups reviewDecision reviewRequests reviews state statusCheckRollup title updatedAt "
    "url",
    "checks": "bucket completedAt description event link name startedAt state workflow",
}
HEAD = "a" * 40

SOURCE = """
import argparse, json, pathlib, sys
folder = pathlib.Path(__file__).parent
script = json.loads((folder / "gh.json").read_text())
parser = argparse.ArgumentParser()
parser.add_argument("--json", required=True)
parser.add_argument("--repo")
parser.add_argument("target", nargs="?")
noun, verb, *rest = sys.argv[1:]
asked = parser.parse_args(rest)
with (folder / "gh.log").open("a") as log:
    print(noun, verb, asked.target, file=log)
fields = asked.json.split(",")
for field in set(fields) - set(script["fields"][verb].split()):
    sys.exit(f'Unknown JSON field: "{field}"')
def pick(row):
    return {field: row.get(field) for field in fields}
if verb == "view":
    pushed = "checks" in (folder / "gh.log").read_text() and script["pushed"]
    print(json.dumps(pick(script["pull"] | ({"headRefOid": pushed} if pushed else {}))))
elif not script["checks"]:
    sys.exit("no checks reported on the 'topic' branch")
else:
    print(json.dumps([pick(row) for row in script["checks"]]))
    sys.exit(8 if any(row.get("bucket") == "pending" for row in script["checks"]) else 0)
"""


def scripted_gh(monkeypatch, folder, checks=(), pushed="", **pull):
    """Put gh on PATH with pull request 7. Returns the file that logs its calls."""
    program(monkeypatch, folder, "gh", f"#!{sys.executable} -IS{SOURCE}")
    url = "https://example.com/shop/pull/7"
    pull = {"number": 7, "url": url, "state": "OPEN", "headRefOid": HEAD} | pull
    pull.setdefault("mergeStateStatus", "CLEAN")
    script = {"fields": FIELDS, "pull": pull, "checks": list(checks), "pushed": pushed}
    (folder / "gh.json").write_text(json.dumps(script))
    return folder / "gh.log"
