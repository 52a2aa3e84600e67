"""Which of the changes that a scan found are a call's own."""

import posixpath
import re
from collections.abc import Iterator

from supervisor.events import FileEdited, Step
from supervisor.observe.commands import MAY_WRITE_ANYTHING
from supervisor.observe.files import CLOCK_SLACK
from supervisor.observe.scans import Difference
from supervisor.shell.git import git_of
from supervisor.state.calls import Call
from supervisor.state.session import Session
from supervisor.text.paths import inside, matches

SHORT_CALL = 30.0  # Seconds. In a longer one the user may well have saved a file.
LONGEST_CALL = 900.0  # A call that has been open for longer was declined, or its client is gone.
REPORTING_DELAY = 1.0
MAX_EDITS = 1000


def window_of(began: float, ended: float, seconds: float | None) -> tuple[float, float]:
    """When a call ran, without the time for which the client waited for the user's consent."""
    start = began if seconds is None else max(began, ended - seconds - REPORTING_DELAY)
    return start - CLOCK_SLACK, ended


def overlaps(other: Session, tree: str, start: float, end: float) -> bool:
    """Whether another session had a call open in `tree` at some moment of that time."""
    if other.time < end - LONGEST_CALL:
        return False
    still_open = (call for call in other.calls.open.values() if call.event.action in ("edit", "shell"))
    for call in (*still_open, *(call for call in other.calls.recent.values() if call.ended > start + CLOCK_SLACK)):
        places = (call.event.cwd, *(step.cwd or "" for step in call.event.steps), *(w.path for w in call.event.writes))
        if any(inside(place, tree) for place in places):
            return True
    return False


def has_commit(call: Call) -> bool:
    steps = call.event.steps
    return not moves(call) and any(git.verb == "commit" for git in map(git_of, steps) if git)


def moves(call: Call) -> bool:
    return any(step.effect == "moves" and step.runs != "never" for step in call.event.steps)


def targets(step: Step, path: str) -> bool:
    patterns = (write.path for write in step.writes if "*" in write.path or "?" in write.path)
    return any(inside(path, write.path) for write in step.writes) or matches(path, patterns, "/")


def mentions(text: str, path: str) -> bool:
    name = posixpath.basename(path)
    return name in text and re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", text) is not None


def edits_among(found: list[Difference], call: Call, state: Session) -> Iterator[FileEdited]:
    assert call.end
    start, end = window_of(call.began, call.ended, call.end.seconds)
    steps = [(index, step) for index, step in enumerate(call.event.steps) if step.runs != "never"]
    writers = [(index, step) for index, step in steps if step.effect in MAY_WRITE_ANYTHING]
    only_formats = all(step.effect == "formats" for _, step in writers)
    doubtful = end - start > SHORT_CALL or moves(call)
    for difference in found[:MAX_EDITS]:
        path, change = difference.path, state.edits.changes.get(difference.path)
        if change and change.written == difference.after:
            continue
        targeting = [index for index, step in steps if targets(step, path)]
        naming = targeting or [index for index, step in writers if mentions(" ".join(step.argv), path)]
        alone = not doubtful and not any(inside(path, tree) for tree in call.end.shared)
        if not naming and not (writers and (alone or mentions(call.event.command, path))):
            continue
        yield FileEdited(
            agent=call.event.agent,
            path=path,
            tree=difference.tree,
            before=change.written if change else difference.before,
            after=difference.after,
            call=call.event.call,
            # Of several steps that may have written it the first is taken, so that a check behind it counts.
            step=naming[-1] if naming else writers[0][0],
            formatted=only_formats and not targeting,
            bar=None if change and change.written != difference.before else difference.bar,
        )
