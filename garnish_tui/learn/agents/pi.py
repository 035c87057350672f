"""The course in Pi: installing the pinned copy, launching it, and its doctor checks.

A learner's hooks import this module, so ``pi_installer`` is imported late.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from garnish_tui.agents.pi.adapter import HOOK_ARGUMENTS
from garnish_tui.base.errors import Fault, Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.learn.agents import pinned_pi
from garnish_tui.learn.agents.course_adapter import RUN_INIT, Launch, LaunchContext

UNLOCKS_LIVE = frozenset({"files", "shell", "subagents"})
RELAUNCH = "/quest relaunch"
KEEPS_GUIDANCE = True
PINNED_VERSION = pinned_pi.VERSION
UNSET_VARIABLES = ("PI_CODING_AGENT_SESSION_DIR", "PI_PACKAGE_DIR")

_SUBCOMMANDS = ("install", "remove", "uninstall", "update", "list", "config", "auth", "mcp")
_LOCKING_FLAGS = {
    "context": ["--no-context-files"],
    "skills": ["--no-skills"],
    "mcp": ["--no-mcp"],
    # --no-extensions also disables Pi's built-in extensions, so they are added back.
    "extensions": [
        "--no-extensions",
        *("-e", "builtin:llama.cpp", "-e", "builtin:codemode"),
        *("-e", "builtin:tool-search", "-e", "builtin:mcp"),
    ],
}


def check_can_install(home: Path) -> None:
    from garnish_tui.learn.agents import pi_installer

    pi_installer.find_node()
    if not pi_installer.is_installed(home):
        pi_installer.find_npm()


def install(home: Path, say: Callable[[str], None]) -> None:
    from garnish_tui.learn.agents import pi_installer

    if not pi_installer.is_installed(home):
        say(f"Installing Pi {PINNED_VERSION} in {abbreviate(pinned_pi.prefix(home))} …")
        pi_installer.install(home)


def install_report(home: Path) -> Mapping[str, object]:
    return {"pi_version": pinned_pi.installed_version(home) or None}


def version_mismatch(home: Path) -> str:
    if (found := pinned_pi.installed_version(home)) in ("", PINNED_VERSION):
        return ""
    return f"Pi is at {found} and the quests are made for {PINNED_VERSION}: run `garnish init`"


def launch(context: LaunchContext, arguments: Sequence[str]) -> Launch:
    from garnish_tui.learn.agents import pi_installer

    if not pinned_pi.program(context.home).exists():
        raise Refusal("Pi is not installed in this home: run `garnish init`")
    command = [pi_installer.find_node(), str(pinned_pi.program(context.home))]
    if not (arguments and arguments[0] in _SUBCOMMANDS):  # A subcommand has to come first.
        command += ["-e", str(Path(__file__).with_name("learner.js"))]
        command += (
            ["--append-system-prompt", str(context.system_prompt)] if context.system_prompt else []
        )
        command += ["--approve"] if context.in_sandbox else []  # Its .pi folder is the learner's.
        command += (flag for lock in sorted(context.locks) for flag in _LOCKING_FLAGS.get(lock, ()))
    environment = {
        "PI_CODING_AGENT_DIR": str(context.agent_dir),
        "PI_SKIP_VERSION_CHECK": "1",  # The version is pinned, so an offer to update misleads.
        "GARNISH_HOOK": json.dumps([*context.hook, *HOOK_ARGUMENTS, "--learner"]),
    }
    return Launch([*command, *arguments], environment)


def _check_installed(home: Path, chosen: bool) -> Iterator[Fault]:
    if chosen and not (pinned_pi.program(home).exists() and pinned_pi.installed_version(home)):
        yield Fault(f"Pi is missing from {abbreviate(pinned_pi.prefix(home))}", RUN_INIT)


def _check_version(home: Path, chosen: bool) -> Iterator[Fault]:
    if version_mismatch(home):
        found = pinned_pi.installed_version(home)
        yield Fault(f"Pi is at {found} and not {PINNED_VERSION}, so its quests pause", RUN_INIT)


def _check_node(home: Path, chosen: bool) -> Iterator[Fault]:
    from garnish_tui.learn.agents import pi_installer

    try:
        if chosen:
            pi_installer.find_node()
    except Refusal as refusal:
        yield Fault(str(refusal).rpartition(": ")[0], f"Put {pi_installer.NEEDED} on the PATH.")


DOCTOR_CHECKS = {"agent": _check_installed, "version": _check_version, "Node": _check_node}
