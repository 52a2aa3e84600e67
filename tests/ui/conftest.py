import pytest

from tests.ui.rig import Board


@pytest.fixture
def board(home):
    """The board of `home`, whose daemon is running."""
    home.cli("start")
    with Board(home) as board:
        yield board
