"""A scripted ACP agent. Run it with a JSON file that lists, for each turn, the steps to take.

It writes the protocol by hand, so that the SDK is tested against something other than itself.
All that it receives is appended to the file ``heard`` beside the script.
"""

import json
import subprocess
import sys
import time
from itertools import count
from pathlib import Path


def command(folder, *turns):
    script = folder / "acp-script.json"
    script.write_text(json.dumps(turns))
    return [sys.executable, "-I", "-S", __file__, str(script)]


def heard(folder, method=None):
    log = folder / "heard"
    messages = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    return [each for each in messages if each.get("method") == method]


def prompts(folder):
    return [each["params"]["prompt"][0]["text"] for each in heard(folder, "session/prompt")]


def _send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def _receive():
    line = sys.stdin.readline() or sys.exit()
    with Path(sys.argv[1]).with_name("heard").open("a") as log:
        log.write(line)
    return json.loads(line)


def _update(kind, /, **fields):
    update = {"sessionUpdate": kind, **fields}
    _send(method="session/update", params={"sessionId": "s1", "update": update})


def _say(text):
    _update("agent_message_chunk", content={"type": "text", "text": text})


def _is_allowed(call):
    kinds = ("reject_once", "allow_always", "allow_once")
    options = [{"optionId": f"id-{kind}", "name": kind, "kind": kind} for kind in kinds]
    _update("tool_call", toolCallId="t1", **call)
    params = {"sessionId": "s1", "toolCall": {"toolCallId": "t1"}, "options": options}
    _send(id="ask", method="session/request_permission", params=params)
    while (answer := _receive()).get("id") != "ask":
        pass
    allowed = "allow" in answer["result"]["outcome"].get("optionId", "")
    _update("tool_call_update", toolCallId="t1", status="completed" if allowed else "failed")
    return allowed


def _stream(chunks_a_second):
    """Talk until killed, and each second edit another file."""
    for step in count():
        path = Path(f"note_{step % 10}.txt")
        _update("tool_call", toolCallId=f"t{step}", title=f"Edit {path}", kind="edit")
        path.write_text(f"step {step}\n")
        _update("tool_call_update", toolCallId=f"t{step}", status="completed")
        for _ in range(chunks_a_second):
            _say("and so the work goes on, ")
            time.sleep(1 / chunks_a_second)


def _take_turn(steps):
    for verb, argument in steps:
        if verb == "say":
            _say(argument)
        elif verb == "stream":
            _stream(argument)
        elif verb == "run":
            subprocess.run(argument, shell=True, check=False, stdin=subprocess.DEVNULL, stdout=2)
        elif verb == "send":
            _send(**argument)
        elif verb == "ask" and not _is_allowed(argument):
            break
        elif verb == "wait for cancel":
            while _receive().get("method") != "session/cancel":
                pass
            return {"result": {"stopReason": "cancelled"}}
        elif verb == "end with usage":
            return {"result": {"stopReason": "end_turn", "usage": argument}}
        elif verb == "error":
            return {"error": {"code": 401, "message": argument}}
        elif verb == "answer":
            return argument
        elif verb == "update":
            _update(argument.pop("sessionUpdate"), **argument)
        elif verb == "print":
            print(argument, end="", flush=True)
        elif verb == "exit":
            sys.exit(argument)
    usage = {"totalTokens": 1500, "inputTokens": 1200, "outputTokens": 300}
    return {"result": {"stopReason": "end_turn", "usage": usage}}


def _serve(turns):
    while message := _receive():
        match message.get("method"):
            case "initialize":
                hello = {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}
                _send(id=message["id"], result=hello)
            case "session/new":
                _send(id=message["id"], result={"sessionId": "s1"})
            case "session/load":
                _say("history")
                _send(id=message["id"], result={})
            case "session/prompt":
                _send(id=message["id"], **_take_turn(turns.pop(0) if turns else []))


if __name__ == "__main__":
    _serve(json.loads(Path(sys.argv[1]).read_text()))
