import pytest

from tests.support.team import Machine, bare_repository, converge
from tests.support.world import toggle


@pytest.fixture
def remote(tmp_path):
    return bare_repository(tmp_path / "quests.git")


@pytest.fixture
def desk(tmp_path, remote):
    return Machine(tmp_path / "at-desk", remote)


@pytest.fixture
def laptop(tmp_path, remote):
    return Machine(tmp_path / "on-laptop", remote)


@pytest.fixture
def shared(desk, laptop):
    """Both machines have q1, with two toggles and two blocks."""
    body = [{"type": "text", "text": text} for text in ("First, measure.", "Then cut it.")]
    desk.make(gates=[toggle("design"), toggle("docs")], body=body)
    converge(desk, laptop)
