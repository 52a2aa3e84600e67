"""Showing a long list a few items at a time."""

import pytest

from supervisor.reports.excerpts import backwards, forwards


@pytest.mark.parametrize("count", [0, 1, 3, 7])
def test_excerpts_cover_their_list_once(count):
    items = list(range(count))
    for take, expected in ((forwards, items), (backwards, items[::-1])):
        excerpts = [take(items, None, 3)]
        while excerpts[-1].following:
            excerpts.append(take(items, excerpts[-1].following, 3))
        assert [item for excerpt in excerpts for item in excerpt.items] == expected
        assert [excerpt.previous for excerpt in excerpts] == [None, *(excerpt.first for excerpt in excerpts[:-1])]
        assert take(items, 99, 3).items[:1] == items[-1:]
