"""Patterns for paths, as in ``.gitignore``."""

import re
from collections.abc import Sequence
from typing import Any

from pathspec import GitIgnoreSpec

from garnish_tui.base.errors import Refusal


def path_patterns(patterns: Sequence[str], setting: str) -> GitIgnoreSpec:
    """``setting`` says where a person wrote them, for the refusal of one that is not valid."""
    compiled: list[Any] = []
    for pattern in patterns:
        try:
            compiled += GitIgnoreSpec.from_lines([pattern]).patterns
        except (ValueError, re.error):
            problem = f"'{pattern}' is not a valid pattern"
            raise Refusal(f"{setting}: {problem}: write it as in .gitignore") from None
    return GitIgnoreSpec(compiled)
