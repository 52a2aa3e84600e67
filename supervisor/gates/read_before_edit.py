"""No change to an existing file that the agent has not read, or that someone else has changed since."""

from collections.abc import Iterator

from supervisor.events import ABSENT, CallStarted
from supervisor.gates.base import Finding, Gate
from supervisor.gates.shared.reads import ask_for_reads
from supervisor.policy.models import Policy
from supervisor.state.session import Session
from supervisor.text.paths import inside


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    to_read = {}
    for path in _edited_paths(call, state.context.project):
        file = state.files.get(path)
        if file is None or file.digest == ABSENT or file.lines == 0:
            continue
        knowledge = state.reads.of(call.agent, path)
        if knowledge is None:
            to_read[path] = state.short(path)
        elif not knowledge.is_of(file.digest):
            to_read[path] = f"{state.short(path)} again (someone else has changed it)"
    yield from ask_for_reads(state, to_read, gate=GATE.name, agent=call.agent, when="before you change it")


def _edited_paths(call: CallStarted, project: str) -> list[str]:
    if call.action == "edit":
        return list(call.paths)
    paths = []
    for step in call.steps:
        # A log that a program's output goes to is not edited, and neither is what git puts back.
        if step.effect == "writes" and step.runs != "never":
            paths += [write.path for write in step.writes if write.how != "delete" and inside(write.path, project)]
    return paths


GATE = Gate(
    name="read-before-edit",
    default="watch",
    rule="search-before-coding",
    hears=(CallStarted,),
    judge=judge,
    asks_once=True,
)
