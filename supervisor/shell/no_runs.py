"""Telling that a check never got to check anything: it was cancelled, missing, or called in the wrong way or place."""

import itertools
import re

from supervisor.events import Check, Step
from supervisor.runners.outputs import MISDIRECTED, NOT_FOUND, OutputReading, without_line_prefixes
from supervisor.runners.recognition import SCRIPT_RUNNER
from supervisor.runners.registry import INTERPRETERS
from supervisor.runners.traits import is_no_run_status
from supervisor.shell.complaints import steps_refused_for_a_glob
from supervisor.shell.echoes import CANCELLED, COULD_NOT_RUN
from supervisor.shell.sight import Sight

_NO_SUCH_PROGRAM = 127
_MAX_COMPLAINT_LINES = 10  # A command that ends well and prints more than this did more than complain.

# `bash: line 1: cd: api: No such file or directory`, and the same from zsh and dash.
_NO_SUCH_FOLDER = re.compile(
    r"^\S*:? ?(?:line \d+: |\d+: )?cd:(?:\d+:)? .*(?:[Nn]o such file|can't cd|[Nn]ot a directory).*", re.MULTILINE
)


class NoRuns:
    """What a command line's status and output say about checks that never started.

    `passed` is always what an exit status proves about the check, or None where none does.
    """

    def __init__(self, steps: tuple[Step, ...], status: int | None, output: str, sight: Sight) -> None:
        self._steps = steps
        self._status = status
        self._output = output
        self._unprefixed = without_line_prefixes(output)
        self._sight = sight
        self._refused = steps_refused_for_a_glob(steps, output)
        self._folder_complaints: list[str] = []
        if any(step.argv[0] == "cd" for step in steps):
            self._folder_complaints = _NO_SUCH_FOLDER.findall(output)

    @property
    def a_cd_failed(self) -> bool:
        return bool(self._folder_complaints)

    def never_started(self, index: int, check: Check, reading: OutputReading, passed: bool | None) -> bool:
        step = self._steps[index]
        if self._status in CANCELLED and (step.failure_shows or not reading.says):
            return True
        if index in self._refused and not passed:
            return True
        if self._follows_failed_cd(index):
            return True  # Whatever ran did so in another folder than the one that we take it to be about.
        if passed is False and not check.task and is_no_run_status(check.runner, self._status):
            return reading.says != "bad"
        if passed:
            return self._is_script_that_ran_no_test(step, check) or self._only_complained(step, reading)
        if _shows_work(check, reading):
            return False
        if MISDIRECTED.search(self._unprefixed):
            return True
        if reading.says == "bad":
            # A launcher reports a failure even where the runner inside is missing.
            return bool(check.task) and self._is_reported_missing(step, check)
        could_not_run = passed is False and self._status in COULD_NOT_RUN
        return could_not_run or self.a_cd_failed or self._is_reported_missing(step, check)

    def is_missing(self, step: Step, check: Check, passed: bool | None) -> bool:
        """Whether a check that never started has a program or a task that does not exist."""
        if self.a_cd_failed:
            return False  # It may well exist in the folder that was meant.
        return (passed is False and self._status == _NO_SUCH_PROGRAM) or self._is_reported_missing(step, check)

    def _follows_failed_cd(self, index: int) -> bool:
        changes = [step for step in self._steps[:index] if step.argv[0] == "cd"]
        if not changes:
            return False
        folder = changes[-1].argv[-1]
        return any(f" {folder}:" in f"{complaint}:" for complaint in self._folder_complaints)

    def _is_script_that_ran_no_test(self, step: Step, check: Check) -> bool:
        interpreter = INTERPRETERS.get(step.argv[0])
        if check.runner != SCRIPT_RUNNER or interpreter is None or not interpreter.silence_is_no_run:
            return False
        return step.view == () and not self._output.strip()

    def _only_complained(self, step: Step, reading: OutputReading) -> bool:
        """Some tools end well where they found nothing to work on, as pnpm does for a filter that matches nothing."""
        if reading.says == "good" or self._sight.shares_output(step):
            return False
        return self._output.count("\n") < _MAX_COMPLAINT_LINES and MISDIRECTED.search(self._unprefixed) is not None

    def _is_reported_missing(self, step: Step, check: Check) -> bool:
        """Whether a line such as `command not found` names this step's program or task, or can only be its script's."""
        complaints = [line[0] for line in NOT_FOUND.finditer(self._unprefixed)]
        if complaints and check.task and not self._sight.shares_output(step):
            return True
        own_names = {step.argv[0], step.argv[-1], *step.wrappers, check.runner, check.launcher, check.task} - {""}
        return any(_names(complaint, name) for name, complaint in itertools.product(own_names, complaints))


def _shows_work(check: Check, reading: OutputReading) -> bool:
    """Whether output proves that something was checked. A linter also counts a file that it could not find."""
    counts_tests = check.kind == "test" and bool(reading.failed)
    return reading.says == "good" or bool(reading.passed or reading.failing) or counts_tests


def _names(complaint: str, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", complaint) is not None
