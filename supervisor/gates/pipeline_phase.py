"""In a pipeline's run: each phase in its turn, higher layers left alone, and no more workers than were planned.

A worker is a subagent. The layers are the user's configuration (L0), the plan (L1), and the outputs below those.
"""

from collections.abc import Iterator

from supervisor.events import CallStarted, PhaseSeen, RunSeen
from supervisor.gates.base import Finding, Gate, Violation
from supervisor.policy.models import Policy
from supervisor.state.session import Session
from supervisor.text.paths import inside, matches_glob, relative
from supervisor.text.wording import counted

_HOW_TO_ADVANCE = "`supervisor pipeline advance` moves the run on when a phase's gates hold."
_STATE_FILE = "state.yaml"
_PLAN_LAYER = 1


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    for run in state.work.pipeline_runs_of(call.call):
        for fault in run.faults:
            yield Violation(f"{fault}. {_HOW_TO_ADVANCE}")
        if call.action == "delegate":
            yield from _judge_delegation(state, call, run)
        paths = dict.fromkeys(write.path for write in call.writes if inside(write.path, run.path))
        for path in paths:
            yield from _judge_write(call, run, name=relative(path, run.path))


def _judge_delegation(state: Session, call: CallStarted, run: RunSeen) -> Iterator[Violation]:
    active_phases = [phase for phase in run.phases if phase.state == "in_progress"]
    if not active_phases:
        return
    if call.agent:
        yield Violation("A pipeline's worker starts no workers. Do the work yourself, or report back.")
        return
    if any(phase.workers is None for phase in active_phases):
        return
    planned = sum(phase.workers or 0 for phase in active_phases)
    workers = len(state.busy_subagents) + len(state.delegations)  # This call is among the delegations.
    if workers > planned:
        phase_id = active_phases[0].id
        yield Violation(f"The plan has {counted(planned, 'worker')} for `{phase_id}`, and that many are at work.")


def _judge_write(call: CallStarted, run: RunSeen, name: str) -> Iterator[Violation]:
    """Judge a write of one file, which `name` gives as seen from the run's folder."""
    if name == _STATE_FILE and (call.agent or call.steps):
        yield Violation(f"{_STATE_FILE} is not for workers or shell commands. {_HOW_TO_ADVANCE}")
        return
    owners = [phase for phase in run.phases if _is_among(name, phase.outputs)]
    if owners:
        yield from _judge_output(call, owners, name)
    elif _is_among(name, run.config):
        reason = f"{name} is the user's configuration of this run (L0)."
        definition = run.config[0]
        if call.agent:
            yield Violation(reason)
        elif name == definition:
            yield Violation(reason, at_most="ask")


def _judge_output(call: CallStarted, owners: list[PhaseSeen], name: str) -> Iterator[Violation]:
    """Judge a write of a file that some phases have among their outputs."""
    for phase in owners:
        if phase.state == "in_progress":
            if phase.workers is not None and _is_one_output_too_many(phase, name, planned=phase.workers):
                yield Violation(f"The plan has {counted(phase.workers, 'output')} for `{phase.id}`, and they exist.")
            return
    owner = owners[0]
    if owner.state == "pending":
        yield Violation(f"{name} is an output of `{owner.id}`, whose turn has not come. {_HOW_TO_ADVANCE}")
    elif owner.layer == _PLAN_LAYER and call.agent:
        yield Violation(f"{name} is the plan (L1), which a worker does not change. Report what is wrong with it.")


def _is_one_output_too_many(phase: PhaseSeen, name: str, *, planned: int) -> bool:
    worker_output = phase.outputs[0]  # Where a phase fans out, each worker writes one file of this pattern.
    return _is_among(name, (worker_output,)) and name not in phase.written and len(phase.written) >= planned


def _is_among(name: str, patterns: tuple[str, ...]) -> bool:
    # The leading slashes anchor the patterns at the run's folder. A bare name would match at any depth.
    return matches_glob(f"/{name}", [f"/{pattern}" for pattern in patterns], "/")


GATE = Gate(
    name="pipeline-phase",
    default="deny",
    rule="handoff-discipline",
    hears=(CallStarted,),
    judge=judge,
)
