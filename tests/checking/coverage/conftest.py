from functools import partial

import pytest

from tests.checking.coverage.rig import Shop


@pytest.fixture
def shop_with(home):
    """A function that takes a project's committed files, and variables for its checks."""
    return partial(Shop, home)
