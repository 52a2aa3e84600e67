"""Ruling out, in a hundredth of a fingerprint's time, that two texts differ only in comments and layout.

A text's *sketch* is the letters, digits and operators that it has outside comments and strings. It only ever spares the
parser: where it errs, a change counts as one of behaviour.
"""

import re
import string

from supervisor.syntax.formats import format_of

_DOUBLE_QUOTED = rb'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_SINGLE_QUOTED = rb"'[^'\\\n]*(?:\\.[^'\\\n]*)*'"
_CHARACTER = rb"'(?:[^'\\\n]|\\[^\n]{1,9}?)'"  # A lone quote is something else, such as a lifetime in Rust.
_SLASH_COMMENTS = rb"//[^\n]*|/\*.*?(?:\*/|\Z)"
_HASH_COMMENT = rb"#[^\n]*"

_WITH_CHARACTERS = (_SLASH_COMMENTS, _DOUBLE_QUOTED, _CHARACTER)
_WITH_STRINGS = (_SLASH_COMMENTS, _DOUBLE_QUOTED, _SINGLE_QUOTED)
_LEFT_OUT_BY_FORMAT = {
    "python": (_HASH_COMMENT, rb'""".*?"""', rb"'''.*?'''", _DOUBLE_QUOTED, _SINGLE_QUOTED),
    "ruby": (_HASH_COMMENT, rb"\n=begin.*?(?:\n=end|\Z)", _DOUBLE_QUOTED, _SINGLE_QUOTED),
    "shell": (_HASH_COMMENT, _DOUBLE_QUOTED, _SINGLE_QUOTED),
    "php": (_HASH_COMMENT, *_WITH_STRINGS),
    "page": (rb"<!--.*?(?:-->|\Z)", *_WITH_STRINGS),
    **dict.fromkeys(("go", "rust", "java", "kotlin", "c", "cpp", "csharp", "swift"), _WITH_CHARACTERS),
}
# Formatters add and drop the other signs, and the zeros of `0.50`.
_KEPT = f"{string.ascii_lowercase}123456789+-*%<=!&".encode()
_DROPPED = bytes(set(range(256)).difference(_KEPT))


def may_have_same_syntax(path: str, old: bytes, new: bytes) -> bool:
    file_format = format_of(path)
    if file_format is None:
        return False
    left_out = re.compile(b"|".join(_LEFT_OUT_BY_FORMAT.get(file_format, _WITH_STRINGS)), re.DOTALL)
    old_sketch, new_sketch = (left_out.sub(b"", text).lower().translate(None, _DROPPED) for text in (old, new))
    # Not in order, since imports may be sorted.
    return len(old_sketch) == len(new_sketch) and sum(old_sketch) == sum(new_sketch)
