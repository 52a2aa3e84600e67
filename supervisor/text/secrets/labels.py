"""Secrets that a name gives away: `DB_PASS=…`, `--access-token …`, `"apiKey": "…"`, `the password is …`.

How sure the name is, and how it is joined to the value, decide what the value must look like. Anything behind
`PASSWORD=` is a secret. Behind `token:`, which prose and code have too, a plain word is not. Behind `key=`, only what
looks random is.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from supervisor.text.secrets.hints import Hint
from supervisor.text.secrets.values import (
    SecretSpan,
    is_stand_in,
    looks_random,
    mixes_letters_and_digits,
    telling_pieces,
)

_MIN_LENGTH = 3
_MIN_LENGTH_IN_PROSE = 6
_MAX_SEARCHED_AGAIN = 200  # Of a value that is no secret but may hold a label. More would take quadratic time.
_MAX_TO_CLOSING_QUOTE = 100  # Characters, from where a bare value seems to end.
_MAX_START_OF_NAME = 60
_MIN_DIGITS = 4  # A smaller number is a count.

# These label a secret at the end of any name, as in `PGPASSWORD`.
_LONG_WORDS = "password|passwort|passwd|passphrase|passcode|contrasena|secret|token|credentials?"
# These are also parts of other words, as of `bypass` and `monkey`.
_SHORT_WORDS = "pass|pwd|pw|key|auth|pat|creds|jwt|psk|otp|sig|signature|salt|session"
_ONLY_AS_PARAMETERS = ("sig", "signature", "session")  # Elsewhere than in a URL or a cookie, these label ids.
_KINDS_OF_KEY = (
    "api|access|account|admin|app|application|auth|client|consumer|db|database|deploy|encryption|licen[cs]e|master"
    "|priv|private|secret|service|shared|signing|subscription"
)
_KINDS_OF_PASS = "db|pg|sql|ssh|ftp|smtp|mail|admin|root|user|key|store|require|database"

# Names are matched in snake case, so `--client-secret` and `clientSecret` both as `client_secret`.
_SURE_NAME = re.compile(
    rf"(?:{_LONG_WORDS}|(?:{_KINDS_OF_KEY})_?key|(?:{_KINDS_OF_PASS})_?pass|_pass|_pw|pwd|secret_key_base)_?\d*$"
)
_POSSIBLE_NAME = re.compile(rf"{_LONG_WORDS}|apikey|(?:^|_)(?:{_SHORT_WORDS})(?:_|\d*$)|masterauth")
# What only tells of a secret, as `token_url` and `public_key` do, or is none, as `cache_key` and `--no-password`.
_HARMLESS_NAME = re.compile(
    r"^session$|_(?:file|path|dir|url|uri|name|id|type|stdin|env|hash|sha\d*)$|tokeni[sz]"
    r"|(?:^|_)(?:public|pub|cache|primary|foreign|sort|idempotency)_?key|^(?:no|ask|with|skip|use|show|test)_.*[a-z]$"
)
_WORD_BREAK = re.compile(r"[.-]+|(?<=[a-z0-9])(?=[A-Z])")  # In `db.api-key` and `apiKey`.

_NAME_AND_JOINT = re.compile(
    r"""
    (?<![\w.$-]) (?P<name>[\w.-]{2,80}+)
    (?= (?P<joint>
        (?P<closing> \\{0,3}["']\]? | \*\* | ` )?                    # Of `"token"`, `env["TOKEN"]` and `**token**`
        (?P<aside>                                                   # `password for the db is X`, `secret (prod): X`
            [ ] (?: (?:for|of) (?:[ ][\w.@'`/-]{1,40}+){1,5}? | \([\w ,.-]{1,40}+\) )
            (?:\*\*)? (?= : | [ ](?:is|was)[ :] )
        )?
        (?: (?P<sign> [ \t]{0,20} (?: :[ ]?(?:str|string)[ ]= | => | :[=-] | [?+]?=(?![=~]) | :(?![:/]) ) )
            (?:\*\*)? [ \t]{0,20}
            (?P<below> (?<!=) \r?\n \s{0,20}+ (?:```\w{0,20}+\s{1,20}+)? )?  # On a line of its own, maybe in a fence
          | (?P<cell> [ ]{1,40}+ \| [ ]{1,40}+ )                     # `| token | X |`
          | (?<=["']) , [ ]? (?=\\{0,3}["'])                        # `["--token", "X"]`
          | [ \t]{1,20} (?: (?:is|to|was):?[ ] | \\\n[ \t]{0,20} )?  # `--token X`, `the token is X`
        )
    ) )
    """,
    re.VERBOSE | re.ASCII,
)
# Its groups are atomic, not possessive: early releases of Python 3.11 let `(?:…)++` run one step too far.
_VALUE = re.compile(
    r"""
    # In quotes, which may be escaped or quoted again. What follows the closing quote of `grep "token=" x` is no value.
    [$NEb]? (?P<quote> '"'"' | '\\'' | \\{0,3}["'`] ) (?![\s|;,)])
    (?P<quoted> (?>(?:(?!(?P=quote))(?:\\.|[^\n])){1,4000}) ) (?P=quote)
    # Or up to the end of the word, where `\!` and `\&` end nothing.
    | (?:\\{0,3}["'])? (?P<bare> (?>(?:[^\x00-\x20"'`&;|<>)}\\]|\\[!$&#;@()]){1,4000}) )
    """,
    re.VERBOSE,
)
# `self.token`, `get_token(` and `env[`, or a type.
_CODE = re.compile(
    r"[A-Za-z_]+(?:[?!]?\.[A-Za-z_]+)+!?|[A-Za-z_][\w.:!?]*[(\[].*|[A-Z]+(?:_[A-Z]+)+"
    r"|(?i:str|string|text|bytes|int|number|bool|boolean|any|required|optional|write|read|await|new|self)"
)
# `accessToken` and `oauth2_token`, but not `myPassword1`.
_IDENTIFIER = re.compile(r"_?[A-Za-z][a-z]++(?:\d{0,3}+[A-Z_][a-z]++)+")
_SECRET_MOUNT = re.compile(r"(?:id|type|src|source|env|target)=[^=]")  # Docker's `--secret id=npm,src=.npmrc`.
# What makes a label part of a longer name, by its joint: `test:token:e2e`, `run token:new` and `fix/token=expiry`.
_START_OF_NAME_BY_JOINT = {":": re.compile(r"(?:\w:|\brun )\Z"), "=": re.compile(r"(?<!\S)[\w-]{2,}+/(?:[\w-]++/)*\Z")}
_ALONE_ON_LINE = re.compile(r"(?<!:)[ \t\r]*$", re.MULTILINE)  # With a colon, it is the next key of some YAML.
_REST_OF_ROW = re.compile(r"[^\n]{0,400}\|[ \r]{0,20}$", re.MULTILINE)  # A pipeline does not end in a bar.
_LINE_END = re.compile(r"""[ \t]*(?:$|["'}]|\\n)""", re.MULTILINE)
_SYMBOL_IN_WORD = re.compile(r"\w[!@#$%^*+]")  # As in `Tr@ub!`.
_PATH_CALL_OR_TIME = re.compile(r"[/.(:]")
_PUNCTUATION = ".,:]*"

# A name as above, and then a sign or a space. In a list of words as JSON, `","` stands for the space.
_NAME_END = r"""[\\"'`*\]]*"""
HINT = Hint(
    rf"(?i:(?:{_LONG_WORDS}|apikey)[\w.-]*{_NAME_END}[\s=:,?+])",
    rf"(?i:(?:{_SHORT_WORDS})(?:[_\d.-][\w.-]*)?{_NAME_END}[ \t]*[?+]?[=:])",
    rf"(?i:[\w-](?:{_SHORT_WORDS})(?:[_\d-][\w-]*)?{_NAME_END}[\s,]|key{_NAME_END} )",
    rf"(?:Key|Pass|Pwd|Auth|key|pass|pwd|auth)[A-Z]\w*{_NAME_END}[ \t]*[=:]",
)


class _Label(Enum):
    NONE = auto()
    POSSIBLE = auto()  # Such as `key`, or `TOKEN_FOR_CI`.
    SURE = auto()


def spans_in(text: str) -> Iterator[SecretSpan]:
    if not HINT.is_in(text):
        return
    searched_to = 0
    for named in _NAME_AND_JOINT.finditer(text):
        label = _label_of(named["name"])
        if label is _Label.NONE or named.start() < searched_to:
            continue
        value = _VALUE.match(text, named.end("joint"))
        if value is None:
            continue
        span = _span_of(value, named)
        if _is_secret(text[span.start : span.end], label, named, value):
            searched_to = span.end
            yield span
        else:
            searched_to = span.end - _MAX_SEARCHED_AGAIN


@lru_cache(maxsize=1024)
def _label_of(name: str) -> _Label:
    words = _WORD_BREAK.sub("_", name.lstrip("-")).lower()
    is_variable = name.isupper()  # `TEST_PASSWORD` holds one, and `test_password` is a test.
    if _HARMLESS_NAME.search(words) and not (is_variable and _SURE_NAME.search(words)):
        return _Label.NONE
    if _SURE_NAME.search(words) or name in ("--pass", "-pass", "--pw"):
        return _Label.SURE
    if _POSSIBLE_NAME.search(words):
        return _Label.POSSIBLE
    return _Label.NONE


def _span_of(value: re.Match[str], named: re.Match[str]) -> SecretSpan:
    if value["quoted"]:
        return SecretSpan(*value.span("quoted"))
    text = value.string
    start = value.start("bare")
    word = value["bare"].rstrip(_PUNCTUATION)
    if text.startswith("/") and named["joint"] == "=":
        word = word.partition("/")[0]  # The rest of a path tells one file from another.
    opening = text[named.start() - 1 : named.start()]
    if opening in ('"', "'") and not named["closing"]:
        # The shell's quotes are around both, as in `-e 'PASSWORD=a&b'`, so only they end the value.
        rest, closing, _ = text[start : start + len(word) + _MAX_TO_CLOSING_QUOTE].partition(opening)
        if closing and not re.search(r"[\s=|]", rest[len(word) :]):
            word = rest.rstrip("\\")
    return SecretSpan(start, start + len(word))


def _is_secret(text: str, label: _Label, named: re.Match[str], value: re.Match[str]) -> bool:
    """`named` is a match of `_NAME_AND_JOINT`, `value` one of `_VALUE` behind it, and `text` the value itself."""
    is_quoted = bool(value["quoted"]) and value["quote"] != "`"
    if len(text) < _MIN_LENGTH or (text.isdigit() and len(text) < _MIN_DIGITS):
        return False
    if is_stand_in(text) or is_stand_in(value["bare"] or text):
        return False
    if named.string.endswith("${", 0, named.start()) and named["joint"] not in (":-", ":=", "="):
        return False  # As in `${TOKEN:0:4}`.
    is_assignment = named["joint"] in ("=", ":-")
    if not is_quoted and not is_assignment and text.startswith("-"):
        return False  # The next option.
    if not is_quoted and _is_a_name(text, named, value):
        return False
    if (named["aside"] or named["below"] or named["cell"]) and not _is_secret_apart_from_label(text, named, value):
        return False
    if label is _Label.POSSIBLE:
        return _is_secret_behind_possible_label(text, named)
    if not is_quoted and _CODE.fullmatch(text):
        return is_assignment and named["name"].isupper() and not text.isupper()  # The shell has no such code.
    if is_assignment:
        return is_quoted or text != named["name"]  # As in `connect(password=password)`.
    is_option = named["name"].startswith("-") and named["closing"] not in ("`", "**")  # Prose sets its name off.
    if is_option or (is_quoted and named["sign"]):
        return True
    if named["sign"] and _LINE_END.match(value.string, value.end()):
        return True  # As in YAML, or in a header.
    if is_quoted and named["joint"] == " is " and any(map(_stands_out_in_prose, text.split())):
        return True  # As in `the password is "blue fish4ever"`.
    return _stands_out_in_prose(text)


def _is_a_name(text: str, named: re.Match[str], value: re.Match[str]) -> bool:
    """Whether what seems a value names something: a variable in backticks, a mounted secret, a script or a branch."""
    if looks_random(text):
        return False
    if value["quoted"]:
        return _IDENTIFIER.fullmatch(text) is not None
    if named["name"] == "--secret":
        return _SECRET_MOUNT.match(text) is not None
    start_of_name = _START_OF_NAME_BY_JOINT.get(named["joint"])
    if start_of_name is None or not named["name"].islower():
        return False
    return start_of_name.search(named.string, max(named.start() - _MAX_START_OF_NAME, 0), named.start()) is not None


def _is_secret_apart_from_label(text: str, named: re.Match[str], value: re.Match[str]) -> bool:
    """Some words, a line's end or a table's bar may as well part a label from something that is not its value."""
    if named["below"] and ("=" in text.rstrip("=") or not _ALONE_ON_LINE.match(value.string, value.end())):
        return False
    if named["cell"] and not _REST_OF_ROW.match(value.string, value.end()):
        return False
    return _stands_out_in_prose(text)


def _is_secret_behind_possible_label(text: str, named: re.Match[str]) -> bool:
    name = named["name"]
    if name.lower() == "pass":  # Test runners print `PASS: TestV2Api`.
        is_json_key = bool(named["sign"]) and named["closing"] not in (None, "`", "**")
        return (named["joint"] == "=" or is_json_key) and not text.isdigit()
    is_setting = name.isupper() or name.startswith("-")
    if not named["sign"] and not is_setting and not name.lower().endswith(("key", "auth")):
        return False
    if name.lower().endswith(_ONLY_AS_PARAMETERS) and named["joint"] != "=":
        return False
    if " " in text or "://" in text or text.startswith("/"):
        return False
    return looks_random(text) or (name.isupper() and named["joint"] == "=" and _stands_out_in_prose(text))


def _stands_out_in_prose(text: str) -> bool:
    if len(text) < _MIN_LENGTH_IN_PROSE or " " in text:
        return False
    if looks_random(text):
        return True
    if _PATH_CALL_OR_TIME.search(text):
        return False
    if "-" in text or "_" in text:  # Such as `oauth2-based`.
        return bool(telling_pieces(text))
    return mixes_letters_and_digits(text) or _SYMBOL_IN_WORD.search(text) is not None
