"""Gathering what `report` and `prune` work from: the harness on disk, and what the log says of its use."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pydantic_core import to_json

from supervisor.cli.log_access import local_or_team_log, read_only_policies, settled_log
from supervisor.cli.output import say
from supervisor.clients.facet import Facet
from supervisor.daemon import control
from supervisor.events import HARNESS, Record
from supervisor.files.places import Places
from supervisor.harness.inventory import inventory, main_tree, snapshot
from supervisor.policy.models import Policy, policy_from_json
from supervisor.reports.period import Period
from supervisor.reports.team_usage import TeamUsage
from supervisor.reports.usage import Usage
from supervisor.store.rows import encode

_NO_PROJECT = ""  # Its policy is the user's own, with no project's on top.


class Survey(NamedTuple):
    """The facets that exist, their use in the period, and the user's policy, which has the audit's thresholds."""

    facets: list[Facet]
    usage: Usage
    policy: Policy


@contextmanager
def survey_harness(period: Period, *, client: str = "", store: str | None = None) -> Iterator[Survey]:
    """Survey the harness for a period. Its `usage` reads the log on demand, so use it inside the `with` block.

    `client` narrows it to one client, and `store` takes the usage from a team's log. With neither, it also logs a
    snapshot of the harness if that has changed.
    """
    home = str(Path.home().resolve())
    now = time.time()
    with ExitStack() as open_logs:
        local_log = open_logs.enter_context(settled_log())
        if store is None:
            usage = Usage(local_log, period, home, client)
        else:
            team_log = open_logs.enter_context(local_or_team_log(store))
            usage = TeamUsage(team_log, period, home, client)

        policies = read_only_policies(local_log)
        for problem in policies.in_force(_NO_PROJECT, now).problems:
            say(problem, "doubt", to_stderr=True)

        def policy_of(project: str) -> Policy:
            return policy_from_json(policies.in_force(project, now).policy)

        projects = {*usage.tree_of.values(), main_tree(os.getcwd(), home)}
        projects.discard(home)
        facets = inventory(sorted(projects), home, policy_of)
        if client:
            facets = [facet for facet in facets if facet.client in ("", client)]
        elif not store:
            _log_snapshot_if_changed(facets, usage, now)
        yield Survey(facets, usage, policy_of(_NO_PROJECT))


def _log_snapshot_if_changed(facets: list[Facet], usage: Usage, now: float) -> None:
    """Log which facets exist, so that later reports know how long each has had to be used."""
    current = snapshot(facets)
    if usage.snapshots and usage.snapshots[-1].harness == current:
        return
    row = encode(HARNESS, Record(position=0, time=now, origin="live", event=current))
    _position, *other_columns = row  # The log's writer gives the row its position.
    # A snapshot that cannot be logged from here is left to the next report.
    with suppress(control.OutOfReach), control.log_writer(Places.from_environment()) as ask:
        ask("append", to_json([other_columns]))
