"""What a sentence tells the agent, in a form in which two wordings can be compared."""

from typing import NamedTuple

from supervisor.reports.corrections.bans import Ban, ban_in
from supervisor.reports.corrections.cues import Force
from supervisor.reports.corrections.directives import Directive, as_rule, directives_in
from supervisor.reports.corrections.terms import VAGUE_TERMS, stem_of, terms_of
from supervisor.reports.corrections.themes import Theme, themes_in

# The share of two clauses' terms that both must have. The less plainly they correct, the more it takes.
_FEW_SHARED = 0.3
_HALF_SHARED = 0.5
_MOST_SHARED = 0.6
# The steps of any session. To ask for them again and again corrects nothing.
_ROUTINE_TERMS = VAGUE_TERMS | {stem_of(word) for word in ("commit", "push", "pr", "branch", "merge", "test", "plan")}


class Meaning(NamedTuple):
    """What a clause says, in the form in which two are compared."""

    terms: frozenset[str]
    forbids: bool
    force: Force
    line: str  # As a rule would word it. Empty if it does not lend itself to that.
    ban: Ban | None = None
    theme: Theme | None = None  # With one, the rest says nothing.

    def is_like(self, other: "Meaning") -> bool:
        if self.theme or other.theme:
            return self.theme == other.theme
        if self.forbids != other.forbids:
            return False
        if self.ban and other.ban:
            return not self.ban.subjects.isdisjoint(other.ban.subjects)
        shared = self.terms & other.terms
        weaker, stronger = sorted((self.force, other.force))
        if weaker == Force.RULE and self.terms == other.terms:
            return bool(shared - VAGUE_TERMS) or (self.forbids and len(shared) > 1)
        subjects = shared - (VAGUE_TERMS if weaker == Force.RULE or self.forbids else _ROUTINE_TERMS)
        if not subjects:
            return False

        # With a subject that the other lacks, each is about its own thing: "tests for the cart", "tests for the till".
        both_have_more = all(terms - shared - VAGUE_TERMS for terms in (self.terms, other.terms))
        likeness = len(shared) / len(self.terms | other.terms)
        if both_have_more:
            return len(shared - VAGUE_TERMS) > 1 and likeness >= (_FEW_SHARED if weaker == Force.RULE else _MOST_SHARED)
        if weaker == Force.REQUEST or stronger < Force.RULE:
            return (len(shared) > 1 or likeness == 1) and likeness >= _HALF_SHARED
        return bool(shared - _ROUTINE_TERMS or len(shared) > 1) and likeness >= _FEW_SHARED


def meanings_in(sentence: str, context: str = "") -> list[Meaning]:
    """Return what each clause of a sentence forbids or demands. `context` is the text around it."""
    meanings = [_meaning_of(directive, sentence, context) for directive in directives_in(sentence)]
    for theme in themes_in(sentence):
        meanings.append(Meaning(frozenset(), forbids=False, force=theme.force, line=theme.rule, theme=theme))
    return meanings


def _meaning_of(directive: Directive, sentence: str, context: str) -> Meaning:
    ban = ban_in(directive, sentence, context)
    return Meaning(
        terms_of(directive.matter), forbids=directive.forbids, force=directive.force, line=as_rule(directive), ban=ban
    )
