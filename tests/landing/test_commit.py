"""Landing as ``git commit`` would take it: hooks, the message and signing."""

import shutil
import subprocess

import pytest

from garnish_tui.board.attempt import current_attempt
from garnish_tui.landing.message import default_message
from tests.support.changes import commit, edit, started
from tests.support.cli import GARNISH, garnish, refused, succeeds
from tests.support.terminal import Terminal
from tests.support.world import git, quest

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("person")]

FIX = {"app.txt": "two\n"}
SCANNER = "! git diff --cached | grep TOKEN"


def hook(folder, name, script):
    edit(folder, {name: f"#!/bin/sh\n{script}\n"})
    (folder / name).chmod(0o755)


def test_a_refusal_goes_to_the_agent_until_the_change_moves_on(home, repo):
    hook(repo, ".git/hooks/pre-commit", SCANNER)
    edit(folder := started(home), {"app.txt": "two TOKEN\n"})
    assert "pre-commit hook refuses it: +two TOKEN" in refused("quest", "land", "q1", "--force")
    brief = garnish("quest", "brief", "q1").out
    assert "+two TOKEN" in brief and "git merge" not in brief
    edit(folder, FIX)
    assert not current_attempt(home, "q1").landing.obstacle
    succeeds("quest", "land", "q1")


def test_husky_runs_the_persons_script_confined_and_set_up(home, repo, sandbox, tmp_path):
    commit(repo, {".husky/pre-commit": "sh deps/lint", ".gitignore": "deps\n"})
    commit(repo, {".garnish.yml": "setup: mkdir deps; echo '. ./lint' > deps/lint\n"})
    edit(repo, {".husky/_/.gitignore": "*"})
    hook(repo, ".husky/_/pre-commit", 'sh -e "$(dirname "$(dirname "$0")")/pre-commit"')
    git(repo, "config", "core.hooksPath", ".husky/_")
    lint = f"touch {repo}/escaped || echo confined; exit 1"
    edit(started(home), {**FIX, ".husky/pre-commit": "true", "lint": lint})
    assert "confined" in refused("quest", "land", "q1", "--force")
    assert git(repo, "status", "--porcelain") == ""


@pytest.mark.parametrize(("written", "landed"), [("two!", "two!"), ("three", "one")])
def test_what_a_hook_rewrites_is_proved(home, repo, written, landed):
    hook(repo, ".git/hooks/pre-commit", f"echo '{written}' > app.txt; git add -A")
    edit(folder := started(home), FIX)
    assert (garnish("quest", "land", "q1").code == 0) == (written == landed)
    assert git(repo, "show", "main:app.txt") == landed and folder.exists() == (written != landed)


def test_the_message_passes_the_hooks_and_keeps_its_trailer(home, repo):
    hook(repo, ".git/hooks/commit-msg", 'grep -q ^SHOP- "$1" && echo "Change-Id: 1" >> "$1"')
    edit(started(home), FIX)
    assert "--message" in refused("quest", "land", "q1")
    assert not current_attempt(home, "q1").landing.obstacle
    assert "empty" in refused("quest", "land", "q1", "--message", " ")
    succeeds("quest", "land", "q1", "--message", "SHOP-1 Count")
    assert git(repo, "log", "-1", "--format=%B") == "SHOP-1 Count\n\nQuest: q1\nChange-Id: 1"


def test_the_default_message_follows_conventional_commits(repo):
    def subject(title, **fields):
        return default_message(quest("q1", title=title, **fields), repo).partition("\n")[0]

    assert subject("Add a cart") == "Add a cart"
    for message in ("feat(cart): add one", "fix: round"):
        git(repo, "commit", "-q", "--allow-empty", "-m", message)
    assert subject("Add a cart") == "feat: add a cart"
    assert subject("Fix VAT rounding.") == "fix: VAT rounding"
    assert subject("docs: say why") == "docs: say why"
    assert subject("Add a guide", kind="docs") == "docs: add a guide"
    assert subject("Stop on request", kind="feature") == "feat: stop on request"


@pytest.mark.parametrize(
    "number", ["Task 6: ", "6. ", "Phase 2.1 - ", "Step 3 ", "T006 [P] [US1] "]
)
def test_the_default_message_leaves_out_a_plans_numbering(repo, number):
    part = quest("q1", title=f"{number}Add a cart", summary="Add a cart")
    assert default_message(part, repo) == "Add a cart\n\nQuest: q1\n"
    for title in ("Step 2 of the wizard hangs", "2.1 release notes", "404 page"):
        assert default_message(part.replace(title=title), repo).startswith(f"{title}\n")


def test_a_passphrase_is_asked_for_on_a_terminal_only(home, repo, tmp_path):
    key = tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "made-up", "-f", key], check=True)
    for setting in (("gpg.format", "ssh"), ("user.signingKey", key), ("commit.gpgSign", "true")):
        git(repo, "config", *setting)
    edit(started(home), FIX)
    assert "ssh-add" in refused("quest", "land", "q1")
    with Terminal([*GARNISH, "quest", "land", "q1"]) as terminal:
        terminal.sees("passphrase")
        terminal.send("made-up\r")
        terminal.sees("Landed q1")
    assert "SSH SIGNATURE" in git(repo, "cat-file", "commit", "main")


@pytest.mark.skipif(not shutil.which("pinentry-curses"), reason="needs gpg and pinentry")
def test_gpg_gives_up_without_a_terminal(home, repo, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("GNUPGHOME", str(keys := tmp_path_factory.mktemp("gpg")))
    settings = f"pinentry-program {shutil.which('pinentry-curses')}\ns2k-count 65536\n"
    edit(keys, {"gpg-agent.conf": settings})
    options = ("--batch", "--pinentry-mode=loopback", "--passphrase=made-up", "--quick-gen-key")
    try:
        subprocess.run(["gpg", *options, "signer", "ed25519"], check=True, capture_output=True)
        git(repo, "config", "user.signingKey", "signer")
        git(repo, "config", "commit.gpgSign", "true")
        edit(started(home), FIX)
        assert "run this in a terminal" in refused("quest", "land", "q1")
    finally:
        subprocess.run(["gpgconf", "--kill", "gpg-agent"], check=False)
