"""Turns source into a standard form by replacing stretches of it, and then dropping the layout of the rest."""

import re
from collections.abc import Iterable

from supervisor.syntax.grammars import Grammar
from supervisor.syntax.hashing import short_hash

# The start and the end of a stretch, in bytes, and what stands for it. A plain tuple, since a file has thousands.
Replacement = tuple[int, int, bytes]

WORDING = b'""'  # Stands for a string of which nothing counts. No other string is left empty.

# A space counts between two words, and where two signs would become one: `a - -b`, `a < -b`, `a! = b`.
_NEEDED_SPACE = re.compile(
    rb" (?:(?<=[\w$\x80-\xff] )(?=[\w$\x80-\xff])|(?<=([-+&]) )(?=\1)|(?<=< )(?=-)|(?<=! )(?==))"
)
_IDLE_SHELL_SPACE = re.compile(rb" (?=[;|]|&&)|(?<=[;|>]) (?![>(&|])|(?<=&&) ")  # `a | b`, `> file`.
_SEMICOLONS = re.compile(rb";;+")
# With these, a semicolon or the bar before a union's first member means nothing.
_IDLE_SIGNS = ((b"{;", b"{"), (b";}", b"}"), (b";else", b"else"), (b"=|", b"="), (b":|", b":"))


class StandardForms:
    """The replacements that make the two standard forms of one text."""

    def __init__(self) -> None:
        self.syntax: list[Replacement] = []
        self.behaviour: list[Replacement] = []

    def replace(self, start: int, end: int, syntax: bytes, behaviour: bytes | None = None) -> None:
        """Replace a stretch in both forms. It takes the place of any replacements within it."""
        self.syntax.append((start, end, syntax))
        if behaviour is None:
            behaviour = syntax
        self.behaviour.append((start, end, behaviour))

    def insert(self, position: int, text: bytes) -> None:
        """Put something into both forms."""
        insertion = (position, position, text)
        self.syntax.append(insertion)
        self.behaviour.append(insertion)

    def hide(self, start: int, end: int) -> None:
        """Leave a stretch out of the behaviour."""
        self.behaviour.append((start, end, b" "))


def sealed(content: str | bytes) -> bytes:
    """A token that stands for some content, and that the dropping of layout leaves alone."""
    return f'"{short_hash(content)}"'.encode()


def in_order(replacements: Iterable[Replacement]) -> list[Replacement]:
    """Sorted for `standard_form`. At one place, what is inserted comes first, and then the longest stretch."""
    return sorted(replacements, key=_rank)


def standard_form(grammar: Grammar, source: bytes, replacements: list[Replacement], start: int, end: int) -> bytes:
    """The standard form of a stretch of the source, from the replacements within it, which are in order."""
    pieces = []
    position = start
    for first, last, text in replacements:
        if first >= position:
            pieces.append(source[position:first])
            pieces.append(text)
            position = last
    pieces.append(source[position:end])
    return _without_layout(grammar, b"".join(pieces))


def _rank(replacement: Replacement) -> int:
    start, end, text = replacement
    if start == end:
        # An operand's `)` belongs before the `;` of its statement, and the next one's `(` after it.
        return (start << 32) + b");(".find(text[:1]) % 4
    return (start + 1 << 32) - 1 - (end - start)


def _without_layout(grammar: Grammar, code: bytes) -> bytes:
    code = code.replace(b"\\\n", b"")
    if grammar.spaces_count:
        code = _IDLE_SHELL_SPACE.sub(b"", b" ".join(code.replace(b"\\ ", b"\\_").split()))
    else:
        code = _NEEDED_SPACE.sub(b"\t", b" ".join(code.split())).replace(b" ", b"")
    if grammar.blocks:
        code = _SEMICOLONS.sub(b";", code).strip(b";")
        for written, meant in _IDLE_SIGNS:
            code = code.replace(written, meant)
    code = code.replace(b"[,]", b"[,,]")  # An array with one gap.
    for closing in grammar.trailing_commas:
        code = code.replace(bytes((ord(","), closing)), bytes((closing,)))
    return code
