"""JSON with comments and trailing commas: reading it, and changing just the values that differ."""

import json
import re
from typing import Any, NamedTuple

STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|//[^\n]*|/\*.*?\*/', re.DOTALL)
STRING_OR_LAST_COMMA = re.compile(r'"(?:[^"\\]|\\.)*"|,(?=\s*[]}])')
GAP = re.compile(r"[\s,:\ufeff]*")
DECODER = json.JSONDecoder()


class Member(NamedTuple):
    key: str | None  # None in a list.
    value: Any
    start: int
    value_start: int
    end: int


def spaced(found: re.Match[str]) -> str:
    return found[0] if found[0][0] == '"' else re.sub(r"[^\r\n]", " ", found[0])


def blanked(text: str) -> str:
    """Plain JSON, with everything at the same place."""
    return STRING_OR_LAST_COMMA.sub(spaced, STRING_OR_COMMENT.sub(spaced, text))


def skip(plain: str, at: int) -> int:
    found = GAP.match(plain, at)
    return found.end() if found else at


def members(plain: str, opening: int) -> list[Member]:
    found, at = [], skip(plain, opening + 1)
    while plain[at] not in "]}":
        key, after_key = DECODER.raw_decode(plain, at) if plain[opening] == "{" else (None, at)
        value, end = DECODER.raw_decode(plain, skip(plain, after_key))
        found.append(Member(key, value, at, skip(plain, after_key), end))
        at = skip(plain, end)
    return found


def changed(text: str, data: dict[str, Any]) -> str:
    wanted = json.loads(json.dumps(data))
    text += "" if blanked(text).strip("\ufeff \t\r\n") else "\n{}\n"
    while (step := one_change(text, skip(blanked(text), 0), wanted, depth=1)) != text:
        text = step
    return text


def one_change(text: str, opening: int, wanted: Any, depth: int) -> str:
    """The text one step nearer to `wanted`, for the object or list at `opening`."""
    own, newline = members(blanked(text), opening), "\r\n" if "\r\n" in text else "\n"
    margin = newline + "  " * depth

    def written(value: Any) -> str:
        return json.dumps(value, indent=2, ensure_ascii=False).replace("\n", margin)

    for index, member in enumerate(own):
        if member.key is None and wanted[index : index + 1] == [member.value]:
            continue
        if member.key is None or member.key not in wanted:
            comma = re.compile(r"\s*,").match(STRING_OR_COMMENT.sub(spaced, text), member.end)
            between = text[member.end : comma.end() - 1] + text[comma.end() :] if comma else text[member.end :]
            if not comma and index:  # The one before it is now the last.
                before = STRING_OR_COMMENT.sub(spaced, text).index(",", own[index - 1].end)
                return text[:before] + text[before + 1 : member.start].rstrip(" ") + between
            return text[: member.start].rstrip(" ") + between
        if (value := wanted[member.key]) != member.value:
            if isinstance(value, dict | list) and type(value) is type(member.value):
                return one_change(text, member.value_start, value, depth + 1)
            return text[: member.value_start] + written(value) + text[member.end :]
    keys = [member.key for member in own]
    if isinstance(wanted, list):
        additions = [written(item) for item in wanted[len(own) :]]
    else:
        additions = [f"{json.dumps(key)}: {written(value)}" for key, value in wanted.items() if key not in keys]
    at = own[-1].end if own else opening + 1
    return text[:at] + "," * bool(own) + margin + additions[0] + text[at:] if additions else text
