"""What the user has set outside any session: trust and pauses, with the last good policies and the reports written."""

from collections.abc import Iterable
from dataclasses import dataclass, field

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


@dataclass(slots=True)
class Settings:
    trusted: dict[str, set[str]] = field(default_factory=dict)  # Digests of policies, by repository.
    trusts: int = 0  # How often trust has changed.
    pauses: list[Paused] = field(default_factory=list)
    last_good: dict[str, PolicyLoaded] = field(default_factory=dict)
    reports: dict[str, ReportWritten] = field(default_factory=dict)
    installed: dict[str, Installed] = field(default_factory=dict)  # By client.
    copies: dict[str, str] = field(default_factory=dict)  # The source of each installed copy.
    sources: tuple[str, ...] = ()
    drift: dict[str, tuple[Drift, ...]] = field(default_factory=dict)  # By scope.
    unannounced: ReportWritten | None = None
    hold_until: float = 0

    @classmethod
    def after(cls, records: Iterable[Record]) -> "Settings":
        settings = cls()
        for record in records:
            settings.fold(record.event)
        return settings

    def fold(self, event: Event) -> None:
        match event:
            case Trusted():
                earlier = self.trusted.get(event.repository, set())
                self.trusted[event.repository] = earlier | {event.digest} if event.digest else set()
                self.trusts += 1
            case Paused():
                self.pauses = [p for p in self.pauses if (p.project, p.gate) != (event.project, event.gate)] + [event]
            case Resumed():
                self.pauses = []
            case PolicyLoaded():
                self.last_good[event.path] = event
            case ReportWritten():
                self.reports[event.month] = self.unannounced = event
            case Installed():
                self.installed[event.client] = event
                self.copies = dict(pair for each in self.installed.values() for pair in each.copies)
                self.sources = tuple(dict.fromkeys(path for each in self.installed.values() for path in each.sources))
            case DriftSeen():
                self.drift[event.scope] = event.drift
            case Tidied():
                self.hold_until = max(self.hold_until, event.hold_until)
            case ReportAnnounced():
                self.unannounced = None

    def drift_in(self, project: str) -> list[Drift]:
        return [each for found in self.drift.values() for each in found if each.project in ("", project)]

    def active_pauses(self, now: float) -> list[Paused]:
        return [pause for pause in self.pauses if pause.until is None or now < pause.until]

    def paused(self, project: str, now: float) -> tuple[str, ...]:
        here = (pause for pause in self.active_pauses(now) if not pause.project or inside(project, pause.project))
        return tuple(sorted({pause.gate for pause in here})) if self.pauses else ()
