"""The verdict on each check of a command line, from the line's exit status and its output.

An exit status counts first, where it is the check's own. Otherwise the output decides. A failure needs a line that says
so. A pass needs more, since a filter may have cut a failure off: a summary that says it all, or a view in which a
failure would have shown. All else is `unknown`, and a command that never got to check anything has no verdict at all.
"""

import itertools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from supervisor.events import Check, CheckVerdict, Step, View
from supervisor.runners.outputs import (
    MISDIRECTED,
    NOT_FOUND,
    TASK_FAILED,
    OutputReading,
    plain_text,
    without_line_prefixes,
)
from supervisor.runners.recognition import SCRIPT_RUNNER
from supervisor.runners.registry import INTERPRETERS, LAUNCHERS, OUTPUT_FORMATS
from supervisor.runners.traits import is_no_run_status, prints_one_summary
from supervisor.runners.vocabulary import OutputFormat
from supervisor.shell.echoes import CANCELLED, COULD_NOT_RUN, CUT_OFF, read_echoes
from supervisor.shell.filters import lets_through
from supervisor.shell.readings import SharedOutput, possible_runners
from supervisor.shell.validators import Expect
from supervisor.text.options import names

_TRIMMED_LINES = 2  # Empty lines that a client may have trimmed off the ends of the output.
_NO_SUCH_PROGRAM = 127
_SILENT_PROGRAMS = names("cd pushd popd export set : true mkdir sleep source .")
_COPYING_PROGRAMS = names("head tail tee cat")

_TROUBLE = re.compile(r"\b(?:errors?|fatal|cannot|failed|panic)\b", re.IGNORECASE)
# `bash: line 1: cd: api: No such file or directory`, and the same from zsh and dash.
_NO_SUCH_FOLDER = re.compile(r"^\S*:? ?(?:line \d+: |\d+: )?cd:(?:\d+:)? .*(?:[Nn]o such file|can't cd)", re.MULTILINE)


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
) -> list[StepVerdict]:
    """The verdict for each step that is a check, in order. No output makes this raise.

    `status` is None where it is not known. `cut_short` says that the end of the output is missing. `expectations` has
    what the policy expects of the output of its `[[checks]]` commands.
    """
    reader = _VerdictReader(steps, status, plain_text(output), cut_short=cut_short, expectations=expectations or {})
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
    ) -> None:
        self._steps = steps
        self._status = status
        if status in CUT_OFF:
            self._status = None
        self._cut_short = cut_short
        self._expectations = expectations
        self._max_line_count = _line_count(output) + _TRIMMED_LINES  # The most lines that can have been printed.

        echoes = read_echoes(steps, output)
        self._passed_by_echo = echoes.passed_by_step
        self._output = "\n".join(echoes.lines)  # What the programs printed.
        self._unprefixed = without_line_prefixes(self._output)
        self._shared_output = SharedOutput(steps, self._unprefixed)

        changes_folder = any(step.argv[0] == "cd" for step in steps)
        self._cd_failed = changes_folder and _NO_SUCH_FOLDER.search(self._output) is not None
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
        if step.view is not None:
            reading = self._shared_output.reading_for(index, check)
        passed = self._passed_by_status(index, step)
        result = StepVerdict(step=index, verdict=None, masked=passed is None, reading=reading)
        if not self._may_have_run(step):
            return result
        if self._never_started(step, check, reading, passed):
            self._a_check_never_started = True
            result.missing = self._is_missing(step, check, passed)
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
        if reading.says == "empty" and (passed is not None or self._sees_every_summary(step, check)):
            return None
        if passed:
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

        sees_all = step.view == () and not self._cut_short
        if expect.needs_all_output and (not sees_all or self._shares_output(step)):
            return "unknown"
        has_no_trace = passed is None and not self._output.strip()
        if has_no_trace and step.errors_hidden:
            return "unknown"  # A command that could not run would look just the same.
        if expect.holds(self._output):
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
        if self._cd_failed or self._a_check_never_started:
            return None
        only_checks_can_fail = all(step.check or step.echo or step.argv[0] in _SILENT_PROGRAMS for step in self._steps)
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

    def _never_started(self, step: Step, check: Check, reading: OutputReading, passed: bool | None) -> bool:
        """Whether a check was reached, but was cancelled, missing or called wrongly, and so checked nothing."""
        if self._status in CANCELLED and (step.failure_shows or not reading.says):
            return True
        if passed is False and not check.task and is_no_run_status(check.runner, self._status):
            return reading.says != "bad"
        if passed:
            return self._is_script_that_ran_no_test(step, check)
        if not reading.passed and reading.says != "good" and MISDIRECTED.search(self._unprefixed):
            return True
        if reading.says in ("good", "bad"):
            # A launcher reports a failure even where the runner inside is missing. Only counts prove that it ran.
            has_counts = bool(reading.passed or reading.failed)
            return bool(check.task) and not has_counts and self._is_reported_missing(step, check)
        could_not_run = passed is False and self._status in COULD_NOT_RUN
        return could_not_run or self._cd_failed or self._is_reported_missing(step, check)

    def _is_missing(self, step: Step, check: Check, passed: bool | None) -> bool:
        if self._cd_failed:
            return False  # It may well exist in the folder that was meant.
        return (passed is False and self._status == _NO_SUCH_PROGRAM) or self._is_reported_missing(step, check)

    def _is_script_that_ran_no_test(self, step: Step, check: Check) -> bool:
        interpreter = INTERPRETERS.get(step.argv[0])
        if check.runner != SCRIPT_RUNNER or interpreter is None or not interpreter.silence_is_no_run:
            return False
        return step.view == () and not self._output.strip()

    def _is_reported_missing(self, step: Step, check: Check) -> bool:
        """Whether a line such as `command not found` names this step's program, last argument or task."""
        own_names = {step.argv[0], step.argv[-1], check.runner, check.launcher, check.task} - {""}
        complaints = [line[0] for line in NOT_FOUND.finditer(self._output)]
        return any(name in complaint for name, complaint in itertools.product(own_names, complaints))

    # What could the agent see?

    def _output_shows_a_pass(self, step: Step, check: Check, reading: OutputReading) -> bool:
        if reading.says == "good":
            return reading.conclusive or self._would_show_a_failure(step, check)

        # There is no summary. Tests always print one, but other checks may pass in silence.
        if check.kind == "test" or step.errors_hidden or not self._would_show_a_failure(step, check):
            return False
        if not self._surely_ran(step) and self._status != 0:
            return False
        if check.launcher in LAUNCHERS and LAUNCHERS[check.launcher].always_announces_failure:
            return not TASK_FAILED.search(self._unprefixed)
        if check.runner not in OUTPUT_FORMATS or not OUTPUT_FORMATS[check.runner].silent_on_success:
            return False
        # A launcher repeats the script that it runs behind a `>` or a `$`.
        is_silent = all(not line.strip() or line.startswith(("> ", "$ ")) for line in self._unprefixed.split("\n"))
        return is_silent or (self._shares_output(step) and not _TROUBLE.search(self._unprefixed))

    def _would_show_a_failure(self, step: Step, check: Check) -> bool:
        """Whether a failure would have come through the step's filters, had there been one."""
        if step.view is None or step.background or not self._shows_the_end(step.view):
            return False
        runners = possible_runners(check)
        output_format = OutputFormat()
        if len(runners) == 1:
            output_format = OUTPUT_FORMATS[runners[0]]
        sample = output_format.sample_failure
        searches = [cut for cut in step.view if cut.kind == "match"]
        searches_keep_it = all(sample and lets_through(search, sample) for search in searches)
        return searches_keep_it and _last_lines_kept(step) >= output_format.tail_lines_needed

    def _shows_the_end(self, view: View) -> bool:
        """Whether the output's last line came through. Behind `head`, it did only if there was room to spare."""
        if self._cut_short:
            return False
        for cut in view:
            if cut.kind == "other":
                return False
            if any(stop is not None and stop <= self._max_line_count for _, stop in cut.slices):
                return False
        return True

    def _sees_every_summary(self, step: Step, check: Check) -> bool:
        """Whether no summary was cut off. Above a package with no tests, `tail` may have cut one that has some."""
        if not self._would_show_a_failure(step, check):
            return False
        has_one_summary = all(prints_one_summary(runner) for runner in possible_runners(check))
        return has_one_summary or _last_lines_kept(step) > self._max_line_count

    def _shares_output(self, step: Step) -> bool:
        """Whether another command's output is mixed in with this step's."""
        return any(_adds_output(other, step) for other in self._steps if other is not step)


def _line_count(output: str) -> int:
    text = output.strip()
    if not text:
        return 0
    return text.count("\n") + 1


def _adds_output(other: Step, step: Step) -> bool:
    """Whether `other` shows the agent more than an echo, or a copy of what `step` printed."""
    if other.view is None or other.echo or other.argv[0] in _SILENT_PROGRAMS:
        return False
    only_copies = other.argv[0] in _COPYING_PROGRAMS and set(other.opens) <= {step.output_file}
    return not only_copies


def _last_lines_kept(step: Step) -> float:
    """The smallest count of a `tail` in the step's view, or infinity where there is none."""
    kept = math.inf
    for cut in step.view or ():
        for start, _ in cut.slices:
            if start is not None and start < 0:
                kept = min(kept, -start)
    return kept
