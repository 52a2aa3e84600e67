"""Corrections that the user typed in more than one session. Each is a candidate for a rule."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from supervisor.text.options import names

SENTENCE = re.compile(r"(?<=[.!?])\s+|\n+")
CORRECTS = re.compile(
    r"^(?:no[,.!]|nope|wrong|(?:please |and |but |also )?(?:don'?t|do not|never|always|stop \w+ing|remember to))"
    r"|\bi (?:already )?(?:told you|said|asked you)\b|\byou (?:forgot|should(?:n'?t| not| have| always| never)|keep)\b"
    r"|\buse\b.{1,40}\b(?:instead|, not|rather than)\b"
)
FILLER = names(
    "a an the to of in on for and or but it its this that is are be do dont not no nope never always please you your i "
    "we me us with again told said just so also instead than rather should now yet them any anything"
)
LONGEST_PROMPT = 600  # A longer one is a brief or a paste.
LIKENESS = 0.6
MAX_COMPARED = 200


@dataclass
class Correction:
    text: str
    words: frozenset[str]
    sessions: set[str]


def repeated(prompts: Iterable[tuple[str, str]]) -> list[Correction]:
    found: list[Correction] = []
    having: dict[str, list[int]] = defaultdict(list)
    for session, prompt in prompts:
        text = prompt.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'") if len(prompt) <= LONGEST_PROMPT else ""
        for sentence in (each for each in SENTENCE.split(text) if CORRECTS.search(each.lower()) and each[-1] != "?"):
            words = frozenset(
                word.removesuffix("s") for word in set(re.findall(r"\w+", sentence.lower().replace("'", ""))) - FILLER
            )
            shared = Counter(at for word in words for at in having[word][-MAX_COMPARED:])
            same = next(
                (found[at] for at, both in shared.most_common(5) if both >= LIKENESS * len(words | found[at].words)),
                None,
            )
            if same:
                same.sessions.add(session)
            elif len(words) > 1:
                for word in words:
                    having[word].append(len(found))
                found.append(Correction(sentence.strip(), words, {session}))
    return sorted((each for each in found if len(each.sessions) > 1), key=lambda each: -len(each.sessions))
