"""One step of a command line, in words."""

import shlex
from collections.abc import Iterator

from supervisor.events import UNRESOLVED, Effect, Step, View
from supervisor.state.session import Session
from supervisor.text.wording import listed, one_line

EFFECTS: dict[Effect, str] = {
    "looks": "only looks",
    "acts": "acts, but on no file's content",
    "moves": "moves git's history, which is no edit",
    "checks": "",
    "writes": "",
    "formats": "reformats files, which carries a pass forward",
    "unknown": "may write anything, so the work tree is scanned afterwards",
}
VERBS = {"replace": "writes", "append": "appends to", "modify": "changes", "delete": "deletes"}


def describe_step(step: Step, state: Session) -> list[str]:
    """Its text, then what we know of it."""
    words = (word if word == "…" or UNRESOLVED in word else shlex.quote(word) for word in step.argv)
    text = " ".join(words).replace(f"{UNRESOLVED}$", "$").replace(UNRESOLVED, "<unknown>")
    return [one_line(text, 200), *filter(None, facts(step, state))]


def facts(step: Step, state: Session) -> Iterator[str]:
    if step.cwd != state.context.project:
        yield f"runs in {state.short(step.cwd) if step.cwd else 'a folder that only the shell knows'}"
    yield f"runs through {listed(step.wrappers)}" if step.wrappers else ""
    yield {"always": "", "maybe": "runs depending on what came before", "never": "can never run"}[step.runs]
    yield "runs in the background" if step.background else ""
    yield EFFECTS[step.effect]
    yield from (f"shows {extent(shown.view)} {state.short(shown.path)}" for shown in step.shows)
    for write in step.writes:
        yield f"{VERBS[write.how]} {state.short(write.path)}{' and all that it holds' * write.recursive}"
    if check := step.check:
        targets = [state.short(target) for target in check.targets if target != check.root] + list(check.filters)
        place = "the project" if check.root == state.context.project else state.short(check.root) or "no project"
        yield f"is a {check.kind} check ({check.runner}) of {place}" + (
            f", narrowed to {listed(targets)}" * bool(targets)
        )
        if step.success_shows:
            yield "its failure reaches the exit status"
        else:
            yield "its status is masked, " + (
                "and nobody sees its output" if step.view is None else "so its output decides"
            )


def extent(view: View) -> str:
    if not view:
        return "all of"
    if len(view) > 1 or view[0].kind != "lines":
        return "some lines of"
    spans = (
        f"the last {-start} lines" if start and start < 0 else f"lines {(start or 0) + 1}-{stop or 'end'}"
        for start, stop in view[0].slices
    )
    return f"{listed(spans)} of"
