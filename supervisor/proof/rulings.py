"""Finds in the log what subagents have ruled on a pipeline's run, and whether any agent takes part in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from supervisor import events
from supervisor.events import Record
from supervisor.observe import git
from supervisor.proof.stored_log import StoredLog
from supervisor.text.paths import inside
from supervisor.work.rulings import ruling_in
from supervisor.work.run_evidence import LoggedRuling, LoggedRulings
from supervisor.work.runs import DEFINITION_FILE


@dataclass
class _Stint:
    """A subagent's work from its start, or from being asked again, to its answer."""

    kind: str
    began: float
    runs: set[str] = field(default_factory=set)  # The names of the project's runs that its calls have named.
    word: str = ""  # Its ruling. Empty until it has answered.
    ended_at: int = 0  # A position in the log.
    breaks_contract: bool = False
    is_in_project: bool = False


def rulings_on_run(log: StoredLog, folder: Path, agent: str, *, run_began: float, since: float) -> LoggedRulings:
    """The rulings of one kind of subagent, in work that it began after `since`. Raises sqlite3.Error.

    A ruling is on this run if its subagent looked at the run's files. If it looked at those of no run, it must have
    worked in this repository and, where any session takes part in the run, in one of those.
    """
    sessions = {
        session: _SessionInRun(folder, run_began, log.records(session))
        for session, end in log.session_ends().items()
        if end.time >= run_began
    }
    managers = {name for name, session in sessions.items() if session.takes_part}
    found = []
    for name, session in sessions.items():
        may_be_meant = name in managers or not managers
        for stint in session.stints:
            is_on_run = folder.name in stint.runs or (not stint.runs and stint.is_in_project and may_be_meant)
            if is_on_run and stint.word and stint.kind == agent and stint.began >= since:
                found.append((stint.ended_at, LoggedRuling(stint.word, name)))
    return LoggedRulings(
        [ruling for _, ruling in sorted(found)],
        has_manager=bool(managers),
        is_command_under_way=any(session.open_commands for session in sessions.values()),
    )


class _SessionInRun:
    """What one session has had to do with a run. Only hooks count, since a transcript may be anyone's."""

    def __init__(self, folder: Path, run_began: float, records: Iterable[Record]) -> None:
        self.takes_part = False
        self.stints: list[_Stint] = []
        self.open_commands: dict[str, str] = {}  # For each shell call under way in the project, its agent.
        self._folder = folder
        self._run_began = run_began
        self._run_name = re.compile(rf"\b{re.escape(folder.parent.name)}/([^/\s'\"]+)")
        self._is_in_project = False
        self._latest: dict[str, _Stint] = {}  # By subagent.
        for record in records:
            if record.origin != "import":
                self._add(record)

    def _add(self, record: Record) -> None:
        event = record.event
        is_during_run = record.time >= self._run_began
        match event:
            case events.ContextSeen():
                self._is_in_project = self._is_own(event.project)
            case events.RunSeen(path=run) | events.PhaseChanged(run=run):
                self.takes_part |= is_during_run and run == str(self._folder)
            case events.AgentStarted():
                self._begin_stint(event.agent, event.name, record.time)
            case events.CallStarted():
                if event.action == "shell" and is_during_run and self._is_in_project:
                    self.open_commands[event.call] = event.agent
                if stint := self._stint_of(event.agent, looks_at=record.time):
                    stint.runs |= self._runs_named_by(event)
            case events.CallEnded():
                self.open_commands.pop(event.call, None)
            case events.ContractSeen():
                if stint := self._stint_of(event.agent):
                    stint.breaks_contract = bool(event.missing)
            case events.Stopping():
                self._note_stop(event, record)
            case events.Decided() if event.decision.mode == "deny":
                self.open_commands.pop(event.call, None)
                if not event.call and event.agent in self._latest:  # It was sent back, and will answer again.
                    self._latest[event.agent].word = ""
            case events.SessionEnded():
                self.open_commands.clear()

    def _note_stop(self, stop: events.Stopping, record: Record) -> None:
        self.open_commands = {call: agent for call, agent in self.open_commands.items() if agent != stop.agent}
        if stint := self._stint_of(stop.agent):
            stint.word = ruling_in(stop.message)
            if stint.breaks_contract or not stint.word:
                stint.word = "FAIL"
            stint.ended_at = record.position
            stint.is_in_project = self._is_in_project

    def _begin_stint(self, agent: str, kind: str, time: float) -> None:
        self._latest[agent] = _Stint(kind, began=time)
        self.stints.append(self._latest[agent])

    def _stint_of(self, agent: str, looks_at: float | None = None) -> _Stint | None:
        """None for the main agent. A subagent that goes on after its answer has been asked again.

        It then judges what it saw before, unless it looks anew.
        """
        latest = self._latest.get(agent)
        if latest and latest.word:
            self._begin_stint(agent, latest.kind, looks_at or latest.began)
        return self._latest.get(agent)

    def _runs_named_by(self, call: events.CallStarted) -> set[str]:
        runs = set()
        for text in (*call.paths, call.command):
            for name in self._run_name.findall(text):
                is_ours = self._is_in_project or str(self._folder.with_name(name)) in text
                if is_ours and Path(self._folder.parent, name, DEFINITION_FILE).exists():
                    runs.add(name)
        return runs

    def _is_own(self, project: str) -> bool:
        if not project:
            return False
        own_project = str(self._folder.parent.parent)
        # A worktree in the run's folder may have been removed since.
        return inside(project, str(self._folder)) or git.repository_of(project) == git.repository_of(own_project)
