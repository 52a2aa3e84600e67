"""Finding out which runners ran from their output alone, as inside a task or a git hook."""

from collections.abc import Iterable

from supervisor.runners.outputs import OutputReading, SeenRun, find_summaries, read_output
from supervisor.runners.registry import KINDS_BY_STRENGTH, OUTPUT_FORMATS, RUNNERS, USUAL_RUNNERS

# The runners to look for where nothing hints at any. Of two that print alike, the one that proves less comes first.
ANY_USUAL_RUNNER = tuple(dict.fromkeys(runner for kind in KINDS_BY_STRENGTH for runner in USUAL_RUNNERS[kind]))


def runs_seen_in(text: str, runners: Iterable[str]) -> list[SeenRun]:
    """Those of `runners` whose summary or errors stand in `text`. Of two that print alike, the earlier counts."""
    seen: list[SeenRun] = []
    for runner in runners:
        output_format = OUTPUT_FORMATS.get(runner)
        if output_format is None or runner not in RUNNERS:
            continue
        if any(OUTPUT_FORMATS[run.runner] is output_format for run in seen):
            continue
        reading = read_output(output_format, text, single_run=False)
        kind = RUNNERS[runner].kind
        if reading.says == "good" and _shows_that_tests_ran(runner, reading):
            seen.append(SeenRun(runner=runner, kind=kind, verdict="pass", reading=reading))
        elif reading.says == "bad" and _failure_is_its_own(runner, reading, text, seen):
            seen = [run for run in seen if not _is_same_failure(run, reading)]
            seen.append(SeenRun(runner=runner, kind=kind, verdict="fail", reading=reading))
    return seen


def _shows_that_tests_ran(runner: str, reading: OutputReading) -> bool:
    """A bare `OK` may be anyone's. A test runner that counts its tests must have counted some."""
    if reading.only_skips:
        return False
    return RUNNERS[runner].kind != "test" or bool(reading.passed) or OUTPUT_FORMATS[runner].summary_per_package


def _failure_is_its_own(runner: str, reading: OutputReading, text: str, seen: list[SeenRun]) -> bool:
    """Lines about single failures look alike in many runners, so without a summary they count for the first only."""
    if any(summary.mark == "bad" for summary in find_summaries(OUTPUT_FORMATS[runner], text)):
        return bool(reading.failing or reading.failed) or RUNNERS[runner].kind != "test"
    return bool(reading.failing) and not any(run.verdict == "fail" for run in seen)


def _is_same_failure(run: SeenRun, reading: OutputReading) -> bool:
    """Whether an earlier runner was blamed for these very lines, with no summary of its own."""
    return run.verdict == "fail" and run.reading.failed is None and run.reading.failing == reading.failing != []
