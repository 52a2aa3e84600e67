"""Finding where the secrets in a text are. `text/redact.py` takes them out.

Three things give a secret away, and each has a module: its shape (`ghp_…`), the name in front of it (`DB_PASS=…`), and
its place in a known syntax (`mysql -p…`). Each module also has a hint, a looser pattern that rules out nearly all text
at next to no cost.
"""

from functools import lru_cache

from supervisor.text.secrets import labels, shapes, syntaxes
from supervisor.text.secrets.hints import Hint
from supervisor.text.secrets.values import SecretSpan

# With the shapes as well, one pattern would have more states than the engine keeps, and take twenty times as long.
_LABEL_OR_SYNTAX = Hint(labels.HINT.pattern, syntaxes.HINT.pattern)


def may_hold_secret(text: str) -> bool:
    """Whether a text is worth a search. It may also be asked of JSON, about all the strings and commands in that."""
    return _LABEL_OR_SYNTAX.is_in(text) or shapes.HINT.is_in(text)


@lru_cache(maxsize=32)  # A command is searched before it is cut, as it is committed, and again when it has ended.
def secret_spans(text: str) -> tuple[SecretSpan, ...]:
    """Where the secrets are, in order. No two overlap."""
    if not may_hold_secret(text):
        return ()
    return tuple(merged([*shapes.spans_in(text), *labels.spans_in(text), *syntaxes.spans_in(text)]))


def merged(spans: list[SecretSpan]) -> list[SecretSpan]:
    """The spans in order, with those that touch made one."""
    apart: list[SecretSpan] = []
    for span in sorted(spans):
        if apart and span.start <= apart[-1].end:
            apart[-1] = SecretSpan(apart[-1].start, max(span.end, apart[-1].end))
        else:
            apart.append(span)
    return apart
