"""Telling whether a build tool only replayed the results of an earlier run, which say nothing of a newer edit."""

import re

from supervisor.runners.registry import ECOSYSTEMS

_CACHES = [cache for ecosystem in ECOSYSTEMS for cache in ecosystem.caches]


def shows_a_replay(text: str, runner: str | None) -> bool:
    """Whether some task came from a cache and none is seen to run. `runner` is None where it may be any."""
    caches = [cache for cache in _CACHES if runner in (None, cache.runner)]
    return any(
        re.search(cache.replayed, text, re.MULTILINE) and not re.search(cache.ran, text, re.MULTILINE)
        for cache in caches
    )
