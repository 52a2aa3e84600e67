"""Reading JSON with comments and trailing commas, and changing just the values that differ.

Comments and trailing commas are overwritten with spaces, not cut out. That gives plain JSON in which everything is at
the same offset as in the user's text, so the standard decoder finds the places at which that text is then edited.
"""

import json
import re
from typing import Any, NamedTuple

from supervisor.files.text import VerbatimText

# Strings are matched along with what is looked for, so that the `//` in "a//b" or the comma in ",]" is passed over.
_STRING = r'"(?:[^"\\]|\\.)*"'
_STRING_OR_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/", re.DOTALL)
_STRING_OR_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[]}])")
_SEPARATORS = re.compile(r"[\s,:]*")
_NEXT_COMMA = re.compile(r"\s*,")
_DECODER = json.JSONDecoder()
_INDENT = "  "


def as_plain_json(text: str) -> str:
    """Return the text with spaces in place of its comments and trailing commas."""
    return _STRING_OR_TRAILING_COMMA.sub(_blank_unless_string, _blank_comments(text))


def rewrite(text: str, data: dict[str, Any]) -> str:
    """Edit the text until it holds `data`, keeping the comments and the layout of all that does not change."""
    wanted = json.loads(json.dumps(data))  # As it would be read back, with lists for tuples.
    if not as_plain_json(text).strip(" \t\r\n"):
        text += "\n{}\n"
    # An edit moves every offset behind it, so the text is parsed again after each.
    while True:
        opening = _skip_separators(as_plain_json(text), 0)
        edited = _Container(text, opening, depth=1).edit_once(wanted)
        if edited == text:
            return text
        text = edited


class _Member(NamedTuple):
    """An object's member or a list's item, with its offsets in the text."""

    key: str | None  # None in a list.
    value: Any
    start: int
    value_start: int
    end: int


class _Container:
    """The object or list whose bracket is at the offset `opening`. Each edit returns the whole new text."""

    def __init__(self, text: str, opening: int, depth: int) -> None:
        self.text = text
        self.opening = opening
        self.depth = depth
        self.members = _parse_members(as_plain_json(text), opening)
        self.line_break = VerbatimText(text).newline + _INDENT * depth

    def edit_once(self, wanted: Any) -> str:
        """Make the first edit that brings this container nearer to `wanted`, if one is needed."""
        if isinstance(wanted, list):
            return self._edit_list(wanted)
        return self._edit_object(wanted)

    def _edit_list(self, wanted: list[Any]) -> str:
        for index, member in enumerate(self.members):
            if index >= len(wanted) or not _is_same(member.value, wanted[index]):
                return self._remove(index)
        if len(self.members) < len(wanted):
            return self._append(self._format(wanted[len(self.members)]))
        return self.text

    def _edit_object(self, wanted: dict[str | None, Any]) -> str:
        for index, member in enumerate(self.members):
            if member.key not in wanted:
                return self._remove(index)
            if wanted[member.key] != member.value:
                return self._change(member, wanted[member.key])
        present = {member.key for member in self.members}
        for key, value in wanted.items():
            if key not in present:
                return self._append(f"{json.dumps(key)}: {self._format(value)}")
        return self.text

    def _change(self, member: _Member, value: Any) -> str:
        if isinstance(value, dict | list) and type(value) is type(member.value):
            return _Container(self.text, member.value_start, self.depth + 1).edit_once(value)
        return self.text[: member.value_start] + self._format(value) + self.text[member.end :]

    def _remove(self, index: int) -> str:
        """Cut out a member, its indent and one comma."""
        member = self.members[index]
        before = self.text[: member.start]
        after = self.text[member.end :]
        uncommented = _blank_comments(self.text)
        if _NEXT_COMMA.match(uncommented, member.end):
            comma = uncommented.index(",", member.end)
            after = self.text[member.end : comma] + self.text[comma + 1 :]
        elif index > 0:  # The member before it becomes the last, and loses its comma.
            comma = uncommented.index(",", self.members[index - 1].end)
            return before[:comma] + before[comma + 1 :].rstrip(" ") + after
        return before.rstrip(" ") + after

    def _append(self, new_member: str) -> str:
        if self.members:
            offset = self.members[-1].end
            insertion = "," + self.line_break + new_member
        else:
            offset = self.opening + 1
            insertion = self.line_break + new_member
        return self.text[:offset] + insertion + self.text[offset:]

    def _format(self, value: Any) -> str:
        return json.dumps(value, indent=_INDENT, ensure_ascii=False).replace("\n", self.line_break)


def _parse_members(plain: str, opening: int) -> list[_Member]:
    is_object = plain[opening] == "{"
    members = []
    start = _skip_separators(plain, opening + 1)
    while plain[start] not in "]}":
        key = None
        value_start = start
        if is_object:
            key, key_end = _DECODER.raw_decode(plain, start)
            value_start = _skip_separators(plain, key_end)
        value, end = _DECODER.raw_decode(plain, value_start)
        members.append(_Member(key, value, start=start, value_start=value_start, end=end))
        start = _skip_separators(plain, end)
    return members


def _skip_separators(plain: str, offset: int) -> int:
    separators = _SEPARATORS.match(plain, offset)
    assert separators, "the pattern also matches the empty string"
    return separators.end()


def _is_same(left: Any, right: Any) -> bool:
    return left is right or bool(left == right)  # NaN is not equal to itself.


def _blank_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(_blank_unless_string, text)


def _blank_unless_string(match: re.Match[str]) -> str:
    if match[0].startswith('"'):
        return match[0]
    return re.sub(r"[^\r\n]", " ", match[0])  # Line breaks stay, so that errors name the right line.
