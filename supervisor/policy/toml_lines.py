"""Finding where a key or a table stands in a TOML file, since tomllib keeps no positions."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass

# The way to a value: `("guards", 1, "path")` is the key `path` in the second `[[guards]]`.
KeyPath = Sequence[str | int]

# `[gates.scatter]` or `[[guards]]`.
_TABLE_HEADER = re.compile(r"\s*(?P<brackets>\[\[?)(?P<name>[^\]]+)\]")
# Each key on a line, bare or quoted: `gates`, `scatter` and `mode` in `gates.scatter = { mode = "off" }`.
_KEY = re.compile(r"""([\w-]+)["']?\s*[=.]""")


@dataclass(slots=True)
class TableSpan:
    """The lines of one table's own keys, without its header and without the comments that follow them."""

    path: tuple[str | int, ...]  # Empty for the keys before the first header.
    start: int  # Offsets in the text.
    end: int


def table_spans(text: str) -> list[TableSpan]:
    """Split valid TOML at its headers."""
    spans = [TableSpan((), start=0, end=0)]
    list_indexes: dict[str, int] = {}
    line_end = 0
    for line in text.split("\n"):
        line_start = line_end
        line_end += len(line) + 1
        header = _TABLE_HEADER.match(line)
        if header and _is_whole(text[spans[-1].start : line_start]):
            spans.append(TableSpan(tuple(_enter_table(header, list_indexes)), start=line_end, end=line_end))
        elif line.partition("#")[0].strip() or not _is_whole(text[spans[-1].start : spans[-1].end]):
            spans[-1].end = line_end
    return spans


class KeyLines:
    """The lines of many keys of one valid file. Each is searched for only in its own table."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._spans = {span.path: span for span in table_spans(text)}

    def number_of(self, key_path: KeyPath) -> int:
        """Return the line of a key, or that of a table's header."""
        depth = max(length for length in range(len(key_path) + 1) if tuple(key_path[:length]) in self._spans)
        span = self._spans[tuple(key_path[:depth])]
        header_number = self._text.count("\n", 0, span.start)
        if depth == len(key_path):
            return header_number
        return header_number + line_number_of(self._text[span.start : span.end], key_path[depth:])


def _is_whole(text: str) -> bool:
    """Whether some lines end outside any list and any string."""
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def line_number_of(text: str, key_path: KeyPath) -> int:
    """Return the number of the first line that gets furthest along `key_path`, or 1 if none has any of it.

    This is a guess from the look of each line. It only has to lead the user to the right place.
    """
    best_number = 1
    best_depth = 0
    table_path: KeyPath = []
    list_indexes: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), start=1):
        if header := _TABLE_HEADER.match(line):
            table_path = _enter_table(header, list_indexes)
            keys = []
        else:
            without_comment = line.partition("#")[0]
            keys = _KEY.findall(without_comment)
        depth = _depth_reached(key_path, table_path, keys)
        if depth > best_depth:
            best_number = number
            best_depth = depth
    return best_number


def _enter_table(header: re.Match[str], list_indexes: dict[str, int]) -> KeyPath:
    """Return the path of the table that a header opens. `list_indexes` keeps count of each list of tables."""
    first, *rest = [part.strip(" \"'") for part in header["name"].split(".")]
    if header["brackets"] == "[[":
        list_indexes[first] = list_indexes.get(first, -1) + 1
    if first in list_indexes:
        return [first, list_indexes[first], *rest]
    return [first, *rest]


def _depth_reached(key_path: KeyPath, table_path: KeyPath, keys: Sequence[str]) -> int:
    """Count the leading parts of `key_path` that a line accounts for, by its table and then by its own keys."""
    for depth, table_part in enumerate(table_path):
        if depth == len(key_path) or key_path[depth] != table_part:
            return depth
    depth = len(table_path)
    for part in key_path[depth:]:
        may_be_inline_index = isinstance(part, int) and bool(keys)
        if part not in keys and not may_be_inline_index:
            break
        depth += 1
    return depth
