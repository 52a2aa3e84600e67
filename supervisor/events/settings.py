"""What the user and the daemon do outside any session: trust, pauses, reports and housekeeping."""

from typing import Literal

from supervisor.events.base import Event


class Trusted(Event):
    """The user lets one version of a repository's policy apply in full."""

    kind = "trusted"
    repository: str
    digest: str  # Empty where trust is taken back.
    identity: str = ""  # What tells the repository from a later one at its path. Version 0.1.0 kept none.
    tree: str = ""  # The work tree in which trust was given.


class Paused(Event):
    """The user lets one gate, or all, only watch."""

    kind = "paused"
    project: str = ""  # Empty for every project.
    gate: str = "*"
    until: float | None = None  # None until the user resumes.


class Resumed(Event):
    """The user has ended all pauses."""

    kind = "resumed"


class PolicyLoaded(Event):
    """The last good text of a policy file, which stays in force over a restart."""

    kind = "policy-loaded"
    path: str
    digest: str
    policy: str  # As JSON.


class ReportWritten(Event):
    """The daemon has written a month's report."""

    kind = "report-written"
    month: str
    path: str
    headline: str = ""


class ReportAnnounced(Event):
    """The user has been told of the latest report."""

    kind = "report-announced"


class Tidied(Event):
    """Whole sessions have left or entered the log."""

    kind = "tidied"
    how: Literal["forgot", "archived", "imported", "salvaged"]
    hold_until: float = 0  # Retention waits, so that what was imported can be looked at.
