"""One line on where a session stands, for a client's status bar."""

import posixpath

from supervisor.reports.replay import SessionOutcome
from supervisor.state.session import Session
from supervisor.text.wording import counted, listed, printable


def status_line(state: Session | None) -> str:
    """Return a line such as `supervisor: 1 check failing, 2 unverified (cart.py and till.py)`."""
    if state is None or not state.position:
        return "supervisor: nothing seen yet"
    concerns = _concerns(state)
    if not concerns:
        return "supervisor: ok"
    return printable(f"supervisor: {', '.join(concerns)}")


def _concerns(state: Session) -> list[str]:
    outcome = SessionOutcome.of(state)  # So that it says what `verify` and `sessions` do.
    concerns = []
    if outcome.failures:
        concerns.append(f"{counted(len(outcome.failures), 'check')} failing")
    if paths := outcome.debt.unverified:
        file_names = listed((posixpath.basename(path) for path in paths), limit=2)
        concerns.append(f"{len(paths)} unverified ({file_names})")
    if outcome.waived:
        concerns.append(f"{len(outcome.waived)} waived")
    if state.calls.awaiting_scan and not state.looks.omissions:
        concerns.append("looking for changes")
    elif outcome.causes_of_gaps:
        concerns.append("may have missed changes")
    if state.in_force.problems:
        concerns.append("policy partly ignored")
    if state.in_force.paused:
        concerns.append("paused")
    return concerns
