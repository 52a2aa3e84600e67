"""Surveying the harness for `report` and `prune`, which also log what they found."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from pydantic_core import to_json

from supervisor.cli.log_access import local_or_team_log, settled_log
from supervisor.cli.output import progress_bar, say
from supervisor.daemon import control
from supervisor.daemon.unread_transcripts import find_unread
from supervisor.events import HARNESS, Record
from supervisor.files.places import Places
from supervisor.reports.changes.snapshots import snapshot
from supervisor.reports.period import Period
from supervisor.reports.survey import Survey, take_survey
from supervisor.store.log import LogReader
from supervisor.store.rows import encode
from supervisor.text.errors import UserError


@contextmanager
def survey_harness(
    period: Period, *, client: str = "", project: str = "", store: str | None = None
) -> Iterator[Survey]:
    """Survey the harness for a period. Its `usage` reads the log on demand, so use it inside the `with` block.

    `client` and `project` narrow it to one, and `store` takes the usage from a team's log. With none, it also logs a
    snapshot of the harness if that has changed.
    """
    now = time.time()
    with ExitStack() as open_logs:
        log = open_logs.enter_context(settled_log())
        team_log = None
        if store is None:
            _catch_up_on_transcripts(log, period)
        else:
            team_log = open_logs.enter_context(local_or_team_log(store))
        survey = take_survey(log, Places.from_environment(), period, client=client, project=project, team_log=team_log)
        for problem in survey.problems:
            say(problem, "doubt", to_stderr=True)
        if not client and not project and not store:
            _log_snapshot_if_changed(survey, now)
        yield survey


def _catch_up_on_transcripts(log: LogReader, period: Period) -> None:
    """Where this fails, the report still comes, and says of how many sessions the cost is unknown."""
    places = Places.from_environment()
    try:
        unread = find_unread(log, since=period.times[0])
        if not unread.transcripts or control.is_out_of_reach(places):
            return
        from supervisor.daemon.catching_up import catch_up

        with progress_bar("Reading transcripts", sum(each.size for each in unread.transcripts)) as show_progress:
            catch_up(log, places, unread, show_progress)
    except (UserError, OSError) as error:
        say(f"Some transcripts were not read: {error}", "doubt", to_stderr=True)


def _log_snapshot_if_changed(survey: Survey, now: float) -> None:
    """Log which facets exist, so that later reports know how long each has had to be used, and what changed."""
    current = snapshot(survey.facets, survey.findings)
    if survey.usage.snapshots and survey.usage.snapshots[-1].harness == current:
        return
    row = encode(HARNESS, Record(position=0, time=now, origin="live", event=current))
    _position, *other_columns = row  # The log's writer gives the row its position.
    # A snapshot that cannot be logged from here is left to the next report.
    with suppress(control.OutOfReach), control.log_writer(Places.from_environment()) as ask:
        ask("append", to_json([other_columns]))
