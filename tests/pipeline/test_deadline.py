"""How long a hook's looks may take, given what its shim has spent."""

from types import SimpleNamespace

import pytest

from supervisor.pipeline import deadline
from supervisor.pipeline.deadline import deadline_of_hook

A_DAY = 86400


@pytest.mark.parametrize(
    ("spent", "waits_long", "left"),
    [
        (0, False, 2.5),
        (1, False, 1.5),
        (2.9, False, 0.1),
        (2.9, True, 2.5),
        (7, True, 0.5),
        (A_DAY, False, 2.5),
        (-A_DAY, False, 2.5),
    ],
)
def test_the_time_left(monkeypatch, spent, waits_long, left):
    monkeypatch.setattr(deadline, "time", SimpleNamespace(monotonic=lambda: 0))
    assert deadline_of_hook(spent, waits_long=waits_long).seconds_left() == left
