"""Finding the checks that git's hooks ran, in the output of a `git commit` or a `git push`."""

import re
from collections.abc import Iterator
from typing import Literal

from supervisor.events import CheckKind
from supervisor.runners.outputs import OutputReading, SeenRun, plain_text, without_line_prefixes
from supervisor.runners.recognition import recognise_check
from supervisor.runners.replays import shows_a_replay
from supervisor.runners.sightings import ANY_USUAL_RUNNER, runs_seen_in

_MAX_HOOKS = 100
_MAX_OUTPUT = 30_000

# Where git repeats a message: `[main 1a2b3c4] Subject`, or the indented lines below the date in a `git log`.
_COMMIT_MESSAGE = re.compile(r"^\[.* [0-9a-f]{7,40}\] .*|^(?:Commit)?Date: .*\n\n(?: {4}.*\n?|\n){1,500}", re.MULTILINE)

# `ruff.........Passed`
_PRE_COMMIT_LINE = re.compile(r"^(\w.{0,78}?)\.{3,200}(Passed|Failed)$", re.MULTILINE)
# lefthook ends with `summary: (done in 1.2 seconds)`, and then a sign and a name for each job: `✓ lint (0.4 seconds)`.
_LEFTHOOK_SUMMARY = re.compile(r"^summary: \(done in ", re.MULTILINE | re.IGNORECASE)
_LEFTHOOK_LINE = re.compile(r"^ *([✔✓🥊✗])\ufe0f? +(\w[\w :./-]*)", re.MULTILINE)
# `[COMPLETED] eslint --fix`, where lint-staged also reports its own steps in the same way.
_LINT_STAGED_LINE = re.compile(r"^\[COMPLETED\] (\S.*)", re.MULTILINE)
_OUR_OWN_HOOK = re.compile(r"supervisor\b", re.IGNORECASE)  # `supervisor check` reports its runs itself.
_SIGNS_OF_SUCCESS = ("Passed", "✔", "✓")

# What a hook's whole name says of it. Any other is taken for a linter, since `check yaml` and `test names` run no test.
_NAMES_BY_KIND: dict[CheckKind, str] = {
    "test": r"(?:run )?(?:\w+ )?(?:tests?|specs?)(?: unit)?",
    "types": r"(?:\w+ )?(?:type ?check|types)",
    "build": r"(?:\w+ )?build",
}


def checks_in_hook_output(output: str) -> list[SeenRun]:
    """The checks that are seen to pass or fail. A hook of which only its name is known has its manager as runner."""
    text = without_line_prefixes(_COMMIT_MESSAGE.sub("", plain_text(output[-_MAX_OUTPUT:])))
    runs = runs_seen_in(text, ANY_USUAL_RUNNER)
    if shows_a_replay(text, runner=None):
        for run in runs:
            run.reading.cached = run.verdict == "pass"
    explained = {(run.kind, run.verdict) for run in runs}  # A runner's own output says more than its hook's line.
    for run in _named_hooks(text):
        if (run.kind, run.verdict) not in explained and run not in runs:
            runs.append(run)
    return runs


def _named_hooks(text: str) -> Iterator[SeenRun]:
    for name, sign in _PRE_COMMIT_LINE.findall(text)[:_MAX_HOOKS]:
        if not _OUR_OWN_HOOK.match(name):
            yield _run_of_hook("pre-commit", name, sign)
    if summary := _LEFTHOOK_SUMMARY.search(text):
        for sign, name in _LEFTHOOK_LINE.findall(text, summary.end())[:_MAX_HOOKS]:
            if not _OUR_OWN_HOOK.match(name):
                yield _run_of_hook("lefthook", name, sign)
    if any(recognise_check(command.split(), "/") for command in _LINT_STAGED_LINE.findall(text)[:_MAX_HOOKS]):
        # It gives a command only the staged files, so that even a test runner proves little.
        yield SeenRun(runner="lint-staged", kind="lint", verdict="pass", reading=OutputReading(says="good"))


def _run_of_hook(manager: str, name: str, sign: str) -> SeenRun:
    verdict: Literal["pass", "fail"] = "fail"
    reading = OutputReading(says="bad")
    if sign in _SIGNS_OF_SUCCESS:
        verdict = "pass"
        reading = OutputReading(says="good")

    words = re.findall(r"[a-z0-9]+", name.lower())
    if words and (check := recognise_check(words, "/")):
        return SeenRun(runner=check.runner, kind=check.kind, verdict=verdict, reading=reading)
    for kind, pattern in _NAMES_BY_KIND.items():
        if re.fullmatch(pattern, " ".join(words)):
            return SeenRun(runner=manager, kind=kind, verdict=verdict, reading=reading)
    return SeenRun(runner=manager, kind="lint", verdict=verdict, reading=reading)
