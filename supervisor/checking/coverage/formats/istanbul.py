"""Istanbul's `coverage-final.json`, which Jest, Vitest, nyc and c8 write."""

import re

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from supervisor.checking.coverage.formats.report import CoverageReport, DamagedReport
from supervisor.files.text import decode_text

_START = re.compile(r'\s*\{\s*"[^"]+"\s*:\s*\{\s*"path"\s*:')


class _Position(BaseModel):
    line: int


class _Statement(BaseModel):
    start: _Position


class _File(BaseModel):
    statements: dict[str, _Statement] = Field(alias="statementMap")
    counts: dict[str, float | None] = Field(alias="s")


_FILES = TypeAdapter(dict[str, _File])


def is_its_start(text: str) -> bool:
    return _START.match(text) is not None and '"statementMap"' in text


def read(content: bytes) -> CoverageReport:
    """As in Istanbul's own LCOV, a line ran if any statement that starts on it did."""
    try:
        files = _FILES.validate_json(decode_text(content, errors="replace"))
    except ValidationError as error:
        raise DamagedReport(f"it is not Istanbul's JSON: {error.errors()[0]['msg']}") from None
    report = CoverageReport()
    for name, file in files.items():
        lines = report.lines_of(name)
        for key, statement in file.statements.items():
            lines.add([statement.start.line], ran=bool(file.counts.get(key)))
    return report
