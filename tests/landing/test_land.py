import subprocess
from pathlib import Path

import pytest

from garnish_tui.board.board import Board
from garnish_tui.board.verdicts.judged_folder import folder_for
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused, spawn, succeeds
from tests.support.world import git, make_repo, write

pytestmark = pytest.mark.usefixtures("person")

FIX = {"app.txt": "two\n"}


def status(name="q1"):
    return succeeds("quest", "view", name)["quest"]["status"]


def tip(repo):
    return git(repo, "rev-parse", "main")


def test_it_lands_as_one_commit_by_the_person_and_cleans_up(home, repo):
    commit(folder := started(home, title="Count to two", summary="Count to two"), FIX)
    edit(folder, {"new.txt": "x"})
    before = commit(repo, {"theirs.txt": "x"})
    assert succeeds("quest", "land", "q1") == {"quest_id": "q1", "commit": tip(repo)}
    facts = git(repo, "log", "-1", "--format=%P|%an|%s|%(trailers:key=Quest,valueonly)")
    assert facts == f"{before}|tester|Count to two|q1"
    assert git(repo, "log", "-1", "--format=%b") == "Quest: q1"
    assert (repo / "new.txt").exists() and git(repo, "status", "--porcelain") == ""
    assert (status(), folder.exists(), git(repo, "branch", "--list", "quest/*")) == (
        "done",
        False,
        "",
    )
    assert "landed already" in refused("quest", "land", "q1")


def test_merge_keeps_the_commits_and_the_target_need_not_be_checked_out(home, repo):
    commit(repo, {".garnish.yml": "land: merge\ntarget: main\n"})
    git(repo, "switch", "-qc", "elsewhere")
    work = commit(started(home), FIX)
    succeeds("quest", "land", "q1")
    assert git(repo, "rev-parse", "main^2") == work and (repo / "app.txt").read_text() == "one\n"


def test_the_commit_is_signed_as_the_person_signs(home, repo, tmp_path):
    signer = tmp_path / "signer"
    signer.write_text(
        "#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2\n"
        "printf -- '-----BEGIN PGP SIGNATURE-----\\nx\\n-----END PGP SIGNATURE-----\\n'\n"
    )
    signer.chmod(0o755)
    git(repo, "config", "gpg.program", signer)
    git(repo, "config", "commit.gpgSign", "true")
    edit(started(home), FIX)
    succeeds("quest", "land", "q1")
    assert "gpgsig" in git(repo, "cat-file", "commit", "main")


@pytest.mark.slow
def test_two_changes_that_are_red_together_do_not_both_land(home, repo):
    for name, other in ("ab", "ba"):
        edit(started(home, name, f"cmd:test -e {name} && ! test -e {other}"), {name: name})
        assert garnish("quest", "check", name).code == 0
    racers = {name: spawn("quest", "land", name) for name in "ab"}
    errors = {name: racer.communicate()[1] for name, racer in racers.items()}
    assert sorted(map(status, "ab")) == ["active", "done"]
    loser = next(name for name in "ab" if status(name) == "active")
    assert "tests fails once merged with main" in errors[loser] and not (repo / loser).exists()
    assert "git merge main" in garnish("quest", "brief", loser).out
    assert garnish("quest", "land", loser, "--force").json["override"]["gates"] == ["tests fails"]


def test_a_fix_in_an_ignored_file_does_not_land(home, repo):
    before = commit(repo, {".gitignore": "fix\n"})
    edit(started(home, check="cmd:test -e fix"), {"fix": "", **FIX})
    assert garnish("quest", "check", "q1").code == 0
    assert "tests fails" in refused("quest", "land", "q1") and tip(repo) == before


def test_a_conflict_names_its_files_and_goes_to_the_agent(home, repo):
    commit(folder := started(home), FIX)
    before = commit(repo, {"app.txt": "uno\n"})
    assert "conflicts with main in app.txt" in refused("quest", "land", "q1", "--force")
    assert tip(repo) == before and "git merge main" in garnish("quest", "brief", "q1").out
    subprocess.run(["git", "merge", "main"], cwd=folder, capture_output=True, check=False)
    assert "unresolved conflict in app.txt" in refused("quest", "land", "q1")
    edit(folder, {"app.txt": "uno two\n"})
    succeeds("quest", "land", "q1")
    assert (repo / "app.txt").read_text() == "uno two\n"


def test_the_target_is_left_alone_if_it_moved_while_the_gates_ran(home, repo):
    edit(started(home, check=f"cmd:git -C {repo} commit -q --allow-empty -m Meanwhile"), FIX)
    assert "main moved" in refused("quest", "land", "q1", "--force")
    assert (git(repo, "log", "-1", "--format=%s"), status()) == ("Meanwhile", "active")


def test_it_tries_again_when_the_target_has_moved(home, repo):
    once = f"test -e {repo}/x || (cd {repo}; touch x; git add x; git commit -qm Meanwhile)"
    edit(started(home, check=f"cmd:{once}; grep -q two app.txt"), FIX)
    succeeds("quest", "land", "q1")
    assert git(repo, "log", "-2", "--format=%s").splitlines() == ["Quest q1", "Meanwhile"]


@pytest.mark.parametrize("method", ["squash", "merge"])
def test_what_was_amended_out_of_the_target_stays_out(home, repo, method):
    commit(repo, {".garnish.yml": f"land: {method}\n", "secret": "x"})
    commit(started(home), FIX)
    git(repo, "rm", "-q", "secret")
    git(repo, "commit", "-q", "--amend", "--no-edit")
    succeeds("quest", "land", "q1")
    assert (repo / "app.txt").read_text() == "two\n"
    assert "secret" not in git(repo, "rev-list", "--objects", "main")


def test_the_agent_is_not_told_to_merge_a_rewritten_target(home, repo):
    base = commit(repo, {"secret": "x"})
    commit(started(home), FIX)
    git(repo, "reset", "-q", "--hard", "HEAD~")
    commit(repo, {"app.txt": "uno\n"})
    assert "conflicts with main in app.txt" in refused("quest", "land", "q1")
    assert f"git rebase --onto main {base}" in garnish("quest", "brief", "q1").out


def test_a_conflict_in_no_file_is_a_conflict(home, repo):
    commit(repo, {"old/a": "a", "old/b": "b"})
    edit(started(home), {**FIX, "old/c": "c"})
    before = commit(repo, {"old/a": None, "old/b": None, "one/a": "a", "two/b": "b"})
    assert "conflicts with main" in refused("quest", "land", "q1") and tip(repo) == before


def test_several_land_blockers_first(home, repo):
    edit(started(home, "q1", "cmd:test -e a"), {"a": ""})
    edit(started(home, "q2", "cmd:test -e a -a -e b", depends_on=["q1"]), {"b": ""})
    landed = succeeds("quest", "land", "q2", "q1")["landed"]
    assert [each["quest_id"] for each in landed] == ["q1", "q2"]


def test_done_proves_again_what_gc_has_taken(home, repo):
    edit(started(home), FIX)
    succeeds("quest", "prove", "q1")
    git(repo, "gc", "-q", "--prune=now")
    assert (garnish("quest", "done", "q1").code, status()) == (0, "done")


@pytest.mark.parametrize("name", ["app.txt", "new.txt", "ignored.txt"])
def test_uncommitted_work_in_the_way_is_a_refusal(home, repo, name):
    before = commit(repo, {".gitignore": "ignored.txt\n"})
    git(repo, "config", "merge.autoStash", "true")
    edit(folder := started(home), {**FIX, "new.txt": "x", "ignored.txt": "x", ".gitignore": ""})
    edit(repo, {name: "mine"})
    assert f"is in the way ({name})" in refused("quest", "land", "q1", "--force")
    assert (tip(repo), (repo / name).read_text(), folder.exists()) == (before, "mine", True)


def test_uncommitted_work_elsewhere_stays_as_it_is(home, repo):
    commit(repo, {"a": "1", "b": "1"})
    edit(started(home), FIX)
    edit(repo, {"a": "staged", "b": "edited", "c": "untracked"})
    git(repo, "add", "a")
    before = git(repo, "status", "--porcelain")
    succeeds("quest", "land", "q1")
    assert (git(repo, "status", "--porcelain"), git(repo, "stash", "list")) == (before, "")


def test_work_done_during_the_landing_keeps_its_workspace(home, repo):
    edit(repo, {".garnish.yml": "teardown: echo late > late.txt\n"})
    edit(folder := started(home), FIX)
    result = garnish("quest", "land", "q1")
    assert result.code == 0 and "is kept" in result.err and (folder / "late.txt").exists()


def test_a_landing_is_set_up_anew_at_a_new_path_and_leaves_no_checkout(home, repo, tmp_path):
    commit(repo, {".garnish.yml": f"setup: mkdir deps; touch deps/x; pwd >> {tmp_path}/set-ups\n"})
    for name in ("q1", "q2"):
        check = f"cmd:test -e {name} && test -e deps/x && mkdir output && touch output/x"
        edit(started(home, name, check), {name: ""})
        succeeds("quest", "land", name)
    cold = {Path(line) for line in (tmp_path / "set-ups").read_text().split() if "/cold-" in line}
    assert len(cold) == 2 and not any(top.parent.exists() for top in cold)
    assert git(repo, "ls-files").split() == [".garnish.yml", "app.txt", "q1", "q2"]


@pytest.mark.parametrize("by_hand", [False, True])
def test_an_override_without_landing_says_so_and_its_dependants_wait(home, repo, by_hand):
    commit(folder := started(home), FIX)
    write(home, "q2", depends_on=["q1"])
    assert "not on main yet" in garnish("quest", "done", "q1", "--force").err
    assert (repo / "app.txt").read_text() == "one\n" and garnish("quest", "next").code == 1
    assert "not landed" in garnish("quest", "ls", "--text").out
    page = Path(garnish("quest", "open", "q1").out.strip())
    assert "↧ not landed" in page.read_text()
    assert succeeds("quest", "view", "q2")["runtime"]["blocked_by"] == ["q1"]
    if by_hand:
        git(repo, "merge", "-q", "--squash", git(folder, "branch", "--show-current"))
        git(repo, "commit", "-qm", "Squashed")
        assert succeeds("quest", "next")["quest_id"] == "q2"
    succeeds("quest", "land", "q1")
    assert succeeds("quest", "next")["quest_id"] == "q2" and not folder.exists()
    assert "Landed, " in page.read_text() and "not landed" not in page.read_text()
    assert git(repo, "rev-list", "--count", "main") == "2"


def test_abandoning_keeps_all_work_on_the_branch_and_a_new_start_resumes_it(home, repo):
    commit(folder := started(home), {"committed": "x"})
    git(folder, "switch", "-q", "--detach", "main")
    commit(folder, {"detached": "x"})
    edit(folder, {**FIX, "untracked": "x"})
    branch = succeeds("quest", "abandon", "q1")["branch"]
    assert not folder.exists() and git(repo, "show", f"{branch}:app.txt") == "two"
    ever = set(git(repo, "log", "--name-only", "--format=", branch).split())
    assert {"committed", "detached"} <= ever
    again = succeeds("quest", "start", "q1")
    assert again["branch"] == branch and Path(again["folder"], "untracked").exists()


def test_a_workspace_with_work_that_no_branch_can_hold_is_kept(home):
    make_repo((folder := started(home)) / "vendor")
    assert "vendor/" in refused("quest", "abandon", "q1") and folder.exists()


@pytest.mark.parametrize("command", ["land", "abandon"])
def test_an_agent_may_neither_land_nor_abandon(home, monkeypatch, command):
    edit(started(home), FIX)
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert "only a person" in refused("quest", command, "q1")


def test_a_landed_quest_is_never_judged_in_the_clean_checkout(home, repo, tmp_path):
    commit(started(home), FIX)
    succeeds("quest", "land", "q1")
    assert folder_for(Board(home, cwd=tmp_path), "q1") == repo
