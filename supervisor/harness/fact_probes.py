"""Whether the facts that a policy declares about a machine or a project still hold."""

from supervisor.events import Drift
from supervisor.observe import processes
from supervisor.observe.processes import ProcessResult
from supervisor.observe.searches import search
from supervisor.policy.models import Fact
from supervisor.runners.outputs import NOT_FOUND
from supervisor.text.redact import excerpt
from supervisor.text.wording import one_line

MAX_HEALS = 2  # How often a fact's `heal` may run, until the fact has held again.


def probe_fact(fact: Fact, project: str, *, heals_so_far: int, may_heal: bool) -> Drift | None:
    """Run a fact's command, and its `heal` if that is called for. Return None if the fact holds in the end."""
    folder = project or "/"
    heals = heals_so_far
    while True:
        result = processes.shell(fact.command, folder, fact.timeout)
        holds = _holds(fact, result)
        if holds:
            return None
        if holds is None:
            message = f"The fact `{fact.name}` could not be checked: its `regex` takes too long. Make that simpler."
            return Drift(kind="fact", subject=fact.name, message=message, project=project, heals=heals)
        if not (may_heal and fact.heal and heals < MAX_HEALS):
            return Drift(kind="fact", subject=fact.name, message=_describe(fact, result), project=project, heals=heals)
        processes.shell(fact.heal, folder, fact.timeout)
        heals += 1


def _holds(fact: Fact, result: ProcessResult) -> bool | None:
    found_nothing = result.status == 1 and not result.errors.strip()  # As `grep` does, which is an answer too.
    answered = (result.status == 0 or found_nothing) and not NOT_FOUND.search(result.errors)
    return answered and fact.expect.holds(result.output, search)


def _describe(fact: Fact, result: ProcessResult) -> str:
    if result.status is None:
        actual = f"its command took over {fact.timeout:g} s"
    else:
        printed = excerpt(result.output.strip() or result.errors, 300)
        actual = f"it is `{one_line(printed, 80)}`"
    return f"The fact `{fact.name}` no longer holds: the policy says {fact.expect}, {actual}."
