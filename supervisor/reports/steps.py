"""Putting into words what one step of a command line would do, for `supervisor explain`."""

import shlex
from collections.abc import Iterator

from supervisor.events import UNRESOLVED, Check, Effect, Step, View, Write
from supervisor.state.session import Session
from supervisor.text.wording import listed, one_line

_MAX_COMMAND_LENGTH = 200
# Checks and writes are missing here, since they get lines of their own with the details.
_EFFECT_WORDING: dict[Effect, str] = {
    "looks": "only looks",
    "acts": "acts, but on no file's content",
    "moves": "moves git's history, which is no edit",
    "formats": "reformats files, which carries a pass forward",
    "unknown": "may write anything, so the work tree is scanned afterwards",
}
_CONDITION_WORDING = {"maybe": "runs depending on what came before", "never": "can never run"}
_WRITE_VERBS = {"replace": "writes", "append": "appends to", "modify": "changes", "delete": "deletes"}


def describe_step(step: Step, state: Session) -> list[str]:
    """Return a step's command, followed by one line for each thing that we know of it."""
    return [_command_text(step), *_describe_how_it_runs(step, state), *_describe_what_it_does(step, state)]


def _command_text(step: Step) -> str:
    text = " ".join(_quote(word) for word in step.argv)
    # A variable shows by its own name that its value is unknown. Anything else needs a placeholder.
    text = text.replace(f"{UNRESOLVED}$", "$").replace(UNRESOLVED, "<unknown>")
    return one_line(text, _MAX_COMMAND_LENGTH)


def _quote(word: str) -> str:
    """Quote a word for a shell, unless it stands for text that the log left out or that only the shell knows."""
    if word == "…" or UNRESOLVED in word:
        return word
    return shlex.quote(word)


def _describe_how_it_runs(step: Step, state: Session) -> Iterator[str]:
    if step.cwd != state.context.project:
        if step.cwd:
            yield f"runs in {state.short(step.cwd)}"
        else:
            yield "runs in a folder that only the shell knows"
    if step.wrappers:
        yield f"runs through {listed(step.wrappers)}"
    if step.runs in _CONDITION_WORDING:
        yield _CONDITION_WORDING[step.runs]
    if step.background:
        yield "runs in the background"


def _describe_what_it_does(step: Step, state: Session) -> Iterator[str]:
    if step.effect in _EFFECT_WORDING:
        yield _EFFECT_WORDING[step.effect]
    for shown in step.shows:
        yield f"shows {_describe_extent(shown.view)} of {state.short(shown.path)}"
    for write in step.writes:
        yield _describe_write(write, state)
    if step.check:
        yield _describe_check(step.check, state)
        yield _describe_how_failure_shows(step)


def _describe_extent(view: View) -> str:
    """Say how much of a file passes a view's filters: `all`, `some lines`, or `lines 1-20`."""
    if not view:
        return "all"
    if len(view) > 1 or view[0].kind != "lines":
        return "some lines"
    return listed(_describe_slice(start, stop) for start, stop in view[0].slices)


def _describe_slice(start: int | None, stop: int | None) -> str:
    first_index = start or 0
    if first_index < 0:
        return f"the last {-first_index} lines"
    return f"lines {first_index + 1}-{stop or 'end'}"


def _describe_write(write: Write, state: Session) -> str:
    text = f"{_WRITE_VERBS[write.how]} {state.short(write.path)}"
    if write.recursive:
        return f"{text} and all that it holds"
    return text


def _describe_check(check: Check, state: Session) -> str:
    package = state.short(check.root) or "no project"
    if check.root == state.context.project:
        package = "the project"
    text = f"is a {check.kind} check ({check.runner}) of {package}"
    selection = [state.short(target) for target in check.targets if target != check.root]
    selection += check.filters
    if selection:
        return f"{text}, narrowed to {listed(selection)}"
    return text


def _describe_how_failure_shows(step: Step) -> str:
    if step.success_shows:
        return "its failure reaches the exit status"
    if step.view is None:
        return "its status is masked, and nobody sees its output"
    return "its status is masked, so its output decides"
