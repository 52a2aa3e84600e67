"""Which changed lines a run of tests reached."""

from supervisor.events.base import Event, Value
from supervisor.events.files import LineRange


class FileCoverage(Value):
    """What a coverage report says of the changed lines in one content of a file."""

    path: str
    digest: str
    unreached: tuple[LineRange, ...] = ()  # The changed lines with code that no test ran.


class CoverageSeen(Event):
    """The coverage of those changed files that a check measured. It says nothing of any other."""

    kind = "coverage-seen"
    files: tuple[FileCoverage, ...]
