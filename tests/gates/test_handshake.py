import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest
from mcp_types.version import KNOWN_PROTOCOL_VERSIONS

from garnish_tui.process.job import Cancel, Job
from garnish_tui.process.output import Output
from tests.support.world import ROOT, is_alive, wait_for

CHECK = "mcp_handshake:{server: {starts_with: do}}"


def configure(script, file=".mcp.json", **more):
    server = {"command": "sh", "args": ["-c", script], **more}
    Path(file).write_text(json.dumps({"mcpServers": {"docs": server}}))


@pytest.mark.slow
def test_a_real_server_answers_and_leaves_no_child(judge):
    serve = (
        f"sleep 600 & echo $! >pid; exec '{sys.executable}' '{ROOT}/tests/support/mcp_server.py'"
    )
    Path("agent").mkdir()
    configure("exit 1")
    configure(serve, "agent/mcp.json", env={"SERVER_NAME": "${USER}-${UNSET:-docs}"})
    verdict = judge(CHECK, variables={"agent_dir": "agent"})
    assert verdict.status == "pass" and "tester-docs" in verdict.found
    wait_for(lambda: not is_alive(int(Path("pid").read_text())))


# It speaks one revision only. As an older server, it exits unless `initialize` comes first.
ONE_REVISION = """
import json, sys
revision = sys.argv[1]
for line in sys.stdin:
    asked = json.loads(line)
    if "id" not in asked:
        continue
    if revision < "2026":
        assert asked["method"] == "initialize"
        about = {"protocolVersion": revision, "serverInfo": {"name": "old", "version": "1"}}
        reply = {"result": {"capabilities": {}, **about}}
    elif asked["method"] == "server/discover":
        about = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        reply = {"result": {"capabilities": {}, "supportedVersions": [revision], **about}}
    else:
        reply = {"error": {"code": -32601, "message": "no such method"}}
    print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **reply}), flush=True)
"""


@pytest.mark.parametrize("revision", [*KNOWN_PROTOCOL_VERSIONS, "2001-01-01", "2999-01-01"])
def test_exactly_the_revisions_of_the_sdk_pass(judge, revision):
    Path("server.py").write_text(ONE_REVISION)
    configure(f"exec '{sys.executable}' server.py {revision}")
    verdict = judge(CHECK)
    if revision in KNOWN_PROTOCOL_VERSIONS:
        assert verdict.status == "pass" and f"protocol {revision}" in verdict.found
    else:
        assert verdict.status == "fail" and "no handshake" in verdict.summary


def test_what_is_not_configured_fails(judge):
    assert judge(CHECK).status == "fail"
    configure("true", "mcp.json")
    verdict = judge("mcp_handshake:{server: wiki}")
    assert verdict.status == "fail" and "only docs" in verdict.found


@pytest.mark.parametrize(
    ("script", "status", "words"),
    [
        ("echo no token >&2; exit 1", "fail", "no token"),
        ("cat", "fail", "no handshake"),
        ("cat /dev/zero", "fail", "no handshake"),
        ("yes", "error", "timed out"),
    ],
)
def test_what_is_no_server_never_passes(judge, capfd, script, status, words):
    configure(script)
    verdict = judge("mcp_handshake:{server: docs, timeout_ms: 1000}")
    assert verdict.status == status and words in verdict.summary
    assert capfd.readouterr().err == ""


def test_a_server_that_cannot_start(judge):
    configure("", command="no-such-program")
    assert judge(CHECK).status == "error"


def test_cancel(judge):
    configure("trap '' TERM; sleep 600 & echo $! >&2; wait")
    cancel, output = Event(), Output()
    with ThreadPoolExecutor() as threads:
        running = threads.submit(judge, CHECK, job=Job(Cancel(cancel), output=output))
        child = int(wait_for(output.last_line))
        cancel.set()
    assert running.result().summary == "cancelled"
    wait_for(lambda: not is_alive(child))
