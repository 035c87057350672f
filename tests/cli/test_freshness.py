"""A green mark means that this check passed on this code."""

import json
import shutil
import subprocess

import pytest

from quests_store import Store
from tests.support.cli import garnish, refused, spawn, succeeds
from tests.support.world import auto, comment, git, put, toggle, wait_for, write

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
    (repo / "notes.txt").unlink()
    assert states() == ["pass"]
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


def test_a_gates_untracked_output_passes_the_check_and_is_named_as_what_made_it_stale(home):
    with_gates(home, "cmd:true", "cmd:echo $$ > report.xml", "cmd:true")
    result = check()
    assert (result.code, result.json["unmet"]) == (0, [])
    assert states() == ["stale", "stale", "pass"]
    advice = "report.xml changed during the run: have git ignore gate output"
    assert runtime()["caveats"]["g1"] == result.json["results"][0]["caveat"] == advice


def test_bytecode_is_no_part_of_the_code(home):
    with_gates(home, "cmd:mkdir -p a/__pycache__; echo $$ > a/__pycache__/a.pyc")
    assert (check().code, states()) == (0, ["pass"])


def test_a_deleted_file_is_not_taken_for_written_when_its_folder_is(home, repo):
    (repo / "app.txt").unlink()
    with_gates(home, "cmd:touch scratch; rm scratch")
    assert (check().code, states()) == (0, ["pass"])


@pytest.mark.parametrize(
    "script", ["echo $$ >> log", "touch log-$$", "echo same > log", "echo one > app.txt"]
)
def test_a_gate_that_writes_output_can_be_turned_in(home, tmp_path, script):
    with_gates(home, "cmd:true", f"cmd:{script}; echo >> {tmp_path}/runs", "cmd:true")
    assert succeeds("quest", "done", "q1")["status"] == "done"
    assert (tmp_path / "runs").read_text() == "\n\n"


def test_an_untracked_edit_in_the_second_round_is_not_taken_for_output(home, repo):
    (repo / "new.py").write_text("good")
    edit = "if test -e log; then echo bad > new.py; fi"
    with_gates(home, f"cmd:grep -q good new.py && {edit} && echo $$ > log")
    assert "g0 fails" in refused("quest", "done", "q1")


def test_done_runs_what_is_stale_and_force_does_not(home, repo):
    with_gates(home, "cmd:grep -q one app.txt")
    with_gates(home, "cmd:grep -q one app.txt", name="forced")
    assert check().code == check(name="forced").code == 0
    (repo / "app.txt").write_text("two\n")
    assert "g0 fails" in refused("quest", "done", "q1")
    assert "g0 is stale" in garnish("quest", "done", "forced", "--force").out


def test_a_later_gates_edit_outdates_an_earlier_pass(home):
    with_gates(home, "cmd:grep -q one app.txt", "cmd:echo two > app.txt; touch log")
    assert check().json["unmet"] == ["g0", "g1"]


def test_a_change_to_a_tracked_file_during_a_run_never_counts(home):
    with_gates(home, "cmd:echo more >> app.txt")
    for _ in range(3):
        result = check()
        assert result.code == 1
        assert result.json["results"][0]["caveat"] == "app.txt changed during the run"
    assert "app.txt changed during the run" in refused("quest", "done", "q1")


def test_a_formatter_passes_once_it_has_nothing_left_to_do(home):
    with_gates(home, "cmd:grep -q two app.txt || echo two > app.txt")
    assert (check().code, check().code, runtime().get("caveats")) == (1, 0, None)


def meanwhile(tmp_path, script):
    """A command that stands for a person who acts during the next run, and only that one."""
    (tmp_path / "person.sh").write_text(f"rm {tmp_path}/person.sh\n{script}\n")
    return f"(! test -e {tmp_path}/person.sh || sh {tmp_path}/person.sh)"


@pytest.mark.parametrize("name", ["data.json", "Makefile", "a.mjs", "new.py"])
def test_a_file_added_during_a_run_is_named_and_carries_no_turn_in(home, tmp_path, name):
    with_gates(home, f"cmd:! grep -qs bad * && {meanwhile(tmp_path, f'echo bad > {name}')}")
    assert check().json["results"][0]["caveat"].startswith(f"{name} changed during the run")
    assert "g0 fails" in refused("quest", "done", "q1")


def test_an_untracked_file_edited_during_done_earns_another_run(home, repo, tmp_path):
    (repo / "new.py").write_text("good")
    with_gates(home, f"cmd:grep -q good new.py && {meanwhile(tmp_path, 'echo bad > new.py')}")
    assert "g0 fails" in refused("quest", "done", "q1")


@pytest.mark.parametrize("break_it", ["echo bad > app.txt", "rm app.txt"])
def test_a_change_that_is_stashed_and_restored_during_a_run_is_noticed(home, tmp_path, break_it):
    subprocess.run(break_it, shell=True, check=True)
    stash = meanwhile(tmp_path, "git -c user.name=t -c user.email=t@t stash -q")
    with_gates(home, f"cmd:{stash}; grep -q one app.txt; found=$?; git stash pop -q; exit $found")
    assert check().json["results"][0]["caveat"] == "app.txt was written meanwhile"
    assert "g0 fails" in refused("quest", "done", "q1")


def test_done_does_not_rerun_a_fresh_pass(home, tmp_path):
    with_gates(home, f"cmd:echo >> {tmp_path}/runs")
    check()
    succeeds("quest", "done", "q1")
    assert (tmp_path / "runs").read_text() == "\n"


def test_a_pass_that_needed_another_gates_output_goes_with_it(home, repo):
    with_gates(home, "cmd:echo ok > schema.json", "cmd:grep -q ok schema.json")
    assert check().code == 0
    (repo / "schema.json").unlink()
    assert states() == ["pass", "stale"]


@pytest.mark.parametrize("force", [(), ("--force",)])
def test_done_reruns_a_pass_whose_freshness_is_unknown(home, repo, force):
    shutil.rmtree(repo / ".git")
    with_gates(home, "cmd:grep -q one app.txt")
    assert "freshness is unknown" in check().json["results"][0]["caveat"]
    (repo / "app.txt").write_text("two\n")
    result = garnish("quest", "done", "q1", *force)
    assert "g0 fails" in (result.out if force else result.err)


def test_a_pass_does_not_count_while_git_cannot_read_the_tree(home, repo):
    with_gates(home, "cmd:true")
    check()
    (repo / ".git/index").write_text("torn")
    assert "git cannot read" in runtime()["caveats"]["g0"]
    assert check().code == 1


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


@pytest.mark.slow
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


@pytest.mark.slow
def test_watch_runs_again_after_each_edit_made_during_a_run(home, tmp_path):
    with_gates(home, "cmd:test $(wc -l < app.txt) = 4 || echo more >> app.txt")
    with spawn("quest", "check", "q1", "--watch", "--text") as watcher:
        wait_for(lambda: states() == ["pass"])
        watcher.terminate()
