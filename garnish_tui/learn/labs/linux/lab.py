"""A mission's throwaway Linux machine."""

from collections import deque
from contextlib import suppress

from garnish_tui.base.errors import EXPECTED, explain
from garnish_tui.learn.campaign.missions.schema import Condition, Mission
from garnish_tui.learn.labs.environment import Editor, LabError, Result, trimmed
from garnish_tui.learn.labs.linux import (
    archives,
    diff,
    files,
    listing,
    manual,
    permissions,
    text_tools,
    times,
    usage,
)
from garnish_tui.learn.labs.linux.call import HOST, Call, Command, CommandError
from garnish_tui.learn.labs.linux.completion import completions
from garnish_tui.learn.labs.linux.disk import HOME, USER, Disk, DiskError, Entry
from garnish_tui.learn.labs.linux.initial_files import write_initial_files
from garnish_tui.learn.labs.linux.processes import Processes
from garnish_tui.learn.labs.linux.shell import Shell

_REMEMBERED_LINES = 100
_LARGEST_EDIT = 256 * 1024


class LinuxLab:
    def __init__(self, mission: Mission, editor: Editor) -> None:
        self._mission, self._editor = mission, editor
        self._disk = Disk()
        self._processes = Processes(mission.setup.processes)
        self._typed: deque[tuple[int, str]] = deque(maxlen=_REMEMBERED_LINES)
        env = {"HOME": HOME, "USER": USER, **mission.setup.environment}
        self._shell = Shell(self._disk, mission.start_dir or HOME, env, self._commands())

    async def open(self) -> None:
        try:
            with self._disk.as_root():
                write_initial_files(self._disk, self._mission.setup, self._shell.programs)
        except (DiskError, RuntimeError, ValueError) as error:
            raise LabError(f"the files of {self._mission.title} do not fit: {error}") from None
        start = self._disk.find(self._shell.state.cwd)
        if not start or start.kind != "directory":
            raise LabError(f"{self._mission.title} starts in a directory that it does not set up")
        await self._shell.open()

    def prompt(self) -> str:
        return f"{USER}@{HOST}:{self._shell.state.cwd}$ "

    async def execute(self, line: str) -> Result:
        self._typed.append((self._typed[-1][0] + 1 if self._typed else 1, line))
        return await self._shell.run(line)

    async def observe(self, condition: Condition) -> bool:
        with self._disk.as_root():
            return self._is_met(condition)

    def _is_met(self, condition: Condition) -> bool:
        state, running = self._shell.state, self._processes.running
        match condition.type:
            case "cwd_equals":
                return condition.value in (state.cwd, self._disk.resolve(state.cwd))
            case "env_equals":
                name, _, text = condition.value.partition("=")
                return state.env.get(name) == text
            case "process_running":
                return condition.pid in running
            case "process_stopped":
                return condition.pid in self._processes.declared - running.keys()
            case "path_missing":
                return not self._disk.find(condition.path, follow=False)
        entry = self._disk.find(condition.path)
        kind = "directory" if condition.type == "dir_exists" else "file"
        return entry is not None and entry.kind == kind and self._holds(condition, entry)

    async def complete(self, line: str) -> list[str]:
        state = self._shell.state
        home = state.env.get("HOME", HOME)
        return completions(line, self._shell.programs, self._disk, state.cwd, home)

    async def close(self) -> None:
        """The lab is all in memory, so there is nothing to clean up."""

    def _holds(self, condition: Condition, entry: Entry) -> bool:
        match condition.type:
            case "file_content_equals":
                return trimmed(self._text(entry)) == trimmed(condition.value)
            case "file_content_contains":
                return condition.value in self._text(entry)
            case "file_lines_equal":
                lines = trimmed(self._text(entry)).split("\n")
                return [each.split() for each in lines] == [v.split() for v in condition.values]
            case "file_mode_equals":
                return entry.rights.mode == int(condition.value, 8)
            case "file_owner_equals":
                return entry.rights.owner == condition.value
        return condition.type in ("file_exists", "dir_exists")

    def _text(self, entry: Entry) -> str:
        content = self._disk.read(entry.path)
        if archives.has_gzip_name(entry.path):
            with suppress(DiskError):
                content = archives.expanded(content)
        return content.decode(errors="surrogateescape")

    def _commands(self) -> dict[str, Command]:
        processes = self._processes
        return {
            **dict.fromkeys(("chown", "chgrp"), permissions.chown),
            **dict.fromkeys(("rm", "unlink"), files.rm),
            **dict.fromkeys(("gzip", "gunzip", "zcat"), archives.gzip_command),
            **dict.fromkeys(("help", "man"), manual.man),
            **dict.fromkeys(("vi", "vim"), self._vi),
            **text_tools.COMMANDS,
            "diff": diff.diff,
            "chmod": permissions.chmod,
            "cp": files.cp,
            "du": usage.du,
            "link": files.ln,
            "ln": files.ln,
            "_cd": permissions.check_cd,
            "_test": permissions.test,
            "_sudo": permissions.sudo,
            "touch": times.touch,
            "umask": permissions.umask,
            "_history": self._history,
            "kill": processes.kill,
            "ls": listing.ls,
            "mkdir": files.mkdir,
            "mv": files.mv,
            "nano": _nano,
            "pgrep": processes.pgrep,
            "pkill": processes.pkill,
            "ps": processes.ps,
            "rmdir": files.rmdir,
            "stat": listing.stat,
            "tar": archives.tar,
        }

    async def _history(self, call: Call) -> None:
        match call.args:
            case ["-c"]:
                self._typed.clear()
            case [] | [_] if all(map(str.isdecimal, call.args)):
                count = int(call.args[0]) if call.args else _REMEMBERED_LINES
                recent = [*self._typed][max(len(self._typed) - count, 0) :]
                call.say(*(f"{number:>5}  {line}" for number, line in recent))
            case _:
                raise CommandError("give a number of lines, or -c")

    async def _vi(self, call: Call) -> None:
        _, words = call.options("")
        if len(words) != 1:
            raise CommandError("name one file to edit")
        with call.about(words[0]):
            path = self._disk.resolve(call.path(words[0]))
            self._disk.check_parent(path)
            content = _editable(self._disk.read(path) if self._disk.find(path) else b"")
            try:
                with self._shell.timeout_paused():
                    edited = await self._editor(path, content.decode())
            except UnicodeDecodeError:
                raise DiskError("not a text file") from None
            except EXPECTED as error:
                raise CommandError(explain(error)) from None
            if edited is not None:
                self._disk.write(path, _editable(edited.encode(errors="replace")))


def _editable(content: bytes) -> bytes:
    if len(content) > _LARGEST_EDIT:
        raise DiskError(f"too large to edit: the limit is {_LARGEST_EDIT // 1024} KiB")
    if b"\0" in content:
        raise DiskError("not a text file")
    return content


async def _nano(call: Call) -> None:
    raise CommandError("the editor here is vi, and man vi gets you started")
