"""What `go test -coverprofile` writes: a line for each block of statements, under its file's import path."""

import re

from supervisor.checking.coverage.formats.report import CoverageReport, DamagedReport
from supervisor.files.text import decode_text

_MODE = re.compile(r"mode: (?:set|count|atomic)$", re.MULTILINE)
_BLOCK = re.compile(r"(?P<name>.+):(?P<first>\d{1,6})\.\d+,(?P<last>\d{1,6})\.(?P<end_column>\d+) \d+ (?P<count>\d+)")


def is_its_start(text: str) -> bool:
    return _MODE.match(text) is not None


def read(content: bytes) -> CoverageReport:
    report = CoverageReport()
    for number, line in enumerate(decode_text(content, errors="replace").split("\n"), start=1):
        if not line or _MODE.match(line):  # Profiles that were joined with `cat` have several such lines.
            continue
        block = _BLOCK.fullmatch(line)
        if block is None:
            raise DamagedReport(f"line {number} is no block of a Go profile")
        last = int(block["last"])
        if block["end_column"] == "1":  # The block ends before this line begins.
            last -= 1
        report.lines_of(block["name"]).add(range(int(block["first"]), last + 1), ran=int(block["count"]) > 0)
    return report
