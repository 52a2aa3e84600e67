"""Finds which facets refer to which, by name or by path.

In doubt it finds a reference, since a missed one gets something pruned that is still needed.
"""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from supervisor.clients.facet import Facet
from supervisor.text.paths import absolute

_KINDS_CALLED_BY_NAME = ("skill", "command", "agent", "mcp", "contract")
_KEYS_THAT_NAME_FACETS = ("skills", "agent", "contract")

# The path of a page or of a skill's folder, such as `../rules/testing.md` or `skills/deploy`.
_PATH = re.compile(r"(?<![\w./~-])[\w./~-]*(?:\.md\b|skills/[\w-]+)")

# The ways in which a text names a facet. Each has one group, for the name.
_NAME_FORMS = (
    r"`/?([\w:-]+)`",  # `review`
    r"\*\*/?([\w:-]+)\*\*",  # **review**
    r"(?<![\w/.<~])/([\w:-]+)(?![\w/])",  # /review, but not a part of a path or a closing tag
    r"(?<![\w-])([\w:-]+) (?:skill|(?:sub)?agent|command)\b",  # the review skill
    r"(?:subagent_type|skill|agent)\W{1,4}([\w:-]+)",  # agent: "review"
    r"mcp__([\w-]+?)__",  # mcp__tracker__search
    r"(?<![\w/-])(\w+(?:[-:]\w+)+)",  # code-review, which is unlikely to be an ordinary word
)
_NAME = re.compile("|".join(_NAME_FORMS))


def referrers(facets: Sequence[Facet]) -> dict[Facet, list[Facet]]:
    """For each facet that others refer to, those others."""
    facets_by_name: dict[str, list[Facet]] = defaultdict(list)
    for facet in facets:
        for name in _names_of(facet):
            facets_by_name[name].append(facet)

    referrers_by_target: dict[Facet, list[Facet]] = defaultdict(list)
    for referrer in facets:
        targets: set[Facet] = set()
        for name in _names_mentioned_by(referrer):
            targets.update(facets_by_name.get(name, ()))
        for target in targets:
            if target is not referrer and _can_reach(referrer, target):
                referrers_by_target[target].append(referrer)
    return referrers_by_target


def _names_of(facet: Facet) -> set[str]:
    """The names and paths by which others may refer to a facet."""
    names: set[str] = set()
    if facet.kind in _KINDS_CALLED_BY_NAME:
        names.update([facet.name, *facet.aliases])
    if not facet.is_entry:
        names.update([facet.path, os.path.realpath(facet.path), _short_path(facet.path), _short_path(facet.root)])
    return names


def _names_mentioned_by(facet: Facet) -> set[str]:
    """Whatever in a facet's text could be the name or the path of another."""
    document = facet.document
    names: set[str] = set()
    for key in _KEYS_THAT_NAME_FACETS:
        names.update(document.values(key))
    for groups in _NAME.findall(document.text):
        names.update(name for name in groups if name)
    for path in set(_PATH.findall(document.text)):
        names.add(_short_path(path))
        names.add(absolute(path, os.path.dirname(facet.path), str(Path.home())))
    return names


def _short_path(path: str) -> str:
    """The last two parts of a path, such as `rules/testing.md`. They are the same wherever a path starts from."""
    return "/".join(path.split("/")[-2:])


def _can_reach(referrer: Facet, target: Facet) -> bool:
    """Whether a session that has the referrer can also have the target. An empty client or project means any."""
    if target.client and target.client != referrer.client:
        return False
    return not target.project or not referrer.project or target.project == referrer.project
