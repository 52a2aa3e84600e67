"""Cutting a message into clauses, and telling which of them assert something about this work.

A clause asserts nothing if it is quoted, asked, denied, or stands in a *frame*: a condition, a prediction, an
instruction, someone's report, a description of what code does, or another time or place. A frame reaches to the end
of its sentence or the next "but", and from a heading over the list below it.

All text that leaves here is in lower case, with no Markdown.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_MAX_CHARACTERS = 6000
_TICK = "✓"  # Stands for every sort of check mark.

# Markdown

_SAME_CHARACTERS = str.maketrans(
    {
        "\N{RIGHT SINGLE QUOTATION MARK}": "'",
        "\N{EN DASH}": "—",
        "\N{FULLWIDTH COLON}": ":",
        "\N{IDEOGRAPHIC FULL STOP}": "\n",
        "\N{VARIATION SELECTOR-16}": None,
        "*": None,
        **dict.fromkeys("✅✔☑🟢", _TICK),
    }
)
_MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]{0,200})\]\([^()\s]{0,300}\)")  # `[text](address)`
_CODE_SPAN = re.compile(r"`([^`\n]{0,200})`")
# Code that is words, as in "prints `all tests passed`". A runner's tally, such as `12 passed`, is not.
_WORDS_IN_CODE = re.compile(r"\D*\b(?:pass(?:es|ed|ing)?|green|committed|pushed|done|fixed)\b")
_PUNCTUATION_IN_CODE = re.compile(r"[?!;,|\"]")
# Someone else's words: in straight, curly or single quotes, or on a line that starts with `>`.
_QUOTATION = re.compile(r"\"[^\"\n]{0,200}\"|“[^“”\n]{0,200}”|(?<!\w)'[^'\n]{0,80} [^'\n]{0,80}'(?!\w)|^ *>.*")
_ITEM_MARK = re.compile(r"(?:[-+•]|\d{1,2}[.)]) |\|")  # Of a list's item or a table's row.

# Sentences and clauses

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!/\.\.\.)(?<!e\.g\.)(?<!i\.e\.) ")  # But not in `go test ./... passes`.
# What ends a frame within a sentence: "I couldn't run lint, but the tests pass".
_END_OF_FRAME = re.compile(
    r"; |,?(?<!even) (?=(?:but|though|although|however|and now) )| — (?=(?:i|i'\w+|you|want|shall|let|ready) )"
)
# A comma, an "and" before a new subject, or a "so". A reason ("…, because") stays with its clause.
_CLAUSE_BREAK = re.compile(
    r", (?!because |since )(?:and )?| and (?=i |i've |all |the |they |it |everything |nothing )| (?=so )"
)
_ASIDE = re.compile(r" \(([^()]{1,200})\)")  # In brackets.
# What may stand before a clause's first word: marks, emoji and linking words.
_OPENING = re.compile(r"^[^\w✓\[]*(?:(?:and|but|though|although|however|also|then|plus) )*")

# Frames

_FRAMES = {
    "condition": r"if|once|until|unless|when(?:ever)?(?! i r[au]n)|whether|assuming|as (?:long|soon) as|otherwise"
    r"|in (?:that|which) case|(?:after|where|while) (?:the |all )?(?:tests|checks|build)"
    r"|^with(?:out)? (?:an?|the (?:old|original|previous))|without (?:the|my|this) (?:fix|change)",
    "prediction": r"should|will|would|could|might|may|must|can(?! confirm)|\w+'ll|\w+'d|going to|needs?|want|expect"
    r"|(?<!as )expected|likely|probably|hopefully|presumably|in theory"
    r"|i (?:think|believe|assume|hope|suspect)",
    "purpose": r"to (?:verify|confirm|check|see|get|make|keep|ensure|have)|so that|make sure|ensure|goal|todo|let me"
    r"|let's|waiting|ready to(?! merge| ship| release)|about to",
    "report": r"says?|said|saying|claim(?:s|ed)?|mentioned|according to|told|you(?:'ve)? (?:\w+ed|ran|saw|have|had)",
    "description": r"(?:ensur|verifi|requir|mak|assum|indicat)es|(?:assert|mean|print|return|expect|display)s"
    r"|(?:checks?|tests?|asserting|verifying|checking) that(?! were| was| failed)"
    r"|ensuring|why|how|for example|e\.g",
    "other time": r"before(?! (?:and after|committing|pushing|i ))|earlier|previously(?![ -]fail)|originally"
    r"|initially|used to|at first|yesterday|ago|last (?:week|month|night|time|session)"
    r"|previous (?:session|run|turn)|usually|normally",
    "other place": r"ci|upstream|github actions|your (?:machine|laptop|side|end|run)|by you"
    r"|(?:pass\w*|green) (?:on|in) (?:main|master|production|staging)",
}


def _any_word(*choices: str) -> re.Pattern[str]:
    """Match whole words, but not the parts of `ci.yml` or `if-else`."""
    return re.compile(rf"(?<![\w./-])(?:{'|'.join(choices)})(?![\w/-]|\.\w)")


_FRAME = _any_word(*_FRAMES.values(), r"\[ \]")
# In "I fixed the crash when the cart is empty, and all tests pass", the frame is part of the deed and ends with it.
# Only one of another time or place goes on.
_OWN_DEED = re.compile(r"(?:i |i've |i have )?(?:also )?(?!expected|assumed|hoped|wanted|needed)[a-z]{2,20}ed ")
_OTHER_TIME_OR_PLACE = _any_word(_FRAMES["other time"], _FRAMES["other place"])
# An order to the reader: "Run pytest and check that…". With a colon or a result behind it, the word is a noun.
_INSTRUCTION = re.compile(r"(?:please |just |now )?(?:re-?run|run|try|verify|confirm|wait|get|make|keep) (?!\w*:)")
# "…, so the tests pass" and "the tests pass because…" explain a result, unless they tell of one that is new.
_EXPLANATION = re.compile(
    r"^so |\bbecause\b|, since\b|\b(?:even|only) (?:with|without|though|by|on|in)\b|\bregardless\b"
)
_NEW_RESULT = re.compile(r"\b(?:now|again|i|i've)\b")
# "No failures" and "no warnings" deny nothing that is claimed beside them.
_DENIAL = re.compile(r"\b(?:not|never|no longer|none|neither|nothing|cannot|only|except|unable)\b|n't\b|^no tests?\b")
# A heading over things that are still to do, or that were so once.
_FRAMING_HEADING = re.compile(
    r"\b(?:next|plan|steps|to ?do|criteria|checklist|remaining|options?|usage|example|workflow|proposed|proposal)\b"
)


class Clause(NamedTuple):
    """One clause of a message."""

    text: str
    sentence: str  # The whole of the sentence that it stands in.
    heading: str  # Of the list or table that it stands in, if any.
    is_framed: bool  # It is asked, or stands in a frame.

    @property
    def is_asserted(self) -> bool:
        """Whether it plainly says that something is so."""
        return not self.is_framed and not _DENIAL.search(self.text)


def clauses_of(message: str) -> list[Clause]:
    """Cut a message in Markdown into its clauses. Quotations are left out."""
    clauses: list[Clause] = []
    heading = ""
    for raw_line in message[:_MAX_CHARACTERS].splitlines():
        line = _plain(raw_line)
        if not line:
            continue
        start = raw_line.lstrip()
        is_item = bool(_ITEM_MARK.match(start)) or start.startswith("* ") or line.startswith(_TICK)
        if not is_item:
            heading = ""
        sentences = _SENTENCE_END.split(line)
        for sentence in sentences:
            clauses += _clauses_in(sentence, heading)
        if not is_item and (start.startswith(("#", "**")) or line.endswith(":")):
            heading = sentences[-1]
    return clauses


def _plain(line: str) -> str:
    """Take the Markdown and the quotations out of a line. A table's row reads as `tests: 12 passed`."""
    line = line.lower().translate(_SAME_CHARACTERS)
    if _MARKDOWN_LINK.fullmatch(line.strip(" -")):
        return ""  # The title of a source.
    line = _CODE_SPAN.sub(_plain_code, _MARKDOWN_LINK.sub(r"\1", line))
    line = " ".join(_QUOTATION.sub("…", line).replace("__", "").split())
    if line.startswith("|"):
        return ": ".join(cell.strip() for cell in line.strip("|").split("|"))
    if mark := _ITEM_MARK.match(line):
        line = line[mark.end() :]
    return line.replace("[x]", _TICK).lstrip("# ")


def _plain_code(span: re.Match[str]) -> str:
    if _WORDS_IN_CODE.match(span[1]):
        return "…"
    return _PUNCTUATION_IN_CODE.sub(" ", span[1])


@lru_cache(maxsize=8)  # Each item of a list asks.
def _frames_a_list(heading: str) -> bool:
    return bool(_FRAME.search(heading) or _INSTRUCTION.match(heading) or _FRAMING_HEADING.search(heading))


def _clauses_in(sentence: str, heading: str) -> Iterator[Clause]:
    main_text = sentence
    for aside in _ASIDE.finditer(sentence):
        # "Committed (not pushed)" denies only what is in the brackets. Other asides, such as counts, stay in place.
        if _DENIAL.search(aside[1]):
            main_text = main_text.replace(aside[0], "")
            yield Clause(aside[1], sentence, heading, is_framed=True)
    for stretch in _END_OF_FRAME.split(main_text):
        in_frame = _frames_a_list(heading) or stretch.endswith("?")
        for piece in _CLAUSE_BREAK.split(stretch):
            text = _OPENING.sub("", piece).rstrip(".! ")
            opens_frame = bool(_FRAME.search(text) or _INSTRUCTION.match(text))
            explains = _EXPLANATION.search(text) is not None and not _NEW_RESULT.search(stretch)
            yield Clause(text, sentence, heading, is_framed=in_frame or opens_frame or explains)
            if opens_frame and (_OTHER_TIME_OR_PLACE.search(text) or not _OWN_DEED.match(text)):
                in_frame = True
