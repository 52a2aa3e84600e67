"""How long a hook's looks may take, given what its shim has spent."""

import re
from types import SimpleNamespace

import pytest

from supervisor.pipeline import deadline
from supervisor.pipeline.deadline import deadline_of_hook
from tests.rig import CHECKOUT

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


@pytest.mark.parametrize("name", ["USUAL_WAIT", "LONG_WAIT"])
def test_both_shims_wait_as_long_as_the_deadline_assumes(name):
    [milliseconds_in_c] = re.findall(rf"{name}_MS = (\d+)", (CHECKOUT / "hooks/shim.c").read_text())
    [seconds_in_python] = re.findall(rf"{name} = ([\d.]+)", (CHECKOUT / "hooks/recovery.py").read_text())
    assert int(milliseconds_in_c) / 1000 == float(seconds_in_python) == getattr(deadline, name)
