"""Judging a value by its looks: whether it only stands for a secret, and whether it could be anything but one."""

import re
from typing import NamedTuple

MASK = "[redacted]"

_MIN_TELLING_LENGTH = 8
_MIN_LETTERS_ONLY_LENGTH = 16
_MIN_RANDOM_CHANGES = 3
_LETTERS_PER_CASE_CHANGE = 5  # Random letters go from lower to upper case at every fourth, and `camelCase` less often.

_PIECE = re.compile(r"[A-Za-z0-9]+")
_LETTER_MEETS_DIGIT = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])")
_CASE_CHANGE = re.compile(r"[a-z][A-Z]")
_CAPITALS_IN_A_ROW = re.compile(r"[A-Z]{2}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_STAND_IN = re.compile(
    r"""
    \$[({].* | \$[A-Z_0-9]+ | \$[a-z_]+ | \$env:\w+ | `.*    # `$(cat key)`, `${TOKEN}`, `$TOKEN`
    | \{\{.* | \{[\w.]*\}? | %[sdvq] | %\w+% | <[\w -]*>?    # `{{ token }}`, `{token}`, `%s`, `<your key>`
    | \[redacted\b.* | \[?REDACTED\]? | [xX]+ | [\W_]* | \S{0,20}(?:\.\.\.|…|\*\*\*++)  # `xxxx`, `****`, `sk-...`
    | (?i: true|false|null|none|nil|undefined|yes|no|on|off | (?:your|my)[_-][a-z_-]*(?:key|token|secret|here) )
    """,
    re.VERBOSE | re.DOTALL,
)
# `~/.ssh/id_rsa` and `/run/secrets/db`, but not the base 64 of `/9j+Qx4`.
_PATH = re.compile(r"(?:~|\.\.?|\$\{?[A-Z_]+\}?)/.*|/[a-z._-]+(?:/.*)?|/Users/.*")


class SecretSpan(NamedTuple):
    """Where a secret stands in a text, as the bounds of a slice."""

    start: int
    end: int


def is_stand_in(value: str) -> bool:
    """Whether a value is a variable, a placeholder or a file's path, where a secret might have been."""
    return bool(_STAND_IN.fullmatch(value) or _PATH.fullmatch(value))


def telling_pieces(value: str) -> list[str]:
    """The runs of letters and digits in a value that are no word of any language, such as `hunter22`."""
    return [piece for piece in _PIECE.findall(value) if _is_telling(piece)]


def looks_random(value: str) -> bool:
    """Whether a machine seems to have made a value up, as it has `x9Kq2Lm7` and has not `oauth2client`."""
    if _UUID.fullmatch(value):
        return True
    return any(
        piece.isalpha() or len(_LETTER_MEETS_DIGIT.findall(piece)) >= _MIN_RANDOM_CHANGES
        for piece in telling_pieces(value)
    )


def mixes_letters_and_digits(value: str) -> bool:
    return _LETTER_MEETS_DIGIT.search(value) is not None


def _is_telling(piece: str) -> bool:
    if len(piece) < _MIN_TELLING_LENGTH:
        return False
    if not piece.isalpha():
        return not piece.isdigit()
    if len(piece) < _MIN_LETTERS_ONLY_LENGTH or not _CAPITALS_IN_A_ROW.search(piece):
        return False
    return len(_CASE_CHANGE.findall(piece)) * _LETTERS_PER_CASE_CHANGE >= len(piece)
