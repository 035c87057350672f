"""The real Pi that ``make pi`` installs, offline and with a scripted model."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.model import Model
from tests.support.world import ROOT

PI = ROOT / ".tools/pi/node_modules/.bin/pi"
NODE_FOLDER = ROOT / ".tools/node/bin"
OFFLINE = {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}


class Pi:
    def __init__(self, model, folder):
        self.model = model
        self.folder = folder  # Pi's settings and sessions.

    def command(self, *arguments, trusted=True):
        return [str(PI), "--model", "mock/m", *["--approve"] * trusted, *arguments]

    def run(self, *arguments, trusted=True, code=0):
        """One headless run, which must use up the model's script."""
        done = subprocess.run(
            self.command(*arguments, trusted=trusted),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert (done.returncode, list(self.model.script)) == (code, []), (done, self.model.heard)
        return done


@contextmanager
def real_pi(folder, monkeypatch):
    """For a fixture. It skips the test where Pi cannot run."""
    if not PI.exists():
        pytest.skip("Pi is not installed; run `make pi`")
    monkeypatch.setenv("PATH", f"{NODE_FOLDER}{os.pathsep}{os.environ['PATH']}")
    if _node_version() < (22, 19):
        pytest.skip("Pi needs Node 22.19 or later; remove .tools and run `make pi`")
    for name, value in (OFFLINE | {"PI_CODING_AGENT_DIR": str(folder)}).items():
        monkeypatch.setenv(name, value)
    with Model() as model:
        provider = {"baseUrl": model.url, "api": "openai-completions", "apiKey": "dummy"}
        folder.mkdir()
        (folder / "models.json").write_text(
            json.dumps({"providers": {"mock": provider | {"models": [{"id": "m"}]}}})
        )
        yield Pi(model, folder)


def _node_version():
    if not shutil.which("node"):
        return ()
    printed = subprocess.check_output(["node", "--version"], text=True)
    return tuple(map(int, printed.lstrip("v").split(".")[:2]))
