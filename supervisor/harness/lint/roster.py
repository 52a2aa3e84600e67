"""The agents, skills and commands that a session can call by name."""

import difflib
import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from supervisor.clients.claude.built_ins import BUILT_IN
from supervisor.clients.facet import Facet

Role = Literal["agent", "skill"]  # A command counts as a skill, since the client calls both alike.

_ROLE_BY_KIND: dict[str, Role] = {"agent": "agent", "skill": "skill", "command": "skill"}
_MIN_FAMILY = 3  # With this many agents named `…-expert`, another such word is an agent's name too.
_MIN_LIKENESS = 0.88  # For a name to pass as a slip of the pen.


class Roster:
    """The names of some facets and the client's own, taken as loosely as it takes them: `my_agent` is `My Agent`."""

    def __init__(self, facets: Sequence[Facet]) -> None:
        self._names: dict[Role, list[str]] = {"agent": [], "skill": []}
        self._spellings: dict[Role, set[str]] = {"agent": set(), "skill": set()}
        for facet in facets:
            if role := _ROLE_BY_KIND.get(facet.kind):
                file_name = os.path.basename(facet.root).removesuffix(".md")
                self._names[role].append(facet.name)
                self._spellings[role].update(_loosely(name) for name in (facet.name, *facet.aliases, file_name))
        built_in = {_loosely(name) for name in BUILT_IN["agent"] | BUILT_IN["skill"]}
        self._all_spellings = built_in.union(*self._spellings.values())
        self._namespaces = {name.partition(":")[0] for names in self._names.values() for name in names if ":" in name}
        endings = Counter(name.rpartition("-")[2] for name in self._names["agent"] if "-" in name)
        self._family_endings = {ending for ending, count in endings.items() if count >= _MIN_FAMILY} - {"agent"}

    def has(self, name: str) -> bool:
        """Whether anything has this name. People say "agent" of a skill, and an agent makes sense of that."""
        return not self._all_spellings.isdisjoint({_loosely(name), _loosely(name.rpartition(":")[2])})

    def has_in_role(self, role: Role, name: str) -> bool:
        """Whether a call of the client's tool for this role would find the name."""
        spellings = {_loosely(each) for each in BUILT_IN[role]} | self._spellings[role]
        return not spellings.isdisjoint({_loosely(name), _loosely(name.rpartition(":")[2])})

    def has_own(self, role: Role, name: str) -> bool:
        """Whether a facet in this role has the name. The client's own do not count."""
        return _loosely(name) in self._spellings[role]

    def is_of_a_family(self, name: str) -> bool:
        return name.rpartition("-")[2] in self._family_endings

    def is_from_unknown_plugin(self, name: str) -> bool:
        return ":" in name and name.partition(":")[0] not in self._namespaces

    def probably_meant(self, role: Role, name: str) -> str:
        """The name that has a word more, as `jest-testing-expert` for `jest-expert`, or is a slip away. Else ""."""
        words = _words(name)
        longer = [
            other for other in self._names[role] if _words(other)[0] == words[0] and set(words) <= set(_words(other))
        ]
        if len(longer) == 1:
            return longer[0]
        return next(iter(difflib.get_close_matches(name, self._names[role], n=1, cutoff=_MIN_LIKENESS)), "")


def _words(name: str) -> list[str]:
    return re.split(r"[\s_:-]", name.lower())


def _loosely(name: str) -> str:
    return "".join(_words(name))
