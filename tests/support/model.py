"""A model on loopback that follows a script, in the dialect of OpenAI's chat completions."""

import json
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    tool: str
    arguments: dict


def call(tool, **arguments):
    return Call(tool, arguments)


def bash(command):
    return call("bash", command=command)


class Model:
    """Use it in a ``with`` block.

    A step of the script is text to say, a ``Call``, an HTTP status to fail with, or a function
    that returns one of these when its turn comes. Past the script's end, requests fail.
    """

    def __init__(self):
        self.script = deque()
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def will(self, *steps):
        """Start a new script, and forget the requests so far."""
        self.script, self.requests = deque(steps), []

    @property
    def heard(self):
        """For each request, the text that came after the model's own last message."""
        return [_news(request["messages"]) for request in self.requests]

    def step_for(self, request):
        self.requests.append(request)
        step = self.script.popleft() if self.script else 400
        return step() if callable(step) else step

    def stream(self, step):
        return _stream(step, f"call_{len(self.requests)}")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        step = model.step_for(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if isinstance(step, int):
            self._send(step, "application/json", '{"error": {"message": "Not in the script."}}')
        else:
            self._send(200, "text/event-stream", model.stream(step))

    def log_message(self, *_):
        pass

    def _send(self, status, kind, body):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())


def _stream(step, call_id):
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        calls = [{"index": 0, "id": call_id, "type": "function", "function": function}]
        delta, finish = {"tool_calls": calls}, "tool_calls"
    else:
        delta, finish = {"content": step}, "stop"
    choices = [{"delta": delta}, {"delta": {}, "finish_reason": finish}]
    chunks = [json.dumps({"choices": [{"index": 0, **choice}]}) for choice in choices]
    return "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])


def _news(messages):
    texts = []
    for message in messages:
        content = message.get("content") or ""
        if message["role"] == "assistant":
            texts.clear()
        elif message["role"] in ("user", "tool"):
            parts = [{"text": content}] if isinstance(content, str) else content
            texts += (part.get("text", "") for part in parts)
    return "\n".join(texts)
