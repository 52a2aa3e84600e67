"""Saying why a look failed, and what mends that."""

from typing import NamedTuple

from supervisor.events import LookFailed, Obstacle


class _Wording(NamedTuple):
    cause: str
    mend: str


_RESTART = "Then run `supervisor stop` and `supervisor start`."
_WORDINGS: dict[Obstacle, _Wording] = {
    "slow": _Wording(
        cause="a look at {place} took too long",
        mend="If `git status` is slow there, have git ignore the large folders, and set `core.untrackedCache`.",
    ),
    "git": _Wording(
        cause="git failed in {place}",
        mend="Mend the git that the daemon finds on its PATH (on a Mac, `xcode-select --install`), or the repository. "
        + _RESTART,
    ),
    "denied": _Wording(
        cause="the daemon may not read {place}",
        mend="Give your user access. On a Mac, add {python} under System Settings > Privacy & Security > Full Disk "
        "Access. " + _RESTART,
    ),
    "crowded": _Wording(
        cause="there is too much to compare in {place}",
        mend="Commit what is finished, and have git ignore what is generated.",
    ),
    "restart": _Wording(
        cause="the daemon was restarted, and no longer knew what the files in {place} held before",
        mend="",
    ),
    "fault": _Wording(
        cause="a look at {place} failed through a fault of ours",
        mend="Please report it, with the end of the daemon's log.",
    ),
}


def cause_of(failure: LookFailed, place: str) -> str:
    """Such as "git failed in ~/shop (not a git repository)". `place` is the failure's own, as the reader knows it."""
    cause = _WORDINGS[failure.obstacle].cause.format(place=place)
    if failure.detail:
        return f"{cause} ({failure.detail})"
    return cause


def mend_of(failure: LookFailed, python: str) -> str:
    """What the user can do about it, in sentences, or "". `python` is the program that runs the daemon."""
    return _WORDINGS[failure.obstacle].mend.format(python=python)
