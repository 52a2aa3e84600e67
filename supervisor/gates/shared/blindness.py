"""Telling the user, once, of what we could not see."""

from collections.abc import Iterator

from supervisor.events import LookFailed, Notice
from supervisor.evidence.blind_spots import cause_of
from supervisor.gates.base import tell_user
from supervisor.state.session import Session


def name_obstacle(state: Session, failure: LookFailed) -> str:
    """Such as "git failed in the project"."""
    if failure.place == state.context.project:
        return cause_of(failure, "the project")
    return cause_of(failure, state.short(failure.place))


def is_told(state: Session, failure: LookFailed) -> bool:
    """Whether the user has heard of that obstacle at that place."""
    return _cause_of_notice(failure) in state.told


def _cause_of_notice(failure: LookFailed) -> str:
    return f"blind: {failure.obstacle} at {failure.place}"


def notices_of_blindness(state: Session) -> Iterator[Notice]:
    for failure in state.looks.blind_spots.values():
        if not is_told(state, failure):
            text = f"Some changes may be unverified, as {name_obstacle(state, failure)}."
            if failure.obstacle != "restart":
                text = f"{text} `supervisor doctor` says how to mend that."
            yield tell_user(text, cause=_cause_of_notice(failure))
    for gap in state.looks.gaps:
        cause = f"gap: {gap}"
        if cause not in state.told:
            yield tell_user(f"Some changes may be unverified, as we missed part of this session: {gap}.", cause=cause)
