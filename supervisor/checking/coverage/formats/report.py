"""What all formats are read into."""

from dataclasses import dataclass, field

from supervisor.checking.coverage.findings import Lines


class DamagedReport(Exception):
    """A report is cut short or malformed. Nothing of it counts. The message says where, as in `line 7 is …`."""


@dataclass(slots=True)
class CoverageReport:
    """A coverage report, with its files named as it spells them."""

    files: dict[str, Lines] = field(default_factory=dict)
    bases: list[str] = field(default_factory=list)  # The folders that it says its names start from.

    def lines_of(self, name: str) -> Lines:
        return self.files.setdefault(name, Lines())
