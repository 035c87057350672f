"""Which remotes are taken, and what happens when one misbehaves."""

import json
import shutil
import socket
import threading
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from garnish_tui.base.errors import Refusal
from garnish_tui.board.board import Board
from garnish_tui.sync.run_sync import Offline, sync
from garnish_tui.sync.state import SyncState
from tests.support.cli import garnish, refused, succeeds
from tests.support.team import Machine, bare_repository, converge, hook
from tests.support.world import git, make_repo, write


def commit_by_hand(remote, tmp_path, files):
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", "-b", "quests", str(remote), str(clone))
    for name, text in files.items():
        (clone / name).write_text(text)
    git(clone, "add", ".")
    git(clone, "commit", "-qm", "By hand")
    git(clone, "push", "-q")


def test_the_command_links_once_and_reports_what_moved(home, remote):
    write(home)
    assert "garnish sync --remote URL" in refused("sync")
    assert succeeds("sync", "--remote", "../quests.git")["sent"] == ["q1"]
    assert SyncState.of(home).remote == str(remote)
    assert garnish("sync", terminal=True).out == "Synced: nothing had changed.\n"


def test_an_agent_cannot_sync(home, remote, monkeypatch):
    monkeypatch.setenv("GARNISH_SESSION", "s1")
    assert "sync the board" in garnish("sync", "--remote", remote).err
    assert not SyncState.of(home).remote


def test_a_project_is_refused_however_it_is_named(home, repo, tmp_path):
    git(tmp_path, "clone", "-q", "--bare", str(repo), "shop.git")
    git(repo, "remote", "add", "origin", str(bare_repository(tmp_path / "unpushed.git")))
    for project in (".", repo / ".git", tmp_path / "shop.git", tmp_path / "unpushed.git"):
        assert "a project's repository" in refused("sync", "--remote", project)
    assert not SyncState.of(home).remote


def test_a_new_repository_may_have_a_readme(desk, remote, tmp_path):
    start = make_repo(tmp_path / "start")
    git(start, "mv", "app.txt", "README.md")
    git(start, "commit", "-qm", "Readme")
    git(start, "push", "-q", str(remote), "main")
    desk.make()
    assert desk.sync().sent == {"q1"}


@pytest.mark.parametrize("typed", ["nowhere.git", "--upload-pack=touch ran", " "])
def test_a_mistyped_remote_leaves_the_link_as_it_was(home, remote, typed):
    succeeds("sync", "--remote", remote)
    refused("sync", f"--remote={typed}")
    assert SyncState.of(home).remote == str(remote)
    assert not list(remote.parent.rglob("ran"))


def test_changes_wait_while_the_remote_is_away(shared, desk, laptop, remote):
    away = remote.rename(remote.with_name("away"))
    desk.say("Written offline.")
    with pytest.raises(Offline):
        desk.sync()
    away.rename(remote)
    converge(desk, laptop)
    assert laptop.said == ["Written offline."]


def test_a_closed_port_is_offline_and_the_password_is_not_shown(desk):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(Offline) as offline:
            sync(desk.board, f"http://me:hunter2@127.0.0.1:{unused.getsockname()[1]}/q.git")
    assert "hunter2" not in str(offline.value)


def test_git_asks_for_no_password(desk, tmp_path, monkeypatch):
    class WantsLogin(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="quests"')
            self.end_headers()

    asker = hook(tmp_path, "ask", f"touch {tmp_path}/asked")
    monkeypatch.setenv("GIT_ASKPASS", str(asker))
    with HTTPServer(("127.0.0.1", 0), WantsLogin) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            with pytest.raises(Refusal, match="without asking"):
                sync(desk.board, f"http://127.0.0.1:{server.server_port}/q.git")
        finally:
            server.shutdown()
    assert not (tmp_path / "asked").exists()


def test_a_refused_push_gives_the_remotes_reason(shared, desk, laptop, remote):
    guard = hook(remote, "pre-receive", "echo 'frozen for the release'; exit 1")
    desk.say("Later, then.")
    with pytest.raises(Refusal, match="frozen for the release"):
        desk.sync()
    guard.unlink()
    converge(desk, laptop)
    assert laptop.said == ["Later, then."]


def test_global_git_settings_break_nothing(desk, laptop, tmp_path, monkeypatch):
    for name in ("pre-commit", "pre-push", "post-checkout"):
        hook(tmp_path, name, "exit 1")
    (tmp_path / "ignored").write_text("*.json\n")
    (Path.home() / ".gitconfig").write_text(
        f"[core]\nautocrlf = true\nhooksPath = {tmp_path}/hooks\n"
        f"excludesFile = {tmp_path}/ignored\n"
        "[commit]\ngpgSign = true\n[push]\ngpgSign = true\ndefault = nothing\n"
        "[init]\ndefaultBranch = trunk\n[user]\nuseConfigOnly = true\n[color]\nui = always\n"
        "[safe]\nbareRepository = explicit\n[transfer]\nfsckObjects = true\n"
    )
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "another"))
    made = desk.make(summary="Two\nlines")
    assert converge(desk, laptop) == {"q1": made}


def test_a_remote_that_was_emptied_deletes_nothing(shared, desk, laptop, remote):
    shutil.rmtree(remote)
    bare_repository(remote)
    newcomer = Machine(remote.with_name("new"), remote)
    newcomer.make("q2")
    assert converge(newcomer, desk, laptop).keys() == {"q1", "q2"}


@pytest.mark.parametrize("lost", ["quests", "sync", "sync/repository", "cache"])
def test_a_lost_folder_deletes_and_doubles_nothing(shared, desk, laptop, lost):
    shutil.rmtree(desk.home / lost)
    laptop.say("Still here.")
    assert converge(laptop, desk).keys() == {"q1"}
    assert desk.said == ["Still here."]


def test_a_broken_file_here_is_no_deletion(shared, desk, laptop):
    (desk.home / "quests" / "q1.html").write_text("<p>half a")
    desk.make("q2")
    assert desk.sync().skipped.keys() == {"q1"}
    laptop.sync()
    assert laptop.quests.keys() == {"q1", "q2"}


def test_a_broken_file_there_is_skipped_and_the_rest_arrives(shared, desk, remote, tmp_path):
    good = json.dumps({"id": "q2", "title": "T", "status": "wip", "summary": "S"})
    commit_by_hand(remote, tmp_path, {"quests/q1.json": "<<<<<<<", "quests/q2.json": good})
    outcome = desk.sync()
    assert (outcome.skipped.keys(), outcome.received) == ({"q1"}, {"q2"})
    assert desk.quests["q1"].title == "Quest q1"


def test_a_remote_from_a_newer_garnish_is_left_alone(shared, desk, remote, tmp_path):
    commit_by_hand(remote, tmp_path, {"garnish.json": '{"version": 2}'})
    with pytest.raises(Refusal, match="upgrade"):
        desk.sync()


def test_a_path_without_a_repository_says_how_to_make_one(home, tmp_path):
    (tmp_path / "plain").mkdir()
    for path in (tmp_path / "plain", tmp_path / "absent.git"):
        assert f"no git repository at {path}" in refused("sync", "--remote", path)


def test_faulty_settings_stop_a_sync_before_anything_arrives(home, remote, desk):
    desk.make()
    converge(desk)
    home.mkdir(exist_ok=True)
    (home / "config.yml").write_text("theme: pink\n")
    assert "config.yml:1" in refused("sync", "--remote", remote)
    assert not list(home.glob("quests/*"))


@pytest.mark.slow
@pytest.mark.parametrize("has_readme", [False, True])
def test_a_board_moves_to_a_sha256_remote_and_back(shared, desk, laptop, tmp_path, has_readme):
    modern = bare_repository(tmp_path / "modern.git", "--object-format=sha256")
    if has_readme:
        git(tmp_path, "init", "-q", "--object-format=sha256", "start")
        (tmp_path / "start" / "README.md").write_text("Quests")
        for command in ("add .", "commit -qm Readme", f"push -q {modern} HEAD"):
            git(tmp_path / "start", *command.split())
    for desk.remote in (modern, bare_repository(tmp_path / "classic.git")):
        laptop.remote = desk.remote
        converge(desk, laptop)
        for machine in (desk, laptop):
            machine.say(f"{machine.home.name} {desk.remote.name}")
        converge(desk, laptop)
        assert not desk.sync().sent
        (desk.home / "quests" / "q1.html").unlink()
        assert desk.sync().repaired == {"q1": "missing"}
    assert len(desk.said) == 4


@pytest.mark.parametrize("condition", ["gitdir:{repo}/", "hasconfig:remote.*.url:{url}"])
def test_a_login_under_include_if_is_used_from_any_folder(desk, repo, tmp_path, condition):
    logins = []

    class WantsLogin(BaseHTTPRequestHandler):
        def do_GET(self):
            login = self.headers["Authorization"]
            logins.extend([b64decode(login.split()[1])] if login else [])
            self.send_response(200 if login else 401)  # An empty answer is an empty repository.
            self.send_header("WWW-Authenticate", 'Basic realm="quests"')
            self.end_headers()

    helper = hook(tmp_path, "helper", "echo username=me; echo password=work")
    (tmp_path / "work.conf").write_text(f"[credential]\nhelper = {helper}\n")
    with HTTPServer(("127.0.0.1", 0), WantsLogin) as server:
        url = f"http://127.0.0.1:{server.server_port}/q.git"
        (Path.home() / ".gitconfig").write_text(
            f'[includeIf "{condition.format(repo=repo, url=url)}"]\npath = {tmp_path}/work.conf\n'
        )
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            sync(Board(desk.home, cwd=repo), url)
            logins.clear()
            sync(Board(desk.home, cwd=tmp_path))
        finally:
            server.shutdown()
    assert set(logins) == {b"me:work"}
