"""Taking the secrets out of a text, or out of a command's words. `text/secrets/` finds them.

Every event is redacted as it is committed, see `store/redaction.py`. Only what cuts a text short must redact before
that, since half of a secret is no longer recognised.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from supervisor.text.secrets import may_hold_secret, merged, secret_spans
from supervisor.text.secrets.values import MASK, SecretSpan

__all__ = ["MASK", "ending", "excerpt", "masked", "redact", "redact_json", "redact_words", "without_secret_words"]

# How much text beyond a cut is searched too, so that a secret that straddles the cut is still recognised.
_SEARCH_MARGIN = 4096
# What may stand in front of a value in its own word: nothing, `-p`, `--password=` or `PASSWORD=`.
_LEAD_OF_A_VALUE = re.compile(r"(?:-\w|[\w-]+=)?")
_ENDS_A_VALUE = re.compile(r"""[\s"'`&;|<>)\\]""")


def redact(text: str) -> str:
    """Put `[redacted]` in place of each secret that a shape, a label or a known syntax gives away."""
    spans = secret_spans(text)
    if not spans:
        return text
    return masked(text, spans)


def redact_json(value: object, redact_by_key: Mapping[str, Callable[[str], str]], key: str = "") -> object:
    """Redact each string of some parsed JSON. Those under a key of `redact_by_key` are redacted in its way."""
    if isinstance(value, dict):
        return {inner_key: redact_json(item, redact_by_key, inner_key) for inner_key, item in value.items()}
    if isinstance(value, list):
        return [redact_json(item, redact_by_key, key) for item in value]
    if isinstance(value, str):
        return redact_by_key.get(key, redact)(value)
    return value


def masked(text: str, spans: Iterable[SecretSpan]) -> str:
    """Put `[redacted]` in place of each span. They must be in order, and apart."""
    parts = []
    kept_from = 0
    for span in spans:
        parts += [text[kept_from : span.start], MASK]
        kept_from = span.end
    return "".join(parts) + text[kept_from:]


def excerpt(text: str, limit: int) -> str:
    """Return the start of a text, redacted and at most `limit` characters long.

    It is redacted before it is cut, so that no half of a secret is left.
    """
    searched_length = limit + _SEARCH_MARGIN
    redacted = redact(text[:searched_length])
    if len(redacted) <= limit and len(text) <= searched_length:
        return redacted
    return redacted[: limit - 1] + "…"


def ending(text: str, limit: int) -> str:
    """Return the end of a text, redacted and at most `limit` characters long."""
    searched_length = limit + _SEARCH_MARGIN
    redacted = redact(text[-searched_length:])
    if len(redacted) <= limit:
        return redacted
    kept_length = limit - 1
    return "…" + redacted[-kept_length:]


def redact_words(words: list[str], limit: int) -> list[str]:
    """Redact a command's words, and cut each to `limit` characters."""
    line = " ".join(words)
    if len(line) <= limit and not may_hold_secret(line):
        return words
    redacted = without_secret_words([word[: limit + _SEARCH_MARGIN] for word in words])
    for index, word in enumerate(redacted):
        if len(word) > limit:
            redacted[index] = word[: limit - 1] + "…"
    return redacted


def without_secret_words(words: Sequence[str]) -> list[str]:
    """Redact a command's words together, since one may give away another, as `--password` does the next."""
    if not may_hold_secret(" ".join(words)):
        return list(words)
    # The shell has taken off the quotes that held a value together. So it is also searched for with nothing to end it.
    unbroken_words = [_ENDS_A_VALUE.sub("_", word) for word in words]
    redacted = []
    for word, spans, unbroken_spans in zip(words, _spans_by_word(words), _spans_by_word(unbroken_words), strict=True):
        if unbroken_spans and _LEAD_OF_A_VALUE.fullmatch(word[: unbroken_spans[0].start]):
            spans = merged([*spans, unbroken_spans[0]])
        redacted.append(masked(word, spans))
    return redacted


def _spans_by_word(words: Sequence[str]) -> Iterator[list[SecretSpan]]:
    """For each word, the parts of it that are secret once the words are joined to a line."""
    spans = secret_spans(" ".join(words))
    start = 0
    for word in words:
        end = start + len(word)
        overlapping = [span for span in spans if span.start < end and span.end > start]
        yield [SecretSpan(max(span.start, start) - start, min(span.end, end) - start) for span in overlapping]
        start = end + 1
