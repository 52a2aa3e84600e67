"""One event, once, through however many hook lines it comes.

A client runs every line that it finds: its own, Claude Code's and a plugin's. Each gets a copy of the payload, at once
or in turn. Time cannot tell a copy from a real repeat, such as a second stop with the same words. The line can, since
each line gets each event once. So equal payloads are counted by line, and one is new only if it puts its line ahead of
all the others. Two lines that look alike to us are told by the id of a call, which no real repeat shares.

    line      install  plugin  plugin  install
    count     1        1       2       2
    taken as  new      copy    new     copy

The first copy is logged and answered. A later one waits for that and gets no reply, unless a refusal could be lost so.
"""

import asyncio
import json
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from supervisor.clients.adapter import Activity, Adapter, Fields, Stop, ToolUse, load_json
from supervisor.daemon.protocol import Request, RunFirst

MAX_REMEMBERED = 256  # Payloads, of each of which only a hash is kept.
MAX_COPY_DELAY = 5.0  # Seconds from an answer to a copy. The user's own hooks may run in between.
MAX_SPOOL_DELAY = 8.0  # Seconds that a shim may have taken to give up and spool.
_DIFFERING_MEMBERS = ("timestamp", "user_email")  # A client stamps each copy, and the spool keeps no address.


class HookReply(NamedTuple):
    """What a hook is to print."""

    text: bytes = b""
    holds_up: bool = False  # It refuses, or asks the user.


NOTHING_TO_PRINT = HookReply()


class _Fate(Enum):
    """How far an event has come."""

    PENDING = auto()
    UNLOGGED = auto()  # No copy was taken yet, or that failed. So the next one is taken.
    UNJUDGED = auto()  # It is logged, but no gate was asked.
    ANSWERED = auto()


class _Role(Enum):
    """What a request is to the earlier ones with its payload."""

    FIRST = auto()  # Of a new event.
    COPY = auto()  # From another line.
    ECHO = auto()  # From what looks like the same line.


@dataclass(slots=True)
class _Handling:
    """What has come of the copy that was taken for the event."""

    request_id: str | None = None
    fate: _Fate = _Fate.UNLOGGED
    reply: HookReply = NOTHING_TO_PRINT
    is_unheard: bool = False  # Its shim had gone by the time of the reply.
    ended: asyncio.Event | None = None  # Made only when a copy has to wait.


@dataclass(slots=True)
class _Tally:
    """The recent requests that had one payload."""

    session: str
    first_sent: float
    expires: float
    handling: _Handling = field(default_factory=_Handling)  # Of the latest event.
    count_by_line: dict[str, int] = field(default_factory=dict)
    last_id_by_line: dict[str, str | None] = field(default_factory=dict)

    def covers(self, sent_at: float) -> bool:
        """Whether a request of this time may be a copy. One from the spool may be older than the first that we saw."""
        return self.first_sent - MAX_COPY_DELAY <= sent_at <= self.expires


class Copies:
    """Remembers the latest payloads, live or spooled, so as to let only one copy of each event through."""

    def __init__(self) -> None:
        self._tallies: OrderedDict[int, _Tally] = OrderedDict()  # By hash, the oldest first.

    async def answer_once(
        self,
        request: Request,
        client: Adapter,
        activity: Activity,
        answer: Callable[[bool], Awaitable[HookReply | None]],
    ) -> bytes:
        """Return a live hook's reply.

        `answer` judges its event, and is told whether the log has that already. It returns None if it asked no gate.
        """
        tally, role = self._enter(request, client, activity)
        is_logged = False
        if role is not _Role.FIRST:
            reply = await _reply_to_copy(tally, role, activity)
            if reply is not None:
                return reply
            is_logged = tally.handling.fate is _Fate.UNJUDGED

        handling = tally.handling = _Handling(request.id, _Fate.PENDING)
        fate = _Fate.UNLOGGED
        try:
            answered = await answer(is_logged)
            if answered is None:
                fate = _Fate.UNJUDGED
            else:
                fate = _Fate.ANSWERED
                handling.reply = answered
                handling.is_unheard = bool(answered.text) and request.is_abandoned()
            return handling.reply.text
        except RunFirst:  # This shim runs the checks, and then asks again for all of them.
            fate = _Fate.ANSWERED
            raise
        finally:
            handling.fate = fate
            tally.expires = time.time() + MAX_COPY_DELAY
            if handling.ended:
                handling.ended.set()

    async def log_once(
        self, request: Request, client: Adapter, activity: Activity, log: Callable[[], Awaitable[None]]
    ) -> None:
        """Have `log` take a spooled request, unless another copy has been taken for its event."""
        tally, role = self._enter(request, client, activity)
        earlier = tally.handling
        is_another_copy = role is not _Role.FIRST and earlier.request_id != request.id
        if is_another_copy and earlier.fate is not _Fate.UNLOGGED:
            return
        await log()
        if role is _Role.FIRST or earlier.fate is _Fate.UNLOGGED:
            tally.handling = _Handling(request.id, _Fate.UNJUDGED)
        tally.expires = max(tally.expires, _time_of(request) + MAX_SPOOL_DELAY + MAX_COPY_DELAY)

    def note_logged(self, request: Request, client: Adapter) -> None:
        """Remember a spooled request that the log has already, perhaps from a daemon that was killed."""
        try:
            tally, role = self._enter(request, client, Activity(client.session_of(request.body), happenings=[]))
        except ValueError:  # Only its gap was logged.
            return
        if role is _Role.FIRST:
            tally.handling = _Handling(request.id, _Fate.UNJUDGED)
            tally.expires += MAX_SPOOL_DELAY

    def _enter(self, request: Request, client: Adapter, activity: Activity) -> tuple[_Tally, _Role]:
        """Count a request into the tally of its payload, which is begun if there is no recent one."""
        key = _hash_of(request.body, client)
        sent_at = _time_of(request)
        tally = self._tallies.get(key)
        if tally is None or not tally.covers(sent_at):
            tally = self._tallies[key] = _Tally(activity.session, sent_at, expires=sent_at + MAX_COPY_DELAY)
        role = self._count(tally, request, activity)
        self._tallies.move_to_end(key)
        if len(self._tallies) > MAX_REMEMBERED:
            self._tallies.popitem(last=False)
        return tally, role

    def _count(self, tally: _Tally, request: Request, activity: Activity) -> _Role:
        """Count a request for its line, and tell by the other lines' counts what it is."""
        line = _line_of(request)
        if request.id and tally.last_id_by_line.get(line) == request.id:  # It has come live, and now from the spool.
            return _Role.ECHO
        tally.last_id_by_line[line] = request.id
        if not tally.count_by_line:
            tally.count_by_line[line] = 1
            return _Role.FIRST
        if request.has_run is not None:  # It goes on with a stop that is counted already.
            return _Role.FIRST

        count = tally.count_by_line.get(line, 0)
        if count < max(tally.count_by_line.values()):
            tally.count_by_line[line] = count + 1
            return _Role.COPY
        if _names_its_call(activity) and self._is_latest_of_its_session(tally):
            return _Role.ECHO
        if tally.handling.reply.holds_up:  # After a refusal a client may skip its other lines, so none is behind.
            tally.count_by_line.clear()
        tally.count_by_line[line] = tally.count_by_line.get(line, 0) + 1
        return _Role.FIRST

    def _is_latest_of_its_session(self, tally: _Tally) -> bool:
        return tally is next(each for each in reversed(self._tallies.values()) if each.session == tally.session)


async def _reply_to_copy(tally: _Tally, role: _Role, activity: Activity) -> bytes | None:
    """Wait for the first copy's answer. Return this one's reply, or None if it must be taken for the event itself."""
    while tally.handling.fate is _Fate.PENDING:
        tally.handling.ended = tally.handling.ended or asyncio.Event()
        await tally.handling.ended.wait()

    handling = tally.handling
    can_be_refused = any(isinstance(happening, ToolUse | Stop) for happening in activity.happenings)
    if handling.fate is _Fate.UNLOGGED or (handling.fate is _Fate.UNJUDGED and can_be_refused):
        return None
    if handling.is_unheard:
        handling.is_unheard = False
        return handling.reply.text
    if role is _Role.ECHO and handling.reply.holds_up:  # We cannot be sure that its client has heard the first.
        return handling.reply.text
    return b""


def _line_of(request: Request) -> str:
    """A name for the hook line that a request came through."""
    if "plugin" in request.fields:
        return f"a plugin's {request.fields['client']}"
    return request.fields["client"]


def _time_of(request: Request) -> float:
    return request.sent_at or time.time()


def _hash_of(payload: bytes, client: Adapter) -> int:
    if not client.runs_hooks_of:  # Its copies are equal to the byte, which spares most hooks a second parse.
        return hash((client.name, payload))
    hook = Fields(load_json(payload))
    members = {name: value for name, value in hook.raw.items() if name not in _DIFFERING_MEMBERS}
    return hash((client.name, json.dumps(members, sort_keys=True)))


def _names_its_call(activity: Activity) -> bool:
    """Whether the payload has the client's own id of a call."""
    uses = activity.tool_uses
    return bool(uses and uses[0].call and not uses[0].anonymous)
