"""Which of the project's own code a shell call ran."""

from collections.abc import Iterator

from supervisor.events import CallStarted, ProgramRan
from supervisor.events.activity import ToolResult
from supervisor.observe.vantage import Vantage
from supervisor.runners.outputs import shows_a_crash


def programs_run_by(call: CallStarted, result: ToolResult, vantage: Vantage) -> Iterator[ProgramRan]:
    """A program that is seen to fail is left out. It is no check, so its failure is held against nobody."""
    if result.outcome == "cancelled":
        return
    for index, step in enumerate(call.steps):
        if not step.executes or step.runs == "never":
            continue
        ended_well = result.status == 0 and step.success_shows and not step.background
        has_failed = result.outcome == "failed" and step.failure_shows
        if ended_well or not (has_failed or shows_a_crash(result.output)):
            paths = tuple(vantage.world.canonical(path) for path in step.executes)
            yield ProgramRan(agent=call.agent, call=call.call, step=index, paths=paths, ended_well=ended_well)
