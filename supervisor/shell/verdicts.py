"""The verdict on each check of a command line, from the line's exit status and its output.

An exit status counts first, where it is the check's own. Otherwise the output decides. A failure needs a line that says
so. A pass needs more, since a filter may have cut a failure off: a summary that says it all, or a view in which a
failure would have shown. All else is `unknown`, and a command that never got to check anything has no verdict at all.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from supervisor.events import Check, CheckVerdict, Step
from supervisor.runners.outputs import (
    PROVES_NOTHING,
    TASK_FAILED,
    OutputReading,
    plain_text,
    without_harmless_lines,
    without_line_prefixes,
)
from supervisor.runners.recognition import SCRIPT_RUNNER
from supervisor.runners.registry import LAUNCHERS, OUTPUT_FORMATS, USUAL_RUNNERS
from supervisor.shell.complaints import abort_in
from supervisor.shell.echoes import CANCELLED, COULD_NOT_RUN, CUT_OFF, TIMED_OUT, read_echoes
from supervisor.shell.no_runs import NoRuns
from supervisor.shell.readings import REWRITING_WRAPPER, SharedOutput
from supervisor.shell.sight import SILENT_PROGRAMS, Sight, searches_of
from supervisor.shell.validators import Expect, Search
from supervisor.text.options import names
from supervisor.text.paths import is_pattern

# Each check has the whole output searched. Beyond these bounds, only an exit status gives a verdict.
_MAX_CHECKS_READ = 40
_MAX_CHARACTERS_READ = 1_000_000
_FEW_CHECKS = 8  # So many are read however long the output is.

_TIME_LIMITS = names("timeout gtimeout")  # What these end is as silent as a success.
_TROUBLE = re.compile(r"\b(?:errors?|fatal|cannot|failed|panic)\b", re.IGNORECASE)
# What any reporter prints for tests that pass, and what a client puts where it cut lines out.
_SIGN_OF_TESTS = re.compile(
    r"\b(?:pass(?:ed|ing|es)?|ok|truncated)\b|[✓✔]|100%|numPassedTests|<testsuite", re.IGNORECASE
)


@dataclass(slots=True)
class StepVerdict:
    """How the check of one step ended."""

    step: int  # Its index.
    verdict: CheckVerdict | None  # None where it was no run.
    masked: bool = False  # No exit status told how it ended.
    reading: OutputReading = field(default_factory=OutputReading)
    missing: bool = False  # It was no run because its program or its task does not exist.


def read_verdicts(
    steps: tuple[Step, ...],
    status: int | None,
    output: str,
    *,
    cut_short: bool = False,
    expectations: Mapping[str, Expect] | None = None,
    search: Search | None = None,
) -> list[StepVerdict]:
    """The verdict for each step that is a check, in order. No output makes this raise.

    `status` is None where it is not known. `cut_short` says that the end of the output is missing. `expectations` has
    what the policy expects of the output of its `[[checks]]` commands, and `search` tries its patterns.
    """
    checks = len([step for step in steps if step.check])
    if checks > _MAX_CHECKS_READ or (checks > _FEW_CHECKS and checks * len(output) > _MAX_CHARACTERS_READ):
        output = ""
        cut_short = True
    reader = _VerdictReader(
        steps, status, plain_text(output), cut_short=cut_short, expectations=expectations or {}, search=search
    )
    return reader.read_all()


class _VerdictReader:
    """Reads the result of one command line. It goes step by step, since one verdict can show whether the next ran."""

    def __init__(
        self,
        steps: tuple[Step, ...],
        status: int | None,
        output: str,
        *,
        cut_short: bool,
        expectations: Mapping[str, Expect],
        search: Search | None,
    ) -> None:
        self._steps = steps
        self._status = status
        if status in CUT_OFF:
            self._status = None
        self._expectations = expectations
        self._search = search

        self._abort = abort_in(steps, status, output)
        if self._abort:
            self._status = None
            output = self._abort.output
        echoes = read_echoes(steps, output)
        if self._abort and len(self._abort.suspects) == 1:  # The line got as far as that step.
            echoes.prove(steps[self._abort.suspects[0]].given)
        self._passed_by_echo = echoes.passed_by_step
        self._output = "\n".join(echoes.lines)  # What the programs printed.
        self._unprefixed = without_line_prefixes(self._output)
        self._shared_output = SharedOutput(steps, self._unprefixed)
        self._sight = Sight(steps, output, cut_short=cut_short or status in (TIMED_OUT, *CANCELLED))
        self._no_runs = NoRuns(steps, self._status, self._output, self._sight)
        self._a_check_never_started = False
        self._verdicts: dict[int, StepVerdict] = {}

    def read_all(self) -> list[StepVerdict]:
        for index, step in enumerate(self._steps):
            if step.check:
                self._verdicts[index] = self._read_step(index, step, step.check)
        if culprit := self._only_explanation_of_failure():
            culprit.verdict = "fail"
        return list(self._verdicts.values())

    def _read_step(self, index: int, step: Step, check: Check) -> StepVerdict:
        reading = OutputReading()
        if step.view is not None and self._output:
            reading = self._shared_output.reading_for(index, check)
        passed = self._passed_by_status(index, step)
        result = StepVerdict(step=index, verdict=None, masked=passed is None, reading=reading)
        may_be_cut_off = self._abort and self._abort.may_precede(index) and passed is None and not reading.says
        if may_be_cut_off or not self._may_have_run(step):
            return result
        if self._no_runs.never_started(index, check, reading, passed):
            self._a_check_never_started = True
            result.missing = self._no_runs.is_missing(step, check, passed)
        elif expect := self._expectations.get(check.configured):
            result.verdict = self._verdict_by_expectation(step, expect, passed)
        else:
            result.verdict = self._verdict_by_runner(step, check, reading, passed)
        return result

    def _passed_by_status(self, index: int, step: Step) -> bool | None:
        """Whether the check passed, where the line's exit status or an echoed one tells. Otherwise None."""
        if self._status == 0 and step.success_shows:
            return True
        if self._status and step.failure_shows:
            return False
        return self._passed_by_echo.get(index)

    def _verdict_by_runner(
        self, step: Step, check: Check, reading: OutputReading, passed: bool | None
    ) -> CheckVerdict | None:
        if reading.says == "empty" and (passed is not None or self._sight.sees_every_summary(step, check)):
            return None
        if reading.says == "good" and reading.only_skips and passed is not False:
            if self._sight.sees_all(step) or (reading.conclusive and reading.passed == 0 and not searches_of(step)):
                return None
            if check.filters or reading.passed == 0:  # Otherwise it is just the end of a long run that was skipped.
                return "unknown"
        if passed:
            # A project's script may count its failures, and forget to say so in its status. So do some versions of rtk.
            may_lose_status = check.runner == SCRIPT_RUNNER or REWRITING_WRAPPER in step.wrappers
            contradicts_itself = may_lose_status and reading.says == "bad" and bool(reading.failed)
            if contradicts_itself or self._lacks_its_summary(step, check, reading):
                return "unknown"
            if not reading.says and PROVES_NOTHING.search(self._unprefixed) and not self._sight.shares_output(step):
                return "unknown"
            return "pass"
        if passed is False or reading.says == "bad":
            return "fail"
        if self._output_shows_a_pass(step, check, reading):
            return "pass"
        if reading.says or self._surely_ran(step) or self._status in (0, None):
            return "unknown"
        return None  # The line failed and shows no trace of this check, so it may have ended sooner.

    def _verdict_by_expectation(self, step: Step, expect: Expect, passed: bool | None) -> CheckVerdict:
        is_seen = step.view is not None and not step.background
        # `grep` and its like exit with 1 to say that they found nothing, which is what `empty` hopes for.
        found_nothing = is_seen and self._status == 1 and (expect.empty or expect.equals is not None)
        if passed is False and not found_nothing:
            return "fail"
        if not is_seen:
            return "unknown"

        sees_all = self._sight.is_unfiltered(step)
        if expect.needs_all_output and (not sees_all or self._sight.shares_output(step)):
            return "unknown"
        has_no_trace = passed is None and not self._output.strip()
        if has_no_trace and step.errors_hidden:
            return "unknown"  # A command that could not run would look just the same.
        holds = expect.holds(self._output, self._search)
        if holds is None:
            return "unknown"
        if holds:
            if has_no_trace and not self._surely_ran(step):
                return "unknown"
            return "pass"
        if sees_all:
            return "fail"
        return "unknown"

    def _only_explanation_of_failure(self) -> StepVerdict | None:
        """The one check that must have failed the line. In `lint && test`, it is the test once lint is seen to pass."""
        if not self._status or self._status in COULD_NOT_RUN + CANCELLED:
            return None
        if self._no_runs.a_cd_failed or self._a_check_never_started:
            return None
        only_checks_can_fail = all(step.check or step.echo or step.argv[0] in SILENT_PROGRAMS for step in self._steps)
        any_failure_fails_line = all(self._steps[index].success_shows for index in self._verdicts)
        suspects = [result for result in self._verdicts.values() if result.verdict != "pass"]
        if only_checks_can_fail and any_failure_fails_line and len(suspects) == 1 and suspects[0].reading.says is None:
            return suspects[0]
        return None

    # Did it run?

    def _verdict_of(self, index: int) -> CheckVerdict | None:
        if index not in self._verdicts:
            return "unknown"
        return self._verdicts[index].verdict

    def _may_have_run(self, step: Step) -> bool:
        """Whether the verdicts so far let a step run. In `lint && test`, a failed lint does not."""
        if step.runs == "never":
            return False
        if any(self._verdict_of(index) == "fail" for index in step.given.passed):
            return False
        return not any(self._verdict_of(index) == "pass" for index in step.given.failed)

    def _surely_ran(self, step: Step) -> bool:
        if step.runs == "always":
            return True
        conditions = step.given.passed
        return self._status == 0 and bool(conditions) and all(self._verdict_of(index) == "pass" for index in conditions)

    # What does it prove that no failure shows?

    def _lacks_its_summary(self, step: Step, check: Check, reading: OutputReading) -> bool:
        """Whether a task showed all that it printed, and its test runner, which always sums up, is not in it."""
        runs_known_tests = any(runner in USUAL_RUNNERS["test"] for runner in check.inner or [check.runner])
        if not check.task or not runs_known_tests or reading.says or step.errors_hidden:
            return False
        return self._sight.sees_all(step) and not _SIGN_OF_TESTS.search(self._output)

    def _output_shows_a_pass(self, step: Step, check: Check, reading: OutputReading) -> bool:
        if self._goes_on_after_a_failure(step, check, reading) and not self._sight.tail_had_room(step):
            return False
        if reading.says == "good" and (reading.conclusive or self._sight.would_show_a_failure(step, check)):
            return True
        if not self._surely_ran(step) and self._status != 0:
            return False
        if step.errors_hidden or not _TIME_LIMITS.isdisjoint(step.wrappers):
            return False
        if self._launcher_would_announce_failure(step, check):
            return self._may_pass_unannounced(step, check, reading) and not TASK_FAILED.search(self._unprefixed)
        return not reading.says and self._is_silent_success(step, check)

    def _goes_on_after_a_failure(self, step: Step, check: Check, reading: OutputReading) -> bool:
        """Whether a run's last lines may be those of a package that passed, and hide an earlier one's failure."""
        if "--no-fail-fast" in step.argv:
            return bool(searches_of(step))  # Its last line would tell, but for the search.
        launcher = LAUNCHERS.get(check.launcher)
        sums_up = reading.conclusive or (launcher is not None and launcher.always_announces_failure)
        is_one_package = len(check.packages) == 1 and not is_pattern(check.packages[0])
        return check.in_members and not sums_up and not is_one_package

    def _launcher_would_announce_failure(self, step: Step, check: Check) -> bool:
        launcher = LAUNCHERS.get(check.launcher)
        if launcher is None or not launcher.always_announces_failure:
            return False
        return names(launcher.silencing_options).isdisjoint(step.argv) and self._sight.would_show_last_line(step)

    def _may_pass_unannounced(self, step: Step, check: Check, reading: OutputReading) -> bool:
        """Tests always print a summary. But a task may print so much behind it that `tail` cuts it off."""
        if check.kind != "test":
            return reading.says != "empty"
        if reading.says == "good":
            return True
        goes_on_after_tests = check.runner == check.task and not self._sight.tail_had_room(step)
        return (
            goes_on_after_tests and not self._sight.shares_output(step) and (not reading.says or reading.is_per_package)
        )

    def _is_silent_success(self, step: Step, check: Check) -> bool:
        output_format = OUTPUT_FORMATS.get(check.runner)
        if output_format is None or not self._sight.would_show_a_failure(step, check):
            return False
        if not output_format.silent_on_success and (output_format.silencing_option or None) not in step.argv:
            return False
        rest = without_harmless_lines(output_format, self._unprefixed)
        if rest != self._unprefixed and not self._sight.tail_had_room(step):
            return False  # Warnings may have pushed an error out of sight.
        # A launcher repeats the script that it runs behind a `>` or a `$`.
        is_silent = all(not line.strip() or line.startswith(("> ", "$ ")) for line in rest.split("\n"))
        return is_silent or (check.kind != "test" and self._sight.shares_output(step) and not _TROUBLE.search(rest))
