"""Adding to a policy file for its owner, so that comments, layout, line endings and encoding stay as they were.

    edit = plan_edit(path, [Append("exempt", "docs/**")], gates)
    print(edit.diff)
    edit.apply()

Only commands import this module: the daemon has no memory to spare for tomlkit.
"""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
import webencodings
from tomlkit.items import Array, Item

from supervisor.files.atomic import write_atomically
from supervisor.files.text import BYTE_ORDER_MARK, decode_text
from supervisor.policy.text import parse_policy
from supervisor.policy.toml_lines import table_spans
from supervisor.text.errors import UserError

Table = Mapping[str, str | Sequence[str]]

_MAX_LINE = 100

# The comments at the top of a file, if an empty line sets them off from what follows.
_OPENING_COMMENTS = re.compile(r"(?:#.*\n)+\n")


@dataclass(frozen=True, slots=True)
class Append:
    """Add a string to a list that lacks it, or a table to a list of tables such as `[[allow]]`."""

    key: str  # Of the whole file, and not of a table in it.
    value: str | Table


@dataclass(frozen=True, slots=True)
class PolicyEdit:
    """A change of a policy file that is known to leave it valid, and has yet to be written."""

    path: Path
    before: bytes  # Empty where there is no file.
    after: bytes

    @property
    def changes_nothing(self) -> bool:
        return self.before == self.after

    @property
    def diff(self) -> str:
        """The changed lines and their neighbours, each behind `+`, `-` or a space."""
        lines = difflib.unified_diff(decode_text(self.before).splitlines(), decode_text(self.after).splitlines(), n=1)
        return "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))

    def apply(self) -> None:
        """Write it, through a link if the file is one. Raises UserError."""
        if _content_of(self.path) != self.before:
            raise UserError(f"{self.path}: changed a moment ago, so it is left as it is. Run the command again.")
        if self.changes_nothing:
            return
        try:
            write_atomically(self.path, self.after)
        except OSError as error:
            raise UserError(f"{self.path}: {error.strerror}. Make it writable, or change it by hand.") from None


def plan_edit(path: Path, changes: Iterable[Append], gates: Collection[str]) -> PolicyEdit:
    """Work out a policy file's new content. Raises UserError if it is broken now, or would be then."""
    before = _content_of(path)
    parse_policy(before, str(path), gates)
    old_text = decode_text(before)
    text = old_text
    for change in changes:
        text = _changed(text, change)
    after = before
    if text != old_text:
        after = _saved_like(before, text)
    parse_policy(after, f"{path}, as it would be", gates)
    return PolicyEdit(path, before, after)


def _content_of(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Make it a readable file.") from None


def _saved_like(original: bytes, text: str) -> bytes:
    old_text, encoding = webencodings.decode(original, "utf-8")
    if "\r\n" in old_text:
        text = text.replace("\n", "\r\n")
    if original.startswith(webencodings.encode(BYTE_ORDER_MARK, encoding)):
        text = BYTE_ORDER_MARK + text
    content: bytes = webencodings.encode(text, encoding)
    return content


def _changed(text: str, change: Append) -> str:
    """tomlkit gets only the lines before the first table. Given all, it would regroup tables and move comments."""
    if text and not text.endswith("\n"):
        text += "\n"
    top_end = table_spans(text)[0].end
    top = tomlkit.parse(text[:top_end])
    if change.key in top:
        _extend(top, change)
        return top.as_string() + text[top_end:]
    if isinstance(change.value, str):
        return _with_first_key(text, tomlkit.dumps({change.key: [change.value]}))
    table = {key: _laid_out(key, value) for key, value in change.value.items()}
    return _with_last_table(text, f"[[{change.key}]]\n{tomlkit.dumps(table)}")


def _laid_out(key: str, value: str | Sequence[str]) -> Item:
    """A list that is too long for one line gets a line for each of its strings."""
    item: Item = tomlkit.item(value)
    if isinstance(item, Array) and _is_too_long(key, item):
        item.multiline(True)
    return item


def _is_too_long(key: str, array: Array) -> bool:
    return len(array) > 1 and len(f"{key} = {array.as_string()}") > _MAX_LINE


def _extend(document: tomlkit.TOMLDocument, change: Append) -> None:
    present: Any = document[change.key]
    if isinstance(present, str):  # A list of one may be written so.
        if present != change.value:
            document[change.key] = [str(present), change.value]
    elif not isinstance(change.value, str):
        table = tomlkit.inline_table()
        table.update(change.value)
        present.append(table)
    elif change.value not in present:
        present.append(change.value)
        if "\n" not in present.as_string() and _is_too_long(change.key, present):
            present.multiline(True)


def _with_last_table(text: str, table: str) -> str:
    if not text.strip():
        return table
    return f"{text.rstrip()}\n\n{table}"


def _with_first_key(text: str, line: str) -> str:
    """A new key of the whole file goes first, where no table that is uncommented later can take it in."""
    if not text.strip():
        return line
    opening = _OPENING_COMMENTS.match(text)
    split_at = opening.end() if opening else 0
    return f"{text[:split_at]}{line}\n{text[split_at:]}"
