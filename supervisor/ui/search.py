"""Finding sessions by words and by filters."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from supervisor.reports.overviews.overview import Overview
from supervisor.reports.period import SECONDS_PER_DAY
from supervisor.ui.conditions import FINDINGS, STATES
from supervisor.ui.rendering import client_title, project_name
from supervisor.ui.search_index import SessionTexts

_TERM = re.compile(r'["“”]([^"“”]*)["“”]?|(\S+)')  # A phrase in quotes, whose end may be still to come, or a word.
_MAX_TERMS = 12
_CHARACTERS_BEFORE_MATCH = 30
_SNIPPET_LENGTH = 200
_NO_TEXTS = SessionTexts()


class TextPart(NamedTuple):
    """A part of a text, which is either a match or lies between matches."""

    text: str
    is_match: bool


class Snippet(NamedTuple):
    """Where a session has a word that its row would not show."""

    source: str  # "You typed" or "Changed".
    text: str


@dataclass(frozen=True)
class Search:
    """What the user looks for. A session must have every term, and pass every filter that is not empty."""

    text: str = ""
    state: str = ""  # A key of `STATES`.
    finding: str = ""  # A key of `FINDINGS`.
    project: str = ""
    client: str = ""
    days: int = 0

    @cached_property
    def terms(self) -> list[str]:
        typed = (" ".join((phrase or word).split()) for phrase, word in _TERM.findall(self.text))
        return [term for term in typed if term][:_MAX_TERMS]

    def among(self, overviews: Iterable[Overview], texts: Mapping[str, SessionTexts], now: float) -> list[Overview]:
        """Return those that match, in the same order."""
        found = list(overviews)
        if self.project:
            found = [overview for overview in found if overview.project == self.project]
        if self.client:
            found = [overview for overview in found if overview.client == self.client]
        if self.days:
            found = [overview for overview in found if overview.active >= now - self.days * SECONDS_PER_DAY]
        if self.state:
            found = list(filter(STATES[self.state].holds, found))
        if self.finding:
            found = list(filter(FINDINGS[self.finding].holds, found))
        for term in map(str.casefold, self.terms):
            found = [overview for overview in found if _has_term(overview, texts.get(overview.id, _NO_TEXTS), term)]
        return found

    def snippet(self, overview: Overview, texts: Mapping[str, SessionTexts]) -> Snippet | None:
        """Show the first term that is neither in a session's title nor in the rest of its row."""
        own = texts.get(overview.id, _NO_TEXTS)
        for term in self.terms:
            if term.casefold() in _row_text(overview):
                continue
            if passage := _passage_with(term, own.prompts):
                return Snippet("You typed", passage)
            short_paths = [path.partition(f"/{project_name(overview.project)}/")[2] or path for path in own.paths]
            if passage := _passage_with(term, [*short_paths, *own.paths]):
                return Snippet("Changed", passage)
        return None

    def parts_of(self, text: str) -> list[TextPart]:
        """Split a text so that the matches can be marked."""
        if not self.terms:
            return [TextPart(text, is_match=False)]
        longest_first = sorted(self.terms, key=len, reverse=True)
        parts = re.split(f"({'|'.join(map(re.escape, longest_first))})", text, flags=re.IGNORECASE)
        return [TextPart(part, is_match=index % 2 == 1) for index, part in enumerate(parts) if part]


def _has_term(overview: Overview, texts: SessionTexts, term: str) -> bool:
    return term in texts.folded or overview.id.startswith(term) or term in _row_text(overview)


def _row_text(overview: Overview) -> str:
    where = (project_name(overview.project), overview.branch or "", client_title(overview.client))
    return "\n".join((overview.title, overview.doing, *where, *overview.failing)).casefold()


def _passage_with(term: str, texts: Sequence[str]) -> str:
    folded_term = term.casefold()
    for text in texts:
        at = text.casefold().find(folded_term)
        if at < 0:
            continue
        if at <= _CHARACTERS_BEFORE_MATCH:
            return text[:_SNIPPET_LENGTH]
        start = at - _CHARACTERS_BEFORE_MATCH
        start = text.find(" ", start, at) + 1 or start  # At a word's beginning, where there is one.
        return f"…{text[start : start + _SNIPPET_LENGTH]}"
    return ""
