"""Saying why a look failed, and what mends that."""

from typing import NamedTuple

from supervisor.events import LookFailed, Obstacle


class _Wording(NamedTuple):
    cause: str
    mend: str
    mend_on_a_mac: str = ""  # Where that differs.


_WORDINGS: dict[Obstacle, _Wording] = {
    "slow": _Wording(
        cause="a look at {place} took too long",
        mend="If `git status` is slow there, have git ignore the large folders, and set `core.untrackedCache`.",
    ),
    "git": _Wording(
        cause="git failed in {place}",
        mend="Mend the repository, or the git that the daemon finds on its PATH.",
        mend_on_a_mac="Mend the repository, or the git that the daemon finds on its PATH: `xcode-select --install`.",
    ),
    "denied": _Wording(
        cause="the daemon may not read {place}",
        mend="Give your user the right to read it.",
        mend_on_a_mac="Add {python} under System Settings > Privacy & Security > Full Disk Access.",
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


def mend_of(failure: LookFailed, *, python: str, is_mac: bool) -> str:
    """What the user can do about it, in sentences, or "". `python` is the program that runs the daemon."""
    wording = _WORDINGS[failure.obstacle]
    if is_mac and wording.mend_on_a_mac:
        return wording.mend_on_a_mac.format(python=python)
    return wording.mend
