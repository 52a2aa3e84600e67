"""Which facets lean on which. In doubt it finds a reference, since a missed one gets something pruned."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from supervisor.clients.facet import Facet
from supervisor.text.paths import absolute

NAMING_KEYS = ("skills", "agent", "contract")
PATH = re.compile(r"(?<![\w./~-])[\w./~-]*(?:\.md\b|skills/[\w-]+)")
NAME = re.compile(
    r"`/?([\w:-]+)`|\*\*/?([\w:-]+)\*\*|(?<![\w/.<~])/([\w:-]+)(?![\w/])"
    r"|(?<![\w-])([\w:-]+) (?:skill|(?:sub)?agent|command)\b"
    r"|(?:subagent_type|skill|agent)\W{1,4}([\w:-]+)|mcp__([\w-]+?)__|(?<![\w/-])(\w+(?:[-:]\w+)+)"
)


def referrers(facets: Sequence[Facet]) -> dict[Facet, list[Facet]]:
    """For each facet, the others that name it."""
    by_word: dict[str, list[Facet]] = defaultdict(list)
    for facet in facets:
        is_callable = facet.kind in ("skill", "command", "agent", "mcp", "contract")
        words = {facet.name, *facet.aliases} if is_callable else set()
        if not facet.is_entry:
            words |= {facet.path, os.path.realpath(facet.path), ending(facet.path), ending(facet.root)}
        for word in words:
            by_word[word].append(facet)
    found: dict[Facet, list[Facet]] = defaultdict(list)
    for facet in facets:
        for other in {other for word in set(words_in(facet)) for other in by_word.get(word, ())}:
            if (
                other is not facet
                and other.client in ("", facet.client)
                and (other.project == facet.project or "" in (other.project, facet.project))
            ):
                found[other].append(facet)
    return found


def ending(path: str) -> str:
    return "/".join(path.split("/")[-2:])


def words_in(facet: Facet) -> Iterator[str]:
    document = facet.document
    yield from (name for key in NAMING_KEYS for name in document.values(key))
    yield from (name for groups in NAME.findall(document.text) for name in groups if name)
    for path in set(PATH.findall(document.text)):
        yield from (ending(path), absolute(path, os.path.dirname(facet.path), str(Path.home())))
