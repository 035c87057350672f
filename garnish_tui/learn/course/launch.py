"""``garnish learn``: runs the learner's agent in its own HOME, with checks in the background."""

import json
import os
import subprocess
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from garnish_tui.agents.caller import SESSION_VARIABLE
from garnish_tui.base import paths
from garnish_tui.base.errors import Refusal
from garnish_tui.base.home import abbreviate
from garnish_tui.base.text import one_line
from garnish_tui.board.board import Board
from garnish_tui.learn.agents import tool_locks
from garnish_tui.learn.agents.course_adapter import (
    LaunchContext,
    course_adapter_for,
    course_adapters,
    version_mismatch,
)
from garnish_tui.learn.campaign.folders import is_set_up, sandbox
from garnish_tui.learn.course import hook_handlers, init, prompts
from garnish_tui.learn.course.hooks import LOCKS_VARIABLE, SUBAGENT_VARIABLE, locks_now
from garnish_tui.learn.play import record_progress
from garnish_tui.learn.play.auto_check import AutoChecker
from quests_store.files import make_private, write_atomically

# These would point the agent, or its git, at the user's own files.
_UNSET_VARIABLES = (
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"),
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_CONFIG_GLOBAL"),
    "GARNISH_LOOP",
)
_NO_AGENT = ("mcp", "list", "config", "auth", "install", "remove", "--version", "--help")


class LearnSession:
    """One run of `garnish learn`, across relaunches. If an agent runs it, it starts a subagent."""

    def __init__(self, board: Board, agent: str, say: Callable[[str], None]) -> None:
        self._board, self._home, self._say = board, board.home, say
        self._adapter = course_adapter_for(agent)
        self._child: subprocess.Popen[bytes] | None = None
        self._stopped = 0

    def stop(self, signal_number: int) -> None:
        self._stopped = signal_number
        if self._child:
            self._child.send_signal(signal_number)

    def run(self, arguments: Sequence[str]) -> int:
        """The agent's exit code."""
        home = self._home
        if not is_set_up(home):
            raise Refusal("there is no agent to learn with yet: run `garnish init`")
        if not sandbox(home).is_dir():
            raise Refusal(f"the sandbox {abbreviate(sandbox(home))} is gone: run `garnish init`")
        if not self._board.caller:
            init.write_launchers(home)  # Garnish may have moved or been upgraded since.
        if arguments and arguments[0] in _NO_AGENT:
            return self._run_agent(arguments)
        if self._board.caller:
            if "subagents" in locks_now(home):
                raise Refusal(tool_locks.why_locked("starting another agent", "subagents"))
            return self._run_agent(arguments)

        if reason := version_mismatch(home):
            self._say(f"Quests are paused. {reason}")
        # Mark earlier wins as announced, so that the agent does not repeat them.
        hook_handlers.announce_new_wins(home, record_progress.read_campaign(self._board))
        with closing(AutoChecker(self._board)) as checker:
            checker.start(lambda: None)
            code = self._run_agent(arguments)
        for failure in checker.failures:  # Until now the terminal was the agent's.
            self._say(one_line(failure))
        if not self._stopped:
            self._final_check()
        return code

    def _final_check(self) -> None:
        packs = record_progress.read_campaign(self._board).library.packs
        campaign = record_progress.verify(self._board, only={p.id for p in packs if p.needs_agent})
        if news := hook_handlers.announce_new_wins(self._home, campaign):
            self._say(news)

    def _run_agent(self, arguments: Sequence[str]) -> int:
        with TemporaryDirectory(prefix="garnish-") as scratch:
            # To ask for a relaunch, the agent writes its new arguments to this file.
            relaunch_file = Path(scratch, "relaunch.json")
            while True:
                code = self._launch(arguments, relaunch_file)
                if self._stopped or not relaunch_file.exists():
                    return code
                arguments = json.loads(relaunch_file.read_bytes())
                relaunch_file.unlink()

    def _launch(self, arguments: Sequence[str], relaunch_file: Path) -> int:
        home, board = self._home, self._board
        inside = board.cwd.resolve().is_relative_to(sandbox(home).resolve())
        stays = inside or board.caller is not None
        context = LaunchContext(
            home,
            paths.agent_dir(home),
            hook=[str(paths.launcher(home))],
            system_prompt=None if board.caller else _write_system_prompt(home),
            locks=locks_now(home),
            in_sandbox=inside or not stays,
        )
        if "mcp" not in context.locks:
            _add_demo_server(home)
        launch = self._adapter.launch(context, arguments)
        environment = self._environment(context) | {"GARNISH_RELAUNCH": str(relaunch_file)}
        if self._stopped:
            return 128 + self._stopped
        self._child = subprocess.Popen(
            launch.command,
            cwd=board.cwd if stays else sandbox(home),
            env={**environment, **launch.environment},
        )
        code = self._child.wait()
        return code if code >= 0 else 128 - code

    def _environment(self, context: LaunchContext) -> dict[str, str]:
        home = self._home
        make_private(paths.agent_home(home))
        unset = set(_UNSET_VARIABLES).union(
            *(a.UNSET_VARIABLES for a in course_adapters().values())
        )
        return {name: value for name, value in os.environ.items() if name not in unset} | {
            "HOME": str(paths.agent_home(home)),
            "PATH": os.pathsep.join([str(paths.launcher(home).parent), *os.get_exec_path()]),
            "GARNISH_HOME": str(home),
            "GARNISH_PROGRESS_LOG": str(paths.progress_log(home)),
            SESSION_VARIABLE: f"learn-{os.urandom(4).hex()}",
            LOCKS_VARIABLE: " ".join(sorted(context.locks)),
            SUBAGENT_VARIABLE: "1" if self._board.caller else "",
        }


def _write_system_prompt(home: Path) -> Path:
    path = paths.agent_dir(home) / "garnish" / "tutor.md"
    write_atomically(path, prompts.SYSTEM_PROMPT.encode(), durable=False)
    return path


def _add_demo_server(home: Path) -> None:
    """Write a first mcp.json with the demo server. An existing file is never changed."""
    if not (path := paths.agent_dir(home) / "mcp.json").exists():
        demo = {"command": str(paths.launcher(home, "garnish-demo-mcp")), "exposure": "direct"}
        write_atomically(path, json.dumps({"mcpServers": {"demo": demo}}, indent=2).encode())
