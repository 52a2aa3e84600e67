"""Finds where a facet calls for an agent, a skill or a command by name.

Most words that look like a name are none, and most texts about agents show made-up ones. So a name counts only where
it is called for in so many words, or listed among real ones, and outside examples.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from supervisor.clients.facet import Facet
from supervisor.files.markdown import Document
from supervisor.harness.examples import Line, body_lines, example_lines
from supervisor.harness.lint.roster import Role, Roster

_MIN_REAL_IN_LIST = 3  # With this many real names in a list, and no more than half as many others, all are names.

_NAME = r"[A-Za-z][\w-]*(?::[\w-]+)*"
_COMPOUND = r"[a-z]\w*(?:[-:]\w+)+"
_VERB = r"\b(?i:use|invoke|spawn|launch|run|call|load|follow|see|dispatch|(?:delegate|hand off)(?: \w+)? to)"
# A name that is set off as one: `review`, **review**, or after "the" also code-review.
_MARKED = rf"(?:(?:the )?(?:`|\*\*)+[/@]?(?P<name>{_NAME})(?:`|\*\*)+|the (?P<bare>{_COMPOUND}))"
_END_OF_NOUN = r"(?![\w'/-]| (?:file|folder|director|definition|pattern|format|type|field|key|team|mode))"

_MAY_CALL = re.compile(r"agent|kill|`/|→| to ")  # It spares most lines the slower patterns below.
# Calls of the client's tools, which are mostly written in code blocks.
_CALLS: tuple[tuple[Role, re.Pattern[str]], ...] = (
    ("agent", re.compile(rf"""\bsubagent_type["'`*]* ?[=:] ?["'`](?P<name>{_NAME})["'`]""")),
    ("agent", re.compile(rf"\bsubagent_type ?[=:] ?(?P<name>{_COMPOUND})(?=[\s,)`]|$)(?<=[a-z])")),
    ("skill", re.compile(rf"""\bSkill\((?:skill ?[=:] ?)?["'](?P<name>{_NAME})["']""")),
)
_ORDERS: tuple[tuple[Role, re.Pattern[str]], ...] = (
    ("agent", re.compile(rf"{_VERB} {_MARKED} (?:sub-?)?agent{_END_OF_NOUN}")),
    ("skill", re.compile(rf"{_VERB} {_MARKED} skill{_END_OF_NOUN}")),
    ("skill", re.compile(rf"\b(?i:run|invoke) (?:the )?`/(?P<name>{_NAME})[ `]")),
    ("skill", re.compile(r"\b(?i:use|using) `/(?P<name>[a-z]+(?:[-_:][a-z]+)+)[ `]")),
)
_HANDOFF = re.compile(rf"(?:→|\b(?i:(?:delegate|hand off|switch) to)) (?:`|\*\*)?(?P<name>{_COMPOUND})(?![\w./-]\w)")
# The name that leads an item of a list or a row of a table: "- `/ship`: releases", "| **planner** | plans |".
_LEADING_NAME = re.compile(
    rf"\s*(?:[-*|]|\d+\.) +(?:(?:`|\*\*)+(?P<slash>/)?(?P<name>{_COMPOUND}|[a-z]\w*)[ `*]|(?P<bare>{_COMPOUND}) +\|)"
)

# A line that forbids a name, allows for its absence, or has a slash for another reason.
_HEDGE = re.compile(
    r"\b(?:never|not|don't|no longer|instead of|if (?:\w+ ){0,3}(?:available|installed|present|exists)|when available"
    r"|optional(?:ly)?|future|planned|deprecated|plugin|install|endpoints?|routes?|urls?|api|bot|comment)\b",
    re.IGNORECASE,
)
_STAND_IN = re.compile(r"(?:^|[-_:])(?:my|your|some|other|example|foo|bar|name|type|x+|specific)(?:$|[-_:])", re.I)
# Words that describe an agent: "the read-only agent", "the built-in skill".
_ADJECTIVE = re.compile(r"^(?:sub|multi|non|per|top|best|most|same|built|third)-|-(?:only|level|side|purpose|\w+ed)$")
# The name of a facet that teaches how to write facets, and so is full of made-up ones.
_ABOUT_FACETS = re.compile(r"(?=.*(?:agent|skill|command|hook|plugin))(?=.*(?:creat|writ|develop|author|build|templ))")


class NameUse(NamedTuple):
    """A place at which a facet calls for another."""

    line: int
    role: Role
    name: str
    is_passing: bool = False  # It is one of a row of pointers, `Styles → css-expert`, which may be mere wishes.


def uses_of_absent_names(facet: Facet, roster: Roster) -> list[NameUse]:
    """The first use of each name that the roster lacks."""
    uses = [use for use in _in_frontmatter(facet) if not roster.has(use.name)]
    if facet.kind == "instructions" or not _ABOUT_FACETS.match(facet.name):
        uses += _absent_in_body(facet.document, roster)
    first_by_name: dict[str, NameUse] = {}
    for use in sorted(uses, key=lambda use: (use.is_passing, use.line)):
        if not _STAND_IN.search(use.name):
            first_by_name.setdefault(use.name, use)
    return sorted(first_by_name.values())


def _absent_in_body(document: Document, roster: Roster) -> list[NameUse]:
    """A name that the text hedges about at any of its uses does not count."""
    lines = body_lines(document)
    uses = [*_in_lists(lines, roster), *(use for line in lines for use in _in_line(line, roster))]
    uses = [use for use in uses if not roster.has(use.name)]
    if not uses:
        return []
    text_by_number = {line.number: line.text for line in lines}
    hedged = {use.name for use in uses if _HEDGE.search(text_by_number[use.line])}
    examples = example_lines(document)
    return [use for use in uses if use.name not in hedged and use.line not in examples]


def _in_frontmatter(facet: Facet) -> Iterator[NameUse]:
    document = facet.document
    if facet.kind == "agent":
        for item in document.values("skills"):
            yield from (NameUse(document.line_of("skills"), "skill", name) for name in re.findall(_NAME, item))
    elif document.value("context") == "fork" and re.fullmatch(_NAME, document.value("agent")):
        yield NameUse(document.line_of("agent"), "agent", document.value("agent"))


def _in_line(line: Line, roster: Roster) -> Iterator[NameUse]:
    if not _MAY_CALL.search(line.text):
        return
    yield from _matches(_CALLS, line)
    if line.is_code:
        return
    yield from _matches(_ORDERS, line)
    for name in _HANDOFF.findall(line.text):
        if roster.is_of_a_family(name):
            yield NameUse(line.number, "agent", name, is_passing=True)


def _matches(patterns: Sequence[tuple[Role, re.Pattern[str]]], line: Line) -> Iterator[NameUse]:
    for role, pattern in patterns:
        for match in pattern.finditer(line.text):
            if match["name"]:
                yield NameUse(line.number, role, match["name"])
            elif not _ADJECTIVE.search(match["bare"]):
                yield NameUse(line.number, role, match["bare"])


def _in_lists(lines: Sequence[Line], roster: Roster) -> Iterator[NameUse]:
    """Yield the items of each list that is mostly of the harness's agents, or of its slash commands."""
    items = [(line.number, match) for line in lines if not line.is_code and (match := _LEADING_NAME.match(line.text))]
    # In a run of consecutive lines, the number less the position stays the same.
    for _, run in groupby(enumerate(items), key=lambda pair: pair[1][0] - pair[0]):
        uses = [
            NameUse(number, "skill" if match["slash"] else "agent", match["name"] or match["bare"])
            for _, (number, match) in run
        ]
        real = sum(roster.has_own(use.role, use.name) for use in uses)
        if real >= _MIN_REAL_IN_LIST and len(uses) - real <= real / 2:
            yield from uses
