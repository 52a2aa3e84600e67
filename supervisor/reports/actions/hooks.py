"""Actions on the user's own hooks: those that keep agents waiting, and those that fail."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from supervisor.files.places import tilde
from supervisor.harness.lint.hooks import can_refuse
from supervisor.reports.actions.action import Action, Paste, Subject
from supervisor.reports.actions.benefit import Benefit
from supervisor.reports.actions.commands import open_in_editor
from supervisor.reports.figures import as_code, time_span
from supervisor.reports.overhead import HookTime
from supervisor.text.wording import counted

_LONG_WAIT_SECONDS = 600  # In all. A hook on every call gets there though each run is quick.
_IN_BACKGROUND = '"async": true,'


def hook_actions(hooks: Sequence[HookTime], slow_seconds: float) -> Iterator[Action]:
    """Yield an action for each hook that is slow or has failed. One that is broken is a fault, and is left to those."""
    for hook in hooks:
        if hook.facet and hook.facet.problem:
            continue
        is_slow = (hook.mean_seconds or 0) >= slow_seconds or (hook.seconds_alone or 0) >= _LONG_WAIT_SECONDS
        is_awaited = not (hook.facet and hook.facet.in_background)
        if is_slow and is_awaited and hook.seconds_alone:
            yield _speed_up(hook, hook.seconds_alone)
        elif hook.failures and not hook.has_recovered:
            yield _mend(hook)


def _speed_up(hook: HookTime, seconds: float) -> Action:
    evidence = f"{counted(hook.timed_runs, 'run')} took {time_span(hook.mean_seconds or 0)} each"
    evidence += f", in {counted(hook.sessions, 'session')}, last on {hook.last_run}."
    if untimed := hook.runs - hook.timed_runs:
        evidence += f" The time of {untimed:,} more is unknown."
    if hook.seconds and time_span(hook.seconds) != time_span(seconds):
        evidence += f" That is {time_span(hook.seconds)}, part of it beside other hooks."
    if hook.failures:
        evidence += f" It failed {counted(hook.failures, 'time')}."
    action = Action(
        kind="slow-hook",
        title=f"Stop waiting for the hook {as_code(hook.command)}",
        benefit=Benefit(seconds=seconds, faults=int(hook.failures > 0)),
        evidence=evidence,
        subjects=[_subject(hook, evidence)],
    )
    if hook.facet and can_refuse(hook.facet):
        return replace(
            action,
            title=f"Speed up the hook {as_code(hook.command)}",
            about_command="It can refuse, which it could not in the background. So give it less to do:",
            command=open_in_editor(hook.facet.scripts or [hook.facet.path]),
        )
    return replace(action, pastes=[_in_background(hook)])


def _in_background(hook: HookTime) -> Paste:
    place = "before its `command`, in the file that `/hooks` names for it in a session (none that we found has it)"
    path = ""
    if hook.facet and hook.facet.plugin:
        place = f"before its `command` in the plugin {hook.facet.plugin}, whose updates will undo it"
        path = hook.facet.path
    elif hook.facet:
        place = f"before its `command` in {tilde(hook.facet.path)}:{hook.facet.line}"
        path = hook.facet.path
    instruction = f"Make it quicker. Or, if it never has to block or answer the agent, put this {place}:"
    return Paste(instruction, _IN_BACKGROUND, path)


def _mend(hook: HookTime) -> Action:
    evidence = f"It failed {counted(hook.failures, 'time')}. Its latest run on record was on {hook.last_run}."
    command = "supervisor sessions"
    about_command = "No settings that were found here have it. This lists the projects to look in:"
    if hook.facet:
        command = open_in_editor(hook.facet.scripts or [hook.facet.path])
        about_command = ""
    return Action(
        kind="failing-hook",
        title=f"Mend the hook {as_code(hook.command)}",
        benefit=Benefit(faults=hook.failures),
        evidence=evidence,
        subjects=[_subject(hook, evidence)],
        about_command=about_command,
        command=command,
    )


def _subject(hook: HookTime, evidence: str) -> Subject:
    return Subject(hook.command, evidence, hook.facet.path if hook.facet else "")
