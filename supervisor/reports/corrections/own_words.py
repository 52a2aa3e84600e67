"""Telling what a person typed from what they pasted. A plan is full of "don't", and corrects nobody."""

import re

_MAX_PARAGRAPH = 900  # Few people type a longer one to an agent.
_MAX_SENTENCE = 400

_SLASH_COMMAND = re.compile(r"/[\w:.-]+(?:\s|$)")
# How a prompt opens that a program has filled in.
_TEMPLATE = re.compile(r"you are (?:an?|the|working|running) |your (?:task|job|role) is |this session is being", re.I)
_CODE_BLOCK = re.compile(r"(?::\s*)?```.*?(?:```|\Z)", re.DOTALL)
# A program's words that are announced as such, up to the next empty line.
_OUTPUT = re.compile(r"\b(?:logs?|output|errors?|message|says|prints|get|got|getting(?: this)?):\s*(?:.+\n?)+", re.I)
_TAGGED_BLOCK = re.compile(r"^\s*<([a-zA-Z][\w-]*)[^>\n]*>.*?(?:</\1>|\Z)", re.DOTALL | re.MULTILINE)
# From here on it is a document: a heading, a rule, a table, or a label.
_START_OF_DOCUMENT = re.compile(
    r"^[ \t]*(?:#{1,6} |[-=_─━]{3,}[ \t]*$|\|.*\||(?:[-*] |\d+\. )?\*\*[^*\n]+\*\*"
    r"|(?:rules|requirements|constraints|instructions|guidelines|context|steps):[ \t]*$)",
    re.MULTILINE | re.IGNORECASE,
)
_ANNOUNCES_A_DOCUMENT = re.compile(
    r"\b(?:following|this|these|the) (?:\w+ )?(?:plan|spec|feedback|review|comments?|findings?|issue|ticket):",
    re.IGNORECASE,
)
_START_OF_MACHINE_LINE = re.compile(
    r" {4}|\t|\s*(?:[>\u276f+$%{}\[│┃⎿⏺●✓✗╭╰]|//|/\*|#\s|@@)"  # Quoted, a diff, a shell, a frame or code.
    r"|\W*(?:npm |\w+: )?(?:error|err|warn|warning|fatal|hint|info|debug|notice|deprecat\w+)\b[:!\]]"
    r"|\s*npm (?:warn|notice|err)|\W*\S+:\d+:|\s*\d+:\d+\s",
    re.IGNORECASE,
)
_IN_MACHINE_LINE = re.compile(r":\d\d:\d\d|[;{]\s*$")  # A time, or the end of a statement.
# Somebody else's words, or a text that the program is to show. A word or two in quotes is only a name.
_QUOTATION = re.compile(r'"(?:[^"\s]+\s+){3}[^"]*"')
_LIST_MARK = re.compile(r"^\s*(?:[-*•]|\d+[.):]|[a-z]\))\s+")
_SENTENCE_BREAK = re.compile(
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+(?![^`]*`(?:[^`]*`[^`]*`)*[^`]*$)|(?<=[\u3002\uff01\uff1f])"
)
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d\u00a0", "''\"\" ")


def typed_sentences(prompt: str) -> list[str]:
    """Return the sentences of a prompt that seem to be its author's own."""
    text = prompt.strip()
    if _SLASH_COMMAND.match(text) or _TEMPLATE.match(text):
        return []
    if "```" in text:
        text = _CODE_BLOCK.sub("\n", text)
    if "<" in text:
        text = _TAGGED_BLOCK.sub("\n", text)
    if ":" in text:
        text = _OUTPUT.sub("\n", _ANNOUNCES_A_DOCUMENT.split(text, maxsplit=1)[0])
    if document := _START_OF_DOCUMENT.search(text):
        text = text[: document.start()]

    sentences = []
    for line in text.translate(_PLAIN_QUOTES).splitlines():
        if line and _may_be_typed(line):
            sentences += sentences_in(_QUOTATION.sub('"…"', line))
    return sentences


def _may_be_typed(line: str) -> bool:
    has_columns = "   " in line.strip()
    if len(line) > _MAX_PARAGRAPH or has_columns:
        return False
    return not (_START_OF_MACHINE_LINE.match(line) or _IN_MACHINE_LINE.search(line))


def sentences_in(paragraph: str) -> list[str]:
    """Split a paragraph or an item of a list. A full stop between backticks ends nothing."""
    sentences = _SENTENCE_BREAK.split(_LIST_MARK.sub("", paragraph.translate(_PLAIN_QUOTES)).strip())
    return [sentence for sentence in sentences if 0 < len(sentence) <= _MAX_SENTENCE]
