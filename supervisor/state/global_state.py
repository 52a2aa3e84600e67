"""What holds outside any session: trust, pauses, installs and drift, the last good policies and the reports written."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from supervisor.events import (
    Drift,
    DriftSeen,
    Event,
    Installed,
    Paused,
    PolicyLoaded,
    Record,
    ReportAnnounced,
    ReportWritten,
    Resumed,
    Tidied,
    Trusted,
)
from supervisor.text.paths import inside


class Grant(NamedTuple):
    """Trust that the user has given, and when."""

    event: Trusted
    time: float


@dataclass(slots=True)
class GlobalState:
    """The fold of the events that the log files under `GLOBAL`."""

    trusted: dict[str, list[Grant]] = field(default_factory=dict)  # By the path of the repository.
    trusts: int = 0  # How often trust has changed, so that a cached policy can tell that it is stale.
    pauses: list[Paused] = field(default_factory=list)  # Those that have run out, too.
    last_good: dict[str, PolicyLoaded] = field(default_factory=dict)  # By the path of the policy file.
    reports: dict[str, ReportWritten] = field(default_factory=dict)  # By month.
    unannounced: ReportWritten | None = None  # The latest report, until the user has been told of it.
    installed: dict[str, Installed] = field(default_factory=dict)  # By client.
    copies: dict[str, str] = field(default_factory=dict)  # The source of each installed copy, for all clients.
    sources: tuple[str, ...] = ()  # The folders of the user's own layers, for all clients.
    drift: dict[str, tuple[Drift, ...]] = field(default_factory=dict)  # By scope.
    hold_until: float = 0  # Retention removes nothing before this time.

    @classmethod
    def after(cls, records: Iterable[Record]) -> "GlobalState":
        """The settings that these records leave."""
        settings = cls()
        for record in records:
            settings.fold(record.event, record.time)
        return settings

    def fold(self, event: Event, time: float = inf) -> None:
        match event:
            case Trusted():
                self._change_trust(event, time)
            case Paused():
                self._add_pause(event)
            case Resumed():
                self.pauses = []
            case PolicyLoaded():
                self.last_good[event.path] = event
            case ReportWritten():
                self.reports[event.month] = event
                self.unannounced = event
            case ReportAnnounced():
                self.unannounced = None
            case Installed():
                self._add_install(event)
            case DriftSeen():
                self.drift[event.scope] = event.drift
            case Tidied():
                self.hold_until = max(self.hold_until, event.hold_until)

    def drift_in(self, project: str) -> list[Drift]:
        """The drift that concerns one project, with that which concerns every project."""
        relevant: list[Drift] = []
        for drifts in self.drift.values():
            relevant.extend(drift for drift in drifts if drift.project in ("", project))
        return relevant

    def active_pauses(self, now: float) -> list[Paused]:
        return [pause for pause in self.pauses if pause.until is None or now < pause.until]

    def paused(self, project: str, now: float) -> tuple[str, ...]:
        """The names of the gates that are paused in a project, where "*" stands for all."""
        if not self.pauses:
            return ()
        gates = {pause.gate for pause in self.active_pauses(now) if not pause.project or inside(project, pause.project)}
        return tuple(sorted(gates))

    def _change_trust(self, event: Trusted, time: float) -> None:
        if event.digest:
            self.trusted.setdefault(event.repository, []).append(Grant(event, time))
        else:
            self.trusted[event.repository] = []
        self.trusts += 1

    def _add_pause(self, event: Paused) -> None:
        """Add a pause, in place of any earlier one of the same gate in the same project."""
        others = [pause for pause in self.pauses if (pause.project, pause.gate) != (event.project, event.gate)]
        self.pauses = [*others, event]

    def _add_install(self, event: Installed) -> None:
        self.installed[event.client] = event
        copies: dict[str, str] = {}
        sources: list[str] = []
        for install in self.installed.values():
            copies.update(install.copies)
            sources.extend(install.sources)
        self.copies = copies
        self.sources = tuple(dict.fromkeys(sources))
