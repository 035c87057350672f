import hashlib
import os
from pathlib import Path

import pytest

from garnish_tui.gates import tree_hash
from garnish_tui.gates.tree_hash import commit_digest, read_tree, tree_digest
from tests.support.world import git, make_repo, wait_for


def digest(folder):
    home = Path.home()
    assert tree_digest(folder, home) == read_tree(folder, home).digest
    return tree_digest(folder, home)


def link(path, target):
    path.symlink_to(target)


CHANGES = {
    "edit": lambda repo: (repo / "app.txt").write_text("two\n"),
    "delete": lambda repo: (repo / "app.txt").unlink(),
    "rename": lambda repo: git(repo, "mv", "app.txt", "new name.txt"),
    "untracked": lambda repo: (repo / 'odd "na\nme" é').write_text("x"),
    "executable": lambda repo: (repo / "app.txt").chmod(0o755),
    "symlink": lambda repo: link(repo / "link", "nowhere"),
    "nested repository": lambda repo: make_repo(repo / "vendor"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_shows_and_committing_it_does_not(repo, change):
    clean = digest(repo)
    CHANGES[change](repo)
    changed = digest(repo)
    assert changed != clean
    git(repo, "add", "-A")
    assert digest(repo) == changed
    git(repo, "commit", "-qm", "Change")
    assert digest(repo) == changed
    assert (commit_digest(repo, "HEAD") == changed) == (change != "nested repository")


def test_line_endings_that_git_converts_commit_as_the_same_content(repo):
    git(repo, "config", "core.autocrlf", "true")
    (repo / "dos.txt").write_bytes(b"a\r\n")
    before = digest(repo)
    git(repo, "add", "-A")
    assert digest(repo) == before


def test_ignored_files_and_the_home_do_not_count(repo):
    (repo / ".gitignore").write_text("build/\n")
    before = digest(repo)
    for name in ("build", "home"):
        (repo / name).mkdir()
        (repo / name / "file").write_text("x")
    assert read_tree(repo, repo / "home").digest == before


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_overlook_still_shows(repo, flag):
    before = digest(repo)
    git(repo, "update-index", flag, "app.txt")
    assert digest(repo) == before
    (repo / "app.txt").write_text("two\n")
    assert digest(repo) != before


def test_reading_writes_nothing_to_the_repository(repo):
    (repo / "new.txt").write_text("x")
    os.utime(repo / "app.txt", (0, 0))

    def contents():
        return {path: path.read_bytes() for path in (repo / ".git").rglob("*") if path.is_file()}

    before = contents()
    digest(repo)
    assert contents() == before


def test_a_hook_of_another_repository_does_not_mislead(repo, tmp_path, monkeypatch):
    before, other = digest(repo), make_repo(tmp_path / "other")
    git(other, "mv", "app.txt", "moved.txt")
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))
    assert digest(repo) == before


def test_outside_git_there_is_no_tree(tmp_path):
    assert read_tree(tmp_path, Path.home()) is None


def converted_line_ends(repo):
    git(repo, "config", "core.autocrlf", "true")
    (repo / "app.txt").write_bytes(b"one\r\n")


def filtered(repo):
    git(repo, "config", "filter.same.clean", "echo one")
    (repo / ".git/info").mkdir(exist_ok=True)
    (repo / ".git/info/attributes").write_text("app.txt filter=same\n")
    (repo / "app.txt").write_text("six\n")


def overlooked_mode(repo):
    git(repo, "config", "core.fileMode", "false")
    (repo / "app.txt").chmod(0o755)


UNSEEN_BY_GIT = [
    converted_line_ends,
    filtered,
    overlooked_mode,
    lambda repo: (repo / "app.txt").chmod(0o444),
    lambda repo: git(repo, "sparse-checkout", "set", "--no-cone", "/other"),
]


@pytest.mark.parametrize("change", UNSEEN_BY_GIT)
def test_what_is_on_disk_counts_though_git_sees_no_change(repo, change):
    before = digest(repo)
    change(repo)
    assert git(repo, "diff", "HEAD") == ""
    assert digest(repo) != before


def test_a_submodule_counts_by_its_files(repo, tmp_path):
    library = make_repo(tmp_path / "library")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    git(repo, "commit", "-qm", "Add the library")
    seen = {digest(repo)}
    (repo / "lib/app.txt").write_text("two\n")
    seen.add(digest(repo))
    git(repo, "submodule", "deinit", "-q", "-f", "lib")
    assert len(seen | {digest(repo)}) == 3


def test_a_folder_that_its_repository_ignores_has_no_tree(repo):
    (repo / ".gitignore").write_text("code/\n")
    for name in ("code/shop", "empty"):
        (repo / name).mkdir(parents=True)
    assert read_tree(repo / "code/shop", Path.home()) is None
    assert digest(repo / "empty") == digest(repo)


def test_an_unchanged_file_is_read_once_whichever_process_asks(repo, monkeypatch):
    (repo / "data.bin").write_bytes(b"1" * 100)
    read, real = [], tree_hash._blob_id
    monkeypatch.setattr(tree_hash, "_blob_id", lambda p, *a: read.append(p.name) or real(p, *a))

    def files_read():
        read.clear()
        read_tree(repo, Path.home())
        return read

    wait_for(lambda: not files_read())
    before, times = digest(repo), (repo / "data.bin").stat()
    (repo / "data.bin").write_bytes(b"2" * 100)
    os.utime(repo / "data.bin", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert files_read() == ["data.bin"] and digest(repo) != before


def test_a_sha_256_checkout_equals_its_commit(tmp_path):
    git(tmp_path, "init", "-q", "--object-format=sha256", repo := tmp_path / "new")
    (repo / "app.txt").write_text("one\n")
    git(repo, "add", ".")
    git(repo, "commit", "-qm", "Start")
    assert digest(repo) == commit_digest(repo, "HEAD")


def test_the_digest_orders_names_by_their_bytes_as_stored_verdicts_expect():
    names = ["a", "a b", "a/b", "\udc80", "é"]
    for some in (names[:3], names):
        listing = b"\0".join(b"100644 1 " + os.fsencode(name) for name in some)
        tree = tree_hash.Tree(Path(), dict.fromkeys(reversed(some), "100644 1"))
        assert tree.digest == hashlib.sha256(listing).hexdigest()[:24]
