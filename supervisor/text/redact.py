"""Removing secrets from text before it is stored."""

import re

MASK = "[redacted]"

# Tokens that their own shape gives away.
TOKENS = re.compile(
    r"""
    -----BEGIN[A-Z ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----.*?(?:-----END[A-Z ]{0,40}-----|\Z)
    | (?<![A-Za-z0-9])(?:
        gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,} | gl(?:pat|rt|dt)-[\w-]{16,}
        | sk-(?=[\w-]{0,80}[0-9A-Z])[\w-]{20,} | [sr]k_(?:live|test)_\w{10,} | whsec_\w{16,}
        | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,}
        | xox[a-z]-[\w-]{10,} | xapp-[\w-]{10,} | hooks\.slack\.com/services/[\w/]{20,}
        | npm_[A-Za-z0-9]{30,} | pypi-Ag[\w-]{20,} | hf_[A-Za-z0-9]{30,} | dop_v1_\w{30,} | dckr_pat_[\w-]{20,}
        | SG\.[\w-]{16,}\.[\w-]{16,} | hvs\.[\w-]{20,} | dp\.(?:st|pt|ct)\.[\w.-]{20,} | AGE-SECRET-KEY-\w{20,}
        | eyJ[\w-]{8,2000}\.eyJ[\w-]{4,}\.[\w-]*
    )
    """,
    re.VERBOSE | re.DOTALL,
)

# Values that only their label gives away. The label is group 1, and stays.
LABELLED = re.compile(
    r"""
    ( ://[^\s/:@]{0,100}: ) [^\s/]{1,200} (?=@)
    | ( \b(?:bearer|authorization:\ ?(?:basic|token))\ + ) (?=[\w.~+/=-]{0,200}[\d=_.-]|[\w+/]{20}) [\w.~+/=-]{8,}
    | ( (?:\ -u|--user)[ =]["']?[\w.@-]{1,100}: ) (?![\d$]+\b) [^\s"']+
    | ( --(?:password|passwd|token|secret|api-key|client-secret)\ + ) (?![-$]) (?:"[^"\n]*"|'[^'\n]*'|\S+)
    | ( (?:password|passwd|passphrase|secret|token|(?:api|access|private|secret|account)[_-]?key)
        ["']?(?:=|\ =\ |:\ ?) ) (?![$=:]|["']\$) (?:"[^"\n]+"|'[^'\n]+'|[^\s"'&;,)]{4,})
    """,
    re.VERBOSE | re.IGNORECASE,
)
LABEL_HINTS = ("@", "bearer ", "authorization:", " -u", "--user", "passw", "passphrase", "secret", "token", "key")
UNBROKEN = re.compile(r"[\w.-]{15}|-----", re.ASCII)  # Far quicker than TOKENS, and part of all that it finds.


def redact(text: str) -> str:
    if UNBROKEN.search(text):
        text = TOKENS.sub(MASK, text)
    if not has_label(text):
        return text
    # No label spans lines, and few lines have one.
    return "\n".join(LABELLED.sub(keep_label, line) if has_label(line) else line for line in text.split("\n"))


def has_label(text: str) -> bool:
    return any(map(text.lower().__contains__, LABEL_HINTS))


def keep_label(found: re.Match[str]) -> str:
    return found[found.lastindex or 0] + MASK


def excerpt(text: str, most: int) -> str:
    """The start of `text`, redacted before it is cut, so that no half of a secret is left."""
    safe = redact(text[: most + 4096])
    return safe if len(safe) <= most and len(text) <= most + 4096 else safe[: most - 1] + "…"


def ending(text: str, most: int) -> str:
    safe = redact(text[-most - 4096 :])
    return safe if len(safe) <= most else "…" + safe[1 - most :]


def redact_words(words: list[str], most: int) -> list[str]:
    """A command's words, each cut to `most` characters. An option may give away the word after it."""
    line = " ".join(words)
    if len(line) <= most and redact(line) == line:
        return words
    safe = []
    for before, word in zip(["", *words], words, strict=False):
        label = f" {before} " if before.startswith("-") and len(before) < 40 and redact(before) == before else ""
        safe.append(excerpt(label + word, most + len(label)).removeprefix(label))
    return safe
