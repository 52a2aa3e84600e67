"""Finds where a facet calls for an agent, a skill or a command by name.

Most words that look like a name are none, and most texts about agents show made-up ones. So a name counts only where
it is called for in so many words, or listed among real ones, and outside examples.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from supervisor.clients.facet import Facet
from supervisor.harness.examples import BodyLine, body_lines, example_lines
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
# The head of a table's column of names, and a cell that is one name, set off as such.
_COLUMN_OF_NAMES = re.compile(r"\**(?:sub-?)?(?P<role>agent|skill)s?\**", re.IGNORECASE)
_NAME_IN_CELL = re.compile(rf"(?:`|\*\*)+/?(?P<name>{_NAME})(?:`|\*\*)+")
_FURTHER_READING = re.compile(r"#+ \W*(?:related|similar|see also|further)\b", re.IGNORECASE)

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
    is_passing: bool = False  # It is a mere pointer, as in `Styles → css-expert` or under "See also".
    is_call: bool = False  # The client is given it as it stands, so a skill will not do for an agent.

    def is_met_by(self, roster: Roster) -> bool:
        if self.is_call:
            return roster.has_in_role(self.role, self.name)
        return roster.has(self.name)


def uses_of_absent_names(facet: Facet, roster: Roster) -> list[NameUse]:
    """The first use of each name that the roster lacks."""
    uses = [use for use in _in_frontmatter(facet) if not use.is_met_by(roster)]
    if facet.kind == "instructions" or not _ABOUT_FACETS.match(facet.name):
        uses += _absent_in_body(facet, roster)
    first_by_name: dict[str, NameUse] = {}
    for use in sorted(uses, key=lambda use: (use.is_passing, use.line)):
        if not _STAND_IN.search(use.name):
            first_by_name.setdefault(use.name, use)
    return sorted(first_by_name.values())


def _absent_in_body(facet: Facet, roster: Roster) -> list[NameUse]:
    """A name that the text hedges about at any of its uses does not count."""
    document = facet.document
    lines = body_lines(document)
    uses = [*_in_lists(lines, roster), *(use for line in lines for use in _in_line(line, roster))]
    if facet.kind in ("instructions", "rule"):  # A skill's table may as well show some other system.
        uses += _in_tables(lines)
    uses = [use for use in uses if not use.is_met_by(roster)]
    if not uses:
        return []
    text_by_number = {line.number: line.text for line in lines}
    hedged = {use.name for use in uses if _HEDGE.search(text_by_number[use.line])}
    examples = example_lines(document)
    uses = [use for use in uses if use.name not in hedged and use.line not in examples]
    further_reading = _further_reading(lines)
    return [use._replace(is_passing=use.is_passing or use.line in further_reading) for use in uses]


def _further_reading(lines: Sequence[BodyLine]) -> set[int]:
    """The numbers of the lines below a heading such as "Related skills". Nothing waits on what they name."""
    numbers = set()
    is_within = False
    for line in lines:
        if not line.is_code and line.text.startswith("#"):
            is_within = _FURTHER_READING.match(line.text) is not None
        if is_within:
            numbers.add(line.number)
    return numbers


def _in_frontmatter(facet: Facet) -> Iterator[NameUse]:
    document = facet.document
    if facet.kind == "agent":
        for item in document.values("skills"):
            for name in re.findall(_NAME, item):
                yield NameUse(document.line_of("skills"), "skill", name, is_call=True)
    elif document.value("context") == "fork" and re.fullmatch(_NAME, document.value("agent")):
        yield NameUse(document.line_of("agent"), "agent", document.value("agent"), is_call=True)


def _in_line(line: BodyLine, roster: Roster) -> Iterator[NameUse]:
    if not _MAY_CALL.search(line.text):
        return
    yield from (use._replace(is_call=True) for use in _matches(_CALLS, line))
    if line.is_code:
        return
    yield from _matches(_ORDERS, line)
    for name in _HANDOFF.findall(line.text):
        if roster.is_of_a_family(name):
            yield NameUse(line.number, "agent", name, is_passing=True)


def _matches(patterns: Sequence[tuple[Role, re.Pattern[str]]], line: BodyLine) -> Iterator[NameUse]:
    for role, pattern in patterns:
        for match in pattern.finditer(line.text):
            if match["name"]:
                yield NameUse(line.number, role, match["name"])
            elif not _ADJECTIVE.search(match["bare"]):
                yield NameUse(line.number, role, match["bare"])


def _in_lists(lines: Sequence[BodyLine], roster: Roster) -> Iterator[NameUse]:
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


def _in_tables(lines: Sequence[BodyLine]) -> Iterator[NameUse]:
    """Yield the names in each column that is headed "Skill" or "Agent"."""
    heads: list[re.Match[str] | None] = []
    for line in lines:
        if line.is_code or not line.text.lstrip().startswith("|"):
            heads = []
            continue
        cells = [cell.strip() for cell in line.text.split("|")]
        if not heads:
            heads = [_COLUMN_OF_NAMES.fullmatch(cell) for cell in cells]
            continue
        for head, cell in zip(heads, cells, strict=False):
            if head and (match := _NAME_IN_CELL.fullmatch(cell)):
                role: Role = "agent" if head["role"].lower() == "agent" else "skill"
                yield NameUse(line.number, role, match["name"])
