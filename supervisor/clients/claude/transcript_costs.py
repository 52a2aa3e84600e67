"""Summing up what a Claude Code session sent to the model, and how its hooks ran beside each other.

An event for each request would be too many, so they are summed by turn. A sum takes the id of its first record, and
that is how an import knows it again in a grown, resumed or forked file. So a sum must end at the same record however
much of the file there is yet: at the end of a turn, at a compaction, or before a long silence. It never ends merely
because the file does.
"""

import time
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from supervisor.clients.claude.transcript_context import hook_name
from supervisor.clients.fields import Fields
from supervisor.events import Event
from supervisor.events.activity import Activity, Passage
from supervisor.events.costs import STANDING_PARTS, HookInTurn, HooksSummed, RequestsSent, StandingPart

_LONG_SILENCE_SECONDS = 3600.0
_WARM_SHARE = 0.9  # The cache holds a request's head if it gave this much of the agent's smallest request.
_CLIENTS_OWN_HOOK = "callback"
_LONGEST_HOOK_SECONDS = 600  # The client's default limit. A longer gap is rather a machine that slept.

_PART_BY_ATTACHMENT: dict[str, StandingPart] = {
    "instructions": "instructions",
    "skill_listing": "skills",
    "agent_listing_delta": "agents",
    "deferred_tools_delta": "servers",
}
# What a subagent is known to get, by its type, whether or not its records show it.
_PARTS_BY_AGENT_TYPE: dict[str, tuple[StandingPart, ...]] = {
    "general-purpose": ("instructions", "skills", "servers"),
    "Explore": ("skills", "servers"),
    "Plan": ("skills", "servers"),
}
_PARTS_OF_OTHER_AGENTS: tuple[StandingPart, ...] = ("instructions",)

_Sum = TypeVar("_Sum")


class RecordPlace(NamedTuple):
    """Where a record stands in a transcript."""

    record_id: str
    time: float
    session: str
    cwd: str
    agent: str

    def passage(self, event: Event) -> Passage:
        """Make a passage beside the record's own, so that a log which has that one still takes this."""
        activity = Activity(self.session, [event], cwd=self.cwd, agent=self.agent)
        return Passage(f"{self.record_id} {event.kind}", self.time, activity)


@dataclass(slots=True)
class _OpenTurn(Generic[_Sum]):
    first: RecordPlace
    last_time: float
    sum: _Sum


class _Meter(ABC, Generic[_Sum]):
    """Keeps a sum for the present turn of each agent in a session, and makes a passage of it when that ends."""

    def __init__(self) -> None:
        self._turns: dict[str, _OpenTurn[_Sum]] = {}  # By agent.
        self._passages: list[Passage] = []

    def end_turn(self, agent: str) -> None:
        turn = self._turns.pop(agent, None)
        if turn and (event := self._as_event(turn.sum, agent)):
            self._passages.append(turn.first.passage(event))

    def finish(self) -> list[Passage]:
        """Return all the sums once the records have ended, but for those that may still grow."""
        for agent, turn in list(self._turns.items()):
            if time.time() - turn.last_time > _LONG_SILENCE_SECONDS:
                self.end_turn(agent)
        return self._passages

    def _sum_at(self, place: RecordPlace) -> _Sum:
        turn = self._turns.get(place.agent)
        if turn is None or place.time - turn.last_time > _LONG_SILENCE_SECONDS or turn.first.session != place.session:
            self.end_turn(place.agent)
            turn = self._turns[place.agent] = _OpenTurn(place, place.time, self._empty_sum())
        turn.last_time = place.time
        return turn.sum

    @abstractmethod
    def _empty_sum(self) -> _Sum: ...

    @abstractmethod
    def _as_event(self, total: _Sum, agent: str) -> Event | None: ...


@dataclass(slots=True)
class _RequestSum:
    requests: int = 0
    cold: int = 0
    cached: int = 0
    fresh: int = 0


class RequestMeter(_Meter[_RequestSum]):
    """Sums the `usage` of a session's requests."""

    def __init__(self) -> None:
        super().__init__()
        self._counted: set[str] = set()  # Each block of an answer is a record, and all have its id and its usage.
        self._smallest_request: dict[str, int] = {}  # These three are by agent.
        self._agent_types: dict[str, str] = {}
        self._parts_seen: dict[str, set[StandingPart]] = defaultdict(set)

    def note_agent(self, agent: str, agent_type: str) -> None:
        self._agent_types[agent] = agent_type

    def note_attachment(self, agent: str, attachment: Fields) -> None:
        if part := _PART_BY_ATTACHMENT.get(attachment.text("type")):
            self._parts_seen[agent].add(part)

    def add(self, message: Fields, place: RecordPlace) -> None:
        """Count the request that an assistant's message answers, unless another block of it has been counted."""
        message_id = message.text("id")
        if message_id in self._counted:
            return
        usage = message.child("usage")
        cached = _tokens(usage, "cache_read_input_tokens")
        fresh = _tokens(usage, "input_tokens") + _tokens(usage, "cache_creation_input_tokens")
        size = cached + fresh
        if not size:  # Some providers give the numbers only with a later block.
            return
        if message_id:
            self._counted.add(message_id)
        smallest = min(size, self._smallest_request.get(place.agent, size))
        self._smallest_request[place.agent] = smallest

        total = self._sum_at(place)
        total.requests += 1
        total.cached += cached
        total.fresh += fresh
        if cached < smallest * _WARM_SHARE:
            total.cold += 1

    def _empty_sum(self) -> _RequestSum:
        return _RequestSum()

    def _as_event(self, total: _RequestSum, agent: str) -> RequestsSent:
        return RequestsSent(
            agent=agent,
            requests=total.requests,
            cold=total.cold,
            cached=total.cached,
            fresh=total.fresh,
            without=self._parts_withheld_from(agent),
        )

    def _parts_withheld_from(self, agent: str) -> tuple[StandingPart, ...]:
        if not agent:
            return ()
        usual = _PARTS_BY_AGENT_TYPE.get(self._agent_types.get(agent, ""), _PARTS_OF_OTHER_AGENTS)
        given = {*usual, *self._parts_seen[agent]}
        return tuple(part for part in STANDING_PARTS if part not in given)


def _tokens(usage: Fields, name: str) -> int:
    return max(usage.number(name) or 0, 0)


@dataclass(slots=True)
class _HookSum:
    """A firing is one moment of one call, at which the client starts all of its hooks together."""

    starts: Counter[str] = field(default_factory=Counter)  # By command.
    seconds: dict[str, dict[str, float]] = field(default_factory=dict)  # By firing, and then by command.
    inferred_seconds: dict[str, list[float]] = field(default_factory=dict)  # By command.

    def overlapped_seconds(self) -> dict[str, float]:
        """By command. In each firing only the slowest hook ever runs alone, from when the second slowest ends."""
        overlapped: dict[str, float] = defaultdict(float)
        for by_command in self.seconds.values():
            if len(by_command) > 1:
                second_slowest = sorted(by_command.values())[-2]
                for command, seconds in by_command.items():
                    overlapped[command] += min(seconds, second_slowest)
        return overlapped


class HookMeter(_Meter[_HookSum]):
    """Sums what takes more than one record to tell of a session's hooks. The time of a run is an event of its own."""

    def __init__(self) -> None:
        super().__init__()
        self._last_start = ("", 0.0)  # The firing's id and its time.

    def add_start(self, progress: Fields, firing: str, place: RecordPlace) -> None:
        if self._count_start(progress, place):
            self._last_start = (firing, place.time)

    def _count_start(self, hook: Fields, place: RecordPlace) -> bool:
        """Count a run if it is of one of the user's hooks, and return whether it is."""
        command = hook.text("command")
        if not command or command == _CLIENTS_OWN_HOOK:
            return False
        self._sum_at(place).starts[command] += 1
        return True

    def add_run(self, hook: Fields, firing: str, place: RecordPlace) -> None:
        command = hook.text("command")
        milliseconds = hook.number("durationMs") or 0
        if command and milliseconds > 0:
            self._sum_at(place).seconds.setdefault(firing, {})[command] = milliseconds / 1000

    def add_summary(self, summary: Fields, place: RecordPlace) -> None:
        """Take in the hooks of a stop. Older clients give no times, but a lone hook ran from its start until now."""
        hooks = summary.children("hookInfos")
        firing = summary.text("toolUseID")
        started_firing, started_at = self._last_start
        for hook in hooks:
            self.add_run(hook, place.record_id, place)
            if not started_at and "durationMs" not in hook.raw:  # The oldest clients record neither start nor time.
                self._count_start(hook, place)
        if len(hooks) != 1 or "durationMs" in hooks[0].raw:
            return
        seconds = place.time - started_at
        if firing and firing == started_firing and 0 <= seconds <= _LONGEST_HOOK_SECONDS:
            self._sum_at(place).inferred_seconds.setdefault(hooks[0].text("command"), []).append(seconds)

    def _empty_sum(self) -> _HookSum:
        return _HookSum()

    def _as_event(self, total: _HookSum, agent: str) -> HooksSummed | None:
        overlapped = total.overlapped_seconds()
        hooks = tuple(
            HookInTurn(
                command=hook_name(command),
                starts=total.starts[command],
                overlapped_seconds=round(overlapped.get(command, 0), 3),
                inferred_runs=len(total.inferred_seconds.get(command, ())),
                inferred_seconds=round(sum(total.inferred_seconds.get(command, ())), 3),
            )
            for command in sorted({*total.starts, *overlapped})
        )
        if not hooks:
            return None
        return HooksSummed(agent=agent, hooks=hooks)
