"""Measuring the coverage of the commands in one run of checks."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from supervisor.checking.coverage import written_reports
from supervisor.checking.coverage.changed_lines import changed_sources
from supervisor.checking.coverage.ecosystems import go, javascript, python
from supervisor.checking.coverage.findings import EcosystemCoverage, Findings, Site
from supervisor.checking.coverage.result import Coverage, coverage_of
from supervisor.checking.outcomes import Outcome
from supervisor.checking.processes import Launch
from supervisor.checking.session import CheckSession
from supervisor.observe.git_process import GitError
from supervisor.text.errors import UserError

ECOSYSTEMS: tuple[EcosystemCoverage, ...] = (python, javascript, go)

_NO_VERDICT = "No run of tests came to a verdict."
_NO_TESTS_OWED = "No tests were run. `supervisor check --all --cover` runs all that are known."
_FAILED_FIRST = "The tests failed, perhaps before they got there. Mend them first."
_VOID = "The content changed while the checks ran."
_NO_REPORT = "No check wrote a report that has it. Have the tests write LCOV or Cobertura into the tree."


class Measurement:
    """The `Instrument` for coverage. `folder` is an empty one outside the tree."""

    def __init__(self, session: CheckSession, folder: Path) -> None:
        self._session = session
        self._folder = folder
        self._files = changed_sources(session.changes, session.matters)
        self._findings = Findings()
        self._has_seen_tests = False
        self._site: Site | None = None  # Of the command that is under way.
        self._started_ns = 0

    def prepare(self, launch: Launch) -> Launch:
        if not self._files:
            return launch
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        self._started_ns = folder.stat().st_mtime_ns  # Files' times lag behind the system's clock.
        self._site = Site(tree=self._session.tree, root=launch.folder, files=self._files, folder=folder)
        environment = dict(launch.environment)
        for ecosystem, site in _parts_of(self._site):
            site.folder.mkdir()
            ecosystem.instrument(site, environment)
        return launch._replace(environment=environment)

    def collect(self, outcome: Outcome) -> None:
        """Nothing is logged yet, since a later command may run the lines that this one left."""
        may_be_tests = any(run.check.kind == "test" or run.check.configured for run in outcome.runs)
        if self._site and may_be_tests and outcome.verdict in ("pass", "fail"):
            self._has_seen_tests = True
            for ecosystem, site in _parts_of(self._site):
                ecosystem.collect(site, self._findings)
            written_reports.collect(self._site, self._started_ns, self._findings)

    def conclude(self, outcomes: Sequence[Outcome]) -> Coverage:
        """The result. It is logged as evidence only if all tests passed, since a failure ends a test early."""
        tree = self._session.tree
        if any(outcome.verdict == "void" for outcome in outcomes):
            return coverage_of(self._files, Findings(), tree, lambda path: _VOID)
        tests = [outcome for outcome in outcomes if any(run.check.kind == "test" for run in outcome.runs)]
        if not self._has_seen_tests:
            reason = _NO_TESTS_OWED
            if tests:
                reason = _NO_VERDICT
            return coverage_of(self._files, Findings(), tree, lambda path: reason)

        if any(outcome.verdict == "fail" for outcome in tests):
            self._doubt_what_never_ran()
            return coverage_of(self._files, self._findings, tree, lambda path: _FAILED_FIRST)
        coverage = coverage_of(self._files, self._findings, tree, _why_unheard_of)
        if coverage.measured and all(outcome.verdict in ("pass", "missing") for outcome in tests):
            self._session.log([coverage.as_event()])
        return coverage

    def _doubt_what_never_ran(self) -> None:
        """Tests that do not build, or stop at their first failure, say nothing of the files that they never got to."""
        findings = self._findings
        for path in findings.never_loaded | findings.lines.keys():
            if path not in findings.lines or not findings.lines[path].ran:
                findings.doubts.setdefault(path, _FAILED_FIRST)


@contextlib.contextmanager
def measuring(session: CheckSession) -> Iterator[Measurement]:
    """A measurement whose files are gone afterwards. Raises UserError."""
    with tempfile.TemporaryDirectory(prefix="supervisor-cover-", ignore_cleanup_errors=True) as folder:
        try:
            yield Measurement(session, Path(os.path.realpath(folder)))
        except GitError as error:
            raise UserError(f"Git cannot tell which lines have changed in {session.tree}: {error.message}") from None


def _parts_of(site: Site) -> Iterator[tuple[EcosystemCoverage, Site]]:
    """Each ecosystem that has changed files, with just those and a folder of its own."""
    for number, ecosystem in enumerate(ECOSYSTEMS):
        if files := {path: file for path, file in site.files.items() if path.endswith(ecosystem.EXTENSIONS)}:
            yield ecosystem, replace(site, files=files, folder=site.folder / str(number))


def _why_unheard_of(path: str) -> str:
    return next((each.NOT_MEASURED for each in ECOSYSTEMS if path.endswith(each.EXTENSIONS)), _NO_REPORT)
