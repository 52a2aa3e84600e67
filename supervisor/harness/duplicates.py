"""Finds facets whose bodies say nearly the same.

A body is taken as the set of its *phrases*: every three words in a row. Two bodies are alike as far as these overlap.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from supervisor.clients.facet import Facet
from supervisor.harness.inlining import without_inlined_blocks

_MIN_COMMON_PHRASES = 6
_MIN_PHRASES_TO_BE_COPIED = 18  # A shorter text may turn up inside a longer one by chance.
_MAX_FACETS_PER_PHRASE = 50  # A phrase that more files have is boilerplate.


class NearDuplicates(NamedTuple):
    """Two facets with much the same body, in the order in which they were given."""

    first: Facet
    second: Facet
    share: float  # Of their phrases, from 0 to 1.


def find_near_duplicates(
    facets: Sequence[Facet], *, min_share: float = 0.7, share_of_smaller: bool = False
) -> Iterator[NearDuplicates]:
    """The pairs of facets that one session can load, and that have at least `min_share` of their phrases in common.

    With `share_of_smaller`, only the smaller facet's phrases count. That finds a text copied into a longer one.
    """
    phrase_counts: dict[Facet, int] = {}
    facets_by_phrase: dict[int, list[Facet]] = defaultdict(list)
    for facet in facets:
        if facet.is_entry:
            continue
        phrases = _phrases_in(without_inlined_blocks(facet.document.body))
        phrase_counts[facet] = len(phrases)

        earlier_holders = []  # An earlier facet is in here once for each phrase that it has in common with this one.
        for phrase in phrases:
            earlier_holders += facets_by_phrase[phrase][:_MAX_FACETS_PER_PHRASE]
            facets_by_phrase[phrase].append(facet)

        for earlier, common in Counter(earlier_holders).items():
            if common < _MIN_COMMON_PHRASES:
                continue
            smaller_size = min(len(phrases), phrase_counts[earlier])
            if share_of_smaller and smaller_size >= _MIN_PHRASES_TO_BE_COPIED:
                share = common / smaller_size
            else:
                share = common / (len(phrases) + phrase_counts[earlier] - common)
            if share >= min_share and _can_load_together(earlier, facet):
                yield NearDuplicates(earlier, facet, share)


def _phrases_in(text: str) -> set[int]:
    """The hashes of a text's phrases."""
    words = re.findall(r"\w+", text.lower())
    return {hash(phrase) for phrase in zip(words, words[1:], words[2:], strict=False)}


def _can_load_together(first: Facet, second: Facet) -> bool:
    """Whether these are two different files that one session can have."""
    if first.project and second.project and first.project != second.project:
        return False
    return first.client == second.client and os.path.realpath(first.path) != os.path.realpath(second.path)
