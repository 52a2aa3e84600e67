"""The harness on disk, with what the log says of it."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from pydantic_core import to_json

from supervisor.cli.access import chosen_log, policies_as_of, settled_log
from supervisor.cli.output import say
from supervisor.clients.facet import Facet
from supervisor.daemon import control
from supervisor.events import HARNESS, Record
from supervisor.files.places import Places
from supervisor.harness.inventory import inventory, main_tree, snapshot
from supervisor.policy.models import Policy, policy_from_json
from supervisor.reports.evidence import Evidence
from supervisor.reports.period import Period
from supervisor.reports.team_evidence import TeamEvidence
from supervisor.store.rows import encode


class Survey(NamedTuple):
    facets: list[Facet]
    evidence: Evidence
    policy: Policy


@contextmanager
def surveyed(period: Period, client: str = "", store: str | None = None) -> Iterator[Survey]:
    """Logs a snapshot of the harness, where that has changed."""
    home, now = str(Path.home().resolve()), time.time()
    with settled_log() as own, nullcontext(own) if store is None else chosen_log(store) as log:
        evidence = (Evidence if store is None else TeamEvidence)(log, period, home, client)
        policies = policies_as_of(own)
        for problem in policies.in_force("", now).problems:
            say(problem, "doubt", error=True)

        def policy_of(project: str) -> Policy:
            return policy_from_json(policies.in_force(project, now).policy)

        projects = sorted({*evidence.tree_of.values(), main_tree(os.getcwd(), home)} - {home})
        facets = inventory(projects, home, policy_of)
        if not (client or store) and [seen := snapshot(facets)] != [last for _, last in evidence.snapshots[-1:]]:
            with control.owner(Places.from_environment()) as ask:
                ask("append", to_json([encode(HARNESS, Record(0, now, "live", seen))[1:]]))
        yield Survey([each for each in facets if not client or each.client in ("", client)], evidence, policy_of(""))
