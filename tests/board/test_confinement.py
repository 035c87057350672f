"""Set-ups and gates in the sandbox, against files and variables that each test makes."""

import json
import os
import sys
from pathlib import Path

import pytest

from garnish_tui.base.config import read_config
from garnish_tui.base.config_values import BadConfig
from garnish_tui.board import confinement
from garnish_tui.board.receipt import receipt_of
from garnish_tui.board.user_folders import package_caches
from garnish_tui.board.workspaces import Workspace
from garnish_tui.process import command_log
from garnish_tui.process import sandbox as policies
from garnish_tui.process.command import Command
from garnish_tui.process.denials import denial_in
from garnish_tui.process.job import Job, Unfinished
from garnish_tui.process.sandbox import Policy, looks_secret
from tests.support.cli import garnish, refused, succeeds
from tests.support.world import auto, git, is_alive, toggle, write

FIXED = "cmd:grep -q two app.txt"


def put_file(path, text="private\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def commit(repo, name, text):
    put_file(repo / name, text)
    git(repo, "add", ".")
    git(repo, "commit", "-qm", f"Add {name}")


def started(home, *checks):
    gates = [auto(f"g{n}", check) for n, check in enumerate(checks)]
    write(home, project="shop", gates=gates)
    return Path(garnish("quest", "start", "q1", "--trust").json["folder"])


def results(command="check"):
    return garnish("quest", command, "q1").json["results"]


def statuses(command="check"):
    return [each["status"] for each in results(command)]


def logged(home):
    return [*map(json.loads, (home / "commands.log").read_text().splitlines())]


def run(script, folder, policy):
    job = Job()
    return Command(["/bin/sh", "-c", script], folder, policy=policy).run(job), job.output.text()


def test_a_quest_is_confined_from_its_set_up_to_its_landing(sandbox, board, home, repo, person):
    escape = f"! touch {repo}/escaped && ! cat {repo}/app.txt"
    commit(repo, ".gitignore", "made\n")
    settings = {"setup": f"{escape} && touch made", "teardown": escape}
    commit(repo, ".garnish.yml", json.dumps(settings))
    report = "echo '<testsuite><testcase name=\"a\"/></testsuite>' > $GARNISH_REPORT"
    folder = started(home, f"{FIXED} && {escape} && test -f made && git log -1 && {report}")
    (folder / "app.txt").write_text("two\n")

    succeeds("quest", "land", "q1")

    assert (repo / "app.txt").read_text() == "two\n"
    assert not (repo / "escaped").exists()
    receipt = receipt_of(board.load("q1"))
    assert (receipt.proven, receipt.sandbox) == (True, "on")
    assert {entry["confined"] for entry in logged(home)} == {True}
    assert logged(home)[-1]["command"] == settings["teardown"]
    assert garnish("doctor").json["sandbox"] == "on"


def test_what_a_gate_may_and_may_not_touch(sandbox, home, repo, monkeypatch, tmp_path):
    user = Path.home()
    put_file(user / "dotfiles/key")
    put_file(user / ".ssh/id")
    (user / ".ssh/linked").symlink_to(user / "dotfiles/key")
    (user / "shortcut").symlink_to(repo)
    for name in (".cargo/bin/cargo", ".cargo/registry/a", ".cache/pip/a", ".cache/other/a"):
        put_file(user / name)
    put_file(user / ".npmrc", "registry=http://127.0.0.1:1\n")
    put_file(repo / ".venv/pyvenv.cfg")
    put_file(repo / ".venv/bin/tool", f"#!/bin/sh\ncat {repo}/.venv/pyvenv.cfg").chmod(0o755)
    monkeypatch.setenv("PATH", f"{repo}/.venv/bin:{os.environ['PATH']}")
    for name in ("SHOP_TOKEN", "SSH_AUTH_SOCK", "SHOP_COLOUR"):
        monkeypatch.setenv(name, "made-up")
    python = "import multiprocessing, pty, garnish_tui; pty.openpty(); multiprocessing.Lock()"
    allowed = [
        'touch new "$TMPDIR/a" ~/.cache/pip/b ~/.cargo/registry/b > /dev/null',
        'mkdir -p "$UV_CACHE_DIR/a"',
        "cat ~/.npmrc ~/.cache/other/a && tool && printenv SHOP_COLOUR",
        f"{sys.executable} -c '{python}'",
    ]
    denied = [
        *(f"cat {each}" for each in ("~/.ssh/id", "~/.ssh/linked", "~/shortcut/app.txt")),
        *(f"touch {each}" for each in ("~/a", "~/.cargo/bin/a", "~/.cache/other/b")),
        f"cat {home}/quests/q1.*",
        f"touch {repo}/.venv/a || touch {repo}/.git/objects/a || touch {tmp_path}/a",
        f"cat /proc/{os.getpid()}/environ > /dev/null",
        "printenv SHOP_TOKEN || printenv SSH_AUTH_SOCK",
    ]
    started(home, *(f"cmd:{each}" for each in allowed + denied))

    assert statuses() == ["pass"] * len(allowed) + ["fail"] * len(denied)
    assert not any((user / name).exists() for name in (".cache/uv", "go", ".gradle"))


def test_pnpm_is_led_to_a_shared_store_and_nothing_is_hard_linked_to_a_cache(home, repo):
    _, variables = package_caches(home / "spare", repo)
    assert "npm_config_store_dir" not in variables
    assert variables["UV_LINK_MODE"] in ("copy", "clone")
    put_file(repo / "pnpm-lock.yaml")
    folders, variables = package_caches(home / "spare", repo)
    store = Path(variables["npm_config_store_dir"])
    assert store in folders
    assert store.is_relative_to(Path.home())
    assert variables["npm_config_package_import_method"] == "clone-or-copy"


@pytest.mark.parametrize(
    ("script", "line"),
    [
        ("mkdir -p ~/.tool/state", "sandbox: {write: [~/.tool]}"),
        ("cat ~/.aws/config", "sandbox: {read: [~/.aws/config]}"),
        ('test -n "${SHOP_TOKEN:?}"', "sandbox: {env: [SHOP_TOKEN]}"),
    ],
)
def test_the_line_that_a_denial_names_allows_it_once_trusted(
    sandbox, home, repo, monkeypatch, script, line
):
    put_file(Path.home() / ".aws/config")
    monkeypatch.setenv("SHOP_TOKEN", "made-up")
    folder = started(home, f"cmd:{script}")
    assert f"`{line}`" in results()[0]["summary"]

    put_file(folder / ".garnish.yml", line)
    put_file(repo / ".garnish.yml", line)
    assert "not trusted" in refused("quest", "start", "q1")
    assert statuses() == ["fail"]

    succeeds("quest", "start", "q1", "--trust")
    assert statuses() == ["pass"]


def test_an_untrusted_line_allows_nothing(sandbox, board, repo):
    workspace = Workspace(source=str(repo), project_file="sandbox: {env: SHOP_TOKEN}")
    assert not confinement.policy_for(board, repo, workspace).passes("SHOP_TOKEN")


def test_a_denial_is_no_red_on_the_old_code(sandbox, home, repo, person):
    commit(repo, "app.sh", "touch ~/state\n")
    commit(repo, "check.sh", ". ./$(echo app).sh\n")
    folder = started(home, "cmd:sh check.sh")
    put_file(folder / "app.sh", "true\n")

    findings = garnish("quest", "prove", "q1").json["findings"]

    assert [each["kind"] for each in findings] == ["nothing-turned-green"]


@pytest.mark.parametrize(
    "output",
    [
        "/bin/sh: 1: ./run.sh: Permission denied",
        "  File \"/usr/lib/os.py\", line 1\nPermissionError: [Errno 13] Permission denied: 'a'",
        "expected Permission denied for {folder}/locked",
        "ModuleNotFoundError: No module named 'new'",
    ],
)
def test_other_failures_are_not_laid_to_the_sandbox(tmp_path, output):
    assert denial_in(output.format(folder=tmp_path), Policy(write=(tmp_path,)), tmp_path) == ""


def test_a_hidden_editable_install_is_named(tmp_path, monkeypatch):
    put_file(tmp_path / "shop/src/cart/__init__.py")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "shop/.venv"))
    policy = Policy(hidden=(tmp_path / "shop",))
    assert "editable install" in denial_in("No module named 'cart'", policy, tmp_path)
    assert denial_in("No module named 'cart.new'", policy, tmp_path) == ""


def test_an_mcp_server_is_confined(sandbox, home, repo, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "made-up")
    put_file(Path.home() / ".aws/config")
    server = {"command": "sh", "args": ["-c", "cat ~/.aws/${SHOP_TOKEN:-config}"]}
    commit(repo, ".mcp.json", json.dumps({"mcpServers": {"shop": server}}))
    started(home, "mcp_handshake:{server: shop}")
    assert "the sandbox hides ~/.aws/config" in results()[0]["summary"]


def test_probes_are_confined_too(sandbox, home, repo):
    touch = ["touch", str(repo / "escaped")]
    started(home, "command:" + json.dumps({"command": touch}))
    assert "the sandbox keeps" in results()[0]["summary"]
    assert not (repo / "escaped").exists()


def test_only_a_plain_check_in_place_is_not_confined(sandbox, home, repo):
    outside = Path.home() / "outside"
    write(home, project="shop", gates=[auto("g", f"cmd:echo > {outside}")])
    garnish("quest", "loop", "q1", "--max-iters", "1", "--", "true")
    assert logged(home)
    assert not outside.exists()

    assert statuses() == ["pass"]
    assert logged(home)[-1]["confined"] is False

    succeeds("quest", "start", "q1", "--here")
    assert statuses() == ["fail"]


def test_work_in_a_worktree_of_the_persons_own_can_commit(sandbox, board, repo, person, tmp_path):
    git(repo, "worktree", "add", "-q", "-b", "side", side := tmp_path / "side")
    policy = confinement.policy_for(board, side, Workspace(source=str(repo)))
    script = f"git commit --allow-empty -m More && ! touch {repo}/.git/hooks/pre-push"
    code, output = run(script, side, policy)
    assert code == 0, output


def test_a_cancel_ends_a_confined_tree_and_its_temporary_folder(sandbox, tmp_path):
    folder = put_file(tmp_path / "work/pid", "").parent
    script = "echo $TMPDIR > temporary; setsid sleep 300 & echo $! > pid; wait"
    job = Job().child(until=lambda: (folder / "pid").read_text().endswith("\n"))
    with pytest.raises(Unfinished):
        Command(["/bin/sh", "-c", script], folder, policy=Policy(write=(folder,))).run(job)
    assert not is_alive(int((folder / "pid").read_text()))
    assert not Path((folder / "temporary").read_text().strip()).exists()


@pytest.mark.parametrize("fault", ["no library", "broken library", "refuses nothing"])
def test_without_a_sandbox_work_goes_on_and_says_so(
    board, home, repo, person, monkeypatch, tmp_path, fault
):
    monkeypatch.delenv("GARNISH_SANDBOX")
    monkeypatch.setattr(confinement, "_trial_fault", confinement._trial_fault.__wrapped__)
    monkeypatch.setattr(policies, "library", policies.library.__wrapped__)
    if fault == "no library":
        monkeypatch.setattr(policies, "find_spec", lambda name: None)
    elif fault == "broken library":
        monkeypatch.setattr(policies, "library", lambda: str(put_file(tmp_path / "bad.so")))
    else:
        monkeypatch.setattr(Policy, "grants", lambda *_: None)
    (started(home, FIXED) / "app.txt").write_text("two\n")

    succeeds("quest", "land", "q1")

    assert receipt_of(board.load("q1")).sandbox == "off"
    report = garnish("doctor").json
    assert report["sandbox"] == "off"
    assert "turns it off" not in report["sandbox_reason"]


@pytest.mark.parametrize("word", ["off", "Off", "false", "no", "NO", "'off'"])
def test_the_setting_turns_it_off(board, home, monkeypatch, word):
    monkeypatch.delenv("GARNISH_SANDBOX")
    put_file(home / "config.yml", f"sandbox: {word}\n")
    assert confinement.why_unconfined(board) == "config.yml turns it off"


def test_an_unknown_word_does_not_turn_it_off(home):
    put_file(home / "config.yml", "sandbox: of\n")
    with pytest.raises(BadConfig, match="on or off"):
        read_config(home)


def test_code_that_a_gate_runs_has_an_agents_rights(board, home, repo):
    gates = [auto("g", "cmd:garnish quest gate-toggle q1 read"), toggle("read")]
    write(home, project="shop", gates=gates)
    assert "only a person" in results()[0]["output"]
    assert not board.load("q1").gates[1].checked


def test_which_names_look_like_secrets():
    secret = "GH_TOKEN PGPASSWORD AWS_SECRET_ACCESS_KEY OPENAI_API_KEY MYSQL_PWD npm_config__auth"
    plain = "PATH PWD OLDPWD GIT_AUTHOR_NAME GIT_CONFIG_KEY_0 TOKENIZERS_PARALLELISM KEYMAP"
    assert [*filter(looks_secret, f"{secret} {plain}".split())] == secret.split()


def test_the_log_holds_no_secret_and_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "made-up-1")
    monkeypatch.setattr(command_log, "MOST_BYTES", 500)
    script = "DB_PASSWORD='made-up 2' get made-up-1 --api-key made-up-3 http://u:made-up-4@h/5 -q"
    for _ in range(20):
        log = tmp_path / "commands.log"
        command_log.note_command(log, ["/bin/sh", "-c", script], tmp_path, {}, confined=True)
    assert (
        logged(tmp_path)[0]["command"]
        == "DB_PASSWORD=*** get *** --api-key *** http://***@h/*** -q"
    )
    assert sum(each.stat().st_size for each in tmp_path.glob("commands.log*")) < 2000
