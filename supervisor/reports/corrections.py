"""Finding the corrections that the user typed in more than one session. Each is a candidate for a rule."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from supervisor.store.queries import LoggedPrompt
from supervisor.text.options import names

_MAX_PROMPT_LENGTH = 600  # A longer one is a brief or a paste.
_MIN_WORDS = 2  # With fewer, as in "No, stop.", a sentence has no subject to match by.
_MIN_LIKENESS = 0.6  # The share of two sentences' words that both must have.
# These bound the work for one sentence, however many corrections there are.
_MAX_COMPARED_PER_WORD = 200
_MAX_CANDIDATES = 5

# The space after `.`, `!` or `?`, or a line break.
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n+")
_WORD = re.compile(r"\w+")
_CORRECTING = re.compile(
    # "no, ...", "please don't ...", "always ...", "stop adding ..."
    r"^(?:no[,.!]|nope|wrong|(?:please |and |but |also )?(?:don'?t|do not|never|always|stop \w+ing|remember to))"
    # "I already told you", "you forgot", "you should have"
    r"|\bi (?:already )?(?:told you|said|asked you)\b|\byou (?:forgot|should(?:n'?t| not| have| always| never)|keep)\b"
    # "use pnpm instead", "use pnpm rather than npm"
    r"|\buse\b.{1,40}\b(?:instead|, not|rather than)\b"
)
_FILLER_WORDS = names(
    "a an the to of in on for and or but it its this that is are be do dont not no nope never always please you your i "
    "we me us with again told said just so also instead than rather should now yet them any anything"
)


@dataclass
class Correction:
    """One thing that the user told agents, in these words or nearly."""

    text: str  # The first sentence that said it.
    words: frozenset[str]  # Those that carry its meaning.
    sessions: set[str]


def repeated_corrections(prompts: Iterable[LoggedPrompt]) -> list[Correction]:
    """Return the corrections that were typed in several sessions, the most widespread first."""
    index = _CorrectionIndex()
    for prompt in prompts:
        for sentence in _correcting_sentences(prompt.text):
            index.add(sentence, prompt.session)
    repeated = [correction for correction in index.corrections if len(correction.sessions) > 1]
    return sorted(repeated, key=lambda correction: -len(correction.sessions))


def _correcting_sentences(prompt: str) -> list[str]:
    if len(prompt) > _MAX_PROMPT_LENGTH:
        return []
    sentences = _SENTENCE_BREAK.split(prompt.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    return [sentence for sentence in sentences if _CORRECTING.search(sentence.lower()) and not sentence.endswith("?")]


def _meaningful_words(sentence: str) -> frozenset[str]:
    """Return a sentence's words without the filler, and without a final `s`, so that "tests" matches "test"."""
    words = set(_WORD.findall(sentence.lower().replace("'", "")))
    return frozenset(word.removesuffix("s") for word in words - _FILLER_WORDS)


class _CorrectionIndex:
    """Groups sentences that say nearly the same. Each is compared only with corrections that share a word with it."""

    def __init__(self) -> None:
        self.corrections: list[Correction] = []
        self._indexes_by_word: dict[str, list[int]] = defaultdict(list)  # Into `corrections`.

    def add(self, sentence: str, session: str) -> None:
        words = _meaningful_words(sentence)
        if similar := self._find_similar(words):
            similar.sessions.add(session)
        elif len(words) >= _MIN_WORDS:
            for word in words:
                self._indexes_by_word[word].append(len(self.corrections))
            self.corrections.append(Correction(text=sentence.strip(), words=words, sessions={session}))

    def _find_similar(self, words: frozenset[str]) -> Correction | None:
        indexes: list[int] = []  # Each once for every word that it shares.
        for word in words:
            indexes += self._indexes_by_word[word][-_MAX_COMPARED_PER_WORD:]
        for index, shared_words in Counter(indexes).most_common(_MAX_CANDIDATES):
            candidate = self.corrections[index]
            if shared_words >= _MIN_LIKENESS * len(words | candidate.words):
                return candidate
        return None
