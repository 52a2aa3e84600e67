"""What the board knows at one moment. It never changes, so any thread may read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from supervisor.reports.overviews.overview import Overview
from supervisor.ui.pulse import Pulse
from supervisor.ui.search_index import SessionTexts


class Alert(NamedTuple):
    """Something amiss with the daemon or the log, which every page shows."""

    headline: str
    advice: str
    tone: Literal["quiet", "doubt", "bad"] = "doubt"


@dataclass(frozen=True)
class LogView:
    """The sessions of the log, as far as they have been read."""

    live: tuple[Overview, ...] = ()
    ended: tuple[Overview, ...] = ()  # The latest first.
    pulses: Mapping[str, Pulse] = field(default_factory=dict)  # Of the live sessions.
    texts: Mapping[str, SessionTexts] = field(default_factory=dict)  # What a search looks through, by session.
    unread: int = 0  # How many older sessions are still missing from `ended`.
    is_indexed: bool = True  # Whether `texts` has reached the log's end.
    is_readable: bool = True
    reading_began: float = 0  # Changes whenever the log may be another one than before.
    alerts: tuple[Alert, ...] = ()


@dataclass(frozen=True)
class DaemonView:
    """How the daemon fares."""

    is_answering: bool = True
    alerts: tuple[Alert, ...] = ()


@dataclass(frozen=True)
class Snapshot:
    """Both views, under a name by which a page can tell whether it is out of date."""

    revision: str = ""
    log: LogView = field(default_factory=LogView)
    daemon: DaemonView = field(default_factory=DaemonView)

    @property
    def alerts(self) -> tuple[Alert, ...]:
        return self.log.alerts + self.daemon.alerts

    @property
    def needing_user(self) -> int:
        return sum(overview.needs_user for overview in self.log.live)

    def sessions_changed_since(self, earlier: "Snapshot") -> list[str]:
        """The sessions that have come, gone or changed."""
        before, now = set(earlier.log.live), set(self.log.live)
        if self.log.ended is not earlier.log.ended:
            before.update(earlier.log.ended)
            now.update(self.log.ended)
        return sorted({overview.id for overview in before ^ now})
