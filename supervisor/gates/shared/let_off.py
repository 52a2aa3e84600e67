"""The violations that the user has let off: for one session by `dismiss`, or for good by the policy's `[[allow]]`."""

import shlex
from itertools import product

from supervisor.events import UNRESOLVED, WITHHELD, CallStarted, Event, Step
from supervisor.gates.base import Grounds, Violation
from supervisor.shell.steps import IN_CONTAINER
from supervisor.state.session import Session
from supervisor.text.paths import inside, matches
from supervisor.text.redact import MASK


def is_let_off(state: Session, event: Event, gate: str, violation: Violation) -> bool:
    if is_allowed(state, gate, violation.grounds):
        return True
    if not state.dismissals.numbers:
        return False
    matters = matters_of(violation, event)
    return bool(matters) and all(is_dismissed(state, gate, matter) for matter in matters)


def is_dismissed(state: Session, gate: str, matter: str) -> bool:
    return state.dismissals.covers(gate, matter, last_edit=state.edits.last)


def matters_of(violation: Violation, event: Event) -> tuple[str, ...]:
    """What makes a later violation the same as this one. It is, if the user has dismissed all of its matters."""
    grounds = violation.grounds
    if grounds.matters is not None:
        return grounds.matters
    if violation.subjects:
        return violation.subjects
    if not isinstance(event, CallStarted):
        return (f"{violation.reason}\n{event.agent}",)
    action = (*grounds.commands, *grounds.paths) or (event.command, *event.paths)
    return ("\n".join([violation.reason, *action]),)


def is_allowed(state: Session, gate: str, grounds: Grounds) -> bool:
    """Whether the policy's `[[allow]]` tables cover each command of a violation, with each of its paths."""
    if not state.policy.allow or not (grounds.commands or grounds.paths):
        return False
    context = state.context
    guard = grounds.guard.subject if grounds.guard else None
    allowances = [
        allowance
        for allowance in state.policy.allowances(gate, context.project, context.home)
        if allowance.guard in (None, guard)
    ]

    def is_covered(command: str, path: str) -> bool:
        for allowance in allowances:
            has_command = not allowance.commands or (is_whole(command) and command in allowance.commands)
            has_path = not allowance.paths or matches(path, allowance.paths, context.project, context.home, kind="file")
            if has_command and has_path:
                return True
        return False

    return all(is_covered(command, path) for command, path in product(grounds.commands or [""], grounds.paths or [""]))


def exact_command(state: Session, call: CallStarted, step: Step) -> str:
    """A step as an `[[allow]]` names it: by its own words, or by the whole line where those do not tell all of it."""
    words = shlex.join(step.argv)
    is_plain = not (step.wrappers or step.variables or step.fed or UNRESOLVED in words or IN_CONTAINER in step.argv)
    if is_plain and inside(step.cwd or "", state.context.project):
        return words
    return call.command.strip()


def is_whole(command: str) -> bool:
    """False where the log has left out a secret or a long text, so that other commands would read the same."""
    return bool(command) and MASK not in command and WITHHELD not in command
