"""Finds in the log what subagents have ruled on a pipeline's run, and whether any agent takes part in it."""

import re
import time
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

# The longest that Claude Code waits for a command. One that is open for longer was cut off with its client.
_LONGEST_COMMAND_SECONDS = 600
# The few events that say where a session works, in which runs it takes part, and which subagents it has.
_OUTLINE = (events.ContextSeen.kind, events.RunSeen.kind, events.PhaseChanged.kind, events.AgentStarted.kind)
# The many that say what an agent does.
_ACTIVITY = (
    events.CallStarted.kind,
    events.CallEnded.kind,
    events.ContractSeen.kind,
    events.Stopping.kind,
    events.Decided.kind,
    events.SessionEnded.kind,
)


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

    A run may be weeks old, so sessions that ended before `since` are only searched for a manager, until one is found.
    """
    commands_since = max(run_began, time.time() - _LONGEST_COMMAND_SECONDS)
    sessions: dict[str, _SessionInRun] = {}
    managers: set[str] = set()
    for name, end in sorted(log.session_ends().items(), key=lambda item: item[1].time, reverse=True):
        is_past = end.time < min(since, commands_since)
        if end.time < run_began or (is_past and managers):
            break
        records = log.hook_records(name, _OUTLINE)
        judges = _subagents_called(agent, records)
        if not is_past and (judges or end.time >= commands_since):
            records += log.hook_records(name, _ACTIVITY, since=commands_since, or_by=judges)
            records.sort(key=lambda record: record.position)
        sessions[name] = _SessionInRun(folder, records, run_began=run_began, commands_since=commands_since)
        if sessions[name].takes_part:
            managers.add(name)

    found = []
    for name, session in sessions.items():
        may_be_meant = name in managers or not managers
        for stint in session.stints:
            is_on_run = folder.name in stint.runs or (not stint.runs and stint.is_in_project and may_be_meant)
            if is_on_run and stint.word and stint.kind == agent and stint.began >= since:
                found.append((stint.ended_at, LoggedRuling(stint.word, name, stint.began)))
    return LoggedRulings(
        [ruling for _, ruling in sorted(found)],
        has_manager=bool(managers),
        is_command_under_way=any(session.open_commands for session in sessions.values()),
    )


def _subagents_called(kind: str, records: Iterable[Record]) -> list[str]:
    """The ids of a session's subagents of one kind."""
    starts = [record.event for record in records if isinstance(record.event, events.AgentStarted)]
    return [start.agent for start in starts if start.name == kind]


class _SessionInRun:
    """What one session has had to do with a run."""

    def __init__(self, folder: Path, records: Iterable[Record], *, run_began: float, commands_since: float) -> None:
        self.takes_part = False
        self.stints: list[_Stint] = []
        self.open_commands: dict[str, str] = {}  # For each shell call under way in the project, its agent.
        self._folder = folder
        self._run_began = run_began
        self._commands_since = commands_since
        self._run_name = re.compile(rf"\b{re.escape(folder.parent.name)}/([^/\s'\"]+)")
        self._is_in_project = False
        self._latest: dict[str, _Stint] = {}  # By subagent.
        for record in records:
            self._add(record)

    def _add(self, record: Record) -> None:
        event = record.event
        match event:
            case events.ContextSeen():
                self._is_in_project = self._is_own(event.project)
            case events.RunSeen(path=run) | events.PhaseChanged(run=run):
                self.takes_part |= record.time >= self._run_began and run == str(self._folder)
            case events.AgentStarted():
                self._begin_stint(event.agent, event.name, record.time)
            case events.CallStarted():
                if event.action == "shell" and record.time >= self._commands_since and self._is_in_project:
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

    def _begin_stint(self, agent: str, kind: str, began: float) -> None:
        self._latest[agent] = _Stint(kind, began)
        self.stints.append(self._latest[agent])

    def _stint_of(self, agent: str, looks_at: float | None = None) -> _Stint | None:
        """The stint that an agent's next event belongs to. The main agent has none.

        A subagent that goes on after its answer has been asked again, which is a new stint. That begins when it makes
        a call, at `looks_at`. If it answers from memory, it judges what it saw before, so the old beginning stays.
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
