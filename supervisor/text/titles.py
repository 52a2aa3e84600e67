"""Making a session's title of what a person typed, and telling titles apart in little room."""

import re
from collections.abc import Sequence
from posixpath import commonprefix

from supervisor.text.wording import one_line

MAX_TITLE = 160

# What a client or an editor has put into a prompt: a passage in tags of its own, which may be cut short, the mark of
# an attachment, or a block of code. A tag without a hyphen or an underscore, such as `<div>`, is the user's text.
_NOT_TYPED = re.compile(
    r"<([a-z]+[_-][\w-]+)(?: [^<>]{0,200})?>(?:.*?</\1>|(?=\n).*)"
    r"|\[(?:Image|Pasted text|Attachment)\b[^\]]{0,300}\]"
    r"|```.*?(?:```|\Z)"
    r"|\bsupervisor: ?skip\b[.,]?",
    re.DOTALL,
)
# A passage in any tags that begins on a line of its own was pasted.
_PASTED = re.compile(r"^[ \t]*<(\w+)(?: [^<>]{0,200})?>[ \t\\]*$.*?(?:</\1>|\Z)", re.DOTALL | re.MULTILINE)
_COMMAND_ARGUMENTS = re.compile(r"<command-name>([^<]*)</command-name>(?:.*?<command-args>([^<]*))?", re.DOTALL)
# A document's heading, perhaps behind one line such as "Implement the following plan:".
_HEADING = re.compile(r"(?:[^\n]{0,80}:\s*\n)?#{1,3} +(?:(?:Implementation )?Plan: *)?([^\n]+)")
_FORGE_LINK = re.compile(r"https://[\w.-]+/[\w.-]+/([\w.-]+)/(?:-/)?(?:pull|issues|merge_requests)/(\d+)\S*")
_LONG_PATH = re.compile(r"(?<!\S)(?:@|~?/)(?:[^\s/]+/){2,}(?=[^\s/])")
_BARE_COMMAND = re.compile(r"/[\w:.-]+")
_WORD = re.compile(r"[^\W\d_]+")
# A prompt of only these words could open any session.
_EMPTY_WORDS = frozenset(
    "a again ahead and both can carry claude continue could do fix go good hello hey hi implement is it let lets "  # noqa: SIM905
    "look morning n no now ok okay on please proceed resume s sure thank thanks that the there these this try we y "
    "yeah yep yes you".split()
)
_COURTESY = re.compile(
    r"(?:(?:hey|hi|ok|okay|claude|please|now|so|let'?s|(?:can|could|would) (?:you|we)|i(?:'d| would) like to"
    r"|i (?:want|need) (?:you )?to|we (?:need to|should))[ ,]+)+",
    re.IGNORECASE,
)
_WORDS_KEPT_OF_SHARED_START = 2


def title_of(prompt: str) -> str:
    """One line of what a person typed in a prompt. Empty if it is all markup, or has no letter."""
    if command := _COMMAND_ARGUMENTS.search(prompt):
        prompt = " ".join(command.groups(default=""))
    text = _PASTED.sub(" ", _NOT_TYPED.sub(" ", prompt)).strip()
    if heading := _HEADING.match(text):
        text = heading[1]
    text = _FORGE_LINK.sub(r"\1#\2", text)
    text = _LONG_PATH.sub("", text).replace("**", "")
    if not _WORD.search(text):
        return ""
    return one_line(text, MAX_TITLE)


def says_something(title: str) -> bool:
    """False for one such as "hi", "continue" or "/review", which a later prompt should replace."""
    if _BARE_COMMAND.fullmatch(title):
        return False
    return not _EMPTY_WORDS.issuperset(_WORD.findall(title.lower()))


def told_apart(titles: Sequence[str], room: int) -> list[str]:
    """Reword those titles that are longer than `room`, so that what is particular to each comes early."""
    direct = [_without_courtesy(title, room) for title in titles]
    return [_without_shared_start(title, direct, room) for title in direct]


def _without_courtesy(title: str, room: int) -> str:
    courtesy = _COURTESY.match(title)
    if courtesy and len(title) > room:
        return title[courtesy.end() :]
    return title


def _without_shared_start(title: str, titles: Sequence[str], room: int) -> str:
    """Where another title would look the same once it is cut, leave out most of the words that they share."""
    if len(title) <= room:
        return title
    alike = [other for other in titles if other != title and other[: room - 1] == title[: room - 1]]
    if not alike:
        return title
    shared_words = commonprefix([title, *alike]).split(" ")[:-1]
    if len(shared_words) <= _WORDS_KEPT_OF_SHARED_START:
        return title
    rest = title.split(" ")[len(shared_words) :]
    return f"{' '.join(shared_words[:_WORDS_KEPT_OF_SHARED_START])} … {' '.join(rest)}"
