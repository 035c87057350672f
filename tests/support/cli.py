"""Running ``garnish``: in this process for speed, or as a child where that proves something."""

import io
import json
import subprocess
import sys
from dataclasses import dataclass
from unittest.mock import patch

from garnish_tui.cli.main import main

GARNISH = [sys.executable, "-m", "garnish_tui"]


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class _Stream(io.TextIOWrapper):
    def __init__(self, terminal, content=b""):
        super().__init__(io.BytesIO(content), encoding="utf-8", write_through=True)
        self._terminal = terminal

    def isatty(self):
        return self._terminal


def garnish(*arguments, stdin="", terminal=False):
    typed = _Stream(terminal, stdin if isinstance(stdin, bytes) else stdin.encode())
    out, err = _Stream(terminal), _Stream(terminal)
    with patch.multiple(sys, stdin=typed, stdout=out, stderr=err):
        code = main([str(argument) for argument in arguments])
    return Result(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def succeeds(*arguments, **options):
    """The JSON of a command that must succeed without a warning."""
    result = garnish(*arguments, **options)
    assert (result.code, result.err) == (0, ""), result
    return result.json


def refused(*arguments, code=1, **options):
    """The one error line of a command that must fail."""
    result = garnish(*arguments, **options)
    assert (result.code, result.out) == (code, ""), result
    assert result.err.startswith("Error: ") and result.err.count("\n") == 1, result
    return result.err


def spawn(*arguments, **options):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*GARNISH, *map(str, arguments)], text=True, **streams | options)
