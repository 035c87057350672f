"""The tests cannot start a real agent, or signal a process that is not theirs."""

import os
import re
import shutil
import subprocess

import pytest

from garnish_tui.agents.commands import PRESETS
from tests.support.world import FENCE, ROOT, send_signal

# A process may end itself. Every other signal by id goes through ``send_signal``.
RAW_SIGNAL = re.compile(r"os\.kill(pg)?\((?!os\.getpid\(\))|[\"'](pkill|killall)[\"'],")


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_is_fenced(preset):
    name = PRESETS[preset].argv[0]
    assert shutil.which(name) == str(FENCE / name)
    fence = subprocess.run([FENCE / name], capture_output=True, text=True)
    assert fence.returncode == 1 and "fenced off" in fence.stderr


@pytest.mark.parametrize("pid", [-1, 0, 1])
def test_an_id_that_no_test_can_have_started_gets_no_signal(pid, monkeypatch):
    sent = []
    monkeypatch.setattr(os, "kill", lambda *arguments: sent.append(arguments))
    with pytest.raises(AssertionError, match="not the id"):
        send_signal(pid, 0)
    assert not sent


def test_signals_go_through_the_one_helper():
    tests = ROOT / "tests"
    senders = [path for path in tests.rglob("*.py") if RAW_SIGNAL.search(path.read_text())]
    assert senders == [tests / "support" / "world.py"]
