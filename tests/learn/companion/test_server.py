import json
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from garnish_tui.learn.companion import feed
from garnish_tui.learn.companion.server import Companion
from tests.learn.companion.snapshots import playing, won

ROUTES = ("/", "/app.css", "/app.js", "/api/state", "/api/events")


class Visitor:
    def __init__(self, url):
        parts = urlsplit(url)
        self.host, self.port = parts.netloc, parts.port
        self.link = f"{parts.path}?{parts.query}"
        self.headers = {}

    def ask(self, path, method="GET", **headers):
        connection = HTTPConnection(self.host, timeout=30)
        connection.request(method, path, headers={"Connection": "close"} | self.headers | headers)
        return connection.getresponse()

    def pair(self):
        reply = self.ask(self.link)
        self.headers["Cookie"] = reply.headers["Set-Cookie"].partition(";")[0]
        return reply

    def events(self, **headers):
        reply = self.ask("/api/events", **headers)
        assert reply.headers.get_content_type() == "text/event-stream"
        return frames(reply)


def frames(reply):
    fields = {}
    for line in reply:
        if line.strip():
            name, _, value = line.decode().rstrip("\n").partition(": ")
            fields[name] = json.loads(value) if name in ("id", "data") else value
        else:
            yield fields
            fields = {}


@pytest.fixture
def stranger(companion):
    return Visitor(companion.new_pairing())


@pytest.fixture
def visitor(stranger):
    stranger.pair()
    return stranger


def test_a_link_pairs_once(stranger):
    assert stranger.host.startswith("127.0.0.1:")
    reply = stranger.pair()
    assert (reply.status, reply.headers["Location"]) == (303, "/")
    cookie, *attributes = reply.headers["Set-Cookie"].split("; ")
    name, value = cookie.split("=")
    token = stranger.link.removeprefix("/pair?token=")
    assert name == "opsquest_companion"
    assert {each.lower() for each in attributes} == {"httponly", "samesite=strict", "path=/"}
    assert (len(value), len(token)) == (43, 20)
    assert value != token
    assert stranger.ask(stranger.link).status == 401


def test_a_wrong_token_does_not_spend_the_link(stranger):
    for path in ("/pair", "/pair?token=", "/pair?token=%E6%B8%AF%FF", stranger.link[:-1]):
        reply = stranger.ask(path)
        assert (reply.status, reply.headers["Set-Cookie"]) == (401, None)
    assert stranger.ask(stranger.link, "HEAD").status == 405
    assert stranger.ask(stranger.link, Origin="null").status == 403
    assert stranger.pair().status == 303


def test_a_new_link_retires_an_unused_one_and_unpairs_nobody(companion, visitor):
    unused, second = Visitor(companion.new_pairing()), Visitor(companion.new_pairing())
    assert unused.ask(unused.link).status == 401
    second.pair()
    assert visitor.ask("/").status == second.ask("/").status == 200


def test_every_route_is_guarded(visitor):
    for path in ROUTES:
        for cookie in ("", "opsquest_companion=", "opsquest_companion=é"):
            assert visitor.ask(path, Cookie=cookie).status == 401
        for host in (f"localhost:{visitor.port}", "127.0.0.1", "other.test"):
            assert visitor.ask(path, Host=host).status == 421
        for origin in ("null", "http://127.0.0.1", f"https://{visitor.host}"):
            assert visitor.ask(path, Origin=origin).status == 403
        for method in ("POST", "PUT", "DELETE", "HEAD", "OPTIONS"):
            reply = visitor.ask(path, method)
            assert (reply.status, reply.headers["Allow"]) == (405, "GET")
    assert visitor.ask("/", Origin=f"http://{visitor.host}").status == 200


def test_every_reply_carries_the_protective_headers(stranger):
    replies = [stranger.ask("/"), stranger.pair(), *map(stranger.ask, (*ROUTES, "/index.html"))]
    replies += [stranger.ask("/", "POST"), stranger.ask("/", Host="x")]
    assert [each.status for each in replies] == [401, 303, 200, 200, 200, 204, 200, 404, 405, 421]
    for headers in (each.headers for each in replies):
        assert headers["Cache-Control"] == "no-store"
        assert headers["Cross-Origin-Resource-Policy"] == "same-origin"
        assert headers["Referrer-Policy"] == "no-referrer"
        assert headers["X-Content-Type-Options"] == "nosniff"
        assert headers["X-Frame-Options"] == "DENY"
        assert headers["Permissions-Policy"] == "camera=(), geolocation=(), microphone=()"
        assert set(headers["Content-Security-Policy"].split("; ")) >= {
            "default-src 'self'",
            "base-uri 'none'",
            "object-src 'none'",
            "frame-ancestors 'none'",
        }


def test_state_is_the_latest_event_as_it_was_published(companion, visitor):
    companion.publish("attempt_started", playing())
    snapshot = won()
    companion.publish("attempt_completed", snapshot)
    snapshot["outcomes"].clear()
    reply = visitor.ask("/api/state")
    assert reply.headers["X-OpsQuest-Event-ID"] == "2"
    assert json.load(reply) == {"type": "attempt_completed", "snapshot": won()}


def test_unknown_keys_and_empty_endings_are_not_sent(companion, visitor):
    extras = {"setup": {"files": []}, "line": "ls", "explanation": "", "xp_awarded": 0}
    companion.publish("attempt_started", playing(**extras))
    assert json.load(visitor.ask("/api/state"))["snapshot"] == playing()
    with pytest.raises(ValueError, match="not a companion event"):
        companion.publish("started", playing())


def test_a_stream_waits_follows_and_resumes_from_the_latest(companion, visitor):
    events = visitor.events()
    assert next(events)["event"] == "waiting"
    for met in range(3):
        companion.publish("attempt_progress", playing(met))
        data = {"type": "attempt_progress", "snapshot": playing(met)}
        assert next(events) == {"id": met + 1, "event": "snapshot", "data": data}
    resumed = next(visitor.events(**{"Last-Event-ID": "1"}))
    assert (resumed["id"], resumed["data"]) == (3, data)


def test_a_quiet_stream_is_kept_alive(visitor, monkeypatch):
    monkeypatch.setattr(feed, "KEEP_ALIVE_SECONDS", 0.01)
    events = visitor.events()
    next(events)
    assert next(events) == next(events) == {"": "keep-alive"}


def test_a_slow_reader_skips_ahead_while_threads_publish(companion, visitor):
    events = visitor.events()
    next(events)
    bulky = playing(story="x" * 200_000)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: companion.publish("attempt_progress", bulky), range(300)))
    ids = [next(events)["id"]]
    while ids[-1] < 300:
        ids.append(next(events)["id"])
    assert ids == sorted(set(ids))
    assert len(ids) < 150


def test_closing_delivers_the_last_event_to_every_stream(companion, visitor):
    streams = [visitor.events(), visitor.events()]
    companion.publish("attempt_completed", won())
    companion.close()
    for stream in streams:
        *_, last, farewell = stream
        assert (last["data"]["snapshot"], farewell["event"]) == (won(), "closed")


@pytest.mark.slow
def test_closing_does_not_wait_for_a_reader_that_stopped(companion, visitor, capfd):
    companion.publish("attempt_started", playing(story="x" * 20_000_000))
    stalled = visitor.ask("/api/events")
    companion.close()
    assert stalled.status == 200
    assert "companion" not in [thread.name for thread in threading.enumerate()]
    assert capfd.readouterr() == ("", "")


def test_it_leaves_the_terminal_and_signals_alone(capfd, caplog):
    handlers = signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)
    companion = Companion()
    companion.close()
    companion.publish("attempt_started", playing())
    visitor = Visitor(companion.start())
    visitor.pair()
    assert visitor.ask("/api/state").status == 200
    with socket.create_connection(("127.0.0.1", visitor.port)) as garbled:
        garbled.sendall(b"not http\r\n\r\n")
        assert garbled.recv(12) == b"HTTP/1.1 400"
    assert (signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)) == handlers
    companion.close()
    companion.close()
    companion.publish("attempt_paused", playing(state="paused"))
    assert capfd.readouterr() == ("", "")
    assert not caplog.records


def test_the_web_stack_is_imported_only_on_start():
    code = (
        "import sys; from garnish_tui.learn.companion.server import Companion; Companion(); "
        "print({'starlette', 'uvicorn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
