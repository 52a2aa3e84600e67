"""The tree that the parser builds: the parts of a word first, and then the commands."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(slots=True)
class Text:
    """Literal text, less its quotes and escapes."""

    value: str
    quoted: bool = False


@dataclass(slots=True)
class Variable:
    """`$name` or `${name}`."""

    name: str
    quoted: bool = False
    splits: bool = False  # It is zsh's `${=name}`, which asks to be split into words.


@dataclass(slots=True)
class Substitution:
    """`$(body)`, or the same in backticks."""

    body: Sequence
    is_process: bool = False  # `<(body)` or `>(body)`, whose value is a file name and not the output.


@dataclass(slots=True)
class Opaque:
    """An expansion whose value we do not compute, such as `${name:-default}`. Commands inside it still run."""

    parts: Word = field(default_factory=list)


WordPart = Text | Variable | Substitution | Opaque
Word = list[WordPart]


@dataclass(slots=True)
class Redirect:
    """`2>&1`, `>> log`, `<<END` and their like."""

    descriptor: int | None  # The number in front of the operator.
    operator: str
    target: Word  # For a here-document, its body.


@dataclass(slots=True)
class Assignment:
    """`name=value`."""

    name: str
    value: Word


@dataclass(slots=True)
class Simple:
    """A program with its arguments: `CI=1 pytest -q > log`."""

    words: list[Word] = field(default_factory=list)
    assignments: list[Assignment] = field(default_factory=list)
    redirects: list[Redirect] = field(default_factory=list)


@dataclass(slots=True)
class Pipe:
    """`a | b | c`. With a `!` in front it may be one command alone."""

    commands: list[Node]
    negated: bool = False


@dataclass(slots=True)
class AndOr:
    """`a && b || c`."""

    first: Node
    rest: list[tuple[str, Node]]  # Each further command, behind its operator.


@dataclass(slots=True)
class Background:
    """`body &`."""

    body: Node


@dataclass(slots=True)
class Sequence:
    """Commands that run one after another, such as the lines of a script or of `{ ...; }`."""

    items: list[Node]


@dataclass(slots=True)
class Subshell:
    """`( body )`."""

    body: Sequence


@dataclass(slots=True)
class Redirected:
    """A compound command with redirects: `{ a; b; } > log`."""

    body: Node
    redirects: list[Redirect]


@dataclass(slots=True)
class If:
    """`if condition; then ...; else ...; fi`. An `elif` is another `If` in `otherwise`."""

    condition: Sequence
    then: Sequence
    otherwise: Node | None


@dataclass(slots=True)
class For:
    """`for name in values; do body; done`, or the same with `select`."""

    name: str
    values: list[Word]  # Empty where there is no `in`.
    body: Sequence


@dataclass(slots=True)
class Branches:
    """`while`, `until` and `case`: bodies that may run any number of times."""

    words: list[Word]  # The subject and the patterns of a `case`.
    bodies: list[Sequence]


@dataclass(slots=True)
class Function:
    """The definition of a function."""

    name: str
    body: Node


@dataclass(slots=True)
class Unparsed:
    """The rest of the text, from the first command that is not bash as we know it."""


Node = Simple | Pipe | AndOr | Background | Sequence | Subshell | Redirected | If | For | Branches | Function | Unparsed


def simple_commands_in(node: Node) -> Iterator[Simple]:
    """Each simple command of a tree once, in the order of the text. Those inside words are left out."""
    if isinstance(node, Simple):
        yield node
    for child in _children_of(node):
        yield from simple_commands_in(child)


def _children_of(node: Node) -> list[Node]:
    match node:
        case Sequence():
            return node.items
        case Pipe():
            return node.commands
        case AndOr():
            return [node.first, *(item for _, item in node.rest)]
        case If():
            return [node.condition, node.then, node.otherwise or Sequence([])]
        case Branches():
            return list(node.bodies)
        case Background() | Subshell() | Redirected() | For() | Function():
            return [node.body]
    return []
