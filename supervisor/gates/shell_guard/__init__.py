"""No loss of the only copy of anything, no secret staged and no git hook skipped, without the user's word.

`by_look` asks about the files that would be lost, and `evidence/losses/` says how those are found. What no look at
files can judge, such as a force push or the wiping of a database, `by_text` judges by the command alone.
"""

from collections.abc import Iterator

from supervisor.events import CallStarted
from supervisor.evidence.losses.hazards import hazards_of
from supervisor.evidence.staging import git_steps
from supervisor.gates.base import Finding, Gate, Needs, Recording, Violation
from supervisor.gates.shared.let_off import is_allowed
from supervisor.gates.shell_guard import by_look, by_text
from supervisor.gates.shell_guard.wording import GATE_NAME, quote_step
from supervisor.policy.models import Policy
from supervisor.state.session import Session

_DESTRUCTIVE_GIT_VERBS = frozenset({"reset", "checkout", "restore", "switch", "clean", "stash", "push", "worktree"})


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    violations = [*by_text_alone(state, call)]
    for hazard in hazards_of(state, call):
        violations += by_look.judge_hazard(state, call, hazard)
    # Two steps may give the same violation, and the policy allow only one of them.
    for violation in dict.fromkeys(each for each in violations if not is_allowed(state, GATE_NAME, each.grounds)):
        if not all(state.consents.has(GATE_NAME, subject) for subject in violation.subjects):
            yield violation


def by_text_alone(state: Session, call: CallStarted) -> Iterator[Violation]:
    """The violations that take no look at the disk, whether or not the user has allowed them before."""
    for step in call.steps:
        if step.effect != "looks" and step.runs != "never":
            yield from by_text.judge_step(state, call, step)
    for index, git in git_steps(call):
        yield from by_text.judge_git(state, call, git, call.steps[index])


def needs(policy: Policy, state: Session, call: CallStarted) -> Needs | None:
    hazards = hazards_of(state, call)
    if not hazards:
        return None
    # To tell the session's own work from the user's, the scans of its earlier calls must be in.
    return Needs(edits=bool(state.calls.awaiting_scan), hazards=tuple(hazards))


def is_undecidable(policy: Policy, state: Session, call: CallStarted, recording: Recording) -> bool:
    unseen = [hazard for hazard in hazards_of(state, call) if by_look.seen_for(state, hazard) is None]
    return bool(unseen) and not any(judge(policy, state, call))


def when_faulty(call: CallStarted) -> Violation | None:
    """If `judge` raises, a command that looks at all destructive is still put to the user."""
    for step in call.steps:
        deletes = step.sweep or any(write.how == "delete" for write in step.writes)
        may_discard = step.argv[0] == "git" and not _DESTRUCTIVE_GIT_VERBS.isdisjoint(step.argv)
        if step.effect != "looks" and (deletes or may_discard):
            return Violation(
                f"We could not check what {quote_step(call, step)} would destroy, through a fault of ours."
            )
    return None


GATE = Gate(
    name=GATE_NAME,
    default="ask",
    rule="git",
    hears=(CallStarted,),
    judge=judge,
    needs=needs,
    when_faulty=when_faulty,
    is_undecidable=is_undecidable,
)
