"""Gathering the overviews that `sessions` lists. No more sessions are folded than it shows."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from supervisor.cli.log_access import local_or_team_log
from supervisor.cli.output import progress_bar
from supervisor.daemon import control
from supervisor.events.base import CHECK_SESSION_PREFIX
from supervisor.files.places import Places
from supervisor.reports.overviews.overview import Overview, most_pressing_first
from supervisor.reports.overviews.source import OverviewSource
from supervisor.store.log import LogReader
from supervisor.store.queries import SessionSummary, list_sessions
from supervisor.text.errors import UserError
from supervisor.text.paths import inside

_SESSIONS_PER_STEP = 50  # Of the progress bar.
_MAX_SETTLED = 20


class SessionList(NamedTuple):
    overviews: list[Overview]  # Those to show, in order.
    summaries: dict[str, SessionSummary]  # Of all that fit, by id.
    all_ids: list[str]  # Of the whole log, from which a shortened id must tell a session apart.


def read_session_list(store: str | None, *, since: float, project: str | None, limit: int | None) -> SessionList:
    """The sessions in a project that were active since a time. Beyond `limit`, only live ones are shown."""
    places = Places.from_environment()
    cache = None if store else places.overviews
    with local_or_team_log(store) as log, OverviewSource(log, cache) as source:
        all_summaries = list_sessions(log)
        summaries = {each.id: each for each in all_summaries if each.last >= since and project in (None, each.project)}
        if store is None:
            _take_from_daemon(places, source)

        live = [overview.id for overview in source.live() if overview.id in summaries]
        shown = list(dict.fromkeys([*live, *summaries]))
        if limit is not None:
            shown = shown[: max(limit, len(live))]
        overviews = _overviews_with_progress(source, shown)
        if store is None and _settle_debts(places, log, overviews):
            overviews = source.many(shown)
    return SessionList(most_pressing_first(overviews), summaries, [summary.id for summary in all_summaries])


def _take_from_daemon(places: Places, source: OverviewSource) -> None:
    """It has the live sessions folded already, and those are the ones that no cache can keep up with."""
    with suppress(control.DaemonDown, UserError):
        source.adopt(control.ask_overviews(places))


def _overviews_with_progress(source: OverviewSource, sessions: Sequence[str]) -> list[Overview]:
    if len(sessions) <= _SESSIONS_PER_STEP:
        return source.many(sessions)
    overviews: list[Overview] = []
    with progress_bar("Reading sessions", len(sessions)) as show_progress:
        for start in range(0, len(sessions), _SESSIONS_PER_STEP):
            overviews += source.many(sessions[start : start + _SESSIONS_PER_STEP])
            show_progress(len(overviews))
    return overviews


def _settle_debts(places: Places, log: LogReader, overviews: Sequence[Overview]) -> bool:
    """Do as `verify` does, where that may change a debt: have a later check taken over, or a broken scan redone."""
    checks = [each for each in list_sessions(log, with_checks=True) if each.id.startswith(CHECK_SESSION_PREFIX)]

    def may_change(overview: Overview) -> bool:
        if overview.is_verified or overview.is_imported or overview.is_archived:
            return False
        later_checks = (check for check in checks if check.last > overview.active)
        return bool(overview.blind_spots) or any(inside(overview.project, check.project) for check in later_checks)

    unsettled = list(filter(may_change, overviews))[:_MAX_SETTLED]
    if unsettled:
        with control.log_writer(places) as ask:
            for overview in unsettled:
                ask("settle", overview.id.encode())
    return bool(unsettled)
