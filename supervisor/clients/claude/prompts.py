"""Reading what arrives in Claude Code as a prompt: the user's words, or the news that a background task has ended."""

import re
from collections.abc import Iterator

from supervisor.clients.fields import MAX_IDENTIFIER
from supervisor.events.activity import Mention, Prompt, TaskResult
from supervisor.events.attention import Titled
from supervisor.text.redact import excerpt
from supervisor.text.titles import MAX_TITLE

# How the client wraps what others have sent, perhaps behind a line of its own: `<agent-message from="helper">`.
_SENT_BY_OTHERS = re.compile(
    r"^[ \t]*+<(?:(?:agent|teammate|cross-session|non-user)-message|coordinator-task"
    r"|task-notification|channel source=)",
    re.MULTILINE,
)
_MAX_MENTIONS = 50
_MENTIONS_WITHIN_CHARACTERS = 100_000
_LINES_SHOWN_BY_DEFAULT = (1, 2000)
_PUNCTUATION_AFTER_PATH = ".,;:!?)]}'\"`"
# `@src/cart.py` or `@"my notes.md"` at the start of a word, perhaps with lines: `#L10` or `#L10-20`.
_MENTION = re.compile(r"""(?<!\S)@(?:"([^"\n]+)"|([^\s#]+))(?:#L(\d{1,9})(?:-L?(\d{1,9}))?)?""")
# What is inside one notification. The last one may lack its closing tag.
_NOTIFICATION = re.compile(r"<task-notification>(.*?)(?:</task-notification>|\Z)", re.DOTALL)
# The end of a summary: "… failed with exit code 1", "… completed (exit code 0)" or "… script failed (exit 3)".
_EXIT_CODE = re.compile(r"(?:exit code |\(exit )(\d{1,3})\)?$")


def read_prompt(text: str, *, is_typed: bool = True) -> Prompt:
    """Return a prompt, with the files that it mentions. `is_typed` is false where the client says that it was not."""
    if not is_typed or ("<" in text and _SENT_BY_OTHERS.search(text)):
        return Prompt(text, by_agent=True)
    if "@" not in text:
        return Prompt(text)
    matches = _MENTION.findall(text[:_MENTIONS_WITHIN_CHARACTERS])
    mentions = []
    for quoted_path, bare_path, first_line, last_line in matches[:_MAX_MENTIONS]:
        lines = _LINES_SHOWN_BY_DEFAULT
        if first_line:
            lines = (int(first_line), int(last_line or first_line))
        path = quoted_path or bare_path.rstrip(_PUNCTUATION_AFTER_PATH)
        mentions.append(Mention(path, ranges=(lines,)))
    return Prompt(text, tuple(mentions))


def read_title(text: str, *, by_user: bool) -> list[Titled]:
    """Return the event for a session's name, or none if it is blank."""
    if not text.strip():
        return []
    return [Titled(text=excerpt(text.strip(), MAX_TITLE), by_user=by_user)]


def is_notification(text: str) -> bool:
    """Whether a prompt is the client's news of background tasks, and so not the user speaking."""
    return text.lstrip().startswith("<task-notification>")


def read_task_results(text: str) -> Iterator[TaskResult]:
    """Yield the result of each task that a notification says has ended."""
    for notification in _NOTIFICATION.findall(text):
        status = _tag_text(notification, "status")
        if status not in ("completed", "failed", "killed", "stopped"):
            continue
        result = TaskResult(
            task=_tag_text(notification, "task-id")[:MAX_IDENTIFIER],
            cancelled=status in ("killed", "stopped"),
            output_file=_tag_text(notification, "output-file"),
        )
        if exit_code := _EXIT_CODE.search(_tag_text(notification, "summary")):
            result.status = int(exit_code[1])
        yield result


def _tag_text(markup: str, tag: str) -> str:
    _, _, after_opening = markup.partition(f"<{tag}>")
    text, _, _ = after_opening.partition(f"</{tag}>")
    return text
