"""What the gates that ask for a read share: the bound on their refusals."""

from collections.abc import Iterator

from supervisor.events import Override
from supervisor.gates.base import Finding, Violation, tell_user
from supervisor.state.session import Session
from supervisor.text.wording import listed

MAX_REFUSALS = 3


def ask_for_reads(gate: str, state: Session, agent: str, wanted: dict[str, str], purpose: str) -> Iterator[Finding]:
    """`wanted` has a description of what to read for each path."""
    given_up = state.loops.given_up.get((gate, agent), set())
    paths = tuple(path for path in wanted if path not in given_up)
    if not paths:
        return
    what = listed((wanted[path] for path in paths), most=20)
    if state.loops.refused(gate, agent) >= MAX_REFUSALS:
        yield Override(gate=gate, how="bound", subjects=paths)
        yield tell_user(f"The agent was refused {MAX_REFUSALS} times, and now goes on without reading {what}.")
    elif state.reads.partial and (not agent or state.blind_at):
        yield Violation(f"Read {what} {purpose}, unless you did while we were not listening.", paths, at_most="warn")
    else:
        yield Violation(f"Read {what} {purpose}.", paths)
