"""What an adapter needs in a project's files."""

from collections.abc import Callable
from typing import NamedTuple


class FileEdit(NamedTuple):
    """Both functions map a file's text to its new text. None stands for no file."""

    path: str  # Relative to the project.
    connect: Callable[[str | None], str]
    disconnect: Callable[[str | None], str | None]
