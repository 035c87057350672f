"""The API for the lab's own commands: arguments, input, output and the disk."""

import getopt
import posixpath
import shlex
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from bashkit import Bash, CommandContext, ExecResult, FileSystem

from garnish_tui.learn.labs.linux.disk import LARGEST_FILE, USER, Disk, DiskError, Entry
from garnish_tui.learn.labs.linux.mount import file_system

HOST = "lab"
_FAIL_WITH_2 = ("diff", "ls", "tar")
_SUBSTITUTED = "/dev/fd/"
_STREAMS = "/.streams"


class CommandError(Exception):
    """Ends the command. The message follows the command's name on standard error."""


class Call:
    """One run of a command."""

    def __init__(self, context: CommandContext, disk: Disk) -> None:
        self.name, self.args, self.disk = context.name.removeprefix("_"), context.argv, disk
        self.stdout, self.stderr, self.status = bytearray(), bytearray(), 0
        self._cwd, self._stdin = context.cwd, context.stdin
        self._shell_files = context.fs  # Only this has the files of <(…) and >(…).

    def options(self, short: str, **long: str) -> tuple[dict[str, str], list[str]]:
        """The options by letter, and the operands. ``long`` gives each long name its letter."""
        letters = {name.replace("_", "-"): letter for name, letter in long.items()}
        names = [name + "=" * letter.endswith(":") for name, letter in letters.items()]
        try:
            found, operands = getopt.gnu_getopt(self.args, short, names)
        except getopt.GetoptError as error:
            raise CommandError(f"{error}: see man {self.name}") from None
        return {
            letters[flag[2:]].rstrip(":") if flag.startswith("--") else flag[1]: value
            for flag, value in found
        }, operands

    def path(self, word: str) -> str:
        if not word:
            raise DiskError("No such file or directory")
        return posixpath.join(self._cwd, word)

    def entry(self, word: str, follow: bool = True) -> Entry:
        entry = self.disk.entry(self.path(word), follow)
        if word.endswith("/") and entry.kind != "directory":
            raise DiskError("Not a directory")
        return entry

    def is_directory(self, word: str) -> bool:
        entry = self.disk.find(self.path(word))
        return entry is not None and entry.kind == "directory"

    async def read(self) -> bytes:
        content = bytearray()
        async for chunk in self._stdin:
            content += chunk
            if len(content) > LARGEST_FILE:
                raise CommandError("the input is too large")
        return bytes(content)

    async def content(self, word: str) -> bytes:
        """What an operand names: a file, or standard input for ``-``."""
        if word in ("-", "/dev/stdin"):
            return await self.read()
        if word.startswith(_SUBSTITUTED):
            return self._shell_files.read_file(word)
        return b"" if word == "/dev/null" else self.disk.read(self.path(word))

    def write(self, word: str, content: bytes) -> None:
        """Write to what an operand names: a file, or one of the streams."""
        if word in ("/dev/stdout", "/dev/tty"):
            self.stdout += content
        elif word == "/dev/stderr":
            self.stderr += content
        elif word.startswith(_SUBSTITUTED):
            self._shell_files.write_file(word, content)
        else:
            self.disk.write(self.path(word), content)

    def say(self, *lines: str) -> None:
        self.stdout += "".join(f"{line}\n" for line in lines).encode(errors="replace")

    def report_error(self, message: str) -> None:
        self.stderr += f"{self.name}: {message}\n".encode(errors="replace")
        self.status = 2 if self.name in _FAIL_WITH_2 else 1

    @contextmanager
    def about(self, subject: str) -> Iterator[None]:
        """Report a disk error for this operand, and carry on with the next."""
        try:
            yield
        except (DiskError, RuntimeError) as error:  # The second is bashkit's.
            self.report_error(f"{subject}: {str(error).removeprefix('io error: ')}")

    async def run_builtin(self, *words: str) -> ExecResult:
        """Run bashkit's own version of a command, on the same files."""
        return await self._bash().execute(shlex.join(words))

    async def hand_over(self, args: list[str], reads_input: bool) -> None:
        """Let bashkit's version of this command do the work. Its failure cannot end the line."""
        # Through files, because bashkit's results are text and the streams need not be.
        bash, streams = self._bash(), FileSystem()
        streams.write_file("/in", await self.read() if reads_input else b"")
        streams.write_file("/out", b"")
        bash.mount(_STREAMS, streams)
        args = [*args]
        for position, word in enumerate(args):
            if word.startswith(_SUBSTITUTED):
                streams.write_file(f"/{position}", await self.content(word))
                args[position] = f"{_STREAMS}/{position}"
        ran = await bash.execute(f"{shlex.join([self.name, *args])} <{_STREAMS}/in >{_STREAMS}/out")
        self.stdout += streams.read_file("/out")
        if ran.error:
            raise CommandError(ran.error.removeprefix("io error: "))
        self.stderr += ran.stderr.encode()
        self.status = max(self.status, ran.exit_code)

    def _bash(self) -> Bash:
        bash = Bash(username=USER, hostname=HOST, cwd=self._cwd)
        bash.mount("/", file_system(self.disk))
        return bash


Command = Callable[[Call], Awaitable[None]]
