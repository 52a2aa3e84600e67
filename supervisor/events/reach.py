"""What a project's imports, packages and configuration say about which checks can see a session's changes."""

from supervisor.events.base import Event, Value
from supervisor.events.checks import FoundCheck


class FileReach(Value):
    """Which of a project's tests and checks lead to one file."""

    path: str
    has_tests: bool = False  # Some test is known to see it.
    own_tests: tuple[str, ...] = ()  # The test files that are named after it, or name what changed in it.
    blind_commands: tuple[str, ...] = ()  # Those of its packages' checks that cannot see it.
    importers: tuple[str, ...] = ()  # For a file that was moved away: others that still seem to import it.
    narrow_check: FoundCheck | None = None  # Runs only a few tests that see it.


class ReachSeen(Event):
    """The reach of some changed files, as the project now stands."""

    kind = "reach-seen"
    files: tuple[FileReach, ...]


class SightSeen(Event):
    """Which changed files one run can see, where that is not what their paths alone suggest."""

    kind = "sight-seen"
    call: str
    step: int
    part: int = 0
    blind_to: tuple[str, ...] = ()
    also_sees: tuple[str, ...] = ()  # Though they are of another package or language.
    knows_failing_files: bool = False  # It failed, and we found all the files that it names.
    imported_by_failing: tuple[str, ...] = ()  # The changed files that those are known to import,
    not_imported_by_failing: tuple[str, ...] = ()  # and those that they cannot.
