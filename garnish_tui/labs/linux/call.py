"""The API for the lab's own commands: arguments, input, output and the disk."""

import getopt
import posixpath
import shlex
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from bashkit import Bash, CommandInput, ExecResult

from garnish_tui.labs.linux.disk import LARGEST_FILE, Disk, DiskError, Entry


class CommandError(Exception):
    """Ends the command. The message follows the command's name on standard error."""


class Call:
    """One run of a command."""

    def __init__(
        self, name: str, args: list[str], cwd: str, stdin: CommandInput, disk: Disk
    ) -> None:
        self.name, self.args, self.disk = name, args, disk
        self.stdout, self.stderr, self.status = bytearray(), bytearray(), 0
        self._cwd, self._stdin = cwd, stdin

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

    async def read(self) -> bytes:
        content = bytearray()
        async for chunk in self._stdin:
            content += chunk
            if len(content) > LARGEST_FILE:
                raise CommandError("the input is too large")
        return bytes(content)

    def say(self, *lines: str) -> None:
        self.stdout += "".join(f"{line}\n" for line in lines).encode(errors="replace")

    def report_error(self, message: str) -> None:
        self.stderr += f"{self.name}: {message}\n".encode(errors="replace")
        self.status = 1

    @contextmanager
    def about(self, subject: str) -> Iterator[None]:
        """Report a disk error for this operand, and carry on with the next."""
        try:
            yield
        except (DiskError, RuntimeError) as error:  # The second is bashkit's.
            self.report_error(f"{subject}: {str(error).removeprefix('io error: ')}")

    async def run_builtin(self, *words: str) -> ExecResult:
        """Run bashkit's own version of a command, on the same files."""
        bash = Bash(cwd=self._cwd)
        bash.mount("/", self.disk.fs)
        return await bash.execute(shlex.join(words))


Command = Callable[[Call], Awaitable[None]]
