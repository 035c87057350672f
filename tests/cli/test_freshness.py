"""A green mark means that this check passed on this code."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from quests_store import Store
from tests.support.cli import garnish, refused, spawn, succeeds
from tests.support.world import auto, comment, git, program, put, toggle, wait_for, write

pytestmark = pytest.mark.usefixtures("repo")


def runtime(name="q1"):
    return succeeds("quest", "view", name)["runtime"]


def states(name="q1"):
    return list(runtime(name)["states"].values())


def check(*options, name="q1", **how):
    return garnish("quest", "check", name, *options, **how)


def with_gates(home, *checks, name="q1"):
    gates = [auto(f"g{n}", text) for n, text in enumerate(checks)]
    write(home, name, project="shop", gates=gates)


def test_a_pass_holds_for_the_same_content_only(home, repo):
    with_gates(home, "cmd:true")
    (repo / "app.txt").write_text("two\n")
    assert check().code == 0
    git(repo, "commit", "-qam", "Same content")
    assert states() == ["pass"]
    (repo / "notes.txt").write_text("new")
    assert runtime()["caveats"] == {"g0": "the code changed"}
    assert "g0 is stale" in refused("quest", "done", "q1")
    (repo / "notes.txt").unlink()
    assert succeeds("quest", "done", "q1") == {"quest_id": "q1", "status": "done"}
    (repo / "later.txt").write_text("The code moves on.")
    assert states() == ["pass"]


def test_a_pass_does_not_survive_its_check(home):
    with_gates(home, "cmd:true")
    check()
    Store(home).update("q1", lambda quest: quest.replace(gates=[auto("g0", "cmd:make test")]))
    assert runtime()["caveats"] == {"g0": "the check changed"}


def test_a_verdict_of_questmaster_is_shown_but_does_not_count(home):
    with_gates(home, "cmd:true")
    (home / "runtime").mkdir()
    theirs = {"gate": "g0", "status": "pass", "ran_at": "2026-06-09T12:41:07.512345678Z"}
    (home / "runtime/q1.json").write_text(json.dumps({"quest_id": "q1", "gates": {"g0": theirs}}))
    assert (runtime()["gates"], states()) == ({"g0": "pass"}, ["stale"])


def test_artefacts_make_no_verdict_stale(home, repo):
    with_gates(home, "cmd:true", "cmd:echo $$ > report.xml; touch log-$$")
    with_gates(home, "cmd:true", name="other")
    check(name="other")
    assert (check().code, check().code, states("other")) == (0, 0, ["pass"])
    (repo / "report.xml").write_text("by hand")
    assert states() == ["stale", "stale"]


@pytest.mark.parametrize("file", ["app.txt", "new.py"])
def test_a_change_during_the_run_is_stale_until_it_proves_to_be_the_gates_own(home, file):
    with_gates(home, f"cmd:echo more >> {file}")
    first = check()
    assert (first.code, first.json["results"][0]["caveat"]) == (1, f"{file} changed during the run")
    assert check().code == 0


def test_a_pass_does_not_count_once_its_folder_is_gone_or_unreadable(home, repo, tmp_path):
    with_gates(home, "cmd:true")
    shutil.copytree(repo, copy := tmp_path / "copy")
    check("--cwd", copy)
    (copy / ".git/index").write_text("torn")
    assert "git cannot read" in runtime()["caveats"]["g0"]
    assert check("--cwd", copy).code == 1
    shutil.rmtree(copy)
    assert "is gone" in runtime()["caveats"]["g0"]


@pytest.mark.parametrize(("state", "after_edit"), [("OPEN", "stale"), ("MERGED", "pass")])
def test_a_pull_request_vouches_for_its_head(home, repo, tmp_path, monkeypatch, state, after_edit):
    answer = {"number": 7, "state": state, "reviewDecision": "APPROVED"}
    answer["headRefOid"] = git(repo, "rev-parse", "HEAD")
    program(monkeypatch, tmp_path / "bin", "gh", f"#!/bin/sh\necho '{json.dumps(answer)}'\n")
    with_gates(home, "github:pr-approved")
    assert check().code == 0
    (repo / "app.txt").write_text("not pushed\n")
    check()
    assert states() == [after_edit]


def test_gates_run_in_this_worktree_else_in_the_remembered_folder(
    home, repo, tmp_path, monkeypatch
):
    with_gates(home, "cmd:true")
    git(repo, "worktree", "add", "-q", feature := tmp_path / "feature")

    def folder_from(cwd):
        monkeypatch.chdir(cwd)
        return Path(check().json["results"][0]["folder"])

    monkeypatch.chdir(tmp_path)
    assert "--cwd" in refused("quest", "check", "q1")
    assert [folder_from(cwd) for cwd in (repo, feature, tmp_path)] == [repo, feature, repo]


def test_two_processes_checking_one_quest_lose_no_verdict(home):
    gates = [auto(f"g{n}", "cmd:true", before="pr") for n in range(6)]
    write(home, project="shop", gates=gates)
    for runner in [spawn("quest", "check", "q1") for _ in range(2)]:
        runner.communicate()
    stored = json.loads((home / "runtime/q1.json").read_text())["gates"]
    assert [len(run["earlier"]) for run in stored.values()] == [1] * 6


def test_done_lists_what_is_unmet_and_force_is_recorded(home):
    gates = [auto("bad", "cmd:false"), toggle("review")]
    write(home, project="shop", gates=gates, comments=[comment("c1")])
    assert "bad has not run" in garnish("quest", "done", "q1").err
    check()
    result = garnish("quest", "done", "q1")
    assert result.code == 1
    assert "1 open comment" in result.err and "bad fails, review is not ticked" in result.err
    garnish("quest", "done", "q1", "--force")
    override = Store(home).load("q1").to_dict()["override"]
    assert (override["by"], override["gates"]) == ("tester", ["bad fails", "review is not ticked"])
    succeeds("quest", "withdraw", "q1")
    assert "override" not in Store(home).load("q1").to_dict()


def test_done_looks_again_at_files_that_git_ignores(home, repo):
    (repo / ".gitignore").write_text("*.whl\n")
    (repo / "app.whl").touch()
    with_gates(home, "file_exists:{path: app.whl}")
    assert check().code == 0
    (repo / "app.whl").unlink()
    assert "g0 fails" in refused("quest", "done", "q1")


def test_before_pr_guards_a_real_push(home, repo, tmp_path):
    gates = [auto("a", "cmd:true", before="pr"), toggle("b", before="pr"), auto("c", "cmd:false")]
    write(home, project="shop", gates=gates)
    hook = repo / ".git/hooks/pre-push"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\nexec garnish quest check q1 --before pr --text\n")
    hook.chmod(0o755)
    git(tmp_path, "init", "-q", "--bare", "remote")
    with pytest.raises(subprocess.CalledProcessError) as stopped:
        git(repo, "push", tmp_path / "remote", "main")
    assert "b is not ticked" in stopped.value.stdout
    succeeds("quest", "gate-toggle", "q1", "b")
    git(repo, "push", tmp_path / "remote", "main")


def test_a_strangers_command_waits_for_a_person(home, repo):
    put(home, project="shop", gates=[auto("g0", "cmd:touch ran")])
    (result,) = check().json["results"]
    assert result["status"] == "error" and "quest check q1 --trust" in result["output"]
    assert "cmd:touch ran" in check(terminal=True, stdin="n\n").err
    assert not (repo / "ran").exists()
    assert check(terminal=True, stdin="y\n").code == check().code == 0
    Store(home).update("q1", lambda quest: quest.replace(gates=[auto("g0", "cmd:touch other")]))
    assert (check().code, (repo / "other").exists()) == (1, False)
    assert check("--trust").code == 0
    assert "trust" not in json.dumps(Store(home).load("q1").to_dict())


def test_commenting_trusts_nothing_and_approving_trusts_what_it_shows(home):
    put(home, status="wip", project="shop", gates=[auto("g0", "cmd:true")])
    succeeds("quest", "comment", "add", "q1", "--anchor", "quest", "--body", "Hm.")
    assert check().code == 1
    assert "g0: cmd:true" in garnish("quest", "approve", "q1", "--text").err
    assert check().code == 0
    Store(home).update("q1", lambda quest: quest.replace(gates=[]))
    assert runtime()["changed_since_approval"] == ["- g0: cmd:true"]


def test_validate_warns_of_a_check_that_does_not_parse(home):
    with_gates(home, "make test")
    result = garnish("quest", "validate", "q1")
    assert (result.code, result.json["valid"]) == (0, True)
    assert "Warning: gates[0].check" in result.err


def test_markdown_holds_the_evidence(home, repo):
    with_gates(home, "cmd:true", "cmd:echo 'want 1, got `2`'; false")
    check()
    text = garnish("quest", "view", "q1", "--markdown").out
    assert "- [x] g0: `cmd:true`\n  > ✓ pass" in text and "✗ fail · want 1" in text
    assert git(repo, "rev-parse", "--short=7", "HEAD") in text


@pytest.mark.parametrize("in_git", [True, False])
def test_watch_reruns_on_a_change_and_not_on_its_own_writes(home, repo, tmp_path, in_git):
    if not in_git:
        shutil.rmtree(repo / ".git")
    log = repo / "runs.log"
    with_gates(home, "cmd:cat app.txt >> runs.log")
    with spawn("quest", "check", "q1", "--watch", "--text") as watcher:
        for text in ("two\n", "three\n"):
            wait_for(lambda: "passed" in watcher.stdout.readline())
            (repo / "app.txt").write_text(text)
        wait_for(lambda: "three" in log.read_text())
        watcher.terminate()
    assert log.read_text() == "one\ntwo\nthree\n"
