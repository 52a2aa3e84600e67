"""No edit, and no command that may change something, before the agent has read what the policy requires."""

from collections.abc import Iterator

from supervisor.events import ABSENT, UNKNOWN, CallStarted, FileSeen
from supervisor.evidence.required_reads import required_files
from supervisor.gates.base import Finding, Gate, Recording, tell_user
from supervisor.gates.shared.reads import ask_for_reads, describe_unread
from supervisor.policy.models import Policy
from supervisor.state.session import Session


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    to_read = {}
    for path in required_files(policy, state, call):
        # A backtest's policy may require a file that nobody looked at. It is taken to have been there.
        file = state.files.get(path) or FileSeen(path=path, digest=UNKNOWN)
        if file.digest == ABSENT:
            yield tell_user(f"The policy requires reading {state.short(path)}, which is missing or unreadable.")
        elif unread := describe_unread(state, call.agent, file):
            to_read[path] = unread
    yield from ask_for_reads(state, to_read, gate=GATE.name, agent=call.agent, when="first, then try again")


def is_undecidable(policy: Policy, state: Session, call: CallStarted, recording: Recording) -> bool:
    """A trigger word that no policy of the time had may have stood in the part of a prompt that the log lacks."""
    if not recording.has_cut_prompts:
        return False
    words_heard = state.trigger_words.get(call.agent, set())
    for read in policy.reads:
        is_new = all(read not in old.reads for old in recording.policies)
        if is_new and read.words and words_heard.isdisjoint(read.words):
            return bool(call.writes)
    return False


GATE = Gate(
    name="required-reads",
    default="deny",
    rule="search-before-coding",
    hears=(CallStarted,),
    judge=judge,
    is_undecidable=is_undecidable,
    asks_once=True,
)
