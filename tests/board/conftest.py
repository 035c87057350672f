import pytest

from garnish_tui.board.board import Board


@pytest.fixture
def board(home):
    return Board(home)
