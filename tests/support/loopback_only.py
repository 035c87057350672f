"""Running a test in a network namespace that has nothing but loopback."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.world import ROOT

_MARK = "PYTEST_LOOPBACK_ONLY"  # The scrubbed environment keeps this prefix.
_ENTER = ["unshare", "-rn", "sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"']


def is_inside():
    return _MARK in os.environ


def rerun_with_loopback_only(request, tmp_path):
    """A process with threads cannot enter a namespace, so the test runs again in a child."""
    if not shutil.which("unshare"):
        pytest.skip("a network namespace needs Linux and its unshare command")
    probe = subprocess.run([*_ENTER, "sh", "true"], capture_output=True, text=True)
    if probe.returncode:
        pytest.skip(f"no network namespace can be made here: {probe.stderr.strip()}")
    options = ["-q", "--tb=short", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'inside'}"]
    command = [*_ENTER, "sh", sys.executable, "-m", "pytest", *options, request.node.nodeid]
    done = subprocess.run(
        command,
        cwd=ROOT,
        env=os.environ | {_MARK: "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0 and "1 passed" in done.stdout, done.stdout + done.stderr
