"""Facets whose bodies say nearly the same."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from supervisor.clients.facet import Facet
from supervisor.harness.layers import INLINED

PHRASE = 3  # Words.
FEWEST_PHRASES = 6
MOST_HOLDERS = 50  # A phrase that more files have is boilerplate.


def twins(
    facets: Sequence[Facet], likeness: float = 0.7, of_smaller: bool = False
) -> Iterator[tuple[Facet, Facet, float]]:
    """Pairs that one session can meet, with the share of their phrases that both have, or of the smaller's."""
    texts = [facet for facet in facets if not facet.is_entry]
    phrases = [phrases_of(INLINED.sub("", facet.document.body)) for facet in texts]
    holders: dict[int, list[int]] = defaultdict(list)
    for index, own in enumerate(phrases):
        shared = Counter(other for phrase in own for other in holders[phrase][:MOST_HOLDERS])
        for other, both in shared.items():
            sizes = (len(own), len(phrases[other]))
            is_substantial = of_smaller and min(sizes) >= 3 * FEWEST_PHRASES
            first, second, share = (
                texts[other],
                texts[index],
                both / (min(sizes) if is_substantial else sum(sizes) - both),
            )
            if share >= likeness and both >= FEWEST_PHRASES and can_meet(first, second):
                yield first, second, share
        for phrase in own:
            holders[phrase].append(index)


def phrases_of(text: str) -> set[int]:
    words = re.findall(r"\w+", text.lower())
    return set(map(hash, zip(*(words[start:] for start in range(PHRASE)), strict=False)))


def can_meet(first: Facet, second: Facet) -> bool:
    apart = first.project and second.project and first.project != second.project
    return not apart and first.client == second.client and os.path.realpath(first.path) != os.path.realpath(second.path)
