"""LCOV's tracefiles, as geninfo(1) describes them. Only `SF`, `DA` and `end_of_record` matter here."""

import re

from supervisor.checking.coverage.findings import Lines
from supervisor.checking.coverage.formats.report import CoverageReport, DamagedReport
from supervisor.files.text import decode_text

_START = re.compile(r"(?:\s*(?:#|TN:).*\n)*\s*SF:")
# A checksum may follow. Some tools write a large count as `1e+06`, and gcov one that has overflowed as negative.
_LINE_DATA = re.compile(r"DA:\s*(?P<line>\d{1,9})\s*,\s*(?P<count>-?\d+(?:\.\d+)?(?:[eE]\+?\d+)?)\s*(?:,.*)?")


def is_its_start(text: str) -> bool:
    return _START.match(text) is not None


def read(content: bytes) -> CoverageReport:
    report = CoverageReport()
    record: Lines | None = None
    for number, padded in enumerate(decode_text(content, errors="replace").split("\n"), start=1):
        line = padded.strip()
        if line.startswith("SF:"):
            record = report.lines_of(line.removeprefix("SF:").strip())
        elif line == "end_of_record":
            record = None
        elif line.startswith("DA:"):
            data = _LINE_DATA.fullmatch(line)
            if data is None or record is None:
                raise DamagedReport(f"line {number} is not `DA:LINE,COUNT` within a record")
            record.add([int(data["line"])], ran=float(data["count"]) != 0)
    if record is not None:
        raise DamagedReport("its last record has no `end_of_record`")
    return report
