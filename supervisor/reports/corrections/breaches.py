"""Counting how often agents did what a ban forbids, and what its guards would have held.

The two differ. A backtest covers the time before the ban was said too, and a guard also holds calls that it cannot
clear, such as a push from an unknown branch. Each call is put to the gate itself, so the backtest is the gate's answer.
"""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import NamedTuple

from supervisor.events import CallStarted, Step
from supervisor.evidence.branches import branch_at, branch_matches
from supervisor.evidence.guards import guarded_acts
from supervisor.gates import own_guards
from supervisor.gates.base import Violation
from supervisor.policy.models import Guard, Policy
from supervisor.reports.corrections.bans import Ban
from supervisor.reports.corrections.past_calls import PastCalls
from supervisor.shell.git import git_of, looking_forms
from supervisor.shell.patterns import runs, steps_of
from supervisor.state.session import Session
from supervisor.text.paths import inside

_MAX_CALLS_JUDGED = 300  # For one ban. The session in which it is reached is the last.


class Breach(NamedTuple):
    """A call that did what a ban forbids."""

    session: str
    time: float
    what: str  # The command, or the file that was written.


@dataclass
class Trial:
    """What a ban's guards make of the calls of past sessions."""

    sessions: int = 0  # How many were tried.
    refusals: int = 0
    questions: int = 0
    breaches: list[Breach] = field(default_factory=list)  # Whether before the ban was said, or after.
    holds_an_alternative: bool = False  # A guard also matches what is recommended, as `pytest` does `uv run pytest`.


def try_ban(ban: Ban, sessions: Sequence[str], calls: PastCalls) -> Trial:
    """Put the calls of these sessions, the latest first, to a ban's guards."""
    trial = Trial()
    recommended = [step for command in ban.alternatives for step in steps_of(command)]
    commands = [guard.command for guard in ban.guards if guard.command and not guard.branch]
    trial.holds_an_alternative = any(runs(step, command) for step in recommended for command in commands)

    policy = Policy(guards=ban.guards)
    judged = 0
    for session in sessions:
        if judged >= _MAX_CALLS_JUDGED:
            break
        trial.sessions += 1
        if candidates := calls.candidates(session, ban.guards):
            judged += len(candidates)
            for state, time, call in calls.replayed(session, candidates):
                if not _is_allowed(ban, state, call) and _count_objection(trial, policy, state, call):
                    what = _what_was_banned(ban, state, call, trial)
                    if what and calls.has_run(session, call.call):
                        trial.breaches.append(Breach(session, time, what))
    return trial


def _is_allowed(ban: Ban, state: Session, call: CallStarted) -> bool:
    """Whether the guards hold only such looks of a call as the offer lets through with an `[[allow]]`."""
    for guard in ban.guards:
        looks = looking_forms(guard.command or "")
        for act in guarded_acts(guard, state, call):
            if not looks or shlex.join(call.steps[act.step].argv) not in looks:
                return False
    return True


def _count_objection(trial: Trial, policy: Policy, state: Session, call: CallStarted) -> bool:
    """Add the gate's answer to a trial, and return whether it objects."""
    violations = [finding for finding in own_guards.judge(policy, state, call) if isinstance(finding, Violation)]
    if any(violation.at_most == "deny" and violation.mode != "ask" for violation in violations):
        trial.refusals += 1
    elif violations:
        trial.questions += 1
    return bool(violations)


def _what_was_banned(ban: Ban, state: Session, call: CallStarted, trial: Trial) -> str:
    """Return the command or the file by which a call surely goes against a ban, or nothing."""
    for guard in ban.guards:
        for act in guarded_acts(guard, state, call):
            if _is_elsewhere(guard, act.place, state):
                continue
            if not guard.command:
                return act.place or ""
            step = call.steps[act.step]
            if any(_is_alternative(step, command) for command in ban.alternatives):
                trial.holds_an_alternative = True
            elif not _only_looks(guard, step):
                branch = branch_at(act.place, call, act.step, state).intended
                if not guard.branch or _changes_guarded_branch(guard, step, branch):
                    return shlex.join(step.argv)
    return ""


def _is_elsewhere(guard: Guard, place: str | None, state: Session) -> bool:
    """A ban on git or on a relative path is about the project, and not about a scratch repository."""
    is_about_project = guard.subject.startswith("git ") or not (guard.command or guard.subject.startswith(("/", "~")))
    return is_about_project and not inside(place or "", state.context.project)


def _only_looks(guard: Guard, step: Step) -> bool:
    """A dry run does not do what is banned, and nor does `git stash list` where that is `git stash`."""
    if "--dry-run" in step.argv or "--help" in step.argv:
        return True
    return git_of(step) is not None and step.effect == "looks" and steps_of(guard.command or "")[0].effect != "looks"


def _is_alternative(step: Step, command: str) -> bool:
    """Whether a step is run in the way that is recommended: under that wrapper, or as a longer form of the command."""
    program, *args = command.split()
    is_wrapped = any(wrapper.split()[0] == program for wrapper in step.wrappers)
    return is_wrapped or (bool(args) and runs(step, command))


def _changes_guarded_branch(guard: Guard, step: Step, checked_out: str | None) -> bool:
    if not checked_out or not branch_matches(checked_out, guard.branch):
        return False
    git = git_of(step)
    if git is None or git.verb != "push":
        return True
    refspecs = git.options.operands[1:]
    if refspecs:
        return any(fnmatchcase(refspec.lstrip("+"), name) for refspec in refspecs for name in ("HEAD", checked_out))
    return not git.options.has("--tags")
