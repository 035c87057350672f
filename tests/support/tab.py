"""A Chromium tab driven over the DevTools pipe."""

import json
import os
import select
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress

import pytest

from tests.support.browser import FLAGS
from tests.support.world import send_signal, wait_for


class Tab:
    def __init__(self, browser):
        self._browser = browser
        self._unread = b""
        self._calls = 0
        self._session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)

    def call(self, method, **params):
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": params, **self._session}
        self._browser.stdin.write(json.dumps(message).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._calls:
            pass
        if "target navigated" in reply.get("error", {}).get("message", ""):
            return self.call(method, **params)  # The page went on meanwhile, so ask the next one.
        assert "error" not in reply, reply
        return reply["result"]

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._browser.stdout], [], [], 60)[0], "Chromium went silent"
            chunk = self._browser.stdout.read(1 << 16)
            assert chunk, "Chromium ended"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    def visit(self, url):
        self.call("Page.navigate", url=url)

    def resize(self, width, height=900, scheme="light", media="screen"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        preference = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", media=media, features=[preference])

    def value(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def text(self):
        """What is visible, without what is hidden."""
        return self.value("document.body?.innerText ?? ''")

    def shows(self, words):
        wait_for(lambda: words in self.text())
        return self.text()


@contextmanager
def open_tab():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("chromium is not on PATH")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as scratch:
        flags = [*FLAGS, *as_root, f"--user-data-dir={scratch}/profile", "--remote-debugging-pipe"]
        # DevTools reads descriptor 3 and writes descriptor 4.
        with subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *flags],
            env={"PATH": os.environ["PATH"], "HOME": scratch, "TMPDIR": scratch},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        ) as browser:
            try:
                yield Tab(browser)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    send_signal(browser.pid, group=True)
