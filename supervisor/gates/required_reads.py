"""No edit, and no command that may change something, before the agent has read what the policy requires."""

from collections.abc import Iterator

from supervisor.events import ABSENT, UNKNOWN, CallStarted, FileSeen
from supervisor.evidence.required_reads import required_files
from supervisor.gates.base import Finding, Gate, tell_user
from supervisor.gates.reading import ask_for_reads
from supervisor.policy.models import Policy
from supervisor.state.session import Session
from supervisor.text.wording import listed


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    wanted = {}
    for path in required_files(policy, state, call):
        # A backtest's policy may require a file that nobody looked at. It is taken to have been there.
        seen = state.files.get(path) or FileSeen(path=path, digest=UNKNOWN)
        if seen.digest == ABSENT:
            yield tell_user(f"The policy requires reading {state.short(path)}, which is missing or unreadable.")
        elif lacking := what_is_lacking(state, call.agent, seen):
            wanted[path] = lacking
    yield from ask_for_reads(GATE.name, state, call.agent, wanted, "first, then try again")


def what_is_lacking(state: Session, agent: str, seen: FileSeen) -> str:
    name, known = state.short(seen.path), state.reads.of(agent, seen.path)
    if seen.lines == 0 or has_read_a_copy(state, agent, seen):
        return ""
    if known is None:
        return name
    if not known.is_of(seen.digest):
        return f"{name} again (it has changed)"
    unread = known.unread(seen.lines)
    spans = (str(first) if first == last else f"{first}-{last}" for first, last in unread)
    return f"the rest of {name} (lines {listed(spans)})" if unread else ""


def has_read_a_copy(state: Session, agent: str, seen: FileSeen) -> bool:
    """An agent that moves to a worktree has read the same file in the tree that it came from."""
    ending, known = "/" + state.short(seen.path), state.reads.of(agent, seen.path)
    if known and known.digest == seen.digest:
        return False
    return any(
        other.digest == seen.digest and other_path.endswith(ending) and not other.unread(seen.lines)
        for other_path, other in state.reads.by_agent.get(agent, {}).items()
        if seen.digest
    )


GATE = Gate("required-reads", "deny", "search-before-coding", (CallStarted,), judge)
