"""Which of the changes that a scan found are a call's own, and not the user's or another session's.

A scan finds every file that changed while the call ran. One that the command line names is the call's. Any other is
the call's only if it ran something that may write anywhere, and nobody else is likely to have been at work.
"""

import posixpath
import re
from collections.abc import Iterator

from supervisor.events import UNKNOWN, FileEdited, Step
from supervisor.events.steps import MAY_WRITE_ANYTHING
from supervisor.observe.scans import Difference
from supervisor.shell.git import git_of
from supervisor.state.calls import CLOCK_SLACK, Call, Window
from supervisor.state.session import Session
from supervisor.text.paths import inside, matches_glob

# In seconds.
SHORT_CALL = 30.0  # In a longer one the user may well have saved a file.
LONGEST_CALL = 900.0  # A call that has been open for longer was declined, or its client is gone.

MAX_EDITS = 1000  # Of one call.


def was_at_work(other: Session, tree: str, window: Window) -> bool:
    """Whether another session had a call open in `tree` at some time within `window`."""
    if other.time < window.end - LONGEST_CALL:
        return False
    calls = [call for call in other.calls.open.values() if call.event.action in ("edit", "shell")]
    calls += [call for call in other.calls.recent.values() if call.ended > window.start + CLOCK_SLACK]
    return any(_reaches_into(call, tree) for call in calls)


def may_have_committed(call: Call) -> bool:
    """Whether a new HEAD would be the call's own commit, and not the result of a pull or a switch."""
    if _moves_history(call):
        return False
    git_commands = (git_of(step) for step in call.event.steps)
    return any(git and git.verb == "commit" for git in git_commands)


def edits_among(
    differences: list[Difference], call: Call, window: Window, state: Session, *, snapshot_was_lost: bool
) -> Iterator[FileEdited]:
    """An event for each difference that the call made, and that the log does not have yet."""
    assert call.end
    steps = {index: step for index, step in enumerate(call.event.steps) if step.runs != "never"}
    writers = {index: step for index, step in steps.items() if step.effect in MAY_WRITE_ANYTHING}
    only_formats = all(step.effect == "formats" for step in writers.values())
    may_be_anyones = window.end - window.start > SHORT_CALL or _moves_history(call)

    for difference in differences[:MAX_EDITS]:
        path = difference.path
        change = state.edits.changes.get(path)
        if change and change.written == difference.after:
            continue

        targeting = [index for index, step in steps.items() if _targets(step, path)]
        naming = targeting or [index for index, step in writers.items() if _mentions(" ".join(step.argv), path)]
        worked_alone = not may_be_anyones and not any(inside(path, tree) for tree in call.end.shared)
        if naming:
            step_index = naming[-1]
        elif writers and (worked_alone or _mentions(call.event.command, path)):
            # Of several steps that may have written it the first is taken, so that a check behind it counts.
            step_index = min(writers)
        else:
            continue

        # With no snapshot to compare with, the file may have differed from HEAD before, and only have been touched.
        is_unsure = snapshot_was_lost and difference.is_first_sight and change is None
        if is_unsure and not difference.was_written:
            continue

        before = difference.before
        if is_unsure:
            before = UNKNOWN
        bar = difference.bar
        if change and change.written != difference.before:
            # The scan compared with an older content than the session's last, so its counts are of more than this call.
            before = change.written
            bar = None
        yield FileEdited(
            agent=call.event.agent,
            path=path,
            tree=difference.tree,
            before=before,
            after=difference.after,
            call=call.event.call,
            step=step_index,
            formatted=only_formats and not targeting,
            unsure=is_unsure,
            bar=bar,
        )


def _reaches_into(call: Call, tree: str) -> bool:
    places = [call.event.cwd]
    places += [step.cwd for step in call.event.steps if step.cwd]
    places += [write.path for write in call.event.writes]
    return any(inside(place, tree) for place in places)


def _moves_history(call: Call) -> bool:
    return any(step.effect == "moves" and step.runs != "never" for step in call.event.steps)


def _targets(step: Step, path: str) -> bool:
    """Whether a step writes the file, a folder above it, or a pattern that matches it."""
    if any(inside(path, write.path) for write in step.writes):
        return True
    patterns = [write.path for write in step.writes if "*" in write.path or "?" in write.path]
    return matches_glob(path, patterns, "/")


def _mentions(text: str, path: str) -> bool:
    """Whether a file's name stands in a text as a word of its own, as in `python -c "open('cart.py', 'w')"`."""
    name = posixpath.basename(path)
    return name in text and re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", text) is not None
