"""The calls of past sessions, searched as text so that only the few that a guard may match are decoded."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import cast

from supervisor.events import BranchSeen, CallEnded, CallStarted, ContextSeen, Record
from supervisor.policy.models import Guard
from supervisor.shell.patterns import steps_of
from supervisor.state.session import Session, fold
from supervisor.store.log import LogReader
from supervisor.store.queries import rows_of_sessions
from supervisor.store.rows import Row, decode

_SETTING_KINDS = (ContextSeen.kind, BranchSeen.kind)  # All that a guard without `unless_passed` needs of a session.
_WILDCARD = re.compile(r"\*+")
_NAME = re.compile(r"[A-Za-z]+")
_SIGNS_OF_A_WRITE = ('"action":"edit"', '"writes"')


class PastCalls:
    """Holds the undecoded calls of some sessions."""

    def __init__(self, log: LogReader, sessions: Sequence[str]) -> None:
        self._calls: dict[str, list[Row]] = defaultdict(list)  # Each of these is by session.
        self._ends: dict[str, list[str]] = defaultdict(list)
        self._settings: dict[str, list[Row]] = defaultdict(list)
        for row in rows_of_sessions(log, sessions, (CallStarted.kind, CallEnded.kind, *_SETTING_KINDS)):
            if row.kind == CallStarted.kind:
                self._calls[row.session].append(row)
            elif row.kind == CallEnded.kind:
                self._ends[row.session].append(row.body)
            else:
                self._settings[row.session].append(row)
        self._texts = {session: "\n".join(row.body for row in rows) for session, rows in self._calls.items()}

    def candidates(self, session: str, guards: Sequence[Guard]) -> list[Row]:
        """Return those of a session's calls that have all the words that one of the guards needs."""
        found = set()
        for guard in guards:
            needles = _needles_of(guard)
            if all(needle in self._texts.get(session, "") for needle in needles):
                rows = self._calls[session]
                for needle in needles:
                    rows = [row for row in rows if needle in row.body]
                if guard.path:
                    rows = [row for row in rows if any(sign in row.body for sign in _SIGNS_OF_A_WRITE)]
                found.update(rows)
        return sorted(found)

    def replayed(self, session: str, calls: list[Row]) -> Iterator[tuple[Session, float, CallStarted]]:
        """Yield each of these calls with its time, and a state that knows the project and the branch of that time."""
        state = Session()
        for row in sorted(calls + self._settings[session]):
            event = decode(row.kind, row.version, row.body)
            if row.kind == CallStarted.kind:
                yield state, row.time, cast(CallStarted, event)
            else:
                fold(state, Record(row.position, row.time, row.origin, event))

    def has_run(self, session: str, call: str) -> bool:
        """False for a call that a gate, a hook or the user turned down."""
        return any(f'"{call}"' in body and '"outcome":"cancelled"' not in body for body in self._ends[session])


def _needles_of(guard: Guard) -> list[str]:
    """Texts that stand in each call that a guard matches, in whichever spelling."""
    if guard.command:
        program, *args = steps_of(guard.command)[0].argv
        needles = _NAME.findall(program.rpartition("/")[2])[:1]  # `pip` for `pip3`, `django` for `django-admin`.
        needles += [arg for arg in args if arg.startswith("--") and arg.isascii()]
        if program == "git":
            needles += _NAME.findall(" ".join(args[:1]))
        return needles[::-1]  # The rarest first.
    (path,) = guard.path
    return [max(_WILDCARD.split(path.lstrip("~")), key=len).strip("/")]
