"""What hooks cost in a period: the user's own, and supervisor itself.

The hooks of one moment run side by side, so the agent waits for the slowest, and not for their sum.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from supervisor.clients.facet import Facet
from supervisor.files.places import SHIM_NAME
from supervisor.reports.usage import Usage, sessions_among, total_times
from supervisor.store.queries import Count

_SESSIONS_TO_RECOVER = 10


@dataclass
class TimedRuns:
    """Those runs of one hook whose time is known."""

    runs: int = 0
    seconds: float = 0
    sessions: set[str] = field(default_factory=set)

    @classmethod
    def among(cls, counts: Sequence[Count]) -> "TimedRuns":
        timed = cls()
        for count in counts:
            if count.detail == "inferred runs":
                timed.runs += round(count.amount)
            elif count.detail == "inferred seconds":
                timed.seconds += count.amount
            elif count.topic == "hook" and count.amount:  # A failed stop hook is on record again without its time.
                timed.runs += count.times
                timed.seconds += count.amount
            else:
                continue
            timed.sessions.add(count.session)
        return timed

    @property
    def mean_seconds(self) -> float:
        return self.seconds / max(self.runs, 1)


class HookTime(NamedTuple):
    """The time that one of the user's hooks took. It is a floor, since clients do not record every run."""

    command: str
    facet: Facet | None  # None if no file of settings has it today.
    runs: int
    timed_runs: int
    failures: int
    seconds: float | None  # Of the timed runs in all. None if there is none.
    seconds_alone: float | None  # Of those, when no other hook ran beside it: what taking it out would save.
    sessions: int
    last_run: str  # The day as YYYY-MM-DD, or empty.
    has_recovered: bool = False  # It failed in one session only, and in none of the many since.

    @property
    def mean_seconds(self) -> float | None:
        if self.seconds is None:
            return None
        return round(self.seconds / self.timed_runs, 3)

    def to_json(self) -> dict[str, Any]:
        fields = self._asdict() | {"mean_seconds": self.mean_seconds}
        del fields["facet"]
        return fields | {"path": self.facet.path if self.facet else None}


class TroubledHook(NamedTuple):
    """One of the user's hooks that is slow or has failed. The fields are keys of the report's JSON."""

    command: str
    runs: int
    failures: int
    mean_seconds: float


class OwnCost(NamedTuple):
    """What supervisor itself cost. The fields are keys of the report's JSON."""

    answers: int  # How many hooks it answered,
    seconds: float  # and how long they waited for that in all.
    tokens: int  # Of all that it told agents.
    interruptions: int  # How often it refused, or asked the user.


def hook_times(usage: Usage, facets: Sequence[Facet] = ()) -> list[HookTime]:
    """Return each of the user's hooks that is on record or among the facets, the one that held agents longest first."""
    by_name: dict[str, Facet] = {}
    for facet in facets:
        if facet.kind == "hook":
            for name in (facet.name, *facet.aliases):
                by_name.setdefault(name, facet)
    by_command: dict[str, list[Count]] = {facet.name: [] for facet in by_name.values()}
    for count in (*usage.counts("hook"), *usage.counts("hook sum")):
        if SHIM_NAME not in count.name:
            command = by_name[count.name].name if count.name in by_name else count.name
            by_command.setdefault(command, []).append(count)
    hooks = [_hook_time(command, counts, by_name.get(command), usage) for command, counts in by_command.items()]
    return sorted(hooks, key=lambda hook: (-(hook.seconds_alone or 0), -(hook.seconds or 0), -hook.runs, hook.command))


def _hook_time(command: str, counts: Sequence[Count], facet: Facet | None, usage: Usage) -> HookTime:
    ends = [count for count in counts if count.topic == "hook"]
    failed = [count for count in ends if count.detail == "failed"]
    failures = total_times(failed)
    timed = TimedRuns.among(counts)
    seconds = seconds_alone = None
    if timed.runs:
        seconds = round(timed.seconds, 3)
        seconds_alone = round(max(seconds - _amount_of("overlapped seconds", counts), 0), 3)
    return HookTime(
        command=command,
        facet=facet,
        runs=max(_runs_among(counts), failures),
        timed_runs=timed.runs,
        failures=failures,
        seconds=seconds,
        seconds_alone=seconds_alone,
        sessions=len(sessions_among(counts)),
        last_run=max((count.day for count in counts), default=""),
        has_recovered=_has_recovered(sessions_among(failed), usage),
    )


def _runs_among(counts: Sequence[Count]) -> int:
    """Some clients record each start, and others only the runs that they time. So each session counts by its own."""
    by_session: dict[str, list[Count]] = defaultdict(list)
    for count in counts:
        by_session[count.session].append(count)
    return sum(max(round(_amount_of("starts", own)), TimedRuns.among(own).runs) for own in by_session.values())


def _amount_of(detail: str, counts: Sequence[Count]) -> float:
    return sum(count.amount for count in counts if count.detail == detail)


def _has_recovered(failing_sessions: set[str], usage: Usage) -> bool:
    """Most runs that go well leave no record, so only the project's later sessions can show that a failure is past."""
    if len(failing_sessions) != 1:
        return False
    [session_id] = failing_sessions
    failing = usage.sessions.get(session_id)
    if failing is None:
        return False
    later = [each for each in usage.sessions.values() if each.first > failing.last and each.project == failing.project]
    return len(later) >= _SESSIONS_TO_RECOVER


def troubled_hooks(usage: Usage, slow_seconds: float) -> list[TroubledHook]:
    """Return the user's hooks that failed or took `slow_seconds` on average, the worst first."""
    hooks = [
        TroubledHook(hook.command, hook.runs, failures=hook.failures, mean_seconds=hook.mean_seconds or 0)
        for hook in hook_times(usage)
        if hook.failures or (hook.mean_seconds is not None and hook.mean_seconds >= slow_seconds)
    ]
    return sorted(hooks, key=lambda hook: (-hook.failures, -hook.mean_seconds))


def own_cost(usage: Usage) -> OwnCost:
    answers = usage.counts("answer")
    spoken_objections = [count for count in usage.counts("objection") if count.detail != "watch"]
    told_to_agents = spoken_objections + usage.counts_of("notice", "agent")
    return OwnCost(
        answers=total_times(answers),
        seconds=round(sum(count.amount for count in answers), 3),
        tokens=round(sum(count.amount for count in told_to_agents)),
        interruptions=total_times(usage.counts_of("turn", "interruption")),
    )
