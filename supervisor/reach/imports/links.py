"""What the readers of all languages find out about a file."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from supervisor.reach.index import FileIndex

# A link leads to a file, or to a folder with one of these endings.
GO_PACKAGE = "/."  # The sources directly in it.
ALL_BELOW = "/**"  # Any source at any depth.


class Escapes(NamedTuple):
    """The ways in which running a file may get at others without importing them."""

    runs_anything: bool = False  # It may load or start any code of the packages that its own depends on.
    calls_server: bool = False  # It talks to a program that may be made of any file of the tree.
    process_words: frozenset[str] = frozenset()  # The words in its strings, if it starts processes.


NO_ESCAPES = Escapes()


class Links(NamedTuple):
    """Where one file leads."""

    certain: tuple[str, ...] = ()
    possible: tuple[str, ...] = ()
    is_incomplete: bool = False  # It is unreadable, or imports something of the project's that cannot be found.
    escapes: Escapes = NO_ESCAPES
    holds_tests: bool = False
    for_types: tuple[str, ...] = ()  # Only what checks types may get to these.


UNREADABLE = Links(is_incomplete=True)


class LinkReader(Protocol):
    def __call__(self, index: FileIndex, path: str, /) -> Links:
        """The links of a file in the reader's language."""


def sorted_unique(paths: Iterable[str]) -> tuple[str, ...]:
    """Each path once and sorted, so that links which are the same compare equal."""
    return tuple(sorted(set(paths)))
