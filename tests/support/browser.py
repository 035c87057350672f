"""Headless Chromium, and a loopback server that records what it is asked for."""

import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tests.support.world import send_signal

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


def chromium(url, *flags):
    """Run Chromium on a page and return what it prints. Skips the test where it is absent."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("chromium is not on PATH")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    # Chromium keeps a socket in TMPDIR, and a test's own folder is too long a path for one.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as scratch:
        browser = subprocess.Popen(
            [program, *FLAGS, *as_root, f"--user-data-dir={scratch}/profile", *flags, url],
            env={"PATH": os.environ["PATH"], "HOME": scratch, "TMPDIR": scratch},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        try:
            output, errors = browser.communicate(timeout=120)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                send_signal(browser.pid, group=True)
            browser.wait()
    assert browser.returncode == 0, errors.decode(errors="replace")
    return output.decode()


def dom(url):
    """The document once it has loaded and its timers have had their turn."""
    return chromium(url, "--virtual-time-budget=3000", "--dump-dom")


@contextmanager
def serving():
    """A site with ``url``, ``pages`` to fill by path, and the ``requests`` that it has had."""
    site = SimpleNamespace(pages={}, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append(self.path)
            self.send_response(200 if self.path in site.pages else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(site.pages.get(self.path, "").encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield site
        finally:
            server.shutdown()
