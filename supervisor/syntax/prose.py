"""Tells wording from the strings that a program acts on: constants, queries, commands, patterns and scripts.

A string is taken for wording only if it reads like sentences and like none of those. Its placeholders still count.
"""

import re

from supervisor.syntax import markup, styles
from supervisor.syntax.usage import StringUsage

HOLE = "\ufffc"  # Stands for an interpolated expression in a string's text.

# `%-5s`, `%(name)s`, `%1$@`; `{name!r:>5}`, `{{ .Name }}`, `{% if a %}`; `$name`, `${name}`.
_PERCENT_PLACEHOLDER = r"%(?:\(\w+\)|\[\d+\]|\d+\$)?[-+#0]?[\d.*]{0,8}[lhz]{0,2}[a-zA-Z@]"
_BRACE_PLACEHOLDER = r"\{\{[^{}]{0,200}\}\}|\{%[^{}]{0,200}%\}|\{[\w.\[\]]{0,80}(?:[!:,][^{}\n]{0,40})?\}"
_PLACEHOLDER = re.compile(rf"{_PERCENT_PLACEHOLDER}|{_BRACE_PLACEHOLDER}|\$\{{[^{{}}]{{0,80}}\}}|\$[A-Za-z_]\w*")

_PROGRAMS = (
    "git gh npm npx pnpm yarn bun node deno python python3 pip uv pytest cargo rustc go docker kubectl helm make cmake"
    " curl wget ssh scp rsync sudo rm cp mv ls cd mkdir chmod cat grep sed awk tar bash sh echo brew apt apt-get"
    " systemctl bundle rake mvn gradle dotnet swift terraform aws gcloud ffmpeg kill"
)
# How a string starts that a machine reads.
_CODE_OPENING = re.compile(
    "|".join(
        (
            # SQL in any case: `select a from b`, `drop table a`.
            r"(?:select|SELECT)\s|(?i:select\s[^.]{0,400}\sfrom\s\w+(?:\s+(?:where|join|order|group|limit)\b|;|$))",
            r"(?i:insert\s+(?:or \w+ )?into\s|update\s+\S+\s+set\s|delete\s+from\s|with\s+\w+\s+as\s*\()",
            r"(?i:(?:create|alter|drop|truncate)\s+(?:\w+\s+){0,2}(?:table|index|view|trigger|schema|extension)\s)",
            r"(?i:(?:order|group) by |(?:left |inner )?join \S+ (?:\w+ )?on |pragma \w)",
            r"(?i:(?:where|and|or|set|having) \S+ (?:[=<>!]|is (?:not )?null|i?like |in \())",
            r"(?:query|mutation|subscription|fragment)\b[^\n{]{0,200}\{",  # GraphQL.
            r"#!|\.{0,2}/\w|~/|[A-Z]:\\|\w+://|\^|<[?\w]|[\[{]\s*[\"{\[]",  # Scripts, paths, URLs, patterns, XML, JSON.
            r"(?:Bearer|Basic|GET|POST|PUT|PATCH|DELETE) |(?:text|application|Mozilla|HTTP)/|[A-Z]\w+-[A-Z][\w-]+: ",
            r"import [\w.{*]+(?:$|[;,\n]| as | from )|from [\w.]+ import |package \w+\n|use (?:strict|client|server)$",
            r"(?:def|fn|func|function) \w+\(|(?:const|let|var) \w+ ?[=:]|return [^\n]{0,80}[;()+*]",
        )
    )
)
_COMMAND = re.compile(
    rf"(?:{'|'.join(_PROGRAMS.split())}) (?!(?:is|was|has|not|failed|returned|exited)\b)"  # `git push`.
    r"|[\w./-]+(?: [a-z][\w./-]*){0,2} --?[a-zA-Z]"  # `tool sync --force`.
)
# Wherever they stand in a short string: SQL's keywords, a regex's `\d+` or `(?:`, the shell's `&&`, a date's layout.
_CODE_SIGN = re.compile(
    r"\b(?:SELECT|WHERE|VALUES|JOIN|(?:ORDER|GROUP) BY|NOT NULL|PRIMARY KEY|LIMIT \d|ON CONFLICT)\b"
    r"|\\[dwsbDWS.(\[]|\(\?|\.[*+]|\[\^|\][*+]|\w\|\w|&&|\|\||\$\(|2>|[=!]=[ \w]|\$$"
    r"|\b(?:yyyy|YYYY|MMM|HH:mm|15:04|Jan _?0?2\b)|%Y|%H:%M"
)
# A line of a script or of settings: `run();`, `if a:`, `total = 1`, `retries: 3`, `FROM orders`.
_CODE_LINE = re.compile(
    r"[;{}]$|^[\w.\[\]$]+ ?[-+:]?= ?\S|^[\w.]+\(.*\)$|^(?:- )?[a-z_][\w.-]*:(?: \S+)?$|^\[[\w.-]+\]$"
    r"|^(?:def|class|if|elif|for|while|with|try|except|else)\b.*:$|^(?:import|return|export|set -|fi$|done$)"
    rf"|^(?:SELECT|FROM|WHERE|AND|JOIN|RUN|COPY|{'|'.join(_PROGRAMS.split())}) "
)
_WORD = re.compile(r"[(\[\"'`*_¿¡“]*[^\W\d_]+(?:['\u2019/-][^\W\d_]+)*[)\]\"'`*_.,:;!?…”]*")  # `(isn't),`
_UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")  # Thai and East Asian.
# A word with a capital, and then one without: `Could not`, `Sorry, no`.
_SENTENCE_START = re.compile(r"\W*[A-ZÀ-ÞА-Я][^\W\d_A-Z]*[,:]? [^\W\d_A-Z]")
_SENTENCE_END = re.compile(r"[^\W\d_][.!?…:]$")  # `not found.`
_SENTENCE_BREAK = re.compile(r"[a-z][.:!?]\s+\W{0,3}[A-Z]")  # `done. Next`
_SMALL_WORDS = frozenset(
    """a an the is are was be to of for with not no must should cannot can't could failed invalid missing unknown
    unexpected unsupported expected required error please you your this that has have already too""".split()  # noqa: SIM905
)
_MAX_SHORT_LINES = 2
_MAX_SHORT_WORDS = 25


def may_be_wording(text: str) -> bool:
    """A quick look that spares most strings a search for their usage. `fast` and `a/b.txt` never are."""
    return " " in text or "\n" in text or text[:1].isupper() or not text.isascii() or text.startswith("<")


def beyond_wording(text: str, usage: StringUsage) -> str | None:
    """What still counts of a string that is wording, markup or class names. None for any other string."""
    if usage == "data":
        return None
    if markup.is_html(text):
        # A hole within wording must not pass for one within a script or an attribute.
        return markup.beyond_wording(text.replace(HOLE, "{}")) + _placeholders(text)
    if styles.is_class_list(text.replace(HOLE, " "), usage) or styles.is_css(text) or _is_wording(text.strip(), usage):
        return _placeholders(text)
    return None


def _placeholders(text: str) -> str:
    """A string's placeholders, in order. To change one may break the call that fills them in."""
    found = _PLACEHOLDER.findall(text)
    # A stray brace or percent sign breaks a string that is formatted with that sign.
    for sign in "{%":
        if any(placeholder.startswith(sign) for placeholder in found):
            found.append(str(text.count(sign)))
    if any(placeholder.startswith("{") for placeholder in found):
        found.append(str(text.count("}")))
    return " ".join(found)


def _is_wording(text: str, usage: StringUsage) -> bool:
    tokens = [token for token in _PLACEHOLDER.sub(" ", text).split() if any(map(str.isalnum, token))]
    if not tokens or _looks_like_code(text, len(tokens), usage):
        return False
    if len(_UNSPACED_SCRIPT.findall(text)) >= 2:
        return usage == "shown" or len(text) > 5  # A shorter one may be a constant, as one word may be.
    words = [token for token in tokens if _WORD.fullmatch(token.replace(HOLE, ""))]
    if usage == "shown":
        return len(words) >= len(tokens) / 3 and (len(tokens) > 1 or not text.isupper())
    if len(words) < 2 or len(words) < len(tokens) / 2:
        return False
    if _SENTENCE_START.match(text) or _SENTENCE_END.search(text):
        return True
    if len(words) >= 8 and _SENTENCE_BREAK.search(text):
        return True
    has_small_word = any(word.strip(".,:[]()").lower() in _SMALL_WORDS for word in words)
    return has_small_word and len(text.split()) >= 3


def _looks_like_code(text: str, word_count: int, usage: StringUsage) -> bool:
    if _CODE_OPENING.match(text) or (usage != "shown" and _COMMAND.match(text)):
        return True
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if len(lines) > _MAX_SHORT_LINES:
        # A long prompt may well quote a query or show some JSON.
        statements = [line for line in lines if not line.startswith(("#", "//", "--"))]
        return sum(_CODE_LINE.search(line[-300:]) is not None for line in statements) > len(statements) / 3
    if word_count > _MAX_SHORT_WORDS and _SENTENCE_START.match(text):
        return False
    if usage != "shown" and any(_CODE_LINE.search(_PLACEHOLDER.sub("x", line[-300:])) for line in lines):
        return True
    return _CODE_SIGN.search(text) is not None
