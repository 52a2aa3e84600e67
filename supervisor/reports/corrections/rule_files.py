"""Reading what the user's own rules and instruction files tell agents, and since when."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from supervisor.clients.facet import Facet
from supervisor.files.markdown import Document
from supervisor.observe.git import enclosing_repository
from supervisor.observe.git_process import GitError, run_git
from supervisor.reports.corrections.bans import Ban
from supervisor.reports.corrections.cues import Force
from supervisor.reports.corrections.meanings import Meaning, meanings_in
from supervisor.reports.corrections.own_words import sentences_in
from supervisor.reports.corrections.terms import VAGUE_TERMS, terms_of
from supervisor.reports.corrections.themes import Theme, themes_in

_MAX_PARAGRAPH = 2000
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_HEADING = re.compile(r"\s*#{1,6}\s+")
_EMPHASIS = re.compile(r"(`[^`]*`)|\*\*|__|(?<!\S)[*_](?=\w)|(?<=\w)[*_](?![\w./*])")
# A line or a heading that forbids each item of the list below it: "Never run:", "## Don'ts".
_FORBIDS_A_LIST = re.compile(
    r"\W*(?:you (?:must|should) )?(?:never|not|do not|don'?ts?|forbidden|prohibited|what not to do)"
    r"(?: (?P<verb>run|use|edit|modify|touch|commit|delete)| do)?"
    r"(?: (?:any of )?(?:these|this|the following))?(?: commands| files| actions| operations)?"
    r"(?P<condition> (?:without|unless) .*?)?\W*$",
    re.IGNORECASE,
)
_MAY_FORBID = re.compile(
    r"n'?t\b|\b(?:not?|never|stop|avoid|instead|rather|forbidden|prohibited|banned|off|leave)\b", re.I
)
_STARTS_WITH_A_CUE = re.compile(r"\W*(?:never|do not|don'?t|no|avoid|always)\b", re.IGNORECASE)
_END_OF_A_NAME = re.compile(r"\s+[-\u2014\u2013(].*|:\s.*|\.?\s*$")


@dataclass(frozen=True)
class RuleLine:
    """One sentence of a rule or an instruction file."""

    facet: Facet
    line: int  # Where its paragraph or item begins.
    text: str
    paragraph: str

    @property
    def path(self) -> str:
        return self.facet.path

    @cached_property
    def meanings(self) -> list[Meaning]:
        return meanings_in(self.text, self.paragraph)

    @property
    def bans(self) -> list[Ban]:
        """A scoped rule holds only for some of the work, which a guard cannot tell. So its guards only ask."""
        if not _MAY_FORBID.search(self.text):
            return []
        bans = [meaning.ban for meaning in self.meanings if meaning.ban and meaning.force >= Force.REMINDER]
        if self.facet.delivery == "scoped":
            return [ban.only_asking() for ban in bans]
        return bans

    def may_be_about(self, terms: frozenset[str], theme: Theme | None) -> bool:
        """A quick test, which spares most lines of a large harness the parsing."""
        return not self._terms.isdisjoint(terms - VAGUE_TERMS or terms) or (theme is not None and theme in self._themes)

    @cached_property
    def _terms(self) -> frozenset[str]:
        return terms_of(self.text)

    @cached_property
    def _themes(self) -> list[Theme]:
        return themes_in(self.text)

    def written_at(self) -> float:
        """The earliest time at which it is known to have stood there: by git, or else by the file's last change."""
        real_path = os.path.realpath(self.path)
        tree = enclosing_repository(real_path)
        if not tree:
            return self.facet.date
        as_written = self.facet.document.text.split("\n")[self.line - 1].strip()
        search = ("log", "-1", "--no-textconv", "--no-show-signature", "--format=%at", f"-S{as_written}", "--")
        try:
            (committed,) = run_git(tree, *search, f":(literal){os.path.relpath(real_path, tree)}")
        except (GitError, ValueError):  # The latter for a line that no argument can hold.
            return self.facet.date
        if not committed.isdigit():
            return self.facet.date
        return min(float(committed), self.facet.date)


def rule_lines(facets: Sequence[Facet]) -> list[RuleLine]:
    """Return the sentences of the rules and instruction files that reach agents. A plugin's are not the user's own."""
    lines = []
    for facet in facets:
        if facet.kind in ("instructions", "rule") and not facet.plugin and not facet.unreachable:
            for number, paragraph in _statements_in(facet.document):
                lines += [RuleLine(facet, number, sentence, paragraph) for sentence in sentences_in(paragraph)]
    return lines


def _statements_in(document: Document) -> Iterator[tuple[int, str]]:
    """Yield each paragraph and item. One in a list of forbidden things gets its "Never" with it."""
    lead = None
    for number, raw in _paragraphs_in(document):
        text = _EMPHASIS.sub(lambda match: match[1] or "", raw[:_MAX_PARAGRAPH])
        item = _ITEM.match(text)
        if item is None:
            text = _HEADING.sub("", text, count=1).strip()
            lead = _FORBIDS_A_LIST.match(text.replace("\u2019", "'"))
            yield number, text
        elif lead and not _STARTS_WITH_A_CUE.match(text):
            name = _END_OF_A_NAME.sub("", re.sub(r"^[^\w`.]+", "", text[item.end() :]), count=1)
            verb = lead["verb"] or ("use" if name.startswith("`") else "")
            yield number, " ".join(f"Never {verb} {name}{lead['condition'] or ''}.".split())
        else:
            yield number, text


def _paragraphs_in(document: Document) -> Iterator[tuple[int, str]]:
    """Join the lines that were wrapped. A line that begins with a capital may as well be a rule of its own."""
    start = last = 0
    paragraph = ""
    for number, line in document.prose():
        text = line.strip().lstrip("> ")
        is_apart = number > last + 1 or not text or text[0].isupper() or text[0] in "|#*" or _ITEM.match(text)
        if is_apart or paragraph.startswith(("#", "|")) or not paragraph:
            if paragraph:
                yield start, paragraph
            start, paragraph = number, text
        else:
            paragraph += f" {text}"
        last = number
    if paragraph:
        yield start, paragraph
