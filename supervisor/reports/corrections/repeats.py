"""Finding what the user has told agents in several sessions.

Each clause that is worded as a rule or a reminder gathers the clauses that say the same. It is the measure for all of
them, so a group cannot drift from one subject to another through a chain of likenesses.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

from supervisor.reports.corrections.cues import Force
from supervisor.reports.corrections.directives import is_timeless
from supervisor.reports.corrections.meanings import Meaning, meanings_in
from supervisor.reports.corrections.own_words import typed_sentences
from supervisor.reports.corrections.terms import VAGUE_TERMS, terms_of
from supervisor.reports.corrections.typed_texts import unattended_among
from supervisor.reports.usage import Usage
from supervisor.store.queries import LoggedPrompt

_MAX_PROMPTS = 3000  # The latest are read. With the next, it bounds the work however long the log is.
_MAX_COMPARED_PER_TERM = 200
_MAX_TERMS = 8  # A longer clause describes a task.
_MIN_SESSIONS_FOR_REMINDERS = 3
_MIN_SHARE_OF_MENTIONS = 0.6
_COPIED_CHARACTERS = 100  # Two prompts that share this much, sentence for sentence, were not typed twice.
_RESENT_WITHIN_SECONDS = 3600


class Saying(NamedTuple):
    """One sentence in which a correction was made."""

    session: str
    time: float
    text: str


@dataclass(frozen=True)
class Correction:
    """One thing that the user has told agents in several sessions, in whatever words."""

    text: str  # The sentence that says it most plainly.
    meaning: Meaning
    sayings: tuple[Saying, ...]  # The earliest first.

    @property
    def sessions(self) -> set[str]:
        return {saying.session for saying in self.sayings}

    @cached_property
    def terms(self) -> frozenset[str]:
        """A theme has those of its rule."""
        return self.meaning.terms or terms_of(self.meaning.line)

    def is_said_by(self, rule: Meaning) -> bool:
        """Whatever a rule asks for, it asks for good, and it may take more words for it than a prompt does."""
        meaning = self.meaning
        if meaning.ban and meaning.ban.is_daily_work and not rule.ban:  # Such as "files not to commit".
            return False
        if meaning.is_like(rule._replace(force=Force.RULE)):
            return True
        if meaning.ban and rule.ban:
            return False
        if not meaning.theme and meaning.forbids != rule.forbids:
            return False
        shared = self.terms & rule.terms
        has_all_subjects = self.terms - VAGUE_TERMS <= shared
        return len(shared) > 1 and has_all_subjects and bool(shared - VAGUE_TERMS)


@dataclass(eq=False)
class _Clause:
    meaning: Meaning
    sentence: str
    prompt: LoggedPrompt
    sentences: frozenset[str]  # All of that prompt's.
    is_rider: bool  # It is tacked on to another order: "fix it and update the changelog".


def corrections_in(texts: list[LoggedPrompt], usage: Usage) -> list[Correction]:
    """Return the repeated corrections of a period. Only of the sessions that have one is it asked who ran them."""
    corrections = repeated_corrections(texts)
    sessions = {session for correction in corrections for session in correction.sessions}
    if scripted := unattended_among(sessions, usage):
        return repeated_corrections(text for text in texts if text.session not in scripted)
    return corrections


def repeated_corrections(prompts: Iterable[LoggedPrompt]) -> list[Correction]:
    """Return the corrections that a person typed in several sessions, the most widespread first."""
    typed = _Typed(prompts)
    leads = {
        clause.meaning: clause
        for clause in typed.clauses
        if clause.meaning.force >= Force.REMINDER or (clause.is_rider and clause.meaning.may_be_a_chore)
    }
    groups = [(lead, _group_of(lead, typed)) for lead in leads.values()]
    groups.sort(key=lambda pair: _rank(*pair))

    corrections = []
    taken: set[tuple[str, str]] = set()  # Each sentence of a session counts for one correction.
    for lead, group in groups:
        left = [clause for clause in group if (clause.prompt.session, clause.sentence) not in taken]
        if 2 * len(left) > len(group) and _is_repeated(left):
            taken.update((clause.prompt.session, clause.sentence) for clause in left)
            corrections.append(_correction_of(lead, left))
    return sorted(corrections, key=lambda correction: -len(correction.sessions))


class _Typed:
    """The clauses of the latest prompts, indexed so that each is compared with few others."""

    def __init__(self, prompts: Iterable[LoggedPrompt]) -> None:
        self.clauses: list[_Clause] = []
        self._by_key: dict[object, list[_Clause]] = defaultdict(list)
        self._sessions_by_term: dict[str, set[str]] = defaultdict(set)
        sentences_of, meanings_of, terms_in = cache(typed_sentences), cache(meanings_in), cache(terms_of)
        for prompt in sorted(prompts, key=lambda prompt: prompt.time)[-_MAX_PROMPTS:]:
            sentences = sentences_of(prompt.text)
            is_rider = False
            for sentence in sentences:
                for term in terms_in(sentence):
                    self._sessions_by_term[term].add(prompt.session)
                for meaning in meanings_of(sentence):
                    if meaning.ban or meaning.theme or 0 < len(meaning.terms) <= _MAX_TERMS:
                        self._add(_Clause(meaning, sentence, prompt, frozenset(sentences), is_rider))
                    is_rider = True

    def _add(self, clause: _Clause) -> None:
        self.clauses.append(clause)
        for key in _keys_of(clause.meaning):
            self._by_key[key].append(clause)

    def near(self, meaning: Meaning) -> list[_Clause]:
        """Return the clauses that may say the same, the earliest first."""
        clauses = {clause for key in _keys_of(meaning) for clause in self._by_key[key][-_MAX_COMPARED_PER_TERM:]}
        return sorted(clauses, key=lambda clause: (clause.prompt.time, -clause.meaning.force, clause.sentence))

    def sessions_about(self, terms: frozenset[str]) -> int:
        """In how many sessions the rarest of these terms was typed."""
        return min(len(self._sessions_by_term[term]) for term in terms)


def _group_of(lead: _Clause, typed: _Typed) -> list[_Clause]:
    """Gather the clauses that say what the lead says.

    A looser likeness will do for a subject that the user hardly brings up except to say this. One that comes up all
    the time is their trade, and two clauses share it by chance.
    """
    meaning = lead.meaning
    near = typed.near(meaning)
    if meaning.subjects:
        echoes = [clause for clause in near if meaning.is_like(clause.meaning) or meaning.is_echoed_by(clause.meaning)]
        shared = meaning.subjects.intersection(*(clause.meaning.terms for clause in echoes)) or meaning.subjects
        if len(_sessions_of(echoes)) >= _MIN_SHARE_OF_MENTIONS * typed.sessions_about(shared):
            return _without_copies(echoes)
    if meaning.force < Force.REMINDER:
        return []
    alike = _without_copies([clause for clause in near if meaning.is_like(clause.meaning)])
    return [replace(clause, is_rider=False) for clause in alike]


def _keys_of(meaning: Meaning) -> list[object]:
    """Two clauses that are alike have one of these in common."""
    keys: list[object] = [(meaning.forbids, term) for term in meaning.terms - VAGUE_TERMS or meaning.terms]
    if meaning.ban:
        keys += meaning.ban.subjects
    if meaning.theme:
        keys.append(meaning.theme)
    return keys


def _without_copies(clauses: list[_Clause]) -> list[_Clause]:
    originals: list[_Clause] = []
    by_sentence: dict[str, list[_Clause]] = defaultdict(list)
    for clause in clauses:
        earlier = by_sentence[clause.sentence]
        if not any(_is_copy(clause, original) for original in earlier[-_MIN_SESSIONS_FOR_REMINDERS:]):
            originals.append(clause)
        earlier.append(clause)
    return originals


def _is_copy(clause: _Clause, original: _Clause) -> bool:
    """Whether a sentence came again with a fork, a template, or a task that was sent anew."""
    seconds_later = clause.prompt.time - original.prompt.time
    if seconds_later == 0 or clause.prompt.session == original.prompt.session:
        return True
    shared = clause.sentences & original.sentences
    if sum(map(len, shared)) >= _COPIED_CHARACTERS:
        return True
    return len(shared) > 1 and clause.prompt.text == original.prompt.text and _is_task_sent_anew(clause, seconds_later)


def _is_task_sent_anew(clause: _Clause, seconds_later: float) -> bool:
    return seconds_later < _RESENT_WITHIN_SECONDS and not clause.meaning.ban


def _sessions_of(clauses: Iterable[_Clause]) -> set[str]:
    return {clause.prompt.session for clause in clauses}


def _rank(lead: _Clause, group: list[_Clause]) -> tuple[bool, bool, bool, int, int]:
    """Of two groups with the same sentences, that which can be enforced stands, and then the plainer and larger."""
    meaning = lead.meaning
    return (
        not meaning.ban,
        not meaning.theme,
        meaning.force != Force.RULE,
        -len(_sessions_of(group)),
        len(lead.sentence),
    )


def _is_repeated(clauses: list[_Clause]) -> bool:
    """Once it has been put as a rule, to ask for it again is to repeat it. A mere reminder has to come more often."""
    if any(clause.meaning.force == Force.RULE for clause in clauses):
        return len(_sessions_of(clauses)) > 1
    if _is_one_choice(clauses):
        return len(_sessions_of(clauses)) > 1
    reminders = [clause for clause in clauses if clause.meaning.force > Force.REQUEST or clause.is_rider]
    return len(_sessions_of(reminders)) > 1 and len(_sessions_of(clauses)) >= _MIN_SESSIONS_FOR_REMINDERS


def _is_one_choice(clauses: list[_Clause]) -> bool:
    """Whether one says "use metric units", and all name that in more than a word. It holds beyond the day's task."""
    for clause in clauses:
        meaning = clause.meaning
        if meaning.line.startswith("Use ") and len(meaning.subjects) > 1 and not clause.sentence.endswith("?"):
            others = [other.meaning for other in clauses]
            return all(
                meaning.subjects <= other.terms and (other.line.startswith("Use ") or other.core <= meaning.terms)
                for other in others
            )
    return False


def _correction_of(lead: _Clause, clauses: list[_Clause]) -> Correction:
    plainest = min(clauses, key=lambda clause: _plainness(clause, lead))
    meaning = plainest.meaning
    if meaning.force < Force.REMINDER:  # To ask why something was done does not ban it.
        meaning = meaning._replace(ban=None)
    sayings = tuple(Saying(clause.prompt.session, clause.prompt.time, clause.sentence) for clause in clauses)
    return Correction(plainest.sentence, meaning, sayings)


def _plainness(clause: _Clause, lead: _Clause) -> tuple[int, ...]:
    """The least is the best to show. Where one saying allows for asking and another does not, the milder holds."""
    meaning = clause.meaning
    has_the_ban = bool(meaning.ban) and meaning.force >= Force.REMINDER
    return (
        bool(lead.meaning.ban) and not has_the_ban,
        not (meaning.ban and meaning.ban.yields_to_consent),
        meaning.forbids and meaning.force < Force.REMINDER,
        not meaning.line and not is_timeless(clause.sentence),
        not meaning.line or meaning.line.startswith("Avoid "),
        meaning.force < Force.REMINDER,
        not meaning.forbids and len(meaning.terms) == 1,  # "Always format" does not say when.
        -meaning.force,
        clause.sentence.endswith("?"),
        len(clause.sentence),
    )
