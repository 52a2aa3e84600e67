"""What a payload leaves out about its session: which one a subagent works for, and what was said last in it."""

import os
import re
from typing import NamedTuple

from supervisor.clients.fields import Fields, load_json

_TRANSCRIPT = re.compile(r"/session-state/(?P<session>[\w.:-]{1,200})/events\.jsonl\Z")
_TAIL_BYTES = 1024 * 1024  # A hook must not wait for a long file to be read.
_MAX_REMEMBERED = 1000
_HEADLESS = b"You are running in non-interactive mode"  # The system prompt says so, and nothing else does.
_SYSTEM_PROMPT = b'{"type":"system.message"'


class LiveSessions:
    """Remembers the little that only an earlier payload has told. Each table is bounded.

    A subagent's payloads have an id of its own for the session, and name only its parent. That may be a subagent too.
    """

    def __init__(self) -> None:
        self._session_by_agent: dict[str, str] = {}
        self._headless: dict[str, bool] = {}

    def session_of(self, hook: Fields) -> str:
        """Return the id of the session that the user started, or "" if the payload has none."""
        parent = hook.name("parent_agent_id")
        agent = hook.name("agent_id")
        if not parent or not agent:
            return hook.name("session_id") or hook.name("sessionId")
        if transcript := _TRANSCRIPT.search(transcript_of(hook)):
            session = transcript["session"]
        else:
            session = self._session_by_agent.get(agent) or self._session_by_agent.get(parent, parent)
        self._session_by_agent[agent] = session
        _trim(self._session_by_agent)
        return session

    def is_headless(self, session: str) -> bool:
        return self._headless.get(session, False)

    def note_headless(self, session: str, *, is_headless: bool) -> None:
        self._headless[session] = is_headless
        _trim(self._headless)


def _trim(table: dict[str, str] | dict[str, bool]) -> None:
    if len(table) > _MAX_REMEMBERED:
        del table[next(iter(table))]


class TurnEnd(NamedTuple):
    """What a transcript tells at a stop."""

    message: str = ""
    is_headless: bool = False


def transcript_of(hook: Fields) -> str:
    return hook.path("transcript_path") or hook.path("transcriptPath")


def read_turn_end(path: str) -> TurnEnd:
    """Read the end of a live transcript. If it cannot be read, nothing is known."""
    if not path.endswith(".jsonl") or not os.path.isfile(path):
        return TurnEnd()
    try:
        with open(path, "rb") as file:
            skipped = file.seek(max(os.path.getsize(path) - _TAIL_BYTES, 0))
            lines = file.read(_TAIL_BYTES).split(b"\n")
            prompts = _system_prompts_in(lines)
            if skipped and not prompts:
                file.seek(0)
                prompts = _system_prompts_in(file.read(_TAIL_BYTES).split(b"\n"))
    except OSError:
        return TurnEnd()
    return TurnEnd(_last_message_in(lines), is_headless=bool(prompts) and _HEADLESS in prompts[-1])


def is_headless_prompt(system_prompt: str) -> bool:
    """Whether the client has told the model that nobody is there to answer."""
    return _HEADLESS.decode() in system_prompt


def _system_prompts_in(lines: list[bytes]) -> list[bytes]:
    return [line for line in lines if line.startswith(_SYSTEM_PROMPT) and b'"agentId":' not in line]


def _last_message_in(lines: list[bytes]) -> str:
    """Return the main agent's last words in this turn. An earlier turn's claims are not to be held against it."""
    for line in reversed(lines):
        if b'.message"' not in line and b'"session.task_complete"' not in line:
            continue
        try:
            record = Fields(load_json(line))
        except ValueError:
            continue
        data = record.child("data")
        if record.name("agentId") or data.name("parentToolCallId"):
            continue
        match record.text("type"):
            case "assistant.message":
                return data.text("content")
            case "session.task_complete":
                return data.text("summary")
            case "user.message":
                break
    return ""
