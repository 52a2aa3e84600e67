"""Finding what the output of a whole command line says about one of its checks.

All commands of a line print into one text. So we work out which runners' formats to look for, and which part of the
text belongs to which step.
"""

import re
from dataclasses import replace

from supervisor.events import Check, Step
from supervisor.runners.counts import read_counts
from supervisor.runners.outputs import MAX_FAILING_NAMES, TASK_FAILED, OutputReading, find_summaries, read_output
from supervisor.runners.recognition import SCRIPT_RUNNER, UNKNOWN_STEP
from supervisor.runners.registry import OUTPUT_FORMATS, USUAL_RUNNERS
from supervisor.runners.replays import shows_a_replay
from supervisor.runners.sightings import ANY_USUAL_RUNNER, runs_seen_in

# The launchers that print a summary of all their tasks. Any task may turn out to run one.
_SUMMING_LAUNCHERS = [name for name, output_format in OUTPUT_FORMATS.items() if output_format.sums_up_tasks]
_MAX_SEARCHED_FOR_ALL = 30_000  # To look for every runner takes long, so only the end of a text is searched.
REWRITING_WRAPPER = "rtk"  # It prints counts of its own in place of a runner's summary.


def possible_runners(check: Check) -> list[str]:
    """The runners in whose formats a check may print. There are several where we cannot see what it runs."""
    is_opaque_task = bool(check.task) and check.runner == check.task
    if check.runner in OUTPUT_FORMATS and set(check.inner) <= {check.runner, UNKNOWN_STEP} and not is_opaque_task:
        return [check.runner]
    if check.task or check.runner in (SCRIPT_RUNNER, check.configured):
        known_inside = [runner for runner in check.inner if runner in OUTPUT_FORMATS]
        return list(dict.fromkeys([*_SUMMING_LAUNCHERS, *known_inside, *USUAL_RUNNERS[check.kind]]))
    return []


def may_run_anything(check: Check) -> bool:
    """Whether a check is a task or a script whose output may be that of several runners."""
    return len(possible_runners(check)) > 1


def _may_print_own_counts(step: Step, check: Check) -> bool:
    is_rewritten = REWRITING_WRAPPER in step.wrappers
    return check.kind == "test" and (len(possible_runners(check)) != 1 or is_rewritten)


class SharedOutput:
    """The one text that all the steps of a command line have printed."""

    def __init__(self, steps: tuple[Step, ...], text: str) -> None:
        self._steps = steps
        self._text = text
        self._steps_by_runner: dict[str, list[int]] = {}  # Those that may print in its format.
        for index, step in enumerate(steps):
            if step.check and step.view is not None:
                for runner in possible_runners(step.check):
                    self._steps_by_runner.setdefault(runner, []).append(index)

    def reading_for(self, index: int, check: Check) -> OutputReading:
        """What the text says about the check of the step at `index`, whose output must reach the agent."""
        reading = self._reading_by_runners(index, check)
        if not reading.says and _may_print_own_counts(self._steps[index], check):
            reading = self._reading_by_counts(index)
        if may_run_anything(check):
            reading = self._with_other_runners(reading, index, check)
            reading.cached = reading.cached or shows_a_replay(self._text, runner=None)
        else:
            reading.cached = reading.cached or shows_a_replay(self._text, check.runner)
        if check.task and self._launcher_reports_failure(check):
            reading.says = "bad"
        return reading

    def _reading_by_runners(self, index: int, check: Check) -> OutputReading:
        runners = possible_runners(check)
        readings = {runner: self._read_as(runner, index, is_only_runner=len(runners) == 1) for runner in runners}
        overall = _gravest([readings.pop(launcher) for launcher in _SUMMING_LAUNCHERS if launcher in readings])
        if overall.says:
            return _with_details(overall, list(readings.values()))

        reading = _gravest(list(readings.values()))
        if reading.says == "good" and len(runners) > 1:
            # A linter's success must not stand for tests that were all skipped, nor bring its counts.
            own_kind = _gravest([each for runner, each in readings.items() if runner in USUAL_RUNNERS[check.kind]])
            if own_kind.says:
                reading = own_kind
        if check.task and check.runner == check.task:
            reading.conclusive = False  # The task may go on to other things after the runner that we saw.
        return reading

    def _reading_by_counts(self, index: int) -> OutputReading:
        """Counts do not say who printed them, so they tell nothing where a line runs tests twice."""
        for other, step in enumerate(self._steps):
            if other != index and step.check and step.check.kind == "test" and step.view is not None:
                return OutputReading()
        return read_counts(self._text)

    def _with_other_runners(self, reading: OutputReading, index: int, check: Check) -> OutputReading:
        """Add what runners of any kind show. A task named `check` may well fail in its linter, or after its tests."""
        own = possible_runners(check)
        others = [step.check for other, step in enumerate(self._steps) if other != index and step.check]
        of_others = {runner for other in others for runner in possible_runners(other)}
        runners = [runner for runner in dict.fromkeys([*own, *ANY_USUAL_RUNNER]) if runner not in of_others]

        # Tests print what they like, so a failure in front of a good summary is not the task's.
        text = self._text[-_MAX_SEARCHED_FOR_ALL:]
        runs = runs_seen_in(text, runners)
        failures = [run for run in runs if run.verdict == "fail"]
        if failures and reading.says == "good":
            later_runs = runs_seen_in(text[_end_of_last_success(own, text) :], runners)
            failures = [run for run in later_runs if run.verdict == "fail"]
        if failures and reading.says != "bad" and not any(may_run_anything(other) for other in others):
            reading = replace(failures[0].reading)
        if reading.says != "bad":
            failures = []

        failed_runners = {run.runner for run in failures}
        reading.seen = [run for run in runs if run.verdict == "pass" and run.runner not in failed_runners] + failures
        failing = [*reading.failing, *(name for run in failures for name in run.reading.failing)]
        reading.failing = list(dict.fromkeys(failing))[:MAX_FAILING_NAMES]
        return reading

    def _read_as(self, runner: str, index: int, *, is_only_runner: bool) -> OutputReading:
        output_format = OUTPUT_FORMATS[runner]
        rivals = self._steps_by_runner.get(runner, [])
        text = self._share_of(index, rivals, runner)
        reading = read_output(output_format, text, single_run=is_only_runner or output_format.sums_up_tasks)
        if reading.says == "bad" and text == self._text and self._failure_is_a_rivals(index, rivals):
            return OutputReading()
        return reading

    def _share_of(self, index: int, rivals: list[int], runner: str) -> str:
        """The part of the text that is one step's, where several `rivals` (it is one of them) print a summary each."""
        output_format = OUTPUT_FORMATS[runner]
        if len(rivals) < 2 or output_format.summary_per_package:
            return self._text
        summaries = find_summaries(output_format, self._text)
        if not summaries or len(summaries) > len(rivals):
            return self._text

        # Summaries may be missing because the last steps never ran, as in `a && b`. Otherwise we cannot tell whose.
        last_rivals = rivals[len(summaries) :]
        if not all(self._steps[rival].given.passed for rival in last_rivals):
            if all(summary.mark == "bad" for summary in summaries):
                return self._text
            return ""
        place = rivals.index(index)
        if place >= len(summaries):
            return ""

        # A runner's details stand in front of its summary. A launcher names the failed tasks behind its own.
        if output_format.sums_up_tasks:
            starts = [summary.start for summary in summaries]
        else:
            starts = [0] + [summary.end for summary in summaries[:-1]]
        bounds = [*starts, len(self._text)]
        return self._text[bounds[place] : bounds[place + 1]]

    def _failure_is_a_rivals(self, index: int, rivals: list[int]) -> bool:
        """Whether the lines about failures name what another step selected, and not what this one did."""
        if len(rivals) < 2:
            return False
        failure_lines = "\n".join(line for line in self._text.split("\n") if "FAIL" in line)
        if _may_be_about(self._steps[index], failure_lines):
            return False
        return any(_may_be_about(self._steps[rival], failure_lines) for rival in rivals)

    def _launcher_reports_failure(self, check: Check) -> bool:
        """Whether a launcher says that this task failed. Among several tasks, it must name this one."""
        tasks = [step for step in self._steps if step.check and step.check.task]
        whole_name = rf"(?<![\w:-]){re.escape(check.task)}(?![\w:-])"  # `test`, but not as a part of `test:unit`.
        return any(len(tasks) == 1 or re.search(whole_name, line[0]) for line in TASK_FAILED.finditer(self._text))


def _end_of_last_success(runners: list[str], text: str) -> int:
    summaries = [summary for runner in runners for summary in find_summaries(OUTPUT_FORMATS[runner], text)]
    return max((summary.end for summary in summaries if summary.mark == "good"), default=len(text))


def _gravest(readings: list[OutputReading]) -> OutputReading:
    for mark in ("bad", "good", "empty"):
        for reading in readings:
            if reading.says == mark:
                return reading
    return OutputReading()


def _with_details(overall: OutputReading, inner_readings: list[OutputReading]) -> OutputReading:
    """A launcher's summary of its tasks, with the counts and names of a runner inside that agrees with it."""
    reading = next((inner for inner in inner_readings if inner.says == overall.says), overall)
    reading.conclusive = True
    reading.cached = overall.cached
    return reading


def _may_be_about(step: Step, failure_lines: str) -> bool:
    """Whether a step selected its whole package, or a file or folder whose name is in these lines."""
    if step.check is None:
        return True
    narrow_targets = [target for target in step.check.targets if target != step.check.root]
    target_names = [target.removesuffix("/.").rpartition("/")[2] for target in narrow_targets]
    return not target_names or any(name in failure_lines for name in target_names)
