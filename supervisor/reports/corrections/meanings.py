"""What a sentence tells the agent, in a form in which two wordings can be compared."""

from typing import NamedTuple

from supervisor.reports.corrections.bans import Ban, ban_in
from supervisor.reports.corrections.cues import Force
from supervisor.reports.corrections.directives import Directive, as_rule, directives_in
from supervisor.reports.corrections.foreign import foreign_orders_in
from supervisor.reports.corrections.terms import VAGUE_TERMS, core_of, stem_of, terms_of
from supervisor.reports.corrections.themes import Theme, themes_in, themes_objected_to

# The share of two clauses' terms that both must have. The less plainly they correct, the more it takes.
_FEW_SHARED = 0.3
_HALF_SHARED = 0.5
_MOST_SHARED = 0.6
# The steps of any session. To ask for them again and again corrects nothing.
_ROUTINE_TERMS = VAGUE_TERMS | {stem_of(word) for word in ("commit", "push", "pr", "branch", "merge", "test", "plan")}
# What these ask for is due when the user says so, however often it follows a task.
_NEXT_STEPS = terms_of("fix build deploy release publish merge pr")
_DELETE = stem_of("delete")


class Meaning(NamedTuple):
    """What a clause says, in the form in which two are compared."""

    terms: frozenset[str]
    forbids: bool
    force: Force
    line: str  # As a rule would word it. Empty if it does not lend itself to that.
    ban: Ban | None = None
    theme: Theme | None = None  # With one, the rest says nothing.
    core: frozenset[str] = frozenset()  # Those of its terms that say what it is about.
    is_verbatim: bool = False  # It is not in English, so only the same words say the same.

    @property
    def subjects(self) -> frozenset[str]:
        """Those of its core terms that are no step of every session."""
        return self.core - _ROUTINE_TERMS

    @property
    def may_be_a_chore(self) -> bool:
        """Whether it may be something that belongs to every task. To start a tool is a step that the user times."""
        is_a_next_step = self.line.startswith("Run ") or not self.terms.isdisjoint(_NEXT_STEPS)
        return bool(self.subjects) and not self.forbids and not is_a_next_step

    def _is_on_the_side_of(self, other: "Meaning") -> bool:
        """To ask for a thing's removal objects to it, which is the opposite of "don't delete it"."""
        if Force.REQUEST in (self.force, other.force) and self.forbids and _DELETE in self.terms | other.terms:
            return False
        return self.forbids == other.forbids

    def is_echoed_by(self, other: "Meaning") -> bool:
        """Whether another clause takes the same side on the same subject, whatever else each goes on to say."""
        if not self._is_on_the_side_of(other):
            return False
        if self.ban and other.ban:
            return other.force == Force.COMPLAINT and self.ban.covers(other.ban)
        shared = (self.terms & other.terms) - VAGUE_TERMS
        if shared <= _ROUTINE_TERMS:
            return False
        has_its_core, is_within_it = self.core <= shared, other.core <= shared
        if self.force < Force.RULE or other.force == Force.REQUEST:
            return has_its_core and is_within_it
        return has_its_core or is_within_it or len(shared & self.core) > 1

    def is_like(self, other: "Meaning") -> bool:
        if self.theme or other.theme:
            return self.theme == other.theme
        if self.is_verbatim or other.is_verbatim:
            return self.terms == other.terms
        if not self._is_on_the_side_of(other):
            return False
        if self.ban and other.ban:
            return not self.ban.subjects.isdisjoint(other.ban.subjects)
        shared = self.terms & other.terms
        weaker, stronger = sorted((self.force, other.force))
        if weaker == Force.RULE and self.terms == other.terms:
            return bool(shared - VAGUE_TERMS) or (self.forbids and len(shared) > 1)
        is_plain = weaker == Force.RULE or (self.forbids and weaker > Force.REQUEST)
        subjects = shared - (VAGUE_TERMS if is_plain else _ROUTINE_TERMS)
        if not subjects:
            return False

        # With a subject that the other lacks, each is about its own thing: "tests for the cart", "tests for the till".
        both_have_more = all(terms - shared - VAGUE_TERMS for terms in (self.terms, other.terms))
        likeness = len(shared) / len(self.terms | other.terms)
        if both_have_more:
            return len(shared - VAGUE_TERMS) > 1 and likeness >= (_FEW_SHARED if weaker == Force.RULE else _MOST_SHARED)
        if weaker < Force.REMINDER or stronger < Force.RULE:
            return (len(shared) > 1 or likeness == 1) and likeness >= _HALF_SHARED
        return bool(shared - _ROUTINE_TERMS or len(shared) > 1) and likeness >= _FEW_SHARED


def meanings_in(sentence: str, context: str = "") -> list[Meaning]:
    """Return what each clause of a sentence forbids or demands. `context` is the text around it."""
    meanings = []
    for directive in directives_in(sentence):
        meanings.append(_meaning_of(directive, sentence, context))
        if directive.forbids:
            meanings += [_meaning_of_theme(theme, directive.force) for theme in themes_objected_to(directive.matter)]
    meanings += [_meaning_of_theme(theme, theme.force) for theme in themes_in(sentence)]
    return meanings + [
        Meaning(terms_of(order.text), order.forbids, Force.RULE, line=order.text, is_verbatim=True)
        for order in foreign_orders_in(sentence)
    ]


def _meaning_of_theme(theme: Theme, force: Force) -> Meaning:
    return Meaning(frozenset(), forbids=False, force=force, line=theme.rule, theme=theme)


def _meaning_of(directive: Directive, sentence: str, context: str) -> Meaning:
    return Meaning(
        terms=terms_of(directive.wanted),
        forbids=directive.forbids,
        force=directive.force,
        line=as_rule(directive),
        ban=ban_in(directive, sentence, context),
        core=core_of(directive.wanted),
    )
