"""Finding Node, and installing the pinned Pi with npm."""

import shutil
import subprocess
from pathlib import Path

from garnish_tui.base.errors import Refusal
from garnish_tui.base.text import without_escapes
from garnish_tui.learn.agents import pinned_pi
from quests_store.files import locked

OLDEST_NODE = (22, 19)
NEEDED = f"Node {OLDEST_NODE[0]}.{OLDEST_NODE[1]} or later"
_NPM_SECONDS = 15 * 60


def find_node() -> str:
    """The path of the real Node binary. A version manager's shim fails under the learner's HOME."""
    if not (node := shutil.which("node")):
        raise Refusal(f"Pi needs {NEEDED}, and there is no `node` on the PATH: install it")
    done = _run([node, "-p", "process.versions.node + ' ' + process.execPath"], 30)
    version, _, program = done.stdout.strip().partition(" ")
    numbers = version.split(".")[:2]
    if done.returncode or not all(map(str.isdecimal, numbers)):
        raise Refusal(f"Pi needs {NEEDED}, and {node} does not run: install it again")
    if tuple(map(int, numbers)) < OLDEST_NODE:
        raise Refusal(f"Pi needs {NEEDED}, and {node} is {version}: put a newer one on the PATH")
    return program


def is_installed(home: Path) -> bool:
    return (
        pinned_pi.installed_version(home) == pinned_pi.VERSION and pinned_pi.program(home).exists()
    )


def find_npm() -> str:
    if not (npm := shutil.which("npm")):
        raise Refusal("Pi is installed with npm, and there is no `npm` on the PATH: install it")
    return npm


def install(home: Path) -> None:
    """Install into a temporary folder first, so that a failure keeps the existing copy."""
    target = pinned_pi.prefix(home)
    staging = target.with_name("pi.new")
    with locked(target):
        if is_installed(home):
            return
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            _fetch(staging)
            if target.is_symlink():
                target.unlink()
            shutil.rmtree(target, ignore_errors=True)
            staging.rename(target)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _fetch(folder: Path) -> None:
    release = f"{pinned_pi.PACKAGE}@{pinned_pi.VERSION}"
    options = ["--ignore-scripts", "--save-exact", "--no-audit", "--no-fund", "--loglevel=error"]
    done = _run([find_npm(), "install", "--prefix", str(folder), *options, release], _NPM_SECONDS)
    if done.returncode:
        cause = "; ".join(without_escapes(done.stderr).strip().splitlines()[:3])
        raise Refusal(f"npm could not install {release} ({cause}): mend that and try again")


def _run(command: list[str], seconds: float) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise Refusal(f"{command[0]} did not finish within {seconds:g} s: try again") from None
