"""Reading the literal settings out of a configuration that is a JavaScript program, without running it."""

import re

_COMMENT = r"//[^\n]*+|/\*(?>(?:[^*]++|\*(?!/))*)(?:\*/)?"
_STRING = r""""(?>(?:[^"\\\n]|\\.)*)"|'(?>(?:[^'\\\n]|\\.)*)'|`[^`]*+`"""
_TOKEN = re.compile(rf"{_COMMENT}|{_STRING}|[\w$]++|\.\.\.|\S")
_OPENING = ("{", "[", "(")
_CLOSING = ("}", "]", ")")
_MAX_TEXT = 30_000
_MAX_DEPTH = 40
_MAX_LIST_TOKENS = 1000

# What stands for a value, or an entry of a list, that is no plain string.
COMPUTED = "\0"
# The key under which an object is noted to take more settings from elsewhere, as with `...base`.
SPREAD = "..."

LiteralSettings = dict[tuple[str, ...], list[str]]


def literal_settings(text: str) -> LiteralSettings | None:
    """The strings of each setting, by the keys that lead to it. None where the text cannot be followed.

    `test: { include: ["a", b] }` gives `("test", "include")` with `"a"` and `COMPUTED`. A key that is set twice may
    hold under a condition, so it counts as computed.
    """
    if len(text) > _MAX_TEXT:
        return None
    # Empty tokens at both ends let each real one look behind and ahead.
    tokens = ["", *(token for token in _TOKEN.findall(text) if not token.startswith(("//", "/*"))), "", "", ""]
    settings: LiteralSettings = {}
    keys = [""]  # For each open bracket, the key whose value is being read.
    brackets = [""]
    for position in range(1, len(tokens) - 3):
        previous, token, following = tokens[position - 1 : position + 2]
        if token in _OPENING:
            keys.append("")
            brackets.append(token)
        elif token in _CLOSING:
            keys.pop()
            brackets.pop()
        elif brackets[-1] == "{" and previous in ("{", ",") and (following in (":", ",", "}") or token == SPREAD):
            keys[-1] = token.strip("\"'")
            path = tuple(filter(None, keys))
            if following == ":" and path not in settings:
                settings[path] = _strings_of_value(tokens, position + 2)
            else:
                settings[path] = [COMPUTED]
        if not 0 < len(keys) <= _MAX_DEPTH:
            return None
    if len(keys) > 1:
        return None
    return settings


def _strings_of_value(tokens: list[str], start: int) -> list[str]:
    """The string that starts at a token, or each entry of the list that does."""
    if tokens[start] != "[":
        return [_string_at(tokens, start)]
    strings = []
    depth = 0
    for position in range(start, min(start + _MAX_LIST_TOKENS, len(tokens) - 1)):
        if depth == 1 and tokens[position - 1] in ("[", ",") and tokens[position] != "]":
            strings.append(_string_at(tokens, position))
        if tokens[position] in _OPENING:
            depth += 1
        elif tokens[position] in _CLOSING:
            depth -= 1
        if depth == 0:
            if tokens[position + 1] in (",", "}"):
                return strings
            break  # The list is only the start of an expression: `[...].map(f)`.
    return [COMPUTED]


def _string_at(tokens: list[str], position: int) -> str:
    """The text of a value that is one plain string, or else `COMPUTED`."""
    token = tokens[position]
    is_whole_value = tokens[position + 1] in (",", "]", "}")
    if not is_whole_value or len(token) < 2 or token[0] not in "\"'`" or "${" in token:
        return COMPUTED
    return re.sub(r"\\(.)", r"\1", token[1:-1])
