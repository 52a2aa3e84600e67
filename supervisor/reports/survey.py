"""Gathering what a report works from: the harness on disk, and what the log says of its use."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from supervisor.clients.facet import Facet
from supervisor.events import GLOBAL
from supervisor.files.places import Places
from supervisor.harness.inventory import inventory, main_tree
from supervisor.observe.policies import Policies
from supervisor.policy.models import Policy, policy_from_json
from supervisor.reports.period import Period
from supervisor.reports.team_usage import TeamUsage
from supervisor.reports.usage import Usage
from supervisor.state.global_state import GlobalState
from supervisor.store.log import LogReader

_NO_PROJECT = ""  # Its policy is the user's own, with no project's on top.


class Survey(NamedTuple):
    """The facets that exist, their use in the period, and the user's policy, which has the audit's thresholds."""

    facets: list[Facet]
    usage: Usage  # It reads the log on demand, so that must stay open.
    policy: Policy
    problems: tuple[str, ...]  # What is wrong with the policy's file.


def take_survey(
    log: LogReader, places: Places, period: Period, *, client: str = "", team_log: LogReader | None = None
) -> Survey:
    """`client` narrows it to one client, and `team_log` gives the usage in place of this machine's log."""
    home = str(Path.home().resolve())
    now = time.time()
    if team_log is None:
        usage = Usage(log, period, home, client)
    else:
        usage = TeamUsage(team_log, period, home, client)
    policies = Policies.read_only(places.policy, GlobalState.after(log.records(GLOBAL)))

    def policy_of(project: str) -> Policy:
        return policy_from_json(policies.in_force(project, now).policy)

    projects = {*usage.tree_of.values(), main_tree(os.getcwd(), home)}
    projects.discard(home)
    facets = inventory(sorted(projects), home, policy_of)
    if client:
        facets = [facet for facet in facets if facet.client in ("", client)]
    return Survey(facets, usage, policy_of(_NO_PROJECT), policies.in_force(_NO_PROJECT, now).problems)
