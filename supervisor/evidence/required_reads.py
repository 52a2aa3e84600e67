"""Which files the policy requires before a call."""

from supervisor.events import CallStarted
from supervisor.policy.models import Policy, RequiredRead
from supervisor.shell.patterns import runs
from supervisor.state.session import Session
from supervisor.text.paths import absolute, matches


def required_files(policy: Policy, state: Session, call: CallStarted) -> list[str]:
    if not policy.reads or (call.action != "edit" and all(step.effect == "looks" for step in call.steps)):
        return []
    project, home = state.context.project, state.context.home
    files = (file for read in policy.reads if is_triggered(read, state, call) for file in read.files)
    paths = (absolute(file, project, home) for file in files)
    return list(dict.fromkeys(state.aliases.get(path, path) for path in paths))


def is_triggered(read: RequiredRead, state: Session, call: CallStarted) -> bool:
    project, home = state.context.project, state.context.home
    return (
        read.always
        or not state.words.get(call.agent, set()).isdisjoint(read.words)
        or any(runs(step, command) for command in read.commands for step in call.steps)
        or any(matches(write.path, read.paths, project, home) for write in call.writes)
    )
