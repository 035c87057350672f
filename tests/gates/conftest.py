from pathlib import Path

import pytest

from garnish_tui.gates.check import CheckContext, run_check
from garnish_tui.gates.parse import parse_check


@pytest.fixture
def judge():
    """Run a check string in the current folder."""
    return lambda text, **site: run_check(parse_check(text), CheckContext(Path.cwd(), **site))
