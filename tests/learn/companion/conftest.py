import pytest

from garnish_tui.learn.companion.server import Companion


@pytest.fixture
def companion():
    companion = Companion()
    companion.start()
    yield companion
    companion.close()
