"""What `supervisor check` takes from outside the work tree: the policy in force, and the checks that passed before."""

import time
from functools import partial
from pathlib import Path

from supervisor.checking.session import Background
from supervisor.files.places import Places
from supervisor.observe.policies import Policies
from supervisor.state.global_state import GlobalState
from supervisor.store import quick_reads


def background_of(tree: str, places: Places) -> Background:
    """A project's policy applies as it does to any session: in full only once it is trusted. Raises UserError."""
    global_state = GlobalState.after(quick_reads.records_behind_policies(places.database))
    policies = Policies(places.policy, global_state, record=lambda event: None)
    return Background(
        home=str(Path.home().resolve()),
        policy=policies.in_force(tree, time.time()),
        checks_that_passed=partial(quick_reads.checks_that_passed, places.database),
    )
