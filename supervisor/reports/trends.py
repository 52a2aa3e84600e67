"""How things went over time: the agents' weeks, the growth of the harness, and facts that stay wrong."""

import datetime
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from supervisor.clients.facet import Facet
from supervisor.events import GLOBAL, Drift
from supervisor.files.places import tilde
from supervisor.reports.period import SECONDS_PER_DAY, local_day
from supervisor.reports.usage import DatedSnapshot, Usage
from supervisor.state.global_state import GlobalState
from supervisor.store.queries import Count
from supervisor.text.wording import counted

_SESSIONS_FOR_AN_OUTDATED_FACT = 3


class Week(NamedTuple):
    """How the agents did in one week. The fields are keys of the report's JSON."""

    week: str  # Its Monday, as YYYY-MM-DD.
    stops: int
    unverified_stops: int
    failed_checks: int
    hidden_failures: int  # Failed checks whose exit status was masked, as by a pipe.


class Growth(NamedTuple):
    """How the harness has changed since an earlier report. The fields are keys of the report's JSON."""

    since: str  # The day of that report, as YYYY-MM-DD.
    added: int  # Facets.
    removed: int
    tokens: int  # The change in what a request carries, in the project that has changed most.


def weeks(usage: Usage) -> list[Week]:
    """Return the period's weeks that had a stop or a failed check, the earliest first."""
    failures = usage.counts_of("check", "fail")
    stops = _totals_by_week(usage.counts_of("turn", "stop"))
    unverified = _totals_by_week(usage.counts_of("turn", "unverified"))
    failed = _totals_by_week(failures)
    hidden = _totals_by_week(count for count in failures if count.detail == "masked")
    return [
        Week(
            week=monday,
            stops=stops[monday],
            unverified_stops=unverified[monday],
            failed_checks=failed[monday],
            hidden_failures=hidden[monday],
        )
        for monday in sorted(stops.keys() | failed.keys())
    ]


def _totals_by_week(counts: Iterable[Count]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for count in counts:
        day = datetime.date.fromisoformat(count.day)
        monday = day - datetime.timedelta(days=day.weekday())
        totals[monday.isoformat()] += count.times
    return totals


def growth(facets: Sequence[Facet], usage: Usage) -> Growth | None:
    """Compare the harness with an earlier snapshot, of which each report takes one. None if nothing has changed."""
    if not usage.snapshots:
        return None
    baseline = _baseline_snapshot(usage.snapshots)
    projects = {"", *usage.tree_of.values(), *(facet.project for facet in facets)}
    then = {
        seen.key: seen
        for seen in baseline.harness.facets
        if seen.project in projects and (not seen.client or usage.client in ("", seen.client, *seen.shared_with))
    }
    now = {facet.key: facet for facet in facets}
    added = len(now.keys() - then.keys())
    removed = len(then.keys() - now.keys())
    tokens_by_project: Counter[str] = Counter()
    for facet in facets:
        tokens_by_project[facet.project] += facet.standing_tokens
    for key, seen in then.items():
        if key in now and not seen.kind:  # Version 0.1.0 named no project, and sized a facet in another way.
            tokens_by_project[now[key].project] -= now[key].standing_tokens
        else:
            tokens_by_project[seen.project] -= seen.standing_tokens
    tokens = tokens_by_project.pop("", 0) + max(tokens_by_project.values(), key=abs, default=0)
    if not (added or removed or tokens):
        return None
    return Growth(since=local_day(baseline.time), added=added, removed=removed, tokens=tokens)


def _baseline_snapshot(snapshots: Sequence[DatedSnapshot]) -> DatedSnapshot:
    """Return the last snapshot before today, or the first of all if there is none."""
    today = time.strftime("%Y-%m-%d")
    for snapshot in reversed(snapshots):
        if local_day(snapshot.time) < today:
            return snapshot
    return snapshots[0]


def outdated_facts(usage: Usage) -> list[str]:
    """Describe each of the policy's facts that has failed for several sessions.

    A fact that stays wrong in the same way is more likely an outdated policy than a broken world.
    """
    lines = []
    for drift in _failing_facts(usage):
        sessions = [
            session
            for session in usage.sessions.values()
            if session.project == drift.project and session.last >= drift.since
        ]
        if len(sessions) < _SESSIONS_FOR_AN_OUTDATED_FACT:
            continue
        days = int((time.time() - drift.since) // SECONDS_PER_DAY)
        duration = f"{counted(len(sessions), 'session')} and {counted(days, 'day')}"
        lines.append(
            f"{tilde(drift.project)}: {drift.message} That has lasted {duration}. If right, update the policy."
        )
    return lines


def _failing_facts(usage: Usage) -> Iterator[Drift]:
    global_state = GlobalState.after(usage.log.records(GLOBAL))
    for drifts in global_state.drift.values():
        yield from (drift for drift in drifts if drift.kind == "fact")
