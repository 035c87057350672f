import re
import shutil
import subprocess

import pytest

from garnish_tui.board.board import Board
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import ROOT, auto, git, toggle, write

GATE = "cmd:grep -q two app.txt"
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("person")]


@pytest.fixture
def landed(home, repo):
    edit(started(home, check=GATE), {"app.txt": "two\n"})
    return succeeds("quest", "land", "q1")["commit"]


@pytest.fixture
def elsewhere(home, repo, tmp_path, monkeypatch):
    """Moves to a fresh home with the quest's file, and to a clone under another name."""

    def move(*clone_options):
        other = tmp_path / "other-home"
        shutil.copytree(home / "quests", other / "quests")
        git(tmp_path, "clone", "-q", *clone_options, repo.as_uri(), "build")
        monkeypatch.setenv("GARNISH_HOME", str(other))
        monkeypatch.chdir(tmp_path / "build")
        return other

    return move


def forge(home, **keys):
    board = Board(home)
    board.write(board.folder.find("q1"), lambda q: q.replace(proof=q.extra["proof"] | keys))


def verify():
    result = garnish("quest", "verify", "q1", "--trust")
    assert result.code == (not result.json["verified"]), result
    return result.json


def mark():
    return succeeds("quest", "view", "q1")["runtime"]["receipt"]


def test_a_claim_is_verified_on_its_own_commit_once_it_is_trusted(landed, repo, elsewhere):
    commit(repo, {"app.txt": "three\n"})
    file = elsewhere() / "quests" / "q1.html"
    before = file.read_bytes()
    assert "not trusted" in refused("quest", "verify", "q1") and mark() == "claimed"
    result = verify()
    assert (result["proven"], result["commit"], mark()) == (True, landed, "verified")
    assert file.read_bytes() == before


def test_a_command_that_only_the_receipt_has_needs_trust(landed, home, tmp_path, monkeypatch):
    forge(home, gates=[{"name": "tests", "check": f"cmd:touch {tmp_path}/ran"}])
    assert "not trusted" in refused("quest", "verify", "q1")
    declined = garnish("quest", "verify", "q1", terminal=True, stdin="n\n")
    assert declined.code == 1 and "cmd:touch" in declined.err
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert "only a person" in refused("quest", "verify", "q1", "--trust")
    assert not (tmp_path / "ran").exists()


def test_a_commit_with_the_same_tree_will_do(landed, repo, elsewhere):
    git(repo, "commit", "-q", "--amend", "-m", "Reworded")
    elsewhere()
    result = verify()
    assert result["proven"] and result["commit"] == git(repo, "rev-parse", "HEAD") != landed


def test_a_shallow_clone_is_told_what_it_lacks(landed, elsewhere):
    elsewhere("--depth=1")
    assert "lacks the receipt's base" in refused("quest", "verify", "q1", "--trust")


def test_a_gate_that_the_receipt_leaves_out_runs_too(landed, home, repo):
    broken = commit(repo, {"app.txt": "three\n"})
    gates = [{"name": "tests", "check": "cmd:true", "status": "pass"}]
    forge(home, gates=gates, proven=False, commit=broken, tree="")
    assert [each["state"] for each in verify()["results"]] == ["pass", "fail"]
    assert mark() == "outdated"


def test_findings_are_found_again_and_accepted_by_kind(home, repo, elsewhere):
    edit(started(home, check="cmd:true"), {"app.txt": "two\n"})
    garnish("quest", "prove", "q1")
    succeeds("quest", "accept", "q1", "nothing-turned-green", "--why", "Only wording")
    succeeds("quest", "land", "q1")
    other = elsewhere()
    assert verify()["accepted"][0]["why"] == "Only wording" and mark() == "verified"
    forge(other, findings=[{"kind": "fewer-tests", "why": "Fine"}])
    assert [f["kind"] for f in verify()["findings"]] == ["nothing-turned-green"]
    assert mark() == "claimed"


def test_a_checked_receipt_is_no_proof_and_skips_what_judges_no_files(home, repo, elsewhere):
    gates = [auto("tests", GATE), auto("ci", "github:checks"), toggle("read")]
    write(home, project="shop", gates=gates)
    edit(repo, {"app.txt": "two\n"})
    garnish("quest", "done", "q1", "--force")
    assert "no commit here" in refused("quest", "verify", "q1")
    commit(repo, {"app.txt": "two\n"})
    elsewhere()
    result = verify()
    assert (result["verified"], result["proven"], result["skipped"]) == (
        True,
        False,
        ["ci", "read"],
    )
    text = garnish("quest", "verify", "q1", "--text").out
    assert "ci was skipped" in text and "override" in text and "claims no proof" in text


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"commit": "HEAD", "tree": ""}, "no commit here"),
        ({"tree": "0" * 40}, "no commit here"),
        ({"commit": "", "tree": ""}, "names no code"),
        ({"folder": "../.."}, "not inside the project"),
        ({"at": ""}, "no receipt"),
    ],
)
def test_a_receipt_that_names_no_code_is_refused(landed, home, keys, words):
    forge(home, **keys)
    assert words in refused("quest", "verify", "q1")


@pytest.mark.parametrize("number", [0, 1])
def test_the_ci_recipes_pass_a_true_receipt_and_fail_a_false_one(
    landed, home, repo, tmp_path, monkeypatch, number
):
    section = (ROOT / "docs/guide/pull-requests.md").read_text().split("receipt in CI")[1]
    recipe = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)[number]
    git(tmp_path, "init", "-q", "--bare", "board.git")
    git(tmp_path, "clone", "-q", repo.as_uri(), "build")
    monkeypatch.setenv("BOARD", str(tmp_path / "board.git"))
    monkeypatch.setenv("QUEST", "q1")
    monkeypatch.setenv("QUEST_FILE", garnish("quest", "open", "q1", "--text").out.strip())
    monkeypatch.setenv("TMPDIR", str(tmp_path))

    def job():
        succeeds("sync", "--remote", tmp_path / "board.git")
        command = ["sh", "-ec", recipe]
        return subprocess.run(command, cwd=tmp_path / "build", capture_output=True, text=True)

    assert (done := job()).returncode == 0 and "is proven" in done.stdout, done
    forge(home, commit=git(repo, "rev-parse", "HEAD~"), tree="")
    assert (done := job()).returncode == 1 and "does not hold" in done.stdout, done
