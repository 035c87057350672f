"""A mission's throwaway Linux machine."""

import io
import posixpath
import tarfile

from bashkit import Bash, BuiltinContext

from garnish_tui.campaign.mission import Condition, Mission
from garnish_tui.labs.attempt import trimmed
from garnish_tui.labs.environment import Editor, Result


class LinuxLab:
    def __init__(self, mission: Mission, editor: Editor) -> None:
        self._setup = setup = mission.setup
        self._owners = {file.path: file.owner for file in setup.files}
        self._running = {each.pid: each.command for each in setup.processes if each.running}
        self._bash = Bash(
            username="operator",
            cwd=mission.start_dir,
            env={"HOME": "/home/operator", "USER": "operator", **setup.environment},
            files={file.path: file.content for file in setup.files},
            timeout_seconds=10,
            custom_builtins={"ps": self._ps, "kill": self._kill, "chown": self._chown},
        )

    async def open(self) -> None:
        fs = self._bash.fs()
        for directory in self._setup.directories:
            fs.mkdir(directory.path, recursive=True)
        for file in self._setup.files:
            fs.chmod(file.path, int(file.mode, 8))
        for archive in self._setup.archives:
            packed = io.BytesIO()
            with tarfile.open(fileobj=packed, mode="w") as tar:
                for entry in archive.entries:
                    member = tarfile.TarInfo(entry.path)
                    member.size = len(entry.content.encode())
                    tar.addfile(member, io.BytesIO(entry.content.encode()))
            fs.mkdir(posixpath.dirname(archive.path), recursive=True)
            fs.write_file(archive.path, packed.getvalue())

    def prompt(self) -> str:
        return f"operator@lab:{self._bash.shell_state().cwd}$ "

    async def execute(self, line: str) -> Result:
        ran = await self._bash.execute(line)
        return Result(ran.stdout, ran.stderr, bool(ran.exit_code and ran.stderr))

    async def observe(self, condition: Condition) -> bool:
        bash, path, value = self._bash, condition.path, condition.value
        kind = bash.stat(path)["file_type"] if path and bash.exists(path) else None
        match condition.type:
            case "cwd_equals":
                return bash.shell_state().cwd == value
            case "env_equals":
                name, _, text = value.partition("=")
                return bash.shell_state().env.get(name) == text
            case "process_running" | "process_stopped":
                return (condition.pid in self._running) == (condition.type == "process_running")
            case "dir_exists":
                return bool(kind == "directory")
            case "path_missing":
                return kind is None
            case _ if kind != "file":
                return False
            case "file_content_equals":
                return trimmed(bash.read_file(path)) == trimmed(value)
            case "file_content_contains":
                return value in bash.read_file(path)
            case "file_lines_equal":
                lines = trimmed(bash.read_file(path)).split("\n")
                return [each.split() for each in lines] == [v.split() for v in condition.values]
            case "file_mode_equals":
                return bool(bash.stat(path)["mode"] == int(value, 8))
            case "file_owner_equals":
                return self._owners.get(path, "operator") == value
        return True

    async def complete(self, line: str) -> list[str]:
        return []

    async def close(self) -> None:
        """Nothing outlives the object."""

    def _ps(self, call: BuiltinContext) -> str:
        return "".join(f"{pid:>7} {command}\n" for pid, command in self._running.items())

    def _kill(self, call: BuiltinContext) -> str:
        for pid in filter(str.isdigit, call.argv):
            self._running.pop(int(pid), None)
        return ""

    def _chown(self, call: BuiltinContext) -> str:
        for name in call.argv[1:]:
            self._owners[posixpath.normpath(posixpath.join(call.cwd, name))] = call.argv[0]
        return ""
