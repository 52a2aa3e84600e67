"""No change to an existing file that the agent has not read, or that someone else has changed since."""

from collections.abc import Iterator

from supervisor.events import ABSENT, CallStarted
from supervisor.gates.base import Finding, Gate
from supervisor.gates.reading import ask_for_reads
from supervisor.policy.models import Policy
from supervisor.state.session import Session
from supervisor.text.paths import inside


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    wanted = {}
    for path in changed_by(call, state.context.project):
        seen, known = state.files.get(path), state.reads.of(call.agent, path)
        if seen is None or seen.digest == ABSENT or seen.lines == 0:
            continue
        if known is None:
            wanted[path] = state.short(path)
        elif not known.is_of(seen.digest):
            wanted[path] = f"{state.short(path)} again (someone else has changed it)"
    yield from ask_for_reads(GATE.name, state, call.agent, wanted, "before you change it")


def changed_by(call: CallStarted, project: str) -> list[str]:
    if call.action == "edit":
        return list(call.paths)
    # A log that a program's output goes to is not edited, and neither is what git puts back.
    steps = (step for step in call.steps if step.effect == "writes" and step.runs != "never")
    writes = (write for step in steps for write in step.writes)
    return [write.path for write in writes if write.how != "delete" and inside(write.path, project)]


GATE = Gate("read-before-edit", "watch", "search-before-coding", (CallStarted,), judge)
