"""How much of a check's output the agent got to see, and so what it proves that no failure shows."""

import math
import re

from supervisor.events import Check, Cut, Step
from supervisor.runners.registry import OUTPUT_FORMATS
from supervisor.runners.traits import prints_one_summary
from supervisor.runners.vocabulary import OutputFormat
from supervisor.shell.filters import lets_through
from supervisor.shell.readings import possible_runners
from supervisor.text.options import names

SILENT_PROGRAMS = names("cd pushd popd export set : true mkdir sleep source .")
_COPYING_PROGRAMS = names("head tail tee cat")
_TRIMMED_LINES = 2  # Empty lines that a client may have trimmed off the ends of the output.

# The words in which launchers say that a task failed.
_LAST_WORD = "make: *** [test] Error 1 ELIFECYCLE ERROR task failed error: script exited with code"
_LAST_WORD_LINES = 3  # A warning or an empty line may follow it.

# A search that drops the lines about some folder or source file: `v/tests/`, but not `v/^# example.com/lib`.
_DROPS_FILES = re.compile(r"vi?/(?:.*\|)?[^ |]*(?:/|\.(?:go|tsx?|py|swift)\b)[^ |]*(?:\||$)")


class Sight:
    """What came through the filters of a command line's steps."""

    def __init__(self, steps: tuple[Step, ...], output: str, *, cut_short: bool) -> None:
        self._steps = steps
        self._cut_short = cut_short
        self._line_count = 0
        if text := output.strip():
            self._line_count = text.count("\n") + 1

    def is_unfiltered(self, step: Step) -> bool:
        return step.view == () and not self._cut_short

    def sees_all(self, step: Step) -> bool:
        """Whether no line was lost: there is no filter, or only a `head` or a `tail` with room to spare."""
        return self._shows_the_end(step) and not searches_of(step) and self.tail_had_room(step)

    def tail_had_room(self, step: Step) -> bool:
        return _last_lines_kept(step) > self._most_lines_printed(step)

    def would_show_a_failure(self, step: Step, check: Check) -> bool:
        """Whether a failure would have come through the step's filters, had there been one."""
        if not self._shows_the_end(step):
            return False
        runners = possible_runners(check)
        output_format = OutputFormat()
        if len(runners) == 1:
            output_format = OUTPUT_FORMATS[runners[0]]
        return (
            _searches_keep_a_failure(step, output_format) and _last_lines_kept(step) >= output_format.tail_lines_needed
        )

    def would_show_last_line(self, step: Step) -> bool:
        """Whether a launcher's last word on a failure would have come through: no search picks lines, or drops it."""
        drop_other_lines = (cut.pattern.startswith("v") and lets_through(cut, _LAST_WORD) for cut in searches_of(step))
        return self._shows_the_end(step) and _last_lines_kept(step) >= _LAST_WORD_LINES and all(drop_other_lines)

    def sees_every_summary(self, step: Step, check: Check) -> bool:
        """Whether no summary was cut off. Above a package with no tests, `tail` may have cut one that has some."""
        if not self.would_show_a_failure(step, check):
            return False
        if all(prints_one_summary(runner) for runner in possible_runners(check)):
            return True
        return self.tail_had_room(step) and not searches_of(step)  # `grep -v ^ok` leaves only those without tests.

    def shares_output(self, step: Step) -> bool:
        """Whether another command's output is mixed in with this step's."""
        return any(_adds_output(other, step) for other in self._steps if other is not step)

    def _most_lines_printed(self, step: Step) -> int:
        if any(not search.pattern.startswith("v") for search in searches_of(step)):
            return self._line_count  # A search for words lets no empty line through.
        return self._line_count + _TRIMMED_LINES

    def _shows_the_end(self, step: Step) -> bool:
        """Whether the output's last line came through. Behind `head`, it did only if there was room to spare."""
        if step.view is None or step.background or self._cut_short:
            return False
        for place, cut in enumerate(step.view):
            if cut.kind == "other":
                return False
            stops = [stop for _, stop in cut.slices if stop is not None]
            is_searched_later = any(later.kind == "match" for later in step.view[place:])  # We cannot count its lines.
            if stops and (is_searched_later or min(stops) <= self._most_lines_printed(step)):
                return False
        return True


def searches_of(step: Step) -> list[Cut]:
    return [cut for cut in step.view or () if cut.kind == "match"]


def _searches_keep_a_failure(step: Step, output_format: OutputFormat) -> bool:
    searches = searches_of(step)
    if not searches:
        return True
    if output_format.silent_on_success and any(_DROPS_FILES.match(search.pattern) for search in searches):
        return False
    samples = output_format.sample_failure.splitlines()
    return any(all(lets_through(search, sample) for search in searches) for sample in samples)


def _adds_output(other: Step, step: Step) -> bool:
    """Whether `other` shows the agent more than an echo, or a copy of what `step` printed."""
    if other.view is None or other.echo or other.argv[0] in SILENT_PROGRAMS:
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
