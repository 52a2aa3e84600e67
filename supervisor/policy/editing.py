"""Changing a policy file for its owner, so that comments, layout, line endings and encoding stay as they were.

    edit = plan_edit(path, [Append(("exempt",), "docs/**"), Assign(("guards", 0, "mode"), "ask")], gates)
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
from tomlkit.items import InlineTable

from supervisor.files.atomic import write_atomically
from supervisor.files.text import BYTE_ORDER_MARK, decode_text
from supervisor.policy.text import parse_policy
from supervisor.policy.toml_lines import KeyPath, sections_of
from supervisor.text.errors import UserError

Setting = str | bool | int | float | Sequence[str]

# The comments at the top of a file, if an empty line sets them off from what follows.
_OPENING_COMMENTS = re.compile(r"(?:#.*\n)+\n")


@dataclass(frozen=True, slots=True)
class Assign:
    """Give a key a value. Tables on the way are made if they are missing."""

    key_path: KeyPath
    value: Setting


@dataclass(frozen=True, slots=True)
class Append:
    """Add a string to a list that lacks it, or a table to a list of tables such as `[[guards]]`."""

    key_path: KeyPath
    value: str | Mapping[str, Setting]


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


def plan_edit(path: Path, changes: Iterable[Assign | Append], gates: Collection[str]) -> PolicyEdit:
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


def _changed(text: str, change: Assign | Append) -> str:
    """tomlkit gets only the lines of one table. Given the file, it would regroup tables and move their comments."""
    if text and not text.endswith("\n"):
        text += "\n"
    table_path = tuple(change.key_path[:-1])
    holders = [section for section in sections_of(text) if table_path[: len(section.path)] == section.path]
    section = max(holders, key=lambda holder: len(holder.path))
    inner_path = change.key_path[len(section.path) :]
    document = tomlkit.parse(text[section.start : section.end])

    if inner_path[0] not in document:
        is_in_a_list = any(isinstance(part, int) for part in table_path)
        if isinstance(change.value, Mapping):
            return _with_table(text, f"[[{_dotted(change.key_path)}]]", change.value)
        if len(inner_path) > 1 and not is_in_a_list:
            return _with_table(text, f"[{_dotted(table_path)}]", {str(inner_path[-1]): _first_value(change)})
        if not section.path:
            return _with_first_key(text, tomlkit.dumps({str(inner_path[0]): _first_value(change)}))
    _carry_out(change, document, inner_path)
    return text[: section.start] + document.as_string() + text[section.end :]


def _dotted(key_path: KeyPath) -> str:
    return ".".join(tomlkit.key(str(part)).as_string() for part in key_path)


def _first_value(change: Assign | Append) -> Any:
    """What a key that is not there yet is set to."""
    if isinstance(change, Append):
        return [change.value]
    return change.value


def _with_table(text: str, header: str, values: Mapping[str, Setting]) -> str:
    table = f"{header}\n{tomlkit.dumps(values)}"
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


def _carry_out(change: Assign | Append, table: Any, key_path: KeyPath) -> None:
    key, *rest = key_path
    if isinstance(key, str) and key not in table:
        value = _first_value(change)
        for inner_key in reversed(rest):
            value = _inline({str(inner_key): value})
        table[key] = value
    elif rest:
        _carry_out(change, table[key], rest)
    elif isinstance(change, Assign):
        table[key] = change.value
    elif isinstance(table[key], str):  # A list of one may be written so.
        if table[key] != change.value:
            table[key] = [str(table[key]), change.value]
    elif isinstance(change.value, Mapping):
        table[key].append(_inline(change.value))
    elif change.value not in table[key]:
        table[key].append(change.value)


def _inline(values: Mapping[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update(values)
    return table
