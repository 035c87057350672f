"""The lab as a whole: its state between lines, its limits, and its walls."""

import asyncio
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from garnish_tui.base.errors import Refusal
from garnish_tui.learn.labs.environment import LabError
from garnish_tui.learn.labs.linux import shell
from tests.support.linux import guarded_lab_of, lab_of, said

SETUP = {
    "files": [
        {"path": "/w/notes", "content": " one \t two\r\nthree\n\n", "mode": "660", "owner": "web"},
        {"path": "/w/egg sandwich"},
        {"path": "/w/.hidden"},
        {"path": "/w/nest/it's"},
        {"path": "/home/operator/diary"},
    ],
    "processes": [{"pid": 7, "command": "up", "running": True}, {"pid": 9, "command": "down"}],
    "environment": {"MODE": "a=b"},
}
NOTES = "/w/notes"


@pytest.fixture
async def lab():
    return await lab_of(SETUP)


@pytest.mark.parametrize(
    ("kind", "true", "false"),
    [
        ("cwd_equals", {"value": "/w"}, {"value": "/"}),
        ("env_equals", {"value": "MODE=a=b"}, {"value": "UNSET="}),
        ("env_equals", {"value": "HOME=/home/operator"}, {"value": "MODE=a"}),
        ("file_exists", {}, {"path": "/w/nest"}),
        ("dir_exists", {"path": "/w/nest"}, {}),
        ("path_missing", {"path": "/w/notes/below"}, {"path": "/w/nest"}),
        ("file_content_equals", {"value": "one \t two\nthree"}, {"value": "one two\nthree"}),
        ("file_content_equals", {"path": "/w/.hidden"}, {"path": "/w/gone"}),
        ("file_content_contains", {"value": "two\r\n"}, {"value": "Two"}),
        ("file_lines_equal", {"values": ["one two", "three "]}, {"values": ["three", "one two"]}),
        ("file_mode_equals", {"value": "0660"}, {"value": "4660"}),
        ("file_mode_equals", {"value": "660"}, {"path": "/w/nest", "value": "755"}),
        ("file_owner_equals", {"value": "web"}, {"value": "operator"}),
        ("process_running", {"pid": 7}, {"pid": 9}),
        ("process_stopped", {"pid": 9}, {"pid": 7}),
        ("process_stopped", {"pid": 9}, {"pid": 8}),
    ],
)
async def test_a_condition_is_observed(lab, kind, true, false):
    assert await lab.holds(kind, **{"path": NOTES} | true)
    assert not await lab.holds(kind, **{"path": NOTES} | false)


async def test_only_an_exported_variable_counts(lab):
    await said(lab, "NEW=1")
    assert not await lab.holds("env_equals", value="NEW=1")
    await said(lab, "export NEW")
    assert await lab.holds("env_equals", value="NEW=1")


async def test_a_binary_file_does_no_harm(lab):
    await said(lab, "gzip -c notes > packed; cp packed notes")
    assert "\ufffd" in await said(lab, "cat notes")
    assert not await lab.holds("file_content_contains", path=NOTES, value="\ufffd")
    assert not await lab.holds("file_lines_equal", path=NOTES, values=["three"])
    assert "not a text file" in (await lab.execute("vi notes")).stderr
    assert "three" in await said(lab, "cat notes | gunzip")


async def test_a_compressed_file_is_judged_by_what_is_inside(lab):
    await said(lab, "gzip notes")
    assert await lab.holds("file_content_contains", path=f"{NOTES}.gz", value="three")


async def test_a_mission_may_put_its_files_anywhere():
    paths = ["/etc/passwd", "/etc/hosts", "/bin/ls", "/usr", "/proc/version", "/root/x"]
    lab = await lab_of({"files": [{"path": path, "content": "mine"} for path in paths]}, "/")
    for path in paths:
        assert await said(lab, f"echo ! >> {path}; cat {path}; rm {path}") == "mine!"
        assert await lab.holds("path_missing", path=path)


@pytest.mark.parametrize(
    ("setup", "reason"),
    [({}, "does not set up"), ({"files": [{"path": "/w"}, {"path": "/w/x"}]}, "do not fit")],
)
async def test_a_set_up_that_cannot_be_made_is_explained(setup, reason):
    with pytest.raises(LabError, match=reason):
        await lab_of(setup)


@pytest.mark.parametrize(
    ("line", "status"),
    [("false", 1), ("nothing", 127), ("ls nothing", 2), ("exit 4", 4), ("set -e; false; cd /", 1)],
)
async def test_the_status_and_the_shell_last_to_the_next_line(lab, line, status):
    await said(lab, "cd nest; A=1; alias hi='echo hello'")
    await lab.execute(line)
    assert await said(lab, "echo $? $A; false; hi") == f"{status} 1\nhello"
    assert lab.prompt() == "operator@lab:/w/nest$ "


@pytest.mark.parametrize(
    ("line", "commands", "pipeline"),
    [
        ("cat notes | sort | uniq -c > out", "cat sort uniq", 3),
        ("grep nothing notes | sort 2>&1 | A=1 uniq", "grep sort uniq", 3),
        ("yes | head -n 1; pwd", "yes head pwd", 2),
        ("echo 'a | b' \"c | d\" e\\|f $(ls | sort) # | wc", "echo", 1),
        ("mkdir n && cd n; pwd", "mkdir cd pwd", 1),
        ("grep -q one notes && pwd", "grep pwd", 1),
        ("grep -q nothing notes && ls | sort | uniq", "grep", 1),
        ("true || ls | sort | uniq", "true", 1),
        ("cat nothing || pwd", "pwd", 1),
        ("cat nothing 2> /dev/null | sort | uniq", "", 0),
        ("if false; then ls | sort | uniq; fi", "", 0),
        ("for f in notes; do wc $f; done", "wc", 1),
        ("false", "", 0),
        ("sudo chown db notes", "chown", 1),
        ("echo careful >&2", "echo", 1),
    ],
)
async def test_only_commands_that_succeeded_are_counted(lab, line, commands, pipeline):
    result = await lab.execute(line)
    assert (result.failed, result.commands) == (False, tuple(commands.split()))
    assert result.pipeline == pipeline


@pytest.mark.parametrize(
    "line", ["cat nothing | sort | uniq", "less nothing; pwd", "cd nothing; pwd", "pwd > no/x; pwd"]
)
async def test_an_error_anywhere_fails_the_line(lab, line):
    result = await lab.execute(line)
    assert (result.failed, result.commands, result.pipeline) == (True, (), 0)


async def test_clear_keeps_what_follows_it(lab):
    result = await lab.execute("echo a; clear; echo b")
    assert (result.clears, result.stdout) == (True, "b\n")


async def test_history_has_the_last_hundred_lines_as_typed(lab):
    for number in range(1, 102):
        await lab.execute(f"false {number}")
    lines = (await said(lab, "history")).splitlines()
    assert (len(lines), lines[0], lines[-1]) == (100, "    3  false 3", "  102  history")
    assert await said(lab, "history 1") == "  103  history 1"


@pytest.mark.parametrize(
    ("line", "endings"),
    [
        ("chow", ["n"]),
        ("ls | pk", ["ill"]),
        ("man whoa", ["mi"]),
        ("cat n", ["est/", "otes"]),
        ("cd ", ["nest/"]),
        ("cat ", ["egg\\ sandwich", "nest/", "notes"]),
        ("cat .", ["hidden"]),
        ("cat egg\\ s", ["andwich"]),
        ('cat "egg s', ['andwich"']),
        ("cat 'nest/i", ["t'\\''s'"]),
        ("cat nest/", ["it\\'s"]),
        ("echo >../w/no", ["tes"]),
        ("./no", ["tes"]),
        ("cat ~/d", ["iary"]),
        ("cat nowhere/", []),
        ("cat notes/", []),
        ("cat \\", []),
    ],
)
async def test_tab_completes_the_last_word(lab, line, endings):
    assert await lab.complete(line) == [line + ending for ending in endings]


async def test_vi_saves_what_the_editor_returns_however_long_it_takes(monkeypatch):
    async def editor(path, text):
        await asyncio.sleep(shell.SECONDS_A_LINE * 1.2)
        return f"{path} had {len(text)}"

    lab = await lab_of(SETUP, editor=editor)
    monkeypatch.setattr(shell, "SECONDS_A_LINE", 0.5)
    assert await said(lab, "vi notes; cat notes") == "/w/notes had 19"
    assert await said(lab, "stat -c '%a %U' notes") == "660 web"


@pytest.mark.parametrize(
    ("line", "answer", "complaint"),
    [
        ("vi new", None, ""),
        ("vi new", "x" * (256 * 1024 + 1), "256 KiB"),
        ("vi new", Refusal("no editor"), "vi: no editor"),
        ("seq 60000 > big; vi big", "", "256 KiB"),
        ("vi nest", "", "Is a directory"),
        ("vi new/x", "", "No such file"),
        ("vi", "", "name one file"),
    ],
    ids=lambda value: str(value)[:24],
)
async def test_vi_may_save_nothing(line, answer, complaint):
    async def editor(path, text):
        assert answer != "", "the editor should not open"
        if isinstance(answer, Refusal):
            raise answer
        return answer

    lab = await lab_of(SETUP, editor=editor)
    result = await lab.execute(line)
    assert complaint in result.stderr and result.failed == bool(complaint)
    assert await lab.holds("path_missing", path="/w/new")


async def interrupt(lab, line, has_begun):
    running = asyncio.create_task(lab.execute(line))
    async with asyncio.timeout(20):
        while not await has_begun():
            await asyncio.sleep(0.005)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running


async def test_an_interrupted_script_leaves_its_files_but_not_its_scope(lab):
    await said(lab, "A=1; cd nest; greet() { echo hi; }")
    line = "sh -c 'cd /; export MODE=x; touch begun; sleep 60; touch ended'"
    await interrupt(lab, line, lambda: lab.holds("file_exists", path="/begun"))
    assert await said(lab, "echo $? $A $MODE; pwd; greet") == "130 1 a=b\n/w/nest\nhi"
    assert await said(lab, "ls / | grep -E 'begun|ended'; stat -c %U ../notes") == "begun\nweb"


async def test_an_interruption_closes_the_editor():
    opened, closed = asyncio.Event(), asyncio.Event()

    async def editor(path, text):
        opened.set()
        try:
            await asyncio.Future()
        finally:
            closed.set()

    lab = await lab_of(SETUP, editor=editor)
    await interrupt(lab, "vi notes", opened.wait)
    await asyncio.wait_for(closed.wait(), 20)
    assert await said(lab, "pwd") == "/w"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("while true; do :; done", "endless"),
        ("echo ./again > again; chmod +x again; ./again", "endless"),
        ("f() { f; }; f", "depth"),
        ("for i in $(seq 30); do seq 10000; done", "too much output"),
        ("yes", "limit"),
        ("x=a; while :; do x=$x$x; done", "memory"),
        ("seq 99999 | gzip > z; for i in $(seq 20); do cat z; done | gunzip", "too large"),
    ],
)
async def test_a_runaway_line_is_stopped_with_a_message(line, message):
    async with guarded_lab_of(SETUP) as lab:
        result = await lab.execute(line)
        assert result.failed and message in result.stderr
        assert "restarted" not in result.stderr  # The shell stopped it, and not the guard.
        assert len(result.stdout) <= 2**20
        assert await said(lab, "pwd") == "/w"


async def test_a_slow_line_is_stopped_with_a_message(lab, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(shell, "SECONDS_A_LINE", 0.05)
        result = await lab.execute("(cd /; sleep 60)")
    assert result.failed and "may run for 0.05 seconds" in result.stderr
    assert await said(lab, "pwd") == "/w"


async def test_the_hosts_files_are_out_of_reach(lab, tmp_path):
    (secret := tmp_path / "secret").write_text("host-only")
    for line in (
        f"cat {secret} ../../..{secret}",
        f"cp {secret} n; tar -cf t {secret}; gzip -c {secret}; vi {secret}",
        f"ln -s {secret} link; cat link; source {secret}",
        f"chmod a+x {secret}; rm {secret}",
    ):
        result = await lab.execute(line)
        assert result.failed and "host-only" not in result.stdout + result.stderr
    await said(lab, f"mkdir -p {tmp_path}; echo lab > {secret}; touch {tmp_path}/new")
    assert secret.read_text() == "host-only" and not (tmp_path / "new").exists()


async def test_the_hosts_variables_are_out_of_reach(monkeypatch):
    monkeypatch.setenv("HOST_TOKEN", "host-only")
    before = dict(os.environ)
    shown = await said(await lab_of(SETUP), "env; set; echo $HOST_TOKEN; sh -c env")
    assert "MODE=a=b" in shown and "host-only" not in shown and before["HOME"] not in shown
    assert dict(os.environ) == before


async def test_the_network_is_out_of_reach(lab):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        for line in (
            *(f"{client} http://127.0.0.1:{port}/" for client in ("curl", "wget", "http")),
            f"echo hi > /dev/tcp/127.0.0.1/{port}",
        ):
            result = await lab.execute(line)
            assert result.failed or "network access not configured" in result.stdout
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_bashkit_is_imported_only_when_a_lab_starts():
    code = "import sys, garnish_tui.learn.play.missions.session; sys.exit('bashkit' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[3])


@pytest.mark.parametrize(
    "line", ["cat <<EOF > notes", "cat > notes <<-'END' # new", "if true; then"]
)
async def test_a_command_that_needs_more_lines_is_refused_and_empties_nothing(lab, line):
    result = await lab.execute(line)
    assert result.failed and "is unfinished" in result.stderr
    assert await lab.holds("file_content_contains", path=NOTES, value="three")


async def test_what_only_looks_like_a_here_document_runs(lab):
    assert await said(lab, "cat <<< a; echo '<<' $((1<<3)) # <<EOF") == "a\n<< 8"


async def test_a_mistyped_command_gets_each_suggestion_once(lab):
    assert (await lab.execute("hello")).stderr.endswith("Did you mean: help?\n")
