"""Quests that build on blockers which have not landed."""

import os
from pathlib import Path

import pytest

from garnish_tui.agents.caller import Caller
from garnish_tui.attempts import move
from garnish_tui.attempts.diff import read_change
from garnish_tui.base.errors import Refusal
from garnish_tui.board.attempt import read_attempt
from garnish_tui.board.board import Board
from garnish_tui.board.catalog import listing
from garnish_tui.board.receipt import receipt_of
from garnish_tui.gates.check import CheckContext
from garnish_tui.landing.for_agent import propose
from garnish_tui.landing.land import land, preview
from garnish_tui.loop import stacked
from garnish_tui.loop.ready import ready_quests
from garnish_tui.process.job import Job
from garnish_tui.review.record import fingerprint, mark_read, read_review, since_review
from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, refused, spawn, succeeds
from tests.support.world import auto, git, make_repo, toggle, wait_for, write

pytestmark = [pytest.mark.usefixtures("person"), pytest.mark.slow]

LINES = "".join(f"line {number}\n" for number in range(9))


def begun(home, name, *blockers, toggles=()):
    gates = [auto("tests", f"cmd:test -e {name}.txt"), *map(toggle, toggles)]
    return started(home, name, title=name, depends_on=[*blockers], gates=gates)


def proven(home, name, *blockers, files=None, toggles=()):
    """Its work is left uncommitted."""
    folder = begun(home, name, *blockers, toggles=toggles)
    edit(folder, {f"{name}.txt": LINES} | (files or {}))
    prove(name)
    return folder


def prove(name):
    assert succeeds("quest", "prove", name)["proven"]


def changed(name):
    return [file["path"] for file in succeeds("quest", "diff", name)["files"]]


def runtime(name):
    return succeeds("quest", "view", name)["runtime"]


def landed(repo, count):
    """The subject and the files of each of the last commits, oldest first."""
    commits = git(repo, "rev-list", "--reverse", f"-{count}", "main").split()
    return [git(repo, "show", "--format=%s", "--name-only", each).split() for each in commits]


def test_a_chain_lands_as_one_commit_each_and_never_out_of_turn(home, repo):
    proven(home, "a")
    b = proven(home, "b", "a", files={"a.txt": LINES.replace("line 1", "b")}, toggles=["seen"])
    c = proven(home, "c", "b", files={"a.txt": LINES.replace("line 1", "c")})
    assert (b / "a.txt").exists() and (c / "b.txt").exists()
    assert changed("c") == ["a.txt", "c.txt"] and "blocked_by" not in runtime("c")
    assert "builds on b" in garnish("quest", "brief", "c").out
    succeeds("quest", "gate-toggle", "b", "seen")
    before = commit(repo, {"theirs.txt": "x"})
    assert "b builds on a, which has not landed" in refused("quest", "land", "b", "--force")
    assert git(repo, "rev-parse", "main") == before

    succeeds("quest", "land", "c", "a", "b")
    assert landed(repo, 3) == [["a", "a.txt"], ["b", "a.txt", "b.txt"], ["c", "a.txt", "c.txt"]]
    assert succeeds("quest", "verify", "b")
    assert "done work depends on b (c): revert “c” first" in refused("quest", "revert", "b")
    succeeds("quest", "revert", "c")
    succeeds("quest", "revert", "b")
    assert runtime("c")["blocked_by"] == ["b"]
    assert "c builds on b" in refused("quest", "land", "c", "--force")
    prove("b")
    prove("c")
    assert changed("c") == ["a.txt", "c.txt"]


def test_a_diamond_follows_its_root_with_commits_edits_and_the_index(home, repo):
    commit(repo, {".gitignore": "*.gen\n", ".garnish.yml": "land: merge\n"})
    a = proven(home, "a", files={"old/gone.txt": "x", "turns": "x"})
    b = begun(home, "b", "a")
    commit(b, {"b.txt": "one\n"}, "First of b")
    edit(b, {"b.txt": "two\n", "forced.gen": "x", "private.gen": "x", "loose.txt": "x"})
    git(b, "add", "--force", "forced.gen")
    prove("b")
    proven(home, "c", "a", files={"a.txt": LINES.replace("line 1", "c")})
    d = proven(home, "d", "b", "c")
    assert changed("d") == ["d.txt"]
    status = git(b, "status", "--porcelain")

    edit(a, {"a.txt": LINES + "more\n", "old/gone.txt": None, "turns": None, "turns/in.txt": "x"})
    prove("a")
    assert [runtime(name)["proof"] for name in "bcd"] == ["stale"] * 3
    assert "waits for b, which is not proven" in refused("quest", "prove", "d")
    for name in "bcd":
        prove(name)
    assert (d / "a.txt").read_text() == LINES.replace("line 1", "c") + "more\n"
    assert (d / "turns/in.txt").exists() and not (d / "old").exists()
    assert git(b, "status", "--porcelain") == status and (b / "private.gen").exists()
    assert git(b, "log", "-2", "--format=%an %s").splitlines() == ["tester First of b", "Garnish a"]
    assert changed("b") == ["b.txt", "forced.gen", "loose.txt"]

    board = Board(home)
    shown = {name: preview(board, name, after_blockers=True) for name in "abcd"}
    for name in "abcd":
        land(board, name, shown=shown[name])
    assert "Garnish" not in git(repo, "log", "--format=%an")
    assert "First of b" in git(repo, "log", "--format=%s")


def test_a_conflict_with_the_blockers_new_work_stops_the_landing_until_it_is_resolved(home, repo):
    a = proven(home, "a", files={"both.txt": "a\n"})
    b = proven(home, "b", "a", files={"a.txt": "b\n", "both.txt": "b\n"})
    edit(a, {"a.txt": "a\n", "both.txt": None})
    succeeds("quest", "land", "a")
    for _ in range(2):
        assert "in a.txt, both.txt" in refused("quest", "land", "b", "--force")
    assert "a.txt, both.txt" in garnish("quest", "brief", "b").out
    assert "<<<<<<<" in (b / "a.txt").read_text() and (b / "both.txt").read_text() == "b\n"
    edit(b, {"a.txt": "a and b\n"})
    prove("b")
    succeeds("quest", "land", "b")
    assert landed(repo, 1) == [["b", "a.txt", "b.txt", "both.txt"]]


def test_it_waits_for_blockers_that_conflict_or_are_abandoned(home, repo):
    proven(home, "a", files={"app.txt": "a\n"})
    proven(home, "b", files={"app.txt": "b\n"})
    write(home, "c", project="shop", depends_on=["a", "b"], gates=[auto("t", "cmd:true")])
    assert "b, which conflicts with a in app.txt" in refused("quest", "start", "c", "--trust")
    assert not read_attempt(home, "c").workspace.is_started

    proven(home, "d", "a")
    succeeds("quest", "abandon", "d")
    succeeds("quest", "start", "d")
    assert changed("d") == ["d.txt"]
    succeeds("quest", "abandon", "a")
    assert runtime("d")["blocked_by"] == ["a"]
    assert "a, which was abandoned" in refused("quest", "prove", "d")
    assert "builds on a" in refused("quest", "land", "d", "--force")
    Board(home).change("d", lambda quest: quest.replace(depends_on=[]))
    succeeds("quest", "land", "d", "--force")
    assert landed(repo, 1) == [["d", "d.txt"]]


def test_only_a_machine_proven_change_for_the_same_target_is_built_on(home, repo):
    edit(started(home, "a", gates=[toggle("seen")]), {"a.txt": ""})
    garnish("quest", "prove", "a")
    git(repo, "switch", "-qc", "other")
    proven(home, "b")
    git(repo, "switch", "-q", "main")
    edit(proven(home, "c"), {"later.txt": ""})
    folder = begun(home, "d", "a", "b", "c")
    assert runtime("d")["blocked_by"] == ["a", "b", "c"]
    assert sorted(path.name for path in folder.iterdir()) == [".git", "app.txt"]


def test_merging_the_target_keeps_the_blocker_out_of_the_change(home, repo):
    proven(home, "a")
    garnish("quest", "done", "a")
    commit(b := begun(home, "b", "a"), {"b.txt": ""})
    commit(repo, {"theirs.txt": "x"})
    assert changed("b") == ["b.txt"]
    git(b, "merge", "-q", "--no-edit", "main")
    assert changed("b") == ["b.txt"]
    succeeds("quest", "land", "a", "b")
    assert landed(repo, 1) == [["b", "b.txt"]]


@pytest.mark.parametrize("step", ["_write_files", "exchange", "_set_up_again"])
def test_a_move_that_was_killed_is_completed_with_what_was_edited_since(
    home, repo, monkeypatch, step
):
    commit(repo, {".garnish.yml": "setup: cat a.txt > built.gen || true\n", ".gitignore": "*.gen"})
    a = proven(home, "a")
    b = proven(home, "b", "a")
    edit(a, {"a.txt": LINES + "more\n"})
    prove("a")

    def killed(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(move, step, killed)
        move.follow(Board(home), "b", Job())
    edit(b, {"a.txt": "since\n" + Path(b, "a.txt").read_text()})
    assert runtime("b")["proof"] == "stale"
    prove("b")
    assert (b / "a.txt").read_text() == (b / "built.gen").read_text() == f"since\n{LINES}more\n"
    assert changed("b") == ["a.txt", "b.txt"]


def test_an_ignored_file_is_never_replaced(home, repo):
    commit(repo, {".gitignore": "*.env\n"})
    a = proven(home, "a")
    b = proven(home, "b", "a", files={"my.env": "mine"})
    edit(a, {"my.env": "theirs"})
    git(a, "add", "--force", "my.env")
    garnish("quest", "prove", "a")
    succeeds("quest", "land", "a", "--force")
    assert "would replace my.env" in refused("quest", "prove", "b")
    assert (b / "my.env").read_text() == "mine"


AGENT = """
brief=$(cat); name=$(basename "$PWD"); echo "$name" >> "$0"
case "$brief" in *"conflict in a.txt"*) echo resolved > a.txt; exit ;; esac
echo "$name" > "$name.txt"
if [ "$name" = c ]; then echo "c's" > a.txt; fi
"""


def test_the_queue_works_a_stack_and_asks_the_agent_only_about_a_conflict(home, repo, tmp_path):
    for name, blockers in {"a": [], "b": ["a"], "c": ["b"]}.items():
        gates = [auto("tests", f"cmd:test -e {name}.txt")]
        write(home, name, title=name, project="shop", depends_on=blockers, gates=gates)

    def turns():
        (log := tmp_path / "turns").write_text("")
        result = garnish("work", "--", "sh", "-c", AGENT, log)
        assert [runtime(name).get("proof") for name in "bc"] == ["proven"] * 2, result
        return log.read_text().split()

    assert turns() == ["a", "b", "c"]
    edit(Path(runtime("a")["folder"]), {"a.txt": "new\n"})
    prove("a")
    assert turns() == ["c"]
    succeeds("quest", "land", "a")
    assert turns() == []
    assert read_attempt(home, "b").workspace.base == git(repo, "rev-parse", "main")
    succeeds("quest", "land", "c", "b")
    assert (repo / "a.txt").read_text() == "resolved\n"


def test_a_blocker_that_lands_during_a_catch_up_calls_for_no_agent(home, repo, monkeypatch):
    a = proven(home, "a")
    proven(home, "b", "a")
    edit(a, {"new.txt": ""})
    prove("a")
    catch_up = stacked.catch_up

    def while_a_lands(board, key, job):
        has_caught_up = catch_up(board, key, job)
        if a.exists():
            land(board, "a")
        return has_caught_up

    monkeypatch.setattr(stacked, "catch_up", while_a_lands)
    garnish("work", "--", "touch", home / "called")
    assert not (home / "called").exists()
    assert read_attempt(home, "b").workspace.base == git(repo, "rev-parse", "main")
    assert runtime("b")["proof"] == "proven"


def test_no_file_moves_under_an_agent_until_its_turn_is_over(home, repo, tmp_path):
    a = proven(home, "a")
    b = begun(home, "b", "a")
    os.mkfifo(go := tmp_path / "go")
    with spawn("quest", "loop", "b", "--", "sh", "-c", 'touch b.txt; cat "$0"', go) as loop:
        try:
            wait_for((b / "b.txt").exists)
            edit(a, {"new.txt": ""})
            prove("a")
            assert "once its agent's turn is over" in refused("quest", "prove", "b")
            assert not (b / "new.txt").exists()
        finally:
            go.write_text("")
        assert loop.wait() == 0
    assert (b / "new.txt").exists() and runtime("b")["proof"] == "proven"


def test_a_move_keeps_a_sparse_checkout_sparse_and_takes_a_submodule_along(home, repo, tmp_path):
    make_repo(library := tmp_path / "library")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    commit(repo, {"far/kept.txt": "x", "far/changed.txt": "x", "far/gone.txt": "x"})
    git(repo, "sparse-checkout", "set", "--no-cone", "/*", "!/far/")
    proven(home, "a")
    b = proven(home, "b", "a")
    git(repo, "sparse-checkout", "disable")
    newer = commit(repo / "lib", {"app.txt": "newer\n"})
    git(repo, "add", "lib")
    commit(repo, {"far/changed.txt": "y", "far/gone.txt": None})
    succeeds("quest", "land", "a")
    prove("b")
    assert changed("b") == ["b.txt"] and not (b / "far/kept.txt").exists()
    assert git(b / "lib", "rev-parse", "HEAD") == newer
    assert git(b, "status", "--porcelain") == "?? b.txt"


def test_a_stacked_quest_is_not_pushed(home, repo):
    commit(repo, {".garnish.yml": "land: pr\n"})
    proven(home, "a")
    commit(b := begun(home, "b", "a"), {"b.txt": ""})
    assert "builds on a" in refused("quest", "land", "b", "--force")
    write(home, "c", project="shop", depends_on=["a"], gates=[auto("ci", "github:checks")])
    assert "c" not in ready_quests(Board(home))
    changed("b")
    with pytest.raises(Refusal, match="builds on work that has not landed"):
        propose(Board(home, caller=Caller("s1")), "b", CheckContext(b, Job()))


def grades(home, names):
    """As the board has them, which the command must agree with."""
    overview = listing.overview(Board(home))
    states = [overview.standing(overview.rows[name]).proof_state for name in names]
    assert states == [runtime(name)["proof"] for name in names]
    return states


def test_grades_hold_while_a_stack_lands_one_by_one_and_go_with_a_revert(home, repo):
    proven(home, "a")
    proven(home, "b", "a")
    proven(home, "c", "b")
    succeeds("quest", "land", "a")
    assert grades(home, "bc") == ["proven"] * 2
    assert preview(Board(home), "b").tip == git(repo, "rev-parse", "main")
    assert "builds on" not in garnish("quest", "brief", "b").out
    assert (begun(home, "d", "b") / "a.txt").exists()
    succeeds("quest", "start", "b")
    assert read_attempt(home, "b").workspace.base == git(repo, "rev-parse", "main")
    assert grades(home, "bc") == ["proven"] * 2
    assert garnish("quest", "done", "b").code == 0
    assert receipt_of(Board(home).load("b")).base == git(repo, "rev-parse", "main")
    succeeds("quest", "land", "b")
    assert grades(home, "c") == ["proven"]

    succeeds("quest", "revert", "b")
    assert grades(home, "c") == ["stale"]
    succeeds("quest", "abandon", "b")
    assert "c builds on b" in refused("quest", "land", "c", "--force")


def test_a_grade_goes_when_the_blocker_lands_with_other_files(home, repo):
    a = proven(home, "a")
    proven(home, "b", "a")
    edit(a, {"later.txt": ""})
    succeeds("quest", "land", "a")
    assert grades(home, "b") == ["stale"]
    succeeds("quest", "start", "b")
    assert grades(home, "b") == ["stale"]
    succeeds("quest", "revert", "a")
    succeeds("quest", "abandon", "a")
    assert "b builds on a" in refused("quest", "land", "b", "--force")


def test_nothing_builds_on_a_quest_whose_own_blocker_was_reverted(home, repo):
    proven(home, "a")
    succeeds("quest", "land", "a")
    proven(home, "b", "a")
    write(home, "c", project="shop", depends_on=["b"], gates=[auto("t", "cmd:true")])
    assert "c" in ready_quests(Board(home))
    succeeds("quest", "revert", "a")
    assert "c" not in ready_quests(Board(home)) and runtime("c")["blocked_by"] == ["b"]


def test_taking_away_a_dependency_outdates_the_proof_and_says_what_is_lost(home, repo):
    proven(home, "a")
    b = started(home, "b", "cmd:test -e a.txt -a -e b.txt", depends_on=["a"])
    edit(b, {"b.txt": ""})
    prove("b")
    Board(home).change("b", lambda quest: quest.replace(depends_on=[]))
    assert grades(home, "b") == ["stale"]
    assert "without the work of a" in refused("quest", "land", "b")
    lost = "no longer depends on a"
    assert lost in garnish("quest", "prove", "b").err
    assert lost in garnish("quest", "brief", "b").out
    Board(home).change("b", lambda quest: quest.replace(depends_on=["a"]))
    prove("b")
    assert lost not in garnish("quest", "brief", "b").out


def test_a_former_blockers_file_that_was_edited_does_not_land_unseen(home, repo):
    proven(home, "a")
    b = proven(home, "b", "a", files={"a.txt": LINES + "b\n"})
    Board(home).change("b", lambda quest: quest.replace(depends_on=[]))
    assert "in a.txt" in refused("quest", "prove", "b")
    findings = garnish("quest", "prove", "b").json["findings"]
    assert [finding["kind"] for finding in findings] == ["conflict-markers"]
    assert "in a.txt" in refused("quest", "land", "b", "--force")
    assert LINES + "b\n" in (b / "a.txt").read_text()
    edit(b, {"a.txt": "b\n"})
    succeeds("quest", "land", "b")


def test_a_former_blockers_binary_file_is_set_aside_until_someone_claims_it(home, repo):
    proven(home, "a", files={"logo.png": "\0a"})
    b = proven(home, "b", "a", files={"logo.png": "\0ab"})
    Board(home).change("b", lambda quest: quest.replace(depends_on=[]))
    assert "in logo.png" in refused("quest", "prove", "b")
    findings = garnish("quest", "prove", "b").json["findings"]
    assert [finding["kind"] for finding in findings] == ["stray-files"]
    assert "logo.png.orig" in refused("quest", "land", "b")
    (b / "logo.png.orig").rename(b / "logo.png")
    prove("b")
    succeeds("quest", "land", "b")
    assert (repo / "logo.png").read_text() == "\0ab"


def test_a_set_up_that_fails_after_a_move_is_shown_until_it_passes(home, repo):
    commit(repo, {".garnish.yml": "setup: '! { test -e new.txt && test -e odd.txt; }'\n"})
    a = proven(home, "a")
    b = proven(home, "b", "a", files={"odd.txt": ""})
    edit(a, {"new.txt": ""})
    prove("a")
    failed = "after its move, the set-up failed"
    for _ in range(2):
        assert failed in garnish("quest", "start", "b").err
    assert failed in garnish("quest", "brief", "b").out
    edit(b, {"odd.txt": None})
    succeeds("quest", "start", "b")
    assert failed not in garnish("quest", "brief", "b").out


def test_acceptances_and_review_marks_hold_for_the_files_that_a_move_left_alone(home, repo):
    a = proven(home, "a")
    b = started(home, "b", "cmd:test -e b.txt", depends_on=["a"], scope=["b.txt"])
    edit(b, {"b.txt": "", "a.txt": "b\n" + LINES})
    write(home, "c", project="shop", depends_on=["b"], gates=[auto("t", "cmd:true")])
    assert not garnish("quest", "prove", "b").json["proven"]
    assert runtime("c")["blocked_by"] == ["b"]
    succeeds("quest", "accept", "b", "out-of-scope", "--why", "It has to.")
    assert "blocked_by" not in runtime("c")
    diff = read_change(Board(home), "b")
    for file in diff.files:
        mark_read(home, "b", diff, file, is_read=True)

    def after_move(files):
        edit(a, files)
        prove("a")
        is_proven = garnish("quest", "prove", "b").json["proven"]
        now, review = read_change(Board(home), "b"), read_review(home, "b")
        assert since_review(now, review.reviewed).files == []
        return is_proven, [f.path for f in now.files if review.read[f.path] == fingerprint(f)]

    assert after_move({"new.txt": ""}) == (True, ["a.txt", "b.txt"])
    assert after_move({"a.txt": LINES + "more\n"}) == (False, ["b.txt"])
