"""Small pieces of English for messages: counts, sizes, lists and shortened text.

Every command loads this module as it starts, so it imports nothing slow.
"""

import re
from collections.abc import Iterable

_BYTES_PER_TOKEN = 4

# Control characters other than tab and newline, the marks that change the direction of text, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""Spell out each character that could steer a terminal, so that an escape shows as `\x1b`."""
    return _UNPRINTABLE.sub(_spell_out, text)


def _spell_out(character: re.Match[str]) -> str:
    return ascii(character[0]).strip("'")


def counted(number: int, noun: str) -> str:
    """Put a number before a noun with a regular plural: `1 file`, `1,200 files`."""
    if number == 1:
        return f"{number:,} {noun}"
    return f"{number:,} {noun}s"


def byte_size(size: float) -> str:
    """A number of bytes as file managers show it: `312 B`, `48 kB`, `1.2 GB`."""
    for unit in ("B", "kB", "MB"):
        if size < 999.5:
            return f"{size:.0f} {unit}"
        size /= 1000
    return f"{size:.1f} GB"


def listed(items: Iterable[str], limit: int = 5) -> str:
    """Join items as a sentence does: `a, b and c`, or with more than `limit` of them `a, b and 7 more`."""
    names = list(items)
    if len(names) > limit:
        return f"{', '.join(names[:limit])} and {len(names) - limit:,} more"
    if not names:
        return ""
    last = names.pop()
    others = ", ".join(names)
    if others and last:
        return f"{others} and {last}"
    return others or last


def as_sentence(phrase: str) -> str:
    """Give a phrase, which must not be empty, a capital and a full stop."""
    return f"{phrase[0].upper()}{phrase[1:]}."


def clipped(text: str, limit: int) -> str:
    """Cut text to `limit` characters. An ellipsis marks the cut."""
    if len(text) <= limit:
        return text
    return text[: limit - 1] + "…"


def one_line(text: str, limit: int = 100) -> str:
    """Turn each run of white space into one space, and cut the result to `limit` characters."""
    return clipped(" ".join(text.split()), limit)


def has_question_mark(text: str) -> bool:
    """Whether a text has one that ends a sentence, as that in a URL does not."""
    return re.search(r"[?\uff1f][*_\"')]*(?:\s|$)", text) is not None


def tokens_in(text: str) -> int:
    """Estimate how many tokens a model needs for this text, at four bytes each and rounding up."""
    size = len(text.encode(errors="replace"))
    return (size + _BYTES_PER_TOKEN - 1) // _BYTES_PER_TOKEN
