"""Which files the policy requires an agent to have read before a call."""

from supervisor.events import CallStarted
from supervisor.policy.models import Policy, RequiredRead
from supervisor.shell.patterns import runs
from supervisor.state.calls import only_looks
from supervisor.state.session import Session
from supervisor.text.paths import absolute, matches


def required_files(policy: Policy, state: Session, call: CallStarted) -> list[str]:
    """The real paths of the files that the `[[reads]]` require for a call. A call that only looks requires none."""
    names_no_file = call.action == "other" and not call.writes  # Such as an MCP tool's click in a browser.
    if not policy.reads or names_no_file or only_looks(call):
        return []
    paths = []
    for read in policy.reads:
        if _is_triggered(read, state, call):
            paths += _real_paths(read, state)
    return list(dict.fromkeys(paths))


def reads_requiring(path: str, policy: Policy, state: Session, call: CallStarted) -> list[RequiredRead]:
    """The entries for whose sake a call requires this file."""
    return [read for read in policy.reads if path in _real_paths(read, state) and _is_triggered(read, state, call)]


def _real_paths(read: RequiredRead, state: Session) -> list[str]:
    paths = (absolute(file, state.context.project, state.context.home) for file in read.files)
    return [state.aliases.get(path, path) for path in paths]


def _is_triggered(read: RequiredRead, state: Session, call: CallStarted) -> bool:
    """Whether an entry applies: always, or through a word in a prompt, a command in the call or a path it writes."""
    if read.always:
        return True
    if not state.trigger_words.get(call.agent, set()).isdisjoint(read.words):
        return True
    for command in read.commands:
        if any(runs(step, command) for step in call.steps):
            return True
    return any(matches(write.path, read.paths, state.context.project, state.context.home) for write in call.writes)
