"""What coverage says about the changed files, and what an ecosystem is given to find that out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from supervisor.checking.coverage.changed_lines import ChangedSource
from supervisor.text.paths import inside, upwards


@dataclass(slots=True)
class Lines:
    """The lines of one file that a report lists. A line may be listed several times, and one hit is enough."""

    listed: set[int] = field(default_factory=set)
    ran: set[int] = field(default_factory=set)

    def add(self, numbers: Iterable[int], *, ran: bool) -> None:
        for number in numbers:
            self.listed.add(number)
            if ran:
                self.ran.add(number)

    def merge(self, other: "Lines") -> None:
        self.listed |= other.listed
        self.ran |= other.ran


@dataclass(slots=True)
class Findings:
    """What the checks' coverage says so far. All paths are absolute, and those of changed files.

    Each reason is a sentence or two for the user, with the mend where there is one.
    """

    lines: dict[str, Lines] = field(default_factory=dict)
    never_loaded: set[str] = field(default_factory=set)  # Tests ran and were measured, and had no use for these.
    left_out: set[str] = field(default_factory=set)  # By the project's own coverage settings.
    # For these, a line that `lines` has as missed may not be: say, they also ran where nothing measured them.
    doubts: dict[str, str] = field(default_factory=dict)
    obstacles: dict[str, str] = field(default_factory=dict)  # Why a file has no lines, should it end up with none.

    def lines_of(self, path: str) -> Lines:
        return self.lines.setdefault(path, Lines())


@dataclass(frozen=True, slots=True)
class Site:
    """One run of a check, as an ecosystem sees it."""

    tree: str
    root: str  # The folder that the check runs in.
    files: Mapping[str, ChangedSource]  # The changed files in the ecosystem's language, by path.
    folder: Path  # The ecosystem's own, empty at first and outside the tree. It is removed afterwards.

    def installer(self, folder: str, by_lock_file: Mapping[str, str]) -> str | None:
        """The command that adds a package, by the nearest lock file in or above a folder."""
        for above in upwards(folder):
            for lock_file, installer in by_lock_file.items():
                if inside(above, self.tree) and Path(above, lock_file).exists():
                    return installer
        return None


class EcosystemCoverage(Protocol):
    """A module in `ecosystems/`."""

    EXTENSIONS: tuple[str, ...]
    NOT_MEASURED: str  # The reason for a file of which nothing at all was heard.

    def instrument(self, site: Site, environment: dict[str, str]) -> None:
        """Change the environment so that tests which run in it leave their coverage in the site's folder."""

    def collect(self, site: Site, findings: Findings) -> None:
        """Add what they left."""
