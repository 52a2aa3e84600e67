"""The tree that the parser builds."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(slots=True)
class Text:
    value: str
    quoted: bool = False


@dataclass(slots=True)
class Variable:
    name: str
    quoted: bool = False


@dataclass(slots=True)
class Substitution:
    body: Sequence
    process: bool = False


@dataclass(slots=True)
class Opaque:
    """An expansion whose value we don't compute. Commands inside it still run."""

    parts: Word = field(default_factory=list)


Word = list[Text | Variable | Substitution | Opaque]


@dataclass(slots=True)
class Redirect:
    descriptor: int | None
    operator: str
    target: Word  # For a here-document, its body.


@dataclass(slots=True)
class Simple:
    assignments: list[tuple[str, Word]]
    words: list[Word]
    redirects: list[Redirect]


@dataclass(slots=True)
class Pipeline:
    commands: list[Node]
    negated: bool = False


@dataclass(slots=True)
class AndOr:
    first: Node
    rest: list[tuple[str, Node]]


@dataclass(slots=True)
class Background:
    body: Node


@dataclass(slots=True)
class Sequence:
    items: list[Node]


@dataclass(slots=True)
class Subshell:
    body: Sequence


@dataclass(slots=True)
class Redirected:
    body: Node
    redirects: list[Redirect]


@dataclass(slots=True)
class If:
    condition: Sequence
    then: Sequence
    otherwise: Node | None


@dataclass(slots=True)
class For:
    name: str
    values: list[Word] | None
    body: Sequence


@dataclass(slots=True)
class Branches:
    """`while`, `until` and `case`: bodies that may run any number of times."""

    words: list[Word]
    bodies: list[Sequence]


@dataclass(slots=True)
class Function:
    name: str
    body: Node


@dataclass(slots=True)
class Unparsed:
    """The rest of the text, from the first command that is not bash as we know it."""


Node = (
    Simple
    | Pipeline
    | AndOr
    | Background
    | Sequence
    | Subshell
    | Redirected
    | If
    | For
    | Branches
    | Function
    | Unparsed
)
