"""In a pipeline's run: each phase in its turn, higher layers left alone, and no more workers than were planned."""

from collections.abc import Iterator

from supervisor.events import CallStarted, RunSeen
from supervisor.gates.base import Finding, Gate, Violation
from supervisor.policy.models import Policy
from supervisor.state.session import Session
from supervisor.text.paths import inside, matches, relative
from supervisor.text.wording import counted

ADVANCE = "`supervisor pipeline advance` moves the run on when a phase's gates hold."


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    for run in state.work.runs(call.call):
        yield from (Violation(f"{fault}. {ADVANCE}") for fault in run.faults)
        if call.action == "delegate":
            yield from judge_delegation(state, call, run)
        for path in dict.fromkeys(write.path for write in call.writes if inside(write.path, run.path)):
            yield from judge_write(call, run, path)


def judge_delegation(state: Session, call: CallStarted, run: RunSeen) -> Iterator[Violation]:
    active = [phase for phase in run.phases if phase.state == "in_progress"]
    if active and call.agent:
        yield Violation("A pipeline's worker starts no workers. Do the work yourself, or report back.")
    elif active and all(phase.workers is not None for phase in active):
        planned = sum(phase.workers or 0 for phase in active)
        if len(state.working) + len(state.briefs) > planned:
            yield Violation(
                f"The plan has {counted(planned, 'worker')} for `{active[0].id}`, and that many are at work."
            )


def judge_write(call: CallStarted, run: RunSeen, path: str) -> Iterator[Violation]:
    name = relative(path, run.path)

    def among(patterns: tuple[str, ...]) -> bool:
        return matches(f"/{name}", [f"/{pattern}" for pattern in patterns], "/")

    owners = [phase for phase in run.phases if among(phase.outputs)]
    active = next((phase for phase in owners if phase.state == "in_progress"), None)
    if name == "state.yaml" and (call.agent or call.steps):
        yield Violation(f"state.yaml is not for workers or shell commands. {ADVANCE}")
    elif among(run.config) and not owners and (call.agent or name == run.config[0]):
        yield Violation(
            f"{name} is the user's configuration of this run (L0).", at_most="deny" if call.agent else "ask"
        )
    elif active and active.workers is not None and among(active.outputs[:1]):
        if name not in active.written and len(active.written) >= active.workers:
            yield Violation(f"The plan has {counted(active.workers, 'output')} for `{active.id}`, and they exist.")
    elif owners and not active and owners[0].state == "pending":
        yield Violation(f"{name} is an output of `{owners[0].id}`, whose turn has not come. {ADVANCE}")
    elif owners and not active and owners[0].layer == 1 and call.agent:
        yield Violation(f"{name} is the plan (L1), which a worker does not change. Report what is wrong with it.")


GATE = Gate("pipeline-phase", "deny", "handoff-discipline", (CallStarted,), judge)
