"""Removing secrets from text before it is stored.

A secret is found by its shape (`ghp_…`) or by its label (`password=…`). All commands and prompts pass through here, so
each of the two searches has a quick test in front of it that rules out most text.
"""

import re

MASK = "[redacted]"

# How much text beyond a cut is searched too, so that a secret that straddles the cut is still recognised.
_SEARCH_MARGIN = 4096
_MAX_OPTION_LENGTH = 40  # A word of this length or more is not taken for an option that labels the next word.

# Secrets that their own shape gives away.
_SHAPED_SECRET = re.compile(
    r"""
    # A private key in PEM form, up to its last line or to the end of the text.
    -----BEGIN[A-Z ]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----.*?(?:-----END[A-Z ]{0,40}-----|\Z)
    # A token with its issuer's prefix, at the start of a word.
    | (?<![A-Za-z0-9])(?:
        gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,}                            # GitHub
        | gl(?:pat|rt|dt)-[\w-]{16,}                                               # GitLab
        | sk-(?=[\w-]{0,80}[0-9A-Z])[\w-]{20,}                                     # Model APIs, but no `sk-plain-words`
        | [sr]k_(?:live|test)_\w{10,} | whsec_\w{16,}                              # Stripe
        | (?:AKIA|ASIA)[A-Z0-9]{16}                                                # AWS
        | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,}                   # Google
        | xox[a-z]-[\w-]{10,} | xapp-[\w-]{10,} | hooks\.slack\.com/services/[\w/]{20,}  # Slack
        | npm_[A-Za-z0-9]{30,} | pypi-Ag[\w-]{20,} | hf_[A-Za-z0-9]{30,}           # npm, PyPI, Hugging Face
        | dop_v1_\w{30,} | dckr_pat_[\w-]{20,}                                     # DigitalOcean, Docker
        | SG\.[\w-]{16,}\.[\w-]{16,} | hvs\.[\w-]{20,}                             # SendGrid, Vault
        | dp\.(?:st|pt|ct)\.[\w.-]{20,} | AGE-SECRET-KEY-\w{20,}                   # Doppler, age
        | eyJ[\w-]{8,2000}\.eyJ[\w-]{4,}\.[\w-]*                                   # A JSON Web Token
    )
    """,
    re.VERBOSE | re.DOTALL,
)
# Every secret above holds a long unbroken word or a PEM rule, and those are far quicker to search for.
_SHAPE_HINT = re.compile(r"[\w.-]{15}|-----", re.ASCII)

# Secrets that only their label gives away. Each alternative has one group: the label, which stays in the text.
_LABELLED_SECRET = re.compile(
    r"""
    # `https://me:SECRET@host`
    ( ://[^\s/:@]{0,100}: ) [^\s/]{1,200} (?=@)
    # `Bearer SECRET`, unless the next word is ordinary English, as in "bearer authentication"
    | ( \b(?:bearer|authorization:\ ?(?:basic|token))\ + ) (?=[\w.~+/=-]{0,200}[\d=_.-]|[\w+/]{20}) [\w.~+/=-]{8,}
    # `curl -u me:SECRET`, but not `docker run -u 1000:1000`
    | ( (?:\ -u|--user)[ =]["']?[\w.@-]{1,100}: ) (?![\d$]+\b) [^\s"']+
    # `--password SECRET`, unless another option or a variable follows
    | ( --(?:password|passwd|token|secret|api-key|client-secret)\ + ) (?![-$]) (?:"[^"\n]*"|'[^'\n]*'|\S+)
    # `TOKEN=SECRET` and `"api_key": "SECRET"`, but not `TOKEN=$TOKEN`, `token==other` or `Token::new`
    | ( (?:password|passwd|passphrase|secret|token|(?:api|access|private|secret|account)[_-]?key)
        ["']?(?:=|\ =\ |:\ ?) ) (?![$=:]|["']\$) (?:"[^"\n]+"|'[^'\n]+'|[^\s"'&;,)]{4,})
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Every match of the above comes with one of these.
_LABEL_HINTS = ("@", "bearer ", "authorization:", " -u", "--user", "passw", "passphrase", "secret", "token", "key")


def redact(text: str) -> str:
    """Put `[redacted]` in place of each secret that has a known shape or label."""
    if _SHAPE_HINT.search(text):
        text = _SHAPED_SECRET.sub(MASK, text)
    if not _may_have_label(text):
        return text
    # No label spans lines, and few lines have one.
    lines = []
    for line in text.split("\n"):
        if _may_have_label(line):
            line = _LABELLED_SECRET.sub(_mask_after_label, line)
        lines.append(line)
    return "\n".join(lines)


def _may_have_label(text: str) -> bool:
    lowered = text.lower()
    for hint in _LABEL_HINTS:  # noqa: SIM110  (`any` with a generator is much slower, and this runs for every line)
        if hint in lowered:
            return True
    return False


def _mask_after_label(secret: re.Match[str]) -> str:
    label = secret[secret.lastindex or 0]
    return label + MASK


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
    if len(line) <= limit and redact(line) == line:
        return words
    redacted = []
    previous = ""
    for word in words:
        # An option such as `--password` gives away the word after it, so the two are redacted together.
        label = ""
        if previous.startswith("-") and len(previous) < _MAX_OPTION_LENGTH and redact(previous) == previous:
            label = f" {previous} "
        with_label = excerpt(label + word, limit + len(label))
        redacted.append(with_label.removeprefix(label))
        previous = word
    return redacted
