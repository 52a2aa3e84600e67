"""Reading the shell's own errors, with which it refuses a command or gives up on the rest of a line.

Under zsh, `pytest && echo ===` ends with status 1 though the tests passed, since `===` names no program. That status is
the shell's, and says nothing against any check.
"""

import itertools
import re
from typing import NamedTuple

from supervisor.events import Step
from supervisor.text.options import names

_MAX_COMPLAINTS = 50
# zsh expands the words of these in its own process, so a glob that matches nothing ends more than the one command.
_BUILTINS = names("echo print printf cd pushd source . test [ export eval")

# `(eval):1: no matches found: test_add[2-3]`. In a function, its name stands in front.
_REFUSED_GLOB = re.compile(r"^[\w()-]{1,100}:(?:\d+:)? (?:no matches found|bad pattern): (.+)$", re.MULTILINE)
# `(eval):1: == not found`, for the word `===`.
_NO_SUCH_PROGRAM = re.compile(r"^(?:zsh|\(eval\)):(?:\d+:)? (\S+) not found$", re.MULTILINE)
# `zsh:1: read-only variable: status`, or what bash prints last for a syntax error: "bash: eval: line 1: `ls *(.)'".
_OTHER_FATAL_ERROR = re.compile(
    r"(?:zsh|\(eval\)):(?:\d+:)? (?:read-only variable: |parse error|unmatched |bad substitution|bad math expression"
    r"|unknown file attribute|unknown sort specifier|unrecognized modifier|number expected|\w+: parameter not set)"
    r"|\S*bash: (?:eval|-c): line \d+: `"
)


class Abort(NamedTuple):
    """A line that the shell ended with an error of its own."""

    suspects: tuple[int, ...]  # The steps at which that may have happened. Empty where the error does not tell.
    output: str  # What the programs printed.

    def may_precede(self, index: int) -> bool:
        return index >= min(self.suspects, default=0)


def abort_in(steps: tuple[Step, ...], status: int | None, output: str) -> Abort | None:
    """The error with which the shell ended a line, or a subshell in it. The exit status is no check's then."""
    if " not found" in output and (program := _NO_SUCH_PROGRAM.search(output)):
        return _abort_at(program, _steps_with(f"={program[1]}", steps))
    for glob in _refused_globs(output):
        suspects = _steps_with(glob[1], steps)
        is_last_word = bool(status) and not output[glob.end() :].strip()
        if is_last_word or any(steps[index].argv[0] in _BUILTINS for index in suspects):
            return _abort_at(glob, suspects)
    earlier_output, _, last_line = output.rstrip().rpartition("\n")
    if status and _OTHER_FATAL_ERROR.match(last_line):
        return Abort((), earlier_output)
    return None


def steps_refused_for_a_glob(steps: tuple[Step, ...], output: str) -> set[int]:
    """The steps that never started, since one of their words is a glob that zsh could not expand."""
    return {index for glob in _refused_globs(output) for index in _steps_with(glob[1], steps)}


def _refused_globs(output: str) -> list[re.Match[str]]:
    if "no matches found: " not in output and "bad pattern: " not in output:  # This spares most output the search.
        return []
    return list(itertools.islice(_REFUSED_GLOB.finditer(output), _MAX_COMPLAINTS))


def _abort_at(complaint: re.Match[str], suspects: tuple[int, ...]) -> Abort:
    output = complaint.string
    return Abort(suspects, output[: complaint.start()] + output[complaint.end() :])


def _steps_with(word: str, steps: tuple[Step, ...]) -> tuple[int, ...]:
    return tuple(index for index, step in enumerate(steps) if word in step.argv)
