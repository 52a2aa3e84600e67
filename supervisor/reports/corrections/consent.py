"""Whether the user asked for a call. One that they did ask for is no breach of "never … without asking"."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from supervisor.events import WITHHELD
from supervisor.reports.corrections.bans import Ban
from supervisor.reports.corrections.meanings import meanings_in
from supervisor.reports.corrections.own_words import typed_sentences
from supervisor.reports.corrections.terms import stem_of, terms_of
from supervisor.store.queries import LoggedPrompt

_ASSENT = re.compile(
    r"\W*(?:y|yes|yeah|yep|sure|go ahead|do it|please do|proceed|approved|lgtm)\b|\W*ok(?:ay)?\W*$", re.I
)
_MAX_ASSENT = 80  # A longer prompt that begins with "yes" is about something else.
# To ask for one of these is to ask for a commit and a push too.
_DELIVERIES = frozenset(stem_of(word) for word in ("push", "pr", "ship", "release", "publish"))


class GivenLeave:
    """Looks up what the user typed last before a call."""

    def __init__(self, texts: Iterable[LoggedPrompt]) -> None:
        self._by_session: dict[str, list[LoggedPrompt]] = defaultdict(list)
        for text in texts:
            self._by_session[text.session].append(text)

    def may_cover(self, ban: Ban, session: str, time: float) -> bool:
        """True too where we cannot tell: after a slash command, or a prompt that the log does not keep."""
        earlier = [prompt for prompt in self._by_session[session] if prompt.time <= time]
        if not earlier:
            return False
        return _may_ask_for(max(earlier, key=lambda prompt: prompt.time).text, _terms_for(ban))


@lru_cache(maxsize=256)  # Many calls follow one prompt.
def _may_ask_for(text: str, subject: frozenset[str]) -> bool:
    if text == WITHHELD or text.startswith("/"):
        return True
    if terms_of(text).isdisjoint(subject):
        return len(text) <= _MAX_ASSENT and _ASSENT.match(text) is not None
    meanings = [meaning for sentence in typed_sentences(text) for meaning in meanings_in(sentence)]
    return not any(meaning.forbids and meaning.terms & subject for meaning in meanings)


def _terms_for(ban: Ban) -> frozenset[str]:
    terms = terms_of(" ".join(guard.subject.removeprefix("git ") for guard in ban.guards))
    if any(guard.command in ("git commit", "git push") for guard in ban.guards):
        return terms | _DELIVERIES
    return terms
