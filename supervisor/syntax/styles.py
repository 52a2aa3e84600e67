"""Recognises class names and CSS in a string that no markup surrounds."""

import re

from supervisor.syntax.usage import StringUsage

_MAX_CLASS_LIST = 2000  # Characters.
# One of Tailwind's classes: `md:px-4`, `hover:bg-red-500/50`.
_UTILITY_CLASS = re.compile(
    r"(?:[\w\[\]&=-]+:)*-?(?:[mp][trblxy]?|[whz]|min-[wh]|max-[wh]|bg|text|font|gap|space|flex|grid|col|items|justify"
    r"|border|rounded|shadow|ring|opacity|overflow|leading|tracking|transition|duration|inset|top|left|right|bottom"
    r"|inline|cursor|translate|scale|from|via|to)-\S+"
)
# `margin-top: 4px;`
_COMMON_DECLARATION = re.compile(
    r"\b(?:color|background|margin|padding|border|font|display|width|height|flex|text|position|opacity|box|gap|align"
    r"|justify|overflow|cursor|transition)[a-z-]{0,20}: ?[^;{}\n]{1,200};"
)
_SCRIPT_SIGN = re.compile(r"=>| = |<\w|\b(?:function|return|interface|string|number)\b")


def is_class_list(text: str, usage: StringUsage) -> bool:
    """Whether a string is several class names. A single one may as well be a constant."""
    names = text.split()
    if len(names) < 2 or len(text) > _MAX_CLASS_LIST:
        return False
    if usage == "classes":
        return text.islower()
    return "-" in text and sum(_UTILITY_CLASS.fullmatch(name) is not None for name in names) > len(names) / 2


def is_css(text: str) -> bool:
    """Whether most of a string's semicolons end declarations of CSS."""
    semicolons = text.count(";")
    if semicolons < 2 or _SCRIPT_SIGN.search(text):
        return False
    return len(_COMMON_DECLARATION.findall(text)) > semicolons / 2
