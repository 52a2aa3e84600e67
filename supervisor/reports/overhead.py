"""What hooks cost in a period: the user's own that were slow or failed, and supervisor itself."""

from collections import defaultdict
from typing import NamedTuple

from supervisor.files.places import SHIM_NAME
from supervisor.reports.usage import Usage, total_times
from supervisor.store.queries import Count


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


def troubled_hooks(usage: Usage, slow_seconds: float) -> list[TroubledHook]:
    """Return the user's hooks that failed or took `slow_seconds` on average, the worst first."""
    by_command: dict[str, list[Count]] = defaultdict(list)
    for count in usage.counts("hook"):
        if SHIM_NAME not in count.name:
            by_command[count.name].append(count)
    hooks = []
    for command, counts in by_command.items():
        failures = sum(count.times for count in counts if count.detail == "failed")
        # A failed stop hook is on record twice, once without its time.
        timed_runs = max(sum(count.times for count in counts if count.amount), 1)
        mean_seconds = sum(count.amount for count in counts) / timed_runs
        if failures or mean_seconds >= slow_seconds:
            runs = max(timed_runs, failures)
            hooks.append(TroubledHook(command, runs=runs, failures=failures, mean_seconds=round(mean_seconds, 3)))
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
