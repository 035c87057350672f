from pathlib import Path

import pytest

from garnish_tui.gates.check import DEFAULT_SECONDS, CheckContext, run_check
from garnish_tui.gates.parse import parse_check


@pytest.fixture
def judge():
    """Run a check string in the current folder."""

    def judge(text, seconds=DEFAULT_SECONDS, **site):
        return run_check(parse_check(text), CheckContext(Path.cwd(), **site), seconds)

    return judge
