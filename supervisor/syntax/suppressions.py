"""Taking out of a text the comments that only silence a linter or a type checker. No test can tell them from none."""

import re
from typing import NamedTuple

from supervisor.syntax.hashing import short_hash

# From `//nolint:gosec` or `# noqa: E501` to the end of the line.
_SUPPRESSION = re.compile(
    r"(?:// ?(?:nolint|NOLINT|eslint-disable-(?:next-)?line|biome-ignore|oxlint-disable|@ts-ignore|@ts-expect-error"
    r"|swiftlint:disable|lint:ignore)"
    r"|# ?(?:noqa|nosec|(?:type|pyright|ty): ?ignore|pylint: ?disable|rubocop:disable|shellcheck disable))\b.*"
)
_QUOTES = ('"', "'")
_QUOTES_OF_MANY_LINES = ('"""', "'''", "`")


class SplitText(NamedTuple):
    """A text without its suppressions, and what was taken out."""

    rest: str
    suppressions: str  # A hash of them, each with the code on its line. Empty if there is none.


def split_off_suppressions(text: str) -> SplitText:
    suppressed_lines = []

    def take_out(comment: re.Match[str]) -> str:
        code = text[text.rfind("\n", 0, comment.start()) + 1 : comment.start()]
        is_in_long_string = any(text.count(quote, 0, comment.start()) % 2 for quote in _QUOTES_OF_MANY_LINES)
        if is_in_long_string or "/*" in code or any(code.count(quote) % 2 for quote in _QUOTES):
            return comment[0]  # It may be no comment of its own, so it is left to the parser.
        suppressed_lines.append("".join(f"{code}{comment[0]}".split()))
        return ""

    rest = _SUPPRESSION.sub(take_out, text)
    if not suppressed_lines:
        return SplitText(text, "")
    return SplitText(rest, short_hash("\n".join(suppressed_lines)))
