"""Tells whether a rule forbids something.

A rule that forbids is at its best when its subject never comes up, so silence says nothing against it. There is no end
to the ways of forbidding, but nearly all use a negation, a restriction or a word of danger. So any such word counts,
and so does a text in a language that we cannot read. To find one too many only leaves a rule as it is.

The exceptions are a closed list: set phrases such as "not only", and a choice between two styles. A mere statement is
not among them, since "maps are not ordered" cannot be told from "production is not yours".
"""

import re
from collections.abc import Iterator

from supervisor.files.markdown import Document

# These count anywhere, also in a code block's comments.
_FORBIDDING = (
    r"never|don'?t|do not|(?:must|shall|should|may|can) ?n[o']?t|avoid\w*|refrain\w*|abstain\w*",
    r"forbid\w*|prohibit\w*|disallow\w*|ban(?:s|ned)?|barred|outlaw\w*|taboo|verboten|illegal|den(?:y|ied)",
    r"off[- ]limits|out of bounds|hands[- ]off|at all costs|unacceptable|refus\w+",
)
# These are common in code, and so count only in prose.
_RESTRICTING = (
    r"not|no|\w+n't|none|nothing|nobody|nowhere|neither|nor|zero|without|unless|until|except",
    r"only|solely|exclusively|restrict\w*|reserved|limited to|confined?|at most|stick to|instead|rather than",
    r"(?:stay|keep|steer)\b[^.\n]{0,40}\b(?:out|away|clear|off|within|inside|intact|private|secret|as (?:it is|is))",
    r"leave\b[^.\n]{0,60}\b(?:alone|be|as|to)|untouch\w+|unchanged|immutable|frozen|locked|protect\w*|sacred",
    r"stop|halt|abort|block(?:ed|list\w*)|blacklist\w*|reject\w*|decline|discourag\w+|out of the question|skip",
    r"ask|approv\w+|permi(?:ssion|t)\w*|consent|confirm\w*|authori[sz]\w+|sign[- ]?off|go[- ]ahead",
    r"(?:check|clear) with|wait for|agrees?|(?:user|human)'?s? (?:ok|okay|job|call|decision)|by (?:a human|hand)",
    r"danger\w*|destructive|irreversible|unsafe|safety|security|guardrails?|caution|beware|careful\w*|warning|secrets?",
    # What is somebody else's to allow or to do.
    r"me|myself|my (?:ok|okay|say|word|yes)|humans?|on-call|maintainers?",
    r"(?:get|needs?|requires?|after) (?:an? )?review",
    r"(?:must|have to|required?)\b[^.\n]*\b(?:before|first|prior)|resist|off the table|last resort|think twice",
    # What is shown as the wrong way, or by what it would cost.
    r"wrong|bad|incorrect|mistakes?|anti-?patterns?|harm\w*|risk\w*|los(?:es?|t|s|ing)|for good|permanent\w*|outages?",
)
# Whoever writes down a command that destroys something mostly does so to warn of it. These count in code spans too.
_DESTROYING = (
    r"destroy\w*|delet\w+|wip(?:es?|ed|ing)|eras\w+|purg\w+|prune|uninstall|truncate|drop (?:table|database|schema)",
    r"rm|rmi|reset|force|dropdb|flush(?:all|db)|down -v",
)
# The commonest negations and bans of other languages that are written in Latin letters.
_IN_OTHER_LANGUAGES = (
    r"nie|niemals|nicht|kein\w*|nur|jamais|pas|interdit\w*|nunca|jamás|não|proibid\w+|evit[ae]\w*|non|mai|vietato",
    r"nooit|niet|geen|aldri[g]?|inte|ikke|nigdy|nikdy|älä|asla|yasak|jangan|dilarang|không",
)
# Set phrases in which such a word forbids nothing.
_SET_PHRASES = (
    r"not (?:only|just)(?=\b[^.\n]*\bbut\b)|whether or not|if not,|no matter (?:how|what|which)|more often than not",
    r"(?:do(?:es)? not|do(?:es)?n't|never) (?:forget|hesitate) to",
    r"(?:is|are) not (?:always )?obvious|no (?:style )?debates?",
    r"stop hooks?|(?:compiler|lint(?:er)?|deprecation) warnings?|(?:type|null|thread|memory)[- ]safety",
    r"immutable (?:data|values?|objects?|types?|collections?)",
)
# "Name tests by behaviour, not by method" chooses a style. It starts with a verb of writing, and has a contrast.
_ON_STYLE = re.compile(
    r"[-+\d.\s]*(?:name|spell|indent|sort|group|document|describe|annotate|define|declare|depend on)\b", re.IGNORECASE
)
_CONTRAST = re.compile(r", not\b|\binstead of\b|\brather than\b", re.IGNORECASE)
# With one of these, more than style may be at stake.
_STAKES = re.compile(
    r"`|\b(?:prod\w*|live|main|master|remote|console|deploy\w*|releas\w+|push\w*|commit\w*|delet\w+|remov\w+|drop\w*"
    r"|run\w*|appl(?:y|ie)\w*|manual\w*|passwords?|credentials?|tokens?|keys?|root|admin\w*|public\w*|generated)\b",
    re.IGNORECASE,
)
_SET_PHRASE = re.compile(rf"\b(?:{'|'.join(_SET_PHRASES)})(?!\w)", re.IGNORECASE)
_ANYWHERE = re.compile(rf"\b(?:{'|'.join(_FORBIDDING)})\b|[❌🚫⛔🛑✗✘⚠]", re.IGNORECASE)
_IN_PROSE = re.compile(rf"\b(?:{'|'.join((*_RESTRICTING, *_IN_OTHER_LANGUAGES))})\b", re.IGNORECASE)
_DESTROYS = re.compile(rf"\b(?:{'|'.join(_DESTROYING)})\b", re.IGNORECASE)
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u3040-\ud7ff]{2}")  # Such as Cyrillic, Arabic, Chinese or Korean.
_CODE_SPAN = re.compile(r"`[^`]*`")
_MARKUP = str.maketrans({"*": None, "_": " ", "\N{RIGHT SINGLE QUOTATION MARK}": "'"})
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


def prohibitions(document: Document) -> Iterator[str]:
    """Yield the sentences that may forbid something, the plainest first."""
    lines = [*document.body.split("\n"), document.value("description")]
    for line in lines:
        for sentence in _SENTENCE_END.split(line.strip()):
            if _ANYWHERE.search(_telling_words(sentence)):
                yield sentence
    for line in [*(line for _, line in document.prose()), document.value("description")]:
        for sentence in _SENTENCE_END.split(line.strip()):
            if restricts(_CODE_SPAN.sub("", _telling_words(sentence))) or _DESTROYS.search(sentence):
                yield sentence


def _telling_words(sentence: str) -> str:
    """A sentence without those negations and restrictions that forbid nothing."""
    words = _SET_PHRASE.sub("", sentence.translate(_MARKUP))
    if _ON_STYLE.match(words) and not _STAKES.search(words):
        return _CONTRAST.sub("", words)
    return words


def restricts(words: str) -> bool:
    """Whether a piece of prose, or a file's name, may forbid or restrict something."""
    plain = words.translate(_MARKUP)
    return bool(_ANYWHERE.search(plain) or _IN_PROSE.search(plain) or _OTHER_SCRIPT.search(plain))
