"""The verdict on each check of a command line, from its status and its output."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from supervisor.events import Check, CheckVerdict, Implies, Step, View
from supervisor.runners.formats import (
    ANNOUNCE_FAILURE,
    FORMATS,
    MISDIRECTED,
    NO_SUCH_FOLDER,
    NOT_RUN,
    TASK_FAILED,
    USUAL_RUNNERS,
    Format,
)
from supervisor.runners.outputs import Reading, plain, read, summaries, unprefixed
from supervisor.shell.filters import lets_through
from supervisor.shell.validators import Expect

COULD_NOT_RUN = (126, 127)
CANCELLED = (130, 137, 143)
SAYS_NOTHING = (124, 141)  # Ended by `timeout`, or by a `head` that had seen enough.
PYTEST_NO_RUN = (4, 5)
BLANK_ENDS = 2  # Empty lines that a client may have trimmed off the output.
SILENT_PROGRAMS = frozenset(("cd", "pushd", "popd", "export", "set", ":", "true", "mkdir", "sleep", "source", "."))
TROUBLE = re.compile(r"\b(?:errors?|fatal|cannot|failed|panic)\b", re.IGNORECASE)


@dataclass(slots=True)
class Judgement:
    step: int
    verdict: CheckVerdict | None  # None where it was no run.
    masked: bool = False
    reading: Reading = field(default_factory=Reading)


def judge(
    steps: tuple[Step, ...],
    status: int | None,
    output: str,
    *,
    cut_short: bool = False,
    expectations: Mapping[str, Expect] | None = None,
) -> list[Judgement]:
    """`status` is None where it is not known. Never raises."""
    trial = Trial(steps, status, plain(output), cut_short, expectations or {})
    for index, step in enumerate(steps):
        if step.check:
            trial.judgements[index] = trial.judge(index, step, step.check)
    trial.blame_the_last_suspect()
    return list(trial.judgements.values())


def runners_of(check: Check) -> list[str]:
    if check.runner in FORMATS and not check.inner and (not check.task or check.runner != check.task):
        return [check.runner]
    known = [runner for runner in check.inner if runner in FORMATS]
    if check.task or check.runner == "script" or check.runner == check.configured:
        return list(dict.fromkeys(["turbo", *known, *USUAL_RUNNERS[check.kind]]))
    return []


class Trial:
    def __init__(
        self,
        steps: tuple[Step, ...],
        status: int | None,
        output: str,
        cut_short: bool,
        expectations: Mapping[str, Expect],
    ) -> None:
        self.steps, self.cut_short, self.expectations = steps, cut_short, expectations
        self.status = None if status in SAYS_NOTHING else status
        self.judgements: dict[int, Judgement] = {}
        self.proven: dict[int, bool] = {}
        self.line_count = output.strip().count("\n") + bool(output.strip()) + BLANK_ENDS  # At most.
        self.raw = self.without_echoes(output)
        self.text = unprefixed(self.raw)
        self.lost_its_way = any(step.argv[0] == "cd" for step in steps) and bool(NO_SUCH_FOLDER.search(self.raw))
        self.false_start = self.lost_its_way

    def without_echoes(self, output: str) -> str:
        """Take what the line printed itself out of the output, and note what its appearing proves."""
        lines = output.split("\n")
        echoes = [step.echo for step in self.steps if step.echo and (step.echo.before or step.echo.after is not None)]
        for step in self.steps:
            if (echo := step.echo) is None or echo not in echoes:
                continue
            twins = [other for other in echoes if (other.before, other.after) == (echo.before, echo.after)]
            if echo.after is None:
                own = echo.before.split("\n")
                if step.runs != "never" and all(line in lines for line in own):
                    for line in own:
                        if line in lines:
                            lines.remove(line)
                    self.prove(echo.if_zero if len(twins) == 1 else Implies())
                continue
            shape = re.compile(rf"{re.escape(echo.before.rpartition(chr(10))[2])}([0-9]{{1,3}}){re.escape(echo.after)}")
            hits = [(at, int(found[1])) for at, line in enumerate(lines) if (found := shape.fullmatch(line.strip()))]
            echoes.remove(echo)
            if len(hits) < len(twins):
                continue
            at, code = hits[-len(twins)]
            del lines[at]
            if code not in COULD_NOT_RUN + CANCELLED + SAYS_NOTHING:
                self.prove(echo.if_nonzero if code else echo.if_zero)
        return "\n".join(lines)

    def prove(self, implies: Implies) -> None:
        self.proven |= dict.fromkeys(implies.passed, True) | dict.fromkeys(implies.failed, False)

    def trusted_status(self, index: int, step: Step) -> bool | None:
        """Whether the check passed, where an exit status tells."""
        if self.status == 0 and step.success_shows:
            return True
        if self.status and step.failure_shows:
            return False
        return self.proven.get(index)

    def judge(self, index: int, step: Step, check: Check) -> Judgement:
        reading = self.reading(index, check) if step.view is not None else Reading()
        passed = self.trusted_status(index, step)
        judgement = Judgement(index, None, masked=passed is None, reading=reading)
        if not self.may_have_run(step):
            return judgement
        if self.never_started(step, check, reading, passed):
            self.false_start = True
            return judgement
        if expect := self.expectations.get(check.configured):
            judgement.verdict = self.validated(step, expect, passed)
        elif reading.says == "empty" and (passed is not None or self.sees_every_summary(step, check)):
            judgement.verdict = None
        elif passed is not None:
            judgement.verdict = "pass" if passed else "fail"
        elif reading.says == "bad":
            judgement.verdict = "fail"
        elif self.shows_a_pass(step, check, reading):
            judgement.verdict = "pass"
        elif reading.says or self.surely_ran(step) or self.status in (0, None):
            judgement.verdict = "unknown"
        return judgement

    def verdict_of(self, index: int) -> CheckVerdict | None:
        return self.judgements[index].verdict if index in self.judgements else "unknown"

    def may_have_run(self, step: Step) -> bool:
        barred = any(self.verdict_of(index) == "fail" for index in step.given.passed)
        spared = any(self.verdict_of(index) == "pass" for index in step.given.failed)
        return step.runs != "never" and not barred and not spared

    def surely_ran(self, step: Step) -> bool:
        after_passes = step.given.passed and all(self.verdict_of(index) == "pass" for index in step.given.passed)
        return step.runs == "always" or (bool(after_passes) and self.status == 0)

    def never_started(self, step: Step, check: Check, reading: Reading, passed: bool | None) -> bool:
        if self.status in CANCELLED and (step.failure_shows or not reading.says):
            return True
        if passed is False and check.runner == "pytest" and not check.task and self.status in PYTEST_NO_RUN:
            return reading.says != "bad"
        if passed:
            # `python test_x.py` on a file of pytest functions runs none of them, and prints nothing.
            return check.runner == "script" and step.argv[0] == "python" and step.view == () and not self.raw.strip()
        if not reading.passed and reading.says != "good" and MISDIRECTED.search(self.text):
            return True
        if reading.says in ("good", "bad") and not check.task:
            return False
        names = {step.argv[0], step.argv[-1], check.runner, check.launcher, check.task} - {""}
        missing = any(name in line[0] for line in NOT_RUN.finditer(self.raw) for name in names)
        if reading.says in ("good", "bad"):
            return missing and not reading.passed and not reading.failed
        return missing or self.lost_its_way or (passed is False and self.status in COULD_NOT_RUN)

    def reading(self, index: int, check: Check) -> Reading:
        runners = runners_of(check)
        readings = []
        for runner in runners:
            text = self.share_of_output(index, runner)
            reading = read(FORMATS[runner], text, single_run=len(runners) == 1 or runner == "turbo")
            if reading.says == "bad" and text is self.text and self.failure_is_anothers(index, runner):
                reading = Reading()
            readings.append(reading)
        overall = readings[0] if runners[:1] == ["turbo"] and readings[0].says else None
        by_gravity = [reading for mark in ("bad", "good", "empty") for reading in readings if reading.says == mark]
        detailed = [each for each in by_gravity if each is not overall and (not overall or each.says == overall.says)]
        reading = (detailed or by_gravity or [Reading()])[0] if detailed or not overall else overall
        if overall:
            reading.conclusive, reading.cached = True, overall.cached
        elif check.task and self.task_failed(check):
            reading.says = "bad"
        elif check.task and check.runner == check.task:
            reading.conclusive = False
        return reading

    def task_failed(self, check: Check) -> bool:
        tasks = sum(bool(step.check and step.check.task) for step in self.steps)
        for line in TASK_FAILED.finditer(self.text):
            if tasks == 1 or re.search(rf"(?<![\w:-]){re.escape(check.task)}(?![\w:-])", line[0]):
                return True
        return False

    def rivals(self, runner: str) -> list[int]:
        """The steps whose output may be in this runner's format."""
        shown = ((index, step.check) for index, step in enumerate(self.steps) if step.view is not None)
        return [index for index, check in shown if check and runner in runners_of(check)]

    def share_of_output(self, index: int, runner: str) -> str:
        """Where a runner ran several times with one summary each, the part that belongs to this step."""
        rivals = self.rivals(runner)
        found = summaries(FORMATS[runner], self.text) if len(rivals) > 1 else []
        if runner == "go" or not found or len(found) > len(rivals):
            return self.text
        place = rivals.index(index)
        if len(found) < len(rivals) and not all(self.steps[rival].given.passed for rival in rivals[len(found) :]):
            return self.text if all(summary.mark == "bad" for summary in found) else ""
        if place >= len(found):
            return ""
        start = found[place].start if runner == "turbo" else found[place - 1].end if place else 0
        is_last = place == len(found) - 1
        return self.text[start : None if is_last else found[place + 1].start if runner == "turbo" else found[place].end]

    def failure_is_anothers(self, index: int, runner: str) -> bool:
        """Whether the failure lines name what another step selected, and not what this one did."""
        rivals = self.rivals(runner)
        if len(rivals) < 2:
            return False
        lines = "\n".join(line for line in self.text.split("\n") if "FAIL" in line)

        def named(rival: int) -> bool:
            check = self.steps[rival].check
            narrow = [target for target in check.targets if target != check.root] if check else []
            return not narrow or any(target.removesuffix("/.").rpartition("/")[2] in lines for target in narrow)

        return not named(index) and any(map(named, rivals))

    def sees_end(self, view: View) -> bool:
        ends = [stop for cut in view for _, stop in cut.slices]
        uncut = all(stop is None or stop > self.line_count for stop in ends)
        return uncut and not self.cut_short and all(cut.kind != "other" for cut in view)

    def sees_failures(self, step: Step, check: Check) -> bool:
        """Whether a failure would have shown, had there been one."""
        if step.view is None or step.background or not self.sees_end(step.view):
            return False
        runners = runners_of(check)
        form = FORMATS[runners[0]] if len(runners) == 1 else Format()
        shows_sign = all(form.sign and lets_through(cut, form.sign) for cut in step.view if cut.kind == "match")
        return shows_sign and last_lines_kept(step) >= form.last_lines

    def shows_a_pass(self, step: Step, check: Check, reading: Reading) -> bool:
        if reading.says == "good":
            return reading.conclusive or self.sees_failures(step, check)
        if check.kind == "test" or step.errors_hidden or not self.sees_failures(step, check):
            return False
        if not self.surely_ran(step) and self.status != 0:
            return False
        if check.launcher in ANNOUNCE_FAILURE:
            return not TASK_FAILED.search(self.text)
        quiet = check.runner in FORMATS and FORMATS[check.runner].quiet
        rest = [line for line in self.text.split("\n") if line.strip() and not line.startswith(("> ", "$ "))]
        return quiet and (not rest or (self.has_company(step) and not TROUBLE.search(self.text)))

    def sees_every_summary(self, step: Step, check: Check) -> bool:
        """Above a package with no tests, `tail` may have cut off one that has some."""
        once = all(FORMATS[runner].once for runner in runners_of(check))
        return self.sees_failures(step, check) and (once or last_lines_kept(step) > self.line_count)

    def has_company(self, step: Step) -> bool:
        """Whether another command's output is mixed in with this step's."""
        return any(
            other is not step and other.view is not None and not other.echo and not only_passes_on(other, step)
            for other in self.steps
        )

    def validated(self, step: Step, expect: Expect, passed: bool | None) -> CheckVerdict:
        if step.view is None or step.background:
            return "fail" if passed is False else "unknown"
        # `grep` and its like exit with 1 to say that they found nothing, which is what `empty` hopes for.
        found_nothing = self.status == 1 and (expect.empty or expect.equals is not None)
        if passed is False and not found_nothing:
            return "fail"
        whole = step.view == () and not self.cut_short
        alone = whole and (not self.has_company(step) or len(self.steps) <= 1)
        if expect.needs_all_output and not alone:
            return "unknown"
        if passed is None and step.errors_hidden and not self.raw.strip():
            return "unknown"  # A command that could not run would look just the same.
        if expect.holds(self.raw):
            return "pass" if self.surely_ran(step) or passed is not None or self.raw.strip() else "unknown"
        return "fail" if whole else "unknown"

    def blame_the_last_suspect(self) -> None:
        """In `lint && test`, a failed line whose lint is seen to pass has failed its tests."""
        if not self.status or self.status in COULD_NOT_RUN + CANCELLED or self.false_start:
            return
        judged = list(self.judgements.values())
        only_checks = all(step.check or step.echo or step.argv[0] in SILENT_PROGRAMS for step in self.steps)
        suspects = [judgement for judgement in judged if judgement.verdict != "pass"]
        if not only_checks or not suspects or any(judgement.verdict == "fail" for judgement in judged):
            return
        first = suspects[0]
        if all(self.steps[each.step].success_shows for each in judged) and first.reading.says is None:
            first.verdict = "fail" if len(suspects) == 1 else first.verdict


def only_passes_on(other: Step, step: Step) -> bool:
    if other.argv[0] in SILENT_PROGRAMS:
        return True
    return other.argv[0] in ("head", "tail", "tee", "cat") and set(other.opens) <= {step.output_file}


def last_lines_kept(step: Step) -> float:
    return min((-start for cut in step.view or () for start, _ in cut.slices if start and start < 0), default=math.inf)
