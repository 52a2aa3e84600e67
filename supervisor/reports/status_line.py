"""One line on where a session stands, for a client's status bar."""

import posixpath

from supervisor.evidence.debt import owed
from supervisor.state.session import Session
from supervisor.text.wording import counted, listed, printable


def status_line(state: Session | None) -> str:
    parts = []
    if state:
        debt = owed(state)
        if debt.red:
            parts.append(f"{counted(len(debt.red), 'check')} failing")
        if paths := debt.unverified:
            parts.append(f"{len(paths)} unverified ({listed(map(posixpath.basename, paths), most=2)})")
        if state.in_force.paused:
            parts.append("paused")
    return printable(f"supervisor: {', '.join(parts) or 'ok'}")
