"""Looking up in a live transcript what a stop's payload leaves out: the agent's last message.

Copilot CLI writes its records in batches, every tenth of a second. So the hook often comes before that message does.
"""

import os
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from supervisor.clients.copilot.live_sessions import HEADLESS, session_kept_at, transcript_of
from supervisor.clients.fields import Fields, load_json

_TAIL_BYTES = 1024 * 1024  # A hook must not wait for a long file to be read.
_CLOCK_SLACK_SECONDS = 0.002  # The payload and the record of its hook are stamped one after the other.


class TurnEnd(NamedTuple):
    """What a transcript tells at a stop."""

    message: str = ""
    is_headless: bool = False
    is_unwritten: bool = False  # The transcript does not reach the stop yet.


def read_turn_end(hook: Fields) -> TurnEnd:
    """Read the end of a stop's transcript. If it cannot be read, nothing is known."""
    path = transcript_of(hook)
    if not path.endswith(".jsonl"):
        return TurnEnd()
    if not os.path.isfile(path):  # A session's first batch makes the file.
        return TurnEnd(is_unwritten=bool(session_kept_at(path)) and os.path.isdir(os.path.dirname(path)))
    try:
        with open(path, "rb") as file:
            skipped = file.seek(max(os.path.getsize(path) - _TAIL_BYTES, 0))
            tail = file.read(_TAIL_BYTES)
            file.seek(0)
            head = file.read(min(skipped, _TAIL_BYTES))
    except OSError:
        return TurnEnd()

    stopped_at = _time_of(hook)
    if _lags(tail, stopped_at):
        return TurnEnd(is_unwritten=True)
    system_prompt = next(_main_agents_records(head + b"\n" + tail, b'"system.message"'), Fields(None))
    return TurnEnd(_last_message(tail, stopped_at), is_headless=HEADLESS in system_prompt.child("data").text("content"))


def _lags(tail: bytes, stopped_at: float | None) -> bool:
    """Copilot CLI records each hook's start, so a transcript that has caught up reaches the time of the stop."""
    if stopped_at is None or b'"hook.start"' not in tail:
        return False
    latest = next(_records(tail, b'"timestamp"'), Fields(None))
    return (_time_of(latest) or 0) < stopped_at - _CLOCK_SLACK_SECONDS


def _last_message(tail: bytes, stopped_at: float | None) -> str:
    """Return the last words before the stop. Those of an earlier turn are not to be held against this one."""
    goes_by_time = b'"hook.start"' in tail  # A hook from the spool is read after the session has gone on.
    for record in _main_agents_records(tail, b'.message"', b'"session.task_complete"'):
        if goes_by_time and stopped_at and (_time_of(record) or 0) > stopped_at:
            continue
        match record.text("type"):
            case "assistant.message":
                return record.child("data").text("content")
            case "session.task_complete":
                return record.child("data").text("summary")
            case "user.message":
                break
    return ""


def _main_agents_records(content: bytes, *marks: bytes) -> Iterator[Fields]:
    for record in _records(content, *marks):
        if not record.name("agentId") and not record.child("data").name("parentToolCallId"):
            yield record


def _records(content: bytes, *marks: bytes) -> Iterator[Fields]:
    """Yield the whole records whose text has one of these marks, the latest first."""
    for line in reversed(content.split(b"\n")):
        if any(mark in line for mark in marks):
            try:
                yield Fields(load_json(line))
            except ValueError:
                continue


def _time_of(stamped: Fields) -> float | None:
    try:
        return datetime.fromisoformat(stamped.text("timestamp")).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
