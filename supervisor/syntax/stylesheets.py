"""Fingerprints of stylesheets. All in them is style, so only a comment that a tool acts on is behaviour.

The grammar of CSS knows neither SCSS nor Less, nor all that Tailwind and recent browsers add. So a regex splits them
all. A stylesheet is broken where a bracket, quote or comment is left open and the grammar does not take it either.
"""

import re

from supervisor.events import Fingerprint
from supervisor.syntax import comments, parsing
from supervisor.syntax.grammars import CSS
from supervisor.syntax.hashing import short_hash

DIALECTS = ("css", "scss", "sass")

# `"a"`, `url(//a/b)` or `\/`, in which nothing starts a comment.
_QUOTED = r""""(?>(?:[^"\\\n]|\\.)*)"|'(?>(?:[^'\\\n]|\\.)*)'|url\([^()"']*+\)|\\."""
_BLOCK_COMMENT = r"/\*.*?(?:\*/|\Z)"
_CSS_TOKEN = re.compile(rf"({_QUOTED}|{_BLOCK_COMMENT})", re.DOTALL)
_SCSS_TOKEN = re.compile(rf"({_QUOTED}|{_BLOCK_COMMENT}|//[^\n]*)", re.DOTALL)
# A space means something in `a :hover` and `1px -2px`, but not in `a > b` or `color: red`.
_IDLE_SPACE = re.compile(r" (?=[{};,>)!])|(?<=[{};,>(:]) ")
_HEX_COLOUR = re.compile(r"#[0-9A-Fa-f]{3,8}(?=[;}])")


def fingerprint(dialect: str, text: str) -> Fingerprint | None:
    """None for a stylesheet that is broken."""
    token_pattern = _SCSS_TOKEN
    if dialect == "css":
        token_pattern = _CSS_TOKEN
    code, quoted, directives = [], [], []
    for index, part in enumerate(token_pattern.split(text)):
        if index % 2 == 0:  # `split` gives the code and the tokens between it in turn.
            code.append(part)
        elif part.startswith("/*") and not part.endswith("*/"):
            return None
        elif part.startswith("/"):
            directives.append(comments.read_by_tools(part))
        else:
            code.append("\0")
            quoted.append(part.strip("\"'"))
    rules = "".join(code)
    if not _is_closed(rules) and (dialect != "css" or parsing.parse(CSS, text.encode()) is None):
        return None
    behaviour = "\0".join(filter(None, directives))
    return Fingerprint(
        syntax=short_hash("\0".join((_without_layout(dialect, rules), *quoted, behaviour))),
        behaviour=short_hash(behaviour),
    )


def _is_closed(rules: str) -> bool:
    brackets_match = all(rules.count(opening) == rules.count(closing) for opening, closing in ("{}", "()", "[]"))
    return brackets_match and '"' not in rules and "'" not in rules


def _without_layout(dialect: str, rules: str) -> str:
    if dialect == "sass":  # It nests by indentation.
        return "\n".join(line.rstrip() for line in rules.split("\n") if line.strip())
    rules = _IDLE_SPACE.sub("", " ".join(rules.split()))
    return _HEX_COLOUR.sub(lambda colour: colour[0].lower(), rules).replace(";}", "}")
