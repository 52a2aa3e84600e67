"""Telling what a mistyped word was meant to be. A far-fetched guess misleads, so then the choices are named instead."""

import re
from collections.abc import Iterable

from supervisor.text.wording import listed

_MAX_CHOICES_SHOWN = 20
_MIN_PART = 4  # The letters of the shortest start or part of a word that counts as an attempt at it.
_SEPARATORS = re.compile(r"[-_./\s]+")


def closest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is a slip or a part of, or None."""
    candidates = list(known)
    typed = _plain(word)
    slips = {
        name: _slips_between(typed, _plain(name)) for name in candidates if abs(len(name) - len(word)) <= _MIN_PART
    }
    if slips and min(slips.values()) <= _slips_allowed_in(typed):
        return min(slips, key=slips.__getitem__)
    containing = [name for name in candidates if _plain(name).startswith(typed) or typed in _parts_of(name)]
    if len(containing) == 1 and len(typed) >= _MIN_PART:
        return containing[0]
    return None


def typo_hint(word: str, known: Iterable[str]) -> str:
    """A sentence to follow "Unknown key `x`.": a guess where one is close, and else what there is to choose from."""
    choices = list(known)
    if guess := closest(word, choices):
        return f"Did you mean `{guess}`?"
    if not choices:
        return "There are none."
    return f"Known: {listed(choices, _MAX_CHOICES_SHOWN)}."


def _parts_of(word: str) -> list[str]:
    return _SEPARATORS.split(word.lower())


def _plain(word: str) -> str:
    return "".join(_parts_of(word))


def _slips_allowed_in(word: str) -> int:
    """None in a word of two letters, one in up to seven, two in up to fifteen, and three beyond."""
    return sum(len(word) > length for length in (2, 7, 15))


def _slips_between(typed: str, meant: str) -> int:
    """How many letters were added, dropped, replaced or swapped with their neighbour."""
    rows = [list(range(len(meant) + 1))]  # `rows[i][j]` is the answer for the first i and j letters.
    for i, typed_letter in enumerate(typed, start=1):
        row = [i]
        for j, meant_letter in enumerate(meant, start=1):
            slips = min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (typed_letter != meant_letter))
            if i > 1 and j > 1 and (typed_letter, typed[i - 2]) == (meant[j - 2], meant_letter):
                slips = min(slips, rows[-2][j - 2] + 1)
            row.append(slips)
        rows.append(row)
    return rows[-1][-1]
