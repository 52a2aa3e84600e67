"""Reducing a clause to the words that carry its meaning, so that two wordings of one thing look alike."""

import re
from functools import lru_cache

from supervisor.text.options import names

_WORD = re.compile(r"[^\W_]+(?:[.:_][^\W_]+)*")  # A file's name is one word.
_URL = re.compile(r"https?://\S+")
_FILLER = names(
    "a an the to of in on at by for from into onto with without as and or but if when while whenever so then than it "
    "its this that these those there them they is are was were be been being am do does did done doing dont not no "
    "never always ever please pls you your youre u i ive me my we our us can could should would will must may might "
    "have has had need needs want get got go going let lets use uses used using make makes making sure just also too "
    "again still yet now here any all some each every other more new own very really actually directly straight "
    "instead rather well ok okay like about out up over thing things stuff way time anymore first before after "
    "myself yourself properly correctly maybe only what which one possible necessary needed unless until"
    " try run running"
)
# Verbs that mean the same when they are said to an agent. The first stands for all.
_SYNONYMS = (
    "change edit modify touch alter",
    "add write create generate put include insert leave",
    "delete remove drop",
    "ask permission approval confirm confirmation",
    "doc documentation",
    "repo repository",
    "config configuration",
    "dependency dep",
    "lint linter",
    "format formatter fmt",
    "reply respond",
    "guess assume",
)
_PHRASES = {
    "pull request": "pr",
    "check in": "commit",
    "lockfile": "lock file",
    "hard cod": "hardcod",
    "hard-cod": "hardcod",
    "wrote": "write",
}
_ENDINGS = (
    "ations",
    "ation",
    "ating",
    "ated",
    "ates",
    "ate",
    "ings",
    "ing",
    "ies",
    "ied",
    "ed",
    "es",
    "ly",
    "s",
    "e",
    "y",
)
_MIN_STEM = 3


@lru_cache(maxsize=20_000)
def stem_of(word: str) -> str:
    """Cut a lower-case word down to what its forms share: `commit` for "commits", "committed" and "committing"."""
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= _MIN_STEM and not word.endswith("ss"):
            word = word.removesuffix(ending)
            break
    if len(word) > _MIN_STEM and word[-1] == word[-2] != "s":
        return word[:-1]
    return word


_STANDS_FOR = {stem_of(word): stem_of(words.split()[0]) for words in _SYNONYMS for word in words.split()}
# Words that fit any task. Two clauses that share only these are not about one thing.
VAGUE_TERMS = frozenset(
    stem_of(word)
    for word in names(
        "add change delete fix check look see show tell know think work update keep start continue move set give find "
        "take say mean help code file line issue problem error part case same right good better current existing next "
        "last both two still anything everything something nothing implement verify review read open correct "
        "function version name page user data"
    )
)


def terms_of(clause: str) -> frozenset[str]:
    text = _URL.sub("", clause.lower()).replace("'", "")
    for phrase, word in _PHRASES.items():
        text = text.replace(phrase, word)
    stems = (stem_of(word) for word in _WORD.findall(text) if word not in _FILLER and not word.isdigit())
    return frozenset(_STANDS_FOR.get(stem, stem) for stem in stems)
