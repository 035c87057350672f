import sys

import pytest
from markdown_it import MarkdownIt

from tests.support.changes import commit, edit
from tests.support.cli import garnish, refused
from tests.support.world import git, make_repo

GATE = "grep -q two app.txt"
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("person", "home")]


@pytest.fixture
def branch(repo):
    git(repo, "switch", "-qc", "work")
    return repo


def prove(*options):
    result = garnish("prove", *options)
    assert result.out, result
    assert result.code == (result.json["grade"] == "unproven"), result
    return result.json


def kinds(result):
    return [finding["kind"] for finding in result["findings"]]


def files_of(top):
    return {path: path.read_bytes() for path in top.rglob("*") if path.is_file()}


def test_uncommitted_work_is_proved_in_the_sandbox_and_leaves_no_trace(branch, home, sandbox):
    commit(branch, {"notes.txt": "a\n"})
    edit(branch, {"app.txt": "two\n"})
    edit(branch, {"tests/test_app.sh": f"{GATE} && git cat-file -e main:app.txt\n"})
    before = files_of(branch)
    result = prove("--gate", "sh tests/test_app.sh")
    assert (result["grade"], result["proven"]) == ("proven", True)
    assert files_of(branch) == before
    assert not [*home.glob("quests/*"), *home.glob("trust/*.json")]
    edit(branch, {"app.txt": "three\n"})
    assert prove("--gate", "sh tests/test_app.sh")["results"][0]["status"] == "fail"


def test_a_subject_suggests_a_kind_and_only_the_person_chooses_it(branch):
    edit(branch, {"app.txt": "one\n\n"})
    git(branch, "commit", "-qam", "docs: leave a line")
    result = prove("--gate", "true")
    assert (kinds(result), result["suggested_kind"]) == (["nothing-turned-green"], "docs")
    assert prove("--gate", "true", "--kind", "docs")["grade"] == "nothing-broke"


def test_a_found_gate_runs_only_once_it_is_trusted(repo):
    commit(repo, {"Makefile": f"test:\n\t{GATE}\n"})
    edit(repo, {"app.txt": "two\n"})
    assert "make test" in refused("prove")
    assert garnish("prove", terminal=True, stdin="n\n").code == 1
    agreed = garnish("prove", terminal=True, stdin="y\n")
    assert agreed.code == 0 and "✓✓ Proven" in agreed.out
    assert prove()["grade"] == "proven"


def test_an_agent_cannot_run_or_trust_a_gate_of_its_own(branch, monkeypatch, tmp_path):
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    gate = f"touch {tmp_path}/ran"
    assert "not trusted" in refused("prove", "--gate", gate)
    assert "only a person" in refused("prove", "--gate", gate, "--trust")
    assert not (tmp_path / "ran").exists()


def test_the_project_file_is_the_bases(repo, tmp_path):
    commit(repo, {".garnish.yml": f"setup: touch made\ngates: test -e made && {GATE}\n"})
    git(repo, "switch", "-qc", "work")
    commit(repo, {".garnish.yml": f"setup: touch {tmp_path}/ran\ngates: 'true'\n"})
    assert "touch made" in refused("prove", "--gate", "true")
    assert prove("--trust")["results"][0]["status"] == "fail"
    edit(repo, {"app.txt": "two\n"})
    assert kinds(prove()) == ["project-file-changed"]
    assert not (tmp_path / "ran").exists()


def test_code_from_the_persons_own_checkout_is_no_evidence(branch):
    commit(branch, {"shop.py": "PRICE = 2\n"})
    code = f"import sys; sys.path.insert(0, '{branch}'); import shop"
    [result] = prove("--gate", f'{sys.executable} -c "{code}"', "--kind", "chore")["results"]
    assert result["status"] == "error"


def test_a_linked_worktree_borrows_the_submodules_of_its_repository(repo, tmp_path, monkeypatch):
    library = make_repo(tmp_path / "library")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "lib")
    git(repo, "commit", "-qm", "Add the library")
    git(repo, "worktree", "add", "-qb", "work", str(linked := tmp_path / "linked"))
    monkeypatch.chdir(linked)
    edit(linked, {"app.txt": "two\n"})
    assert prove("--gate", f"grep -q one lib/app.txt && {GATE}")["grade"] == "proven"


def test_the_base_is_where_the_branch_last_met_the_default_branch(repo, tmp_path, monkeypatch):
    git(repo, "branch", "-m", "stable")
    git(tmp_path, "clone", "-q", str(repo), "clone")
    monkeypatch.chdir(clone := tmp_path / "clone")
    pushed = git(clone, "rev-parse", "HEAD")
    git(clone, "commit", "-q", "--allow-empty", "-m", "Not pushed")
    assert prove("--gate", "true")["base"] == pushed
    git(clone, "switch", "-q", "--detach")
    result = prove("--gate", "true")
    assert (result["base"], kinds(result)) == (git(clone, "rev-parse", "HEAD"), ["no-change"])


def test_a_missing_base_or_gate_is_named_with_the_way_out(branch, tmp_path, monkeypatch):
    commit(branch, {"app.txt": "two\n"})
    assert "--gate" in refused("prove")
    assert "no commit 'nope'" in refused("prove", "--base", "nope")
    git(tmp_path, "clone", "-q", "--depth=1", branch.as_uri(), "ci")
    monkeypatch.chdir(ci := tmp_path / "ci")
    git(ci, "switch", "-q", "--detach")
    git(ci, "update-ref", "--no-deref", "-d", "refs/remotes/origin/HEAD")
    assert all(word in refused("prove") for word in ("detached", "shallow", "fetch-depth"))
    git(ci, "fetch", "-q", "--depth=1", "origin", "main:refs/remotes/origin/main")
    assert all(word in refused("prove") for word in ("no history", "shallow"))
    monkeypatch.chdir(tmp_path / "desk")
    assert "not in git" in refused("prove")


def test_markdown_has_no_output_and_no_markup_of_the_users(branch):
    commit(branch, {"app.txt": "hunter2\n"})
    result = garnish("prove", "--markdown", "--gate", "cat app.txt; false # `<b>@all")
    page = MarkdownIt().render(result.out)
    assert result.code == 1 and "<h3>! Unproven</h3>" in page and "hunter2" not in page
    assert "`&lt;b&gt;@all</code>" in page
