"""Whether a file or a setting holds a secret. Sources end up in git, so in doubt it does."""

import re
from collections.abc import Iterator

from supervisor.files.text import decode_text, line_number_at
from supervisor.text.secrets import secret_spans
from supervisor.text.secrets.values import is_stand_in, looks_random

SECRET = "seems to hold a secret"  # The reason for leaving something behind.

# What the passwords and keys of a tutorial are made of: `password123`, `sk-proj-xxxxx`, `change-me`.
_EXAMPLE = re.compile(
    r"""(?: password | passwd | pass | p@ss | secret | key | token | api | test | example | dummy | sample | fake | my
    | your | strong | secure | random | string | change | me | to | use | a | manager | client | wallet | encrypted
    | excluded | postgres | root | admin | user | keycloak | ollama | sk | proj | live | abc | x | 123456 | 123 | 1
    | [\W_] ){1,30}""",
    re.VERBOSE | re.IGNORECASE,
)
_MAX_EXAMPLE_LENGTH = 40
_ONE_LONG_WORD = re.compile(r"[\w.:+/=~-]{16,4000}", re.ASCII)
_PRINTED_WORD = re.compile(r"""\s*(?:echo|printf)\s+(?:-n\s+|["']?%s["']?\s+)?["']?([^\s"']+)["']?\s*""")
_VERDICTS = ("pass", "fail", "warn")  # In `ok ? "pass" : "fail"`, the second looks like the value of a password.
_NAME_OF_A_SECRET = re.compile(
    r"(?:^|[_-])(?:key|token|secret|pass(?:word)?|auth(?:orization)?|cookie|pat|dsn)$", re.IGNORECASE
)


def line_with_secret(content: bytes, *, may_have_examples: bool) -> int | None:
    """The number of a file's first line that holds a secret, if one does."""
    text = decode_text(content, errors="replace")
    if _is_bare_key(text.strip()):
        return 1
    for span in secret_spans(text):
        value = text[span.start : span.end]
        is_example = may_have_examples and len(value) <= _MAX_EXAMPLE_LENGTH and _EXAMPLE.fullmatch(value)
        if not is_example and value.lower() not in _VERDICTS:
            return line_number_at(text, span.start)
    return None


def _is_bare_key(text: str) -> bool:
    """Whether a text is one word that a machine has made up, as in a file from which a script reads its key."""
    return bool(_ONE_LONG_WORD.fullmatch(text)) and not is_stand_in(text) and looks_random(text)


def holds_secret(name: str, value: object) -> bool:
    """Whether a setting, or anything within it, is or has a secret."""
    return any(_is_secret(label, text) for label, text in _labelled_texts(name, value))


def _labelled_texts(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _labelled_texts(key, item)
    elif isinstance(value, list | tuple):
        # In a command's arguments, one word gives away the next.
        yield "", " ".join(item for item in value if isinstance(item, str))
        for item in value:
            yield from _labelled_texts("", item)
    elif isinstance(value, str):
        yield name, value


def _is_secret(label: str, text: str) -> bool:
    if secret_spans(text):
        return True
    printed = _PRINTED_WORD.fullmatch(text)  # A setting that wants a command for the key gets `echo KEY`.
    if printed and _is_bare_key(printed[1]):
        return True
    if not label or text in ("0", "1") or is_stand_in(text.removeprefix("Bearer ")):
        return False
    is_variable_or_header = label.isupper() or "-" in label
    if is_variable_or_header and (_NAME_OF_A_SECRET.search(label) or (looks_random(text) and "MODEL" not in label)):
        return True
    return bool(secret_spans(f'"{label}": "{text}"'))
