"""Finds which facets refer to which, by name or by path, in their own text or in the files behind them.

In doubt it finds a reference, since a missed one gets something pruned that is still needed.

A reference is a mention or a need. An agent that follows a mention invokes the facet, which the log counts as a use. A
need leaves no such trace: a hook reads the file, an agent preloads the skill, a link leads to it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from supervisor.clients.facet import Facet
from supervisor.harness.supporting_files import HookFiles, supporting_texts
from supervisor.text.paths import absolute, upwards

_KINDS_CALLED_BY_NAME = ("skill", "command", "agent", "mcp", "contract")
_KEYS_THAT_NAME_FACETS = ("skills", "agent", "contract")

# The path of a page or of a skill's folder, such as `../rules/testing.md` or `skills/deploy`.
_PATH = re.compile(r"(?<![\w./~-])[\w./~-]*(?:\.md\b|skills/[\w-]+)")
# The folder in the path of a skill's further file, such as `skills/deploy/run.sh` or `../deploy/run.sh`.
_INTO_SKILL = re.compile(r"(?:skills|\.\.)/[\w-][\w.-]*(?=/(?!SKILL\.md)\w)")

# The ways in which a text names a facet. Each has one group, for the name.
_NAME_FORMS = (
    r"`/?([\w:-]+)`",  # `review`
    r"\*\*/?([\w:-]+)\*\*",  # **review**
    r"(?<![\w/.<~])/([\w:-]+)(?![\w/])",  # /review, but not a part of a path or a closing tag
    r"(?<![\w-])([\w:-]+) (?:skill|(?:sub)?agent|command)\b",  # the review skill
    r"(?:subagent_type|[sS]kill|[aA]gent)\W{1,4}([\w:-]+)",  # agent: "review"
    r"mcp__([\w-]+?)__",  # mcp__tracker__search
    r"(?<![\w/-])(\w+(?:[-:]\w+)+)",  # code-review, which is unlikely to be an ordinary word
)
_NAME = re.compile("|".join(_NAME_FORMS))
# The further ways in which a hook's script or data does.
_QUOTED = re.compile(r"(?<=[\"'])/?([\w:-]+)(?=\\?[\"'])")  # "review"
_ASSIGNED = re.compile(r"\w=([\w:-]+)")  # SKILL=review
_SHELL_LIST = re.compile(r"(?:\bfor \w+ in |=[(\"])([\w: -]+)")  # for skill in review deploy
_WORD = re.compile(r"[\w-]+(?::[\w-]+)*")
_DATA_WITHOUT_QUOTES = (".yaml", ".yml", ".toml", ".txt", ".list", ".conf", ".cfg", ".ini", ".csv", ".tsv")


class Reference(NamedTuple):
    """One file's reference to a facet."""

    referrer: Facet
    path: str  # Of that file: the referrer's own, or one that is behind it.
    is_need: bool


class _Named(NamedTuple):
    """Whatever in one file could be the name or the path of a facet."""

    mentions: set[str]
    needs: set[str]


def referrers(facets: Sequence[Facet]) -> dict[Facet, list[Facet]]:
    """For each facet that others refer to in their own text, those others."""
    index = _Index(facets)
    referrers_by_target: dict[Facet, list[Facet]] = defaultdict(list)
    for referrer in facets:
        for target in index.targets(referrer, _named_by_facet(referrer)):
            referrers_by_target[target].append(referrer)
    return referrers_by_target


def references(
    facets: Sequence[Facet], *, callers: Sequence[Facet] = (), in_use: Collection[Facet] = ()
) -> dict[Facet, list[Reference]]:
    """For each facet, the references to it from the others and from `callers`.

    A skill's further files are read only if it is `in_use`.
    """
    index = _Index(facets)
    hook_files = HookFiles({facet.path for facet in facets})
    named_by_hook_file: dict[str, _Named] = {}
    references_by_target: dict[Facet, list[Reference]] = defaultdict(list)
    for referrer in (*facets, *callers):
        named_by_path = {referrer.path: _named_by_facet(referrer)}
        if referrer.kind == "hook":
            for path, text in hook_files.texts_of(referrer).items():
                if path not in named_by_hook_file:
                    named_by_hook_file[path] = _named_by_hook(text, path)
                named_by_path[path] = named_by_hook_file[path]
        elif referrer.kind == "skill" and referrer in in_use:
            named_by_path |= {path: _named_in(text, path) for path, text in supporting_texts(referrer).items()}
        for path, named in named_by_path.items():
            needs = named.needs | _places_of(path)
            for target, is_need in index.targets(referrer, _Named(named.mentions, needs)).items():
                references_by_target[target].append(Reference(referrer, path, is_need))
        for target in index.holding(referrer):
            references_by_target[target].append(Reference(referrer, referrer.path, is_need=True))
    return references_by_target


class _Index:
    """Finds facets by the names and paths that others may use for them."""

    def __init__(self, facets: Sequence[Facet]) -> None:
        self._by_name: dict[str, list[Facet]] = defaultdict(list)
        self._by_place: dict[str, list[Facet]] = defaultdict(list)
        for facet in facets:
            for name in _names_of(facet):
                self._by_name[name].append(facet)
            if not facet.is_entry:
                self._by_place[place_of(facet.root)].append(facet)

    def targets(self, referrer: Facet, named: _Named) -> dict[Facet, bool]:
        """The facets that a referrer names, each with whether it needs it."""
        is_needed = {}
        for names, is_need in ((named.mentions, False), (named.needs, True)):
            for name in sorted(self._by_name.keys() & names):
                for target in self._by_name[name]:
                    if target is not referrer and _can_reach(referrer, target):
                        is_needed[target] = is_need
        return is_needed

    def holding(self, facet: Facet) -> Iterator[Facet]:
        """Yield the facets that would take this one's file with them, in any project or client: it links into them."""
        for path in (facet.path, *facet.scripts):
            for place in upwards(os.path.realpath(path)):
                yield from (holder for holder in self._by_place.get(place, ()) if holder is not facet)


def place_of(path: str) -> str:
    """Where a file, folder or link really lies. Unlike its real path, that of a link is the link's own."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)


def _names_of(facet: Facet) -> set[str]:
    """The names and paths by which others may refer to a facet."""
    names: set[str] = set()
    if facet.kind in _KINDS_CALLED_BY_NAME:
        names.update([facet.name, *facet.aliases])
    if not facet.is_entry:
        names.update([facet.path, facet.root, os.path.realpath(facet.path)])
        names.update([_short_path(facet.path), _short_path(facet.root), _file_key(facet.root)])
    return names


def _named_by_facet(facet: Facet) -> _Named:
    read_names = _named_by_hook if facet.kind == "hook" else _named_in
    named = read_names(facet.document.text, facet.path)
    for key in _KEYS_THAT_NAME_FACETS:
        named.needs.update(facet.document.values(key))
    if "@" in facet.document.body:
        for _, imported in facet.document.imports():
            named.needs.update(_spellings(imported, facet.path))
    return named


def _named_in(text: str, path: str) -> _Named:
    mentions = _names_in(text)
    for written in set(_PATH.findall(text)):
        mentions.update(_spellings(written, path))
    return _Named(mentions, needs=_skills_reached_into(text, path))


def _named_by_hook(text: str, path: str) -> _Named:
    """What a hook's command, script or data names. A program opens the paths that it has, so those are needs."""
    mentions = _names_in(text).union(_QUOTED.findall(text), _ASSIGNED.findall(text))
    for words in _SHELL_LIST.findall(text):
        mentions.update(words.split())
    if path.endswith(_DATA_WITHOUT_QUOTES):
        mentions.update(_WORD.findall(text))
    needs = _skills_reached_into(text, path)
    for written in set(_PATH.findall(text)):
        needs.update(_spellings(written, path))
        if written.count("/") <= 1:  # Its folder is in a variable, or is joined on.
            needs.add(_file_key(written))
    return _Named(mentions, needs)


def _names_in(text: str) -> set[str]:
    return {name.rstrip(":") for groups in _NAME.findall(text) for name in groups if name}


def _skills_reached_into(text: str, path: str) -> set[str]:
    return {spelling for written in set(_INTO_SKILL.findall(text)) for spelling in _spellings(written, path)}


def _spellings(written: str, holder: str) -> tuple[str, str]:
    """The forms in which to look up a path that the file `holder` has."""
    return _short_path(written), absolute(written, os.path.dirname(holder), str(Path.home()))


def _places_of(path: str) -> set[str]:
    """The folders that a file lies in. Whoever needs the file needs the skill that is one of these."""
    return set(upwards(os.path.dirname(path)))


def _file_key(path: str) -> str:
    """The last part of a path, in a form that is no facet's name."""
    return f"*/{os.path.basename(path)}"


def _short_path(path: str) -> str:
    """The last two parts of a path, such as `rules/testing.md`. They are the same wherever a path starts from."""
    return "/".join(path.split("/")[-2:])


def _can_reach(referrer: Facet, target: Facet) -> bool:
    """Whether a session that has the referrer can also have the target. An empty client or project means any."""
    if not referrer.shares_a_client_with(target):
        return False
    return not target.project or not referrer.project or target.project == referrer.project
