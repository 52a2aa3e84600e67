"""Turns source into a standard form by replacing stretches of it, and then dropping the layout of the rest.

Replacements may be added in any order. They are sorted by where they start, the longest first, and applied from left to
right, so one that lies within another has no effect. That is why a stretch's rank is its end, negated.
"""

import re
from bisect import bisect_left

from supervisor.syntax.grammars import Grammar
from supervisor.syntax.hashing import short_hash

# Its start in bytes, its rank among those that start there, its end, and what stands for it in the syntax and in the
# behaviour. A plain tuple, since a file has thousands, and they sort as they are.
Replacement = tuple[int, int, int, bytes, bytes]

# An operand's `)` belongs before the `;` of its statement, and the next one's `(` after it. All come before stretches.
_BEFORE_ANY_STRETCH = -(2**32)
_INSERTION_RANKS = {sign: _BEFORE_ANY_STRETCH + rank for rank, sign in enumerate((b")", b";", b"(", b"@"))}

WORDING = b'""'  # Stands for a string of which nothing counts. No other string is left empty.

# A space counts between two words, and where two signs would become one: `a - -b`, `a < -b`, `a! = b`.
_NEEDED_SPACE = re.compile(
    rb" (?:(?<=[\w$\x80-\xff] )(?=[\w$\x80-\xff])|(?<=([-+&]) )(?=\1)|(?<=< )(?=-)|(?<=! )(?==))"
)
_IDLE_SHELL_SPACE = re.compile(rb" (?=[;|]|&&)|(?<=[;|>]) (?![>(&|])|(?<=&&) ")  # `a | b`, `> file`.
_LINE_STARTING_WITH_SIGN = re.compile(rb"\n[ \t]*+(?=[-+(\[])")
_SEMICOLONS = re.compile(rb";;+")
# With these, a semicolon or the bar before a union's first member means nothing.
_IDLE_SIGNS = ((b"{;", b"{"), (b";}", b"}"), (b"=|", b"="), (b":|", b":"))


class StandardForms:
    """The replacements that make the two standard forms of one text."""

    def __init__(self, grammar: Grammar, source: bytes) -> None:
        self._grammar = grammar
        self._source = source
        self._replacements: list[Replacement] = []
        self._hidden: list[Replacement] = []
        self._is_sorted = True

    def replace(self, start: int, end: int, syntax: bytes, behaviour: bytes | None = None) -> None:
        """Replace a stretch in both forms. It takes the place of any replacements within it."""
        if behaviour is None:
            behaviour = syntax
        self._replacements.append((start, -end, end, syntax, behaviour))
        self._is_sorted = False

    def insert(self, position: int, sign: bytes) -> None:
        """Put a parenthesis, a semicolon or the mark `@` into both forms."""
        self._replacements.append((position, _INSERTION_RANKS[sign], position, sign, sign))
        self._is_sorted = False

    def hide(self, start: int, end: int, stand_in: bytes = b" ") -> None:
        """Leave a stretch out of the behaviour."""
        rank = -end - 1  # It wins over a replacement of the very same stretch.
        self._hidden.append((start, rank, end, b"", stand_in))

    def syntax(self, start: int, end: int) -> bytes:
        """The syntax of a stretch of the source."""
        if not self._is_sorted:
            self._replacements.sort()
            self._is_sorted = True
        within = slice(bisect_left(self._replacements, (start,)), bisect_left(self._replacements, (end + 1,)))
        pieces: list[bytes] = []
        position = start
        for first, _, last, text, _ in self._replacements[within]:
            if first >= position and last <= end:
                pieces += (self._source[position:first], text)
                position = last
        return _without_layout(self._grammar, b"".join(pieces) + self._source[position:end])

    def behaviour(self) -> bytes:
        """The behaviour of the whole source."""
        pieces: list[bytes] = []
        position = 0
        for first, _, last, _, text in sorted(self._replacements + self._hidden):
            if first >= position:
                pieces += (self._source[position:first], text)
                position = last
        return _without_layout(self._grammar, b"".join(pieces) + self._source[position:])


def sealed(content: str | bytes) -> bytes:
    """A token that stands for some content, and that the dropping of layout leaves alone."""
    return f'"{short_hash(content)}"'.encode()


def _without_layout(grammar: Grammar, code: bytes) -> bytes:
    code = code.replace(b"\\\n", b"")
    if grammar.signs_start_statements:
        code = _LINE_STARTING_WITH_SIGN.sub(b";", code)
    if grammar.spaces_count:
        code = _IDLE_SHELL_SPACE.sub(b"", b" ".join(code.replace(b"\\ ", b"\\_").split()))
    else:
        # Each space that counts is turned into a tab, so that all the others can be dropped.
        code = _NEEDED_SPACE.sub(b"\t", b" ".join(code.split())).replace(b" ", b"")
    if grammar.blocks:
        code = _SEMICOLONS.sub(b";", code).strip(b";")
        for written, meant in _IDLE_SIGNS:
            code = code.replace(written, meant)
    code = code.replace(b"[,]", b"[,,]")  # An array with one gap must not become `[]` below.
    for byte in grammar.trailing_commas:
        closing = bytes([byte])
        code = code.replace(b"," + closing, closing)
    return code
