"""Finding and reading the coverage reports that a check wrote into the tree by itself.

A report is known by its content, and is fresh if it was written while the check ran. An older one describes other
content, and is never read.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from supervisor.checking.coverage.findings import Findings, Site
from supervisor.checking.coverage.formats import cobertura, go_profile, istanbul, lcov
from supervisor.checking.coverage.formats.report import CoverageReport, DamagedReport
from supervisor.checking.coverage.report_paths import changed_file_named
from supervisor.files.text import decode_text
from supervisor.text.options import names
from supervisor.text.paths import relative

MAX_BYTES = 200 << 20
_START_BYTES = 8192
_FORMATS = (lcov, cobertura, istanbul, go_profile)
# To spare a look at each file of a large tree, a report must have one of these extensions, or `cov` in its name.
_EXTENSIONS = (".info", ".xml", ".dat", ".out", ".txt")
_SKIPPED_FOLDERS = names(".git node_modules site-packages __pycache__ .mypy_cache .ruff_cache")


def collect(site: Site, since_ns: int, findings: Findings) -> None:
    """Add what the reports say that were written since then, by the file system's clock."""
    for path in _written_since(site.tree, since_ns):
        try:
            if report := _read(path):
                add_report(report, path, site, findings)
        except DamagedReport as damage:
            reason = f"{relative(path, site.tree)} cannot be read: {damage}. Mend the command that writes it."
            findings.obstacles.update(dict.fromkeys(site.files, reason))


def add_report(report: CoverageReport, report_path: str, site: Site, findings: Findings) -> set[str]:
    """Add a report's lines for the changed files, and return those that it names."""
    named = set()
    for name, lines in report.files.items():
        path = changed_file_named(name, report.bases, report_path, site)
        if path is None:
            continue
        named.add(path)
        # Go's `//line` aside, only a report of other content has lines past the end, as one out of a cache may.
        if max(lines.listed, default=0) > site.files[path].text.count("\n") + 1:
            findings.obstacles[path] = (
                f"{relative(report_path, site.tree)} describes other content, with more lines. "
                "Have the check measure anew, and not copy or add to an old report."
            )
        else:
            findings.lines_of(path).merge(lines)
    return named


def _read(path: str) -> CoverageReport | None:
    """None for a file that is no report, or is out of our reach."""
    try:
        with open(path, "rb") as file:
            start = decode_text(file.read(_START_BYTES), errors="replace")
        for report_format in _FORMATS:
            if report_format.is_its_start(start):
                if os.path.getsize(path) > MAX_BYTES:
                    raise DamagedReport(f"it is larger than {MAX_BYTES >> 20} MB")
                report: CoverageReport = report_format.read(Path(path).read_bytes())
                return report
    except OSError:
        pass
    return None


def _written_since(tree: str, since_ns: int) -> Iterator[str]:
    pending = [tree]
    while pending:
        try:
            entries = sorted(os.scandir(pending.pop()), key=lambda entry: entry.name)
        except OSError:
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in _SKIPPED_FOLDERS:
                    pending.append(entry.path)
            elif _may_be_report(entry.name) and entry.is_file() and _is_fresh(entry, since_ns):
                yield entry.path


def _may_be_report(name: str) -> bool:
    return name.lower().endswith(_EXTENSIONS) or "cov" in name.lower()


def _is_fresh(entry: os.DirEntry[str], since_ns: int) -> bool:
    """An old report that was moved has a new change time, and one out of an archive any modification time."""
    try:
        status = entry.stat()
    except OSError:
        return False
    return min(status.st_mtime_ns, status.st_ctime_ns) >= since_ns
