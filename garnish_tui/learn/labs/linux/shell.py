"""bashkit, made to behave as one interactive shell that can be interrupted."""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from bashkit import Bash, BashError, CommandContext, CommandStatus, ExecResult, ScriptAnalysis

from garnish_tui.learn.labs.environment import Result
from garnish_tui.learn.labs.linux import manual, permissions
from garnish_tui.learn.labs.linux.call import HOST, Call, Command, CommandError
from garnish_tui.learn.labs.linux.disk import USER, Disk, DiskError
from garnish_tui.learn.labs.linux.functions import FUNCTIONS, sharing_input
from garnish_tui.learn.labs.linux.line_result import line_result
from garnish_tui.learn.labs.linux.mount import file_system
from garnish_tui.learn.labs.linux.redirections import emptying_first, overlap_warnings

SECONDS_A_LINE = 10.0
_LONGEST_LINE = 64 * 1024
_NEVER = 365 * 24 * 3600  # bashkit's clock cannot be paused for the editor, so we keep our own.
_STACK_BYTES = 512 * 2**20  # This is only reserved. It is used as a script recurses.
_CLEAR = "\x1b[2J\x1b[H"
_INTERRUPTED = 130
# bashkit's own history would show the preludes, and only a function can take its place.
_PROFILE = 'shopt -s expand_aliases; history() { _history "$@"; }'
_STOPPED = "bash: stopped: {}\n"
_FLOOD = _STOPPED.format("too much output. Narrow it down with head or grep")
_UNFINISHED = "the command is unfinished: a quote, a bracket or a block is still open"
_HERE_DOCUMENT = "the command is unfinished: its here-document has no text and no end"


class Shell:
    def __init__(
        self, disk: Disk, cwd: str, env: Mapping[str, str], commands: Mapping[str, Command]
    ) -> None:
        self._disk, self._commands = disk, commands
        self._bash = self._start(cwd, env)
        self._status = 0
        self._deadline = asyncio.timeout(None)
        self._calls: set[asyncio.Task[object] | None] = set()
        self.state = self._bash.shell_state()
        names = {*self._bash.capabilities().builtins, *commands}
        self.programs = {name for name in names if name[0].isalpha()}

    async def open(self) -> None:
        with _deep_stacks():
            await self._bash.execute(_PROFILE)
            await self._bash.execute(FUNCTIONS)

    async def run(self, line: str) -> Result:
        try:
            self._analysed(line)
            script = self._prelude() + emptying_first(sharing_input(line), self.programs)
        except CommandError as error:
            self._status = 2
            return Result(stderr=f"bash: {error}\n", failed=True)
        permissions.before_line(self._disk, self.state.variables)
        before = self._bash.snapshot(exclude_filesystem=True)
        try:
            async with asyncio.timeout(SECONDS_A_LINE) as self._deadline:
                ran = await self._bash.execute(script)
        except TimeoutError:
            return self._abandon(before, f"a line may run for {SECONDS_A_LINE:g} seconds")
        except asyncio.CancelledError:
            self._abandon(before, "interrupted")
            raise
        if ran.error:
            return self._abandon(before, _reason(ran.error))
        self._status, self.state = ran.exit_code, self._bash.shell_state()
        return self._result(line, ran)

    @contextmanager
    def timeout_paused(self) -> Iterator[None]:
        """Stop the line's timeout, and restart it afterwards."""
        deadline = self._deadline
        deadline.reschedule(None)
        try:
            yield
        finally:
            with suppress(RuntimeError):  # The line was interrupted meanwhile.
                deadline.reschedule(asyncio.get_running_loop().time() + SECONDS_A_LINE)

    def _start(self, cwd: str, env: Mapping[str, str]) -> Bash:
        bash = Bash(username=USER, hostname=HOST, cwd=cwd, env=env, timeout_seconds=_NEVER)
        # Another in-memory file system, in place of one with read-only stock files.
        bash.mount("/", file_system(self._disk))
        for name, command in self._commands.items():
            bash.add_command(name, self._adapted(command))
        return bash

    def _analysed(self, line: str) -> ScriptAnalysis:
        if re.search("[\0\ud800-\udfff]", line):
            raise CommandError("the line is not text")
        if len(line.encode()) > _LONGEST_LINE:
            raise CommandError(f"a line may be {_LONGEST_LINE // 1024} KiB long")
        try:
            analysis = self._bash.analyze(line)
        except BashError as error:
            unfinished = "unexpected end of file" in str(error)
            raise CommandError(_UNFINISHED if unfinished else str(error)) from None
        if "<<" in line and self._has_open_heredoc(line):
            raise CommandError(_HERE_DOCUMENT)
        return analysis

    def _has_open_heredoc(self, line: str) -> bool:
        """Detect an open here-document: only then is a stray bracket on the next line valid."""
        try:
            self._bash.analyze(f"{line}\n)")
        except BashError:
            return False
        return True

    def _prelude(self) -> str:
        """Shell code to run before the line. It restores ``$?``, which bashkit forgets."""
        return f"(exit {self._status}) && :; " if self._status else ""

    def _abandon(self, before: bytes, reason: str) -> Result:
        """Restart the shell from the snapshot ``before``.

        An interrupted bashkit would stay in the directory and scope of the script that it was
        running.
        """
        self._bash.cancel()
        for task in filter(None, self._calls):
            task.cancel()
        self._bash, self._status = self._start(self.state.cwd, {}), _INTERRUPTED
        self._bash.restore_snapshot(before)
        return Result(stderr=_STOPPED.format(reason), failed=True)

    def _result(self, line: str, ran: ExecResult) -> Result:
        _, cleared, stdout = ran.stdout.rpartition(_CLEAR)
        stderr = re.sub("(?m)^bash: line 1: ", "bash: ", ran.stderr)
        stderr = re.sub(r"(?<=not found\. Did you mean: ).+(?=\?)", _each_once, stderr)
        if ran.stdout_truncated or ran.stderr_truncated:
            return Result(stdout, stderr + "\n" * bool(stderr) + _FLOOD, failed=True)
        statuses = sorted(self.state.arrays.get("PIPESTATUS", {}).items())
        stages = [int(status) for _, status in statuses if status.isdecimal()]
        result = line_result(line, stdout, stderr, ran.exit_code, stages, self.programs)
        return result._replace(clears=bool(cleared), stderr=result.stderr + overlap_warnings(line))

    def _adapted(self, command: Command) -> Callable[[CommandContext], Awaitable[CommandStatus]]:
        async def run(context: CommandContext) -> CommandStatus:
            call = Call(context, self._disk)
            self._calls.add(task := asyncio.current_task())
            try:
                if call.args == ["--help"]:
                    await manual.describe(call, call.name)
                else:
                    await command(call)
            except (CommandError, DiskError) as error:
                call.report_error(str(error))
            finally:
                self._calls.discard(task)
            with suppress(BrokenPipeError):  # As in `ls | head`.
                await context.stderr.write(bytes(call.stderr))
                await context.stdout.write(bytes(call.stdout))
            return CommandStatus(call.status)

        return run


@contextmanager
def _deep_stacks() -> Iterator[None]:
    """A script that runs itself must reach bashkit's command limit before its thread's stack ends.

    Rust reads the variable once, when bashkit starts its first thread.
    """
    usual = os.environ.get("RUST_MIN_STACK")
    os.environ["RUST_MIN_STACK"] = str(_STACK_BYTES)
    try:
        yield
    finally:
        del os.environ["RUST_MIN_STACK"]
        os.environ.update({"RUST_MIN_STACK": usual} if usual else {})


def _each_once(names: re.Match[str]) -> str:
    """bashkit suggests a command twice where ours takes the place of its own."""
    return ", ".join(dict.fromkeys(names[0].split(", ")))


def _reason(error: str) -> str:
    reason = re.sub("^(resource limit exceeded|execution error): ", "", error)
    return f"{reason}. Is a loop endless?" if re.search("command count|loop", reason) else reason
