"""A bounded log of the commands that Garnish ran for a project: one JSON object to a line."""

import json
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from garnish_tui.process.sandbox import looks_secret

MOST_BYTES = 1 << 20  # Then it becomes the one older log that is kept.
_LONGEST_COMMAND = 1000
_SHORTEST_SECRET = 6  # A shorter value, such as "1" or "true", is a switch.
_MASK = "***"
_VALUE = r"""(?:"[^"]*"|'[^']*'|[^\s"']+)"""
_NAMED_VALUE = re.compile(rf"(?<![\w-])([\w-]+)(=|: *|\s+)(?=({_VALUE}))")
_ADDRESS = re.compile(r"(https?://[^/\s]+/)[^\s\"']+")  # A webhook's secret is its path.
_CREDENTIALS = re.compile(
    r"(?<=://)[^/\s@]+(?=@)|(?<=Bearer )[^\s\"']+|(?<=Basic )[^\s\"']+"
    r"|(?:(?<= -u )|(?<= --user ))[^\s:]+:\S+"
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|sk-|xox[a-z]-|npm_|pypi-|AKIA)[\w-]{16,}"
)


def note_command(
    log: Path, argv: Sequence[str], folder: Path, variables: Mapping[str, str], *, confined: bool
) -> None:
    """A log that cannot be written stops no work."""
    text = argv[2] if [*argv[:-1]] == ["/bin/sh", "-c"] else shlex.join(argv)
    entry = {
        "at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "command": _without_secrets(text, {**os.environ, **variables}),
        "folder": str(folder),
        "confined": confined,
    }
    with suppress(OSError):
        if log.exists() and log.stat().st_size > MOST_BYTES:
            log.replace(f"{log}.1")
        with os.fdopen(os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "w") as file:
            file.write(json.dumps(entry) + "\n")


def _without_secrets(text: str, variables: Mapping[str, str]) -> str:
    for name, value in variables.items():
        if looks_secret(name) and len(value) >= _SHORTEST_SECRET:
            text = text.replace(value, _MASK)
    text = _CREDENTIALS.sub(_MASK, text[: 2 * _LONGEST_COMMAND])
    text = _ADDRESS.sub(rf"\1{_MASK}", text)
    for found in reversed([*_NAMED_VALUE.finditer(text)]):
        name, joint, _ = found.groups()
        if (joint.strip() or name.startswith("-")) and looks_secret(name.replace("-", "_")):
            text = text[: found.start(3)] + _MASK + text[found.end(3) :]
    return text[:_LONGEST_COMMAND]
