"""From start to landing in each kind of repository, with the real programs."""

import shutil
import subprocess

import pytest

from tests.support.changes import commit, edit, started
from tests.support.cli import garnish, succeeds
from tests.support.world import git, make_repo

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("person")]

# Each takes a repository with data/a in it, and returns the person's checkout of the kind.


def needs(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def filtered(repo, name):
    edit(repo, {".gitattributes": f"data/* filter={name} -text\n"})
    git(repo, "add", "--renormalize", "data")
    commit(repo, {"other": "x", ".gitattributes": (repo / ".gitattributes").read_text()})
    assert b"payload" not in subprocess.check_output(["git", "show", "HEAD:data/a"], cwd=repo)
    return repo


def cloned(repo, *options):
    origin = repo.rename(repo.with_name("origin"))
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin.parent, "clone", "-q", *options, f"file://{origin}", repo)
    return repo


def lfs(repo):
    needs("git-lfs")
    git(repo, "lfs", "install", "--local")
    return filtered(repo, "lfs")


def git_crypt(repo):
    needs("git-crypt")
    git(repo, "crypt", "init")
    return filtered(repo, "git-crypt")


def submodules(repo):
    git(repo, "config", "--global", "protocol.file.allow", "always")
    git(repo, "config", "--global", "submodule.recurse", "true")
    library = make_repo(repo.with_name("library"))
    git(library, "submodule", "add", "-q", make_repo(repo.with_name("inner")), "inner")
    git(library, "commit", "-qm", "Add inner")
    git(repo, "submodule", "add", "-q", "../library", "lib")
    git(repo, "submodule", "update", "-q", "--init", "--recursive")
    git(repo, "commit", "-qm", "Add lib")
    return repo


def submodules_offline(repo):
    submodules(repo)
    for name in ("library", "inner"):
        shutil.rmtree(repo.with_name(name))
    return repo


def submodules_never_fetched(repo):
    return cloned(submodules(repo))


def partial(repo):
    return cloned(repo, "--filter=blob:none")


def shallow(repo):
    return cloned(repo, "--depth=1")


def sparse(repo):
    commit(repo, {"outside/b": "x"})
    cloned(repo, "--filter=blob:none", "--sparse")
    git(repo, "sparse-checkout", "set", "--sparse-index", "data")
    return repo


def made_with(repo, option):
    shutil.rmtree(repo / ".git")
    git(repo, "init", "-q", "-b", "main", option)
    git(repo, "add", ".")
    git(repo, "commit", "-qm", "Start")
    return repo


def sha256(repo):
    return made_with(repo, "--object-format=sha256")


def reftable(repo):
    if "--ref-format" not in subprocess.getoutput("git init -h").replace("[no-]", ""):
        pytest.skip("reftable needs git 2.45")
    return made_with(repo, "--ref-format=reftable")


def separate_git_dir(repo):
    return made_with(repo, f"--separate-git-dir={repo.with_name('store')}")


def dot_bare(repo):
    origin = repo.rename(repo.with_name("origin"))
    git(origin.parent, "clone", "-q", "--bare", origin, repo / ".bare")
    edit(repo, {".git": "gitdir: .bare\n"})
    git(repo, "worktree", "add", "-q", "main", "main")
    return repo / "main"


def here(repo):
    commit(repo, {".garnish.yml": "target: main\n"})
    git(repo, "switch", "-qc", "topic")
    return repo


KINDS = [lfs, git_crypt, submodules_offline, submodules_never_fetched, partial, shallow, sparse]
KINDS += [sha256, reftable, separate_git_dir, dot_bare, here]
AGENT = """set -e; grep -q payload data/a
echo committed payload > data/b; git add data/b; git commit -qm Work
echo two > app.txt; git stash -q; git stash pop -q; git merge -q --no-edit main; git describe
echo uncommitted payload > data/c
"""


@pytest.mark.parametrize("kind", KINDS)
def test_from_start_to_landing(home, repo, monkeypatch, kind):
    commit(repo, {"data/a": "payload\n"})
    monkeypatch.chdir(repo := kind(repo))
    git(repo, "tag", "-am", "One", "v1")
    check = "cmd:git describe && cat data/a data/b data/c | grep -c payload | grep 3"
    if (repo / ".gitmodules").exists():
        check += " && test -e lib/inner/app.txt"
    folder = started(home, "q1", check, *(["--here"] if kind is here else []))
    assert not (folder / "outside").exists()
    if kind is not here:
        commit(repo, {"meanwhile": "x"})
    result = garnish("quest", "loop", "q1", "--max-iters", "1", "--", "sh", "-c", AGENT)
    assert result.code == 0, result
    succeeds("quest", "land", "q1")
    landed = git(repo, "diff", "--name-only", "main~", "main").split()
    assert landed == ["app.txt", "data/b", "data/c"]
    assert (repo / "data/b").read_text() == "committed payload\n"
    assert (repo / "data/c").read_text() == "uncommitted payload\n"
    assert kind is here or (git(repo, "status", "--porcelain") == "" and not folder.exists())
    assert kind is not sparse or [*home.glob("cache/checkouts/*/*/*/outside/b")]
    git(repo, "fsck", "--full")
