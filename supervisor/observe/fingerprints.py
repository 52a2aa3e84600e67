"""Finding the text behind a digest, and taking its fingerprint. For a live session this runs in the worker."""

from collections.abc import Mapping, Sequence

from supervisor.events import ABSENT, SyntaxSeen
from supervisor.evidence.questions import Content
from supervisor.files.text import decode_as_printed
from supervisor.observe import git
from supervisor.observe.files import facts_of, text_of
from supervisor.observe.recent_contents import recall
from supervisor.syntax import fingerprint_of
from supervisor.text.paths import relative


def describe_syntax(contents: Sequence[Content], handed_over: Mapping[str, bytes]) -> list[SyntaxSeen]:
    """`handed_over` has the contents that the daemon still held, by digest."""
    events = []
    for content in contents:
        if content.digest in handed_over:
            text: str | None = decode_as_printed(handed_over[content.digest])
        else:
            text = find_text(content)
        events.append(syntax_of(content, text))
    return events


def syntax_of(content: Content, text: str | None) -> SyntaxSeen:
    """A content that is not to be had is logged too, with no fingerprint, so that nobody looks for it again."""
    if text is None:
        return SyntaxSeen(path=content.path, digest=content.digest)
    fingerprint = fingerprint_of(relative(content.path, content.tree), text)
    return SyntaxSeen(path=content.path, digest=content.digest, fingerprint=fingerprint)


def remembered_text(digest: str) -> str | None:
    """The text of a content that this process has lately seen. A file that does not exist is as an empty one."""
    if digest == ABSENT:
        return ""
    if content := recall(digest):
        return decode_as_printed(content)
    return None


def find_text(content: Content) -> str | None:
    """Look for a content in memory, on the disk, and among git's objects."""
    text = remembered_text(content.digest)
    if text is not None:
        return text
    if facts_of(content.path).digest == content.digest:
        return text_of(content.path)
    return git.blob(content.tree, content.digest)
