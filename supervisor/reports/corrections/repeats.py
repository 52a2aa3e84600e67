"""Finding what the user has told agents in several sessions.

Each clause that is worded as a rule or a reminder gathers the clauses that say the same. It is the measure for all of
them, so a group cannot drift from one subject to another through a chain of likenesses.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from supervisor.reports.corrections.cues import Force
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


def corrections_in(texts: list[LoggedPrompt], usage: Usage) -> list[Correction]:
    """Return the repeated corrections of a period. Only of the sessions that have one is it asked who ran them."""
    corrections = repeated_corrections(texts)
    sessions = {session for correction in corrections for session in correction.sessions}
    if scripted := unattended_among(sessions, usage):
        return repeated_corrections(text for text in texts if text.session not in scripted)
    return corrections


def repeated_corrections(prompts: Iterable[LoggedPrompt]) -> list[Correction]:
    """Return the corrections that a person typed in several sessions, the most widespread first."""
    clauses = list(_clauses_in(prompts))
    by_key: dict[object, list[_Clause]] = defaultdict(list)
    for clause in clauses:
        for key in _keys_of(clause.meaning):
            by_key[key].append(clause)

    leads = {clause.meaning: clause for clause in clauses if clause.meaning.force >= Force.REMINDER}
    groups = [(lead, _without_copies(_clauses_like(lead, by_key))) for lead in leads.values()]
    groups.sort(key=lambda pair: _rank(*pair))

    corrections = []
    taken: set[tuple[str, str]] = set()  # Each sentence of a session counts for one correction.
    for lead, group in groups:
        left = [clause for clause in group if (clause.prompt.session, clause.sentence) not in taken]
        if 2 * len(left) > len(group) and _is_repeated(left):
            taken.update((clause.prompt.session, clause.sentence) for clause in left)
            corrections.append(_correction_of(lead, left))
    return sorted(corrections, key=lambda correction: -len(correction.sessions))


def _clauses_in(prompts: Iterable[LoggedPrompt]) -> Iterator[_Clause]:
    typed = sorted(prompts, key=lambda prompt: prompt.time)
    sentences_by_text: dict[str, list[str]] = {}
    meanings_by_sentence: dict[str, list[Meaning]] = {}
    for prompt in typed[-_MAX_PROMPTS:]:
        if prompt.text not in sentences_by_text:
            sentences_by_text[prompt.text] = typed_sentences(prompt.text)
        sentences = sentences_by_text[prompt.text]
        for sentence in sentences:
            if sentence not in meanings_by_sentence:
                meanings_by_sentence[sentence] = meanings_in(sentence)
            for meaning in meanings_by_sentence[sentence]:
                if meaning.ban or meaning.theme or 0 < len(meaning.terms) <= _MAX_TERMS:
                    yield _Clause(meaning, sentence, prompt, frozenset(sentences))


def _keys_of(meaning: Meaning) -> list[object]:
    """Two clauses that are alike have one of these in common."""
    keys: list[object] = [(meaning.forbids, term) for term in meaning.terms - VAGUE_TERMS or meaning.terms]
    if meaning.ban:
        keys += meaning.ban.subjects
    if meaning.theme:
        keys.append(meaning.theme)
    return keys


def _clauses_like(lead: _Clause, by_key: dict[object, list[_Clause]]) -> list[_Clause]:
    candidates = {clause for key in _keys_of(lead.meaning) for clause in by_key[key][-_MAX_COMPARED_PER_TERM:]}
    alike = [clause for clause in candidates if lead.meaning.is_like(clause.meaning)]
    return sorted(alike, key=lambda clause: (clause.prompt.time, -clause.meaning.force, clause.sentence))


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
    reminders = [clause for clause in clauses if clause.meaning.force == Force.REMINDER]
    return len(_sessions_of(reminders)) > 1 and len(_sessions_of(clauses)) >= _MIN_SESSIONS_FOR_REMINDERS


def _correction_of(lead: _Clause, clauses: list[_Clause]) -> Correction:
    reminders = [clause for clause in clauses if clause.meaning.force >= Force.REMINDER]
    plainest = min(reminders, key=lambda clause: _plainness(clause, lead))
    sayings = tuple(Saying(clause.prompt.session, clause.prompt.time, clause.sentence) for clause in clauses)
    return Correction(plainest.sentence, plainest.meaning, sayings)


def _plainness(clause: _Clause, lead: _Clause) -> tuple[int, ...]:
    """The least is the best to show. Where one saying allows for asking and another does not, the milder holds."""
    meaning = clause.meaning
    lacks_the_ban = bool(lead.meaning.ban) and not meaning.ban
    is_strict = not (meaning.ban and meaning.ban.yields_to_consent)
    is_awkward = not meaning.line or meaning.line.startswith("No ")
    return lacks_the_ban, is_strict, is_awkward, -meaning.force, clause.sentence.endswith("?"), len(clause.sentence)
