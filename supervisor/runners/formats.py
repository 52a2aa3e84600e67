"""What each runner prints, one row a runner. Patterns match from the start of a line."""

import re
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Format:
    good: str = ""  # A summary of success.
    bad: str = ""  # A summary of failure. It is tried first.
    empty: str = ""  # No test ran, or the runner was called wrongly.
    failing: str = ""  # One failure, its name in the first group that matches. Evidence where no summary is seen.
    alarm: str = ""  # Proof of failure, whatever a summary says.
    tally: str = ""  # Further lines with counts.
    passed: str = r"(\d+) passed"
    failed: str = r"(\d+) (?:failed|errors?)\b"
    skipped: str = r"(\d+) (?:skipped|ignored|pending)"
    total: str = ""  # Where it counts all tests, not the passed ones.
    cached: str = ""
    once: bool = False  # One summary a run, which says it all.
    quiet: bool = False  # It prints nothing when all is well.
    last_lines: int = 1  # How much of its end it takes to see a failure.
    sign: str = ""  # A line of every failed run. A search that would keep it does not hide a failure.


@lru_cache(maxsize=512)
def at_line_start(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"^(?:{pattern or '(?!)'}).*", re.MULTILINE)


_PYTEST_END = r" in \d[\d.]*(?:s| seconds)\b"
_PYTEST_COUNTS = r"=* ?(?:\d+ [a-z ]{4,20}, )*"
_COMPILER_ERROR = r"(?:vet: )?(\S+\.go):\d+:\d+: "
_RUST_ERROR = r"error(?:\[E\d+\])?: (?:could not compile|aborting due to)|error\[E\d+\]"
_TAP_COUNT = r"[#ℹ] "  # noqa: RUF001
_GO_TIME = r"(?:\d+\.\d+s|\(cached\))"

FORMATS: dict[str, Format] = {
    "pytest": Format(
        good=rf"{_PYTEST_COUNTS}\d+ x?passed(?:, \d+ [a-z ]{{4,20}})*{_PYTEST_END}",
        bad=rf"{_PYTEST_COUNTS}\d+ (?:failed|errors?)(?:, \d+ [a-z ]{{4,20}})*{_PYTEST_END}",
        empty=rf"=* ?(?:no tests ran|(?:\d+ (?:deselected|skipped|warnings?)(?:, )?)+){_PYTEST_END}"
        r"|ERROR: (?:usage: |file or directory not found|not found: )|\S+: error: unrecognized arguments",
        failing=r"(?:FAILED|ERROR) (\S+\.py\S*)|(\S+\.py::\S+) (?:FAILED|ERROR)\b|=+ (?:FAILURES|ERRORS) =+$"
        r"|(?:\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]|ImportError while loading conftest",
        alarm=r"(?:FAIL Required test coverage|ERROR: Coverage failure)",
        once=True,
    ),
    "unittest": Format(
        good=r"OK(?: \([a-z =,\d]+\))?$",
        bad=r"FAILED \((?:failures|errors|unexpected successes)=",
        empty=r"NO TESTS RAN|Ran 0 tests in .*\n+OK",
        failing=r"(?:FAIL|ERROR): (\w+ \([\w.]+\))",
        tally=r"Ran \d+ tests? in ",
        total=r"Ran (\d+) ",
        failed=r"(?:failures|errors)=(\d+)",
        skipped=r"skipped=(\d+)",
        once=True,
    ),
    "tox": Format(
        good=r" *congratulations :\)|nox > Session \S+ was successful",
        bad=r" *evaluation failed :\(|ERROR: +\S+: commands failed|nox > Session \S+ failed",
        failing=r"FAILED (\S+\.py\S*)| +\S+: FAIL code",
        tally=rf"{_PYTEST_COUNTS}\d+ [a-z ]{{4,20}}{_PYTEST_END}",
        once=True,
    ),
    "jest": Format(
        good=r"Tests: +(?:\d+ (?:skipped|todo), )*\d+ passed",
        bad=r"Tests: +\d+ failed",
        empty=r"No tests found|Tests: +(?:\d+ (?:skipped|todo), )*\d+ total",
        failing=r" +● (?!Console|Validation|Deprecation)(.+)|FAIL +\S+\.[cm]?[jt]sx?\b",
        alarm=r"Test Suites: +\d+ failed|Jest: .*coverage threshold",
        sign="Test Suites: 1 failed, 1 total",
    ),
    "vitest": Format(
        good=r" +Tests +\d+ passed",
        bad=r" +Tests +\d+ failed",
        empty=r"No test files found| +Tests +(?:no tests|\d+ skipped \()",
        failing=r" +FAIL +(\S.*)",
        alarm=r" *Test Files +\d+ failed| +Errors +\d+ errors?$",
        sign=" Test Files  1 failed (1)",
    ),
    "mocha": Format(
        good=r" +[1-9]\d* passing \(",
        bad=r" +[1-9]\d* failing$",
        empty=r" +0 passing \(|Error: No test files found",
        failing=r" {2,}\d+\) (\S.*?):?$",
        tally=r" +\d+ pending$",
        passed=r"(\d+) passing",
        failed=r"(\d+) failing",
        sign="  1 failing",
    ),
    "node:test": Format(
        good=rf"{_TAP_COUNT}fail 0$",
        bad=rf"{_TAP_COUNT}(?:fail|cancelled) [1-9]",
        empty=rf"{_TAP_COUNT}pass 0\n{_TAP_COUNT}fail 0$|Could not find '",
        failing=r" *not ok \d+ - (.+)| *✖ (?!failing tests)(.+?) \([\d.]+ms\)|✖ failing tests",
        tally=rf"{_TAP_COUNT}(?:pass|skipped) \d+$",
        passed=r"pass (\d+)",
        failed=r"fail (\d+)",
        skipped=r"skipped (\d+)",
        once=True,
    ),
    "bun": Format(
        good=r" *0 fail$",
        bad=r" *[1-9]\d* fail$",
        empty=r" *0 pass\n(?: *\d+ (?:skip|todo|filtered out)\n)* *0 fail$|No tests found|error: 0 test files"
        r"|The following filters did not match|error: regex .* matched 0 tests",
        failing=r"(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?$",
        alarm=r" *[1-9]\d* errors?$",
        tally=r" *\d+ (?:pass|skip)$",
        passed=r"(\d+) pass",
        failed=r"(\d+) fail",
        skipped=r"(\d+) skip",
        once=True,
    ),
    "deno": Format(good=r"ok \| [1-9]\d* passed", bad=r"FAILED \| \d+ passed", empty=r"error: No test mod", once=True),
    "playwright": Format(
        good=r" +\d+ passed \([\d.]+m?[sm]?\)$",
        bad=r" +\d+ (?:failed|interrupted)$",
        empty=r"Error: No tests found",
        failing=r" {4}((?:\[[\w -]+\] › )?\S+:\d+:\d+ › .+?)[ ─]*$",  # noqa: RUF001
        tally=r" +\d+ skipped$",
        last_lines=3,
        sign="  1 failed",
    ),
    "go": Format(
        good=rf"ok +\t?\S+\s+{_GO_TIME}(?!.*\[no tests to run\])|DONE [1-9]\d* tests(?:, \d+ skipped)? in",
        bad=r"FAIL(?:$|\s+\S+\s+(?:\d+\.\d+s|\[(?:build|setup) failed\]))|DONE \d+ tests.*(?:failure|error)",
        empty=r"ok\s.*\[no tests to run\]|\?\s+\S+\s+\[no test files\]|go: (?:cannot find main|warning: .* no packages)"
        r"|no Go files in |pattern \S+: directory prefix|flag provided but not defined",
        failing=r" *--- FAIL: (\S+)|FAIL\s+(\S+) \[build failed\]|panic: |# \S+ \[\S+\.test\]$",
        cached=r"\(cached\)",
        sign="FAIL\texample.com/x\t0.1s",
    ),
    "cargo": Format(
        good=r"test result: ok\. [1-9]",
        bad=r"test result: FAILED\.",
        empty=r"test result: ok\. 0 passed|error: (?:could not find `Cargo.toml`|unexpected argument)",
        failing=r"test (\S+) \.\.\. FAILED|---- (\S+) stdout ----",
        alarm=rf"{_RUST_ERROR}|error: (?:test|doctest) failed|error: \d+ targets? failed",
        sign="test result: FAILED. 0 passed; 1 failed; 0 ignored",
    ),
    "nextest": Format(
        good=r" *Summary \[.*\] [1-9]\d* tests? run: ",
        bad=r" *Summary \[.*\] .* (?:failed|timed out)",
        empty=r" *Summary \[.*\] 0 tests run|error: no tests to run",
        failing=r" +FAIL \[.*?\] +(?:\(.*?\) )?(.+)",
        alarm=rf"{_RUST_ERROR}|error: test run failed",
        once=True,
    ),
    "maven": Format(
        good=r"\[INFO\] BUILD SUCCESS",
        bad=r"\[INFO\] BUILD FAILURE",
        empty=r"\[INFO\] (?:No tests to run|Tests are skipped)\.\n(?:(?!.*Tests run: [1-9]).*\n){0,12}?.*BUILD SUCCESS",
        failing=r"\[ERROR\] {3}(\w+[.>]\w+)",
        alarm=r"\[ERROR\] (?:Failed to execute goal|\[Help 1\]|Tests run: |To see the full stack|Re-run Maven)",
        tally=r"\[\w+\] Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$",
        total=r"Tests run: (\d+)",
        failed=r"(?:Failures|Errors): (\d+)",
        skipped=r"Skipped: (\d+)",
        once=True,
    ),
    "gradle": Format(
        good=r"BUILD SUCCESSFUL",
        bad=r"BUILD FAILED",
        empty=r"> Task :test NO-SOURCE\n(?:.*\n){0,12}?BUILD SUCCESSFUL",
        failing=r"(\S+ > .+) FAILED$|FAILURE: Build failed|> Task \S+ FAILED",
        tally=r"\d+ tests? completed",
        total=r"(\d+) tests? completed",
        cached=r"(?m)^\d+ actionable tasks?: \d+ (?:up-to-date|from cache)",
        once=True,
    ),
    "dotnet": Format(
        good=r"Passed! +- Failed: +0, Passed: +[1-9]|Test summary: total: [1-9]\d*, failed: 0|Test Run Successful",
        bad=r"Failed! +- Failed:|Test summary: total: \d+, failed: [1-9]|Test Run Failed",
        empty=r"No test (?:is available|matches the given)|MSBUILD : error MSB100",
        failing=r" +Failed (\S+) \[",
        alarm=r"Build FAILED|\S.*\): error [A-Z]+\d+",
        passed=r"(?:Passed|succeeded): +(\d+)",
        failed=r"[Ff]ailed: +(\d+)",
        skipped=r"[Ss]kipped: +(\d+)",
        sign="Failed!  - Failed:     1, Passed:     0",
    ),
    "rspec": Format(
        good=r"[1-9]\d* examples?, 0 failures(?:, \d+ pending)?$",
        bad=r"\d+ examples?, (?:[1-9]\d* failures?|.* occurred outside)",
        empty=r"0 examples, 0 failures$",
        failing=r"rspec \S+ # (.+)",
        total=r"(\d+) examples?",
        failed=r"(\d+) failures?",
        once=True,
    ),
    "minitest": Format(
        good=r"[1-9]\d* runs, \d+ assertions, 0 failures, 0 errors",
        bad=r"\d+ runs, \d+ assertions, (?:[1-9]|0 failures, [1-9])",
        empty=r"0 runs, 0 assertions",
        total=r"(\d+) runs",
        failed=r"(\d+) (?:failures|errors)",
        skipped=r"(\d+) skips",
        once=True,
    ),
    "phpunit": Format(
        good=r"OK \([1-9]\d* tests?, |OK, but ",
        bad=r"(?:FAILURES|ERRORS)!$",
        empty=r"No tests executed!",
        failing=r"\d+\) (\S+::\w+)|Tests: \d+, Assertions: \d+.*(?:Failures|Errors): ",
        tally=r"Tests: \d+, Assertions",
        total=r"(?:OK \(|Tests: )(\d+)",
        failed=r"(?:Failures|Errors): (\d+)",
        skipped=r"Skipped: (\d+)",
        once=True,
    ),
    "ctest": Format(
        good=r"100% tests passed(?:, 0 tests failed)? out of",
        bad=r"\d+% tests passed, [1-9]\d* tests? failed",
        empty=r"No tests were found!!!|No test configuration file found",
        failing=r"[ \t]+\d+ - (\S+) \((?:Failed|SEGFAULT|Timeout|Subprocess aborted)|The following tests FAILED",
        total=r"out of (\d+)",
        failed=r"(\d+) tests? failed",
        once=True,
    ),
    "julia": Format(
        good=r" *Testing \S+ tests passed",
        bad=r"ERROR: (?:LoadError: )?Some tests did not pass",
        alarm=r"ERROR: Package \S+ errored during testing",
        failing=r"(.+): (?:Test Failed|Error During Test) at | *\[\d+\] _start\(\)$",
        failed=r"(\d+) (?:failed|errored)",
        once=True,
    ),
    "mix": Format(
        good=r"(?:\d+ \w+, )*[1-9]\d* tests?, 0 failures",
        bad=r"(?:\d+ \w+, )*\d+ tests?, [1-9]\d* failures?",
        total=r"(\d+) tests?",
        failed=r"(\d+) failures?",
        once=True,
    ),
    "tsc": Format(
        bad=r"Found [1-9]\d* errors?\b",
        failing=r"(\S+?)(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d+|error TS\d+",
        quiet=True,
        sign="a.ts(1,1): error TS2322: Type",
    ),
    "mypy": Format(
        good=r"Success: no issues found",
        bad=r"Found \d+ errors? in \d+ files?",
        empty=r"usage: mypy|mypy: (?:error|can't read file)",
        failing=r"(\S+\.pyi?):\d+(?::\d+)?: error: ",
        once=True,
    ),
    "pyright": Format(
        good=r"0 errors, \d+ warnings?, ",
        bad=r"[1-9]\d* errors?, \d+ warnings?, ",
        failing=r" +(\S+):\d+:\d+ - error: ",
        once=True,
    ),
    "ty": Format(good=r"All checks passed!", failing=r"error\[[\w-]+\]"),
    "ruff": Format(
        good=r"All checks passed!|Found \d+ errors? \(\d+ fixed, 0 remaining\)",
        bad=r"Found \d+ errors?(?:\.$| \(\d+ fixed, [1-9])",
        empty=r"warning: No Python files found.*\n+All checks passed|error: unexpected argument",
        failing=r"(\S+\.pyi?):\d+:\d+: [A-Z]+\d+ | +--> (\S+\.pyi?):\d+:\d+|\[\*\] \d+ fixable",
        once=True,
    ),
    "eslint": Format(
        good=r"✖ \d+ problems? \(0 errors|✔ No ESLint warnings",
        bad=r"✖ \d+ problems? \([1-9]",
        empty=r"Oops! Something went wrong",
        failing=r" +\d+:\d+ +error +| +[1-9]\d* errors? and \d+ warnings? potentially fixable",
        alarm=r"ESLint found too many warnings",
        last_lines=3,
        quiet=True,
        once=True,
    ),
    "biome": Format(
        good=r"Checked [1-9]\d* files? in ",
        bad=r"Found [1-9]\d* errors?\.",
        empty=r"Checked 0 files",
        alarm=r" +[×✖] Some (?:errors|warnings) were emitted",  # noqa: RUF001
        sign="Found 1 error.",
    ),
    "golangci-lint": Format(
        good=r"0 issues\.",
        bad=r"[1-9]\d* issues?:",
        failing=rf"{_COMPILER_ERROR}|\* [a-z0-9]+: \d+$",
        failed=r"(\d+) issues?:",
        quiet=True,
        once=True,
    ),
    **dict.fromkeys(
        ("go build", "go vet", "staticcheck"),
        Format(failing=rf"{_COMPILER_ERROR}|# [\w.-]+/\S+$|go: updates to go.mod needed", quiet=True),
    ),
    **dict.fromkeys(("clippy", "cargo build"), Format(good=r" +Finished .*target", alarm=_RUST_ERROR, once=True)),
    "dotnet build": Format(good=r"Build succeeded", bad=r"Build FAILED", once=True),
    "flake8": Format(failing=r"(\S+\.py):\d+:\d+: [A-Z]+\d+ ", quiet=True),
    "shellcheck": Format(failing=r"In (\S+) line \d+:", quiet=True),
    "supervisor lint": Format(good=r"No findings in \d", bad=r"[\d,]+ findings? in \d", once=True),
    "bash -n": Format(failing=r"(\S+): (?:line )?\d+: [Ss]yntax error", quiet=True),
    "compile": Format(failing=r"(?:Syntax|Indentation)Error: ", quiet=True),
    "ruff format": Format(good=r"\d+ files? already formatted", bad=r"\d+ files? would be reformatted", once=True),
    "prettier format": Format(good=r"All matched files use Prettier", bad=r"\[warn\] Code style issues", once=True),
    "turbo": Format(
        good=r" *Tasks: +([1-9]\d*) successful, \1 total",
        bad=r" *Tasks: +(\d+) successful, (?!\1 total)",
        empty=r" *Tasks: +0 successful, 0 total",
        alarm=r" *ERROR +run failed|Failed: +\S+#",
        cached=r">>> FULL TURBO",
        once=True,
    ),
}

# The runners that may hide behind a task of each kind, where its script is not known.
USUAL_RUNNERS = {
    "test": [
        "pytest",
        "unittest",
        "jest",
        "vitest",
        "mocha",
        "node:test",
        "bun",
        "playwright",
        "go",
        "cargo",
        "nextest",
        "rspec",
        "phpunit",
        "ctest",
    ],
    "types": ["tsc", "mypy", "pyright"],
    "lint": ["ruff", "eslint", "biome", "golangci-lint", "clippy", "mypy", "tsc"],
    "build": ["tsc", "go build", "cargo build"],
}

# What a launcher prints when its task fails. The first group that matches, if any, is the task's name.
TASK_FAILED = at_line_start(
    r"g?make(?:\[\d+\])?: \*\*\* \[.*\] Error \d+(?! \(ignored\))"
    r"|npm (?:ERR!|error) (?:Lifecycle script `(\S+)` failed|Test failed|code ELIFECYCLE)"
    r"|[^\w\n]*ELIFECYCLE\W+(?:Command|Test) failed|[^\w\n]*ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL"
    r"|error Command failed with exit code"
    r"|error: script \"(\S+)\" (?:exited with code|was terminated)|Exited with code [1-9]"
    r"|error: [Rr]ecipe `\S+` failed"
    r"|(?:mise )?ERROR task failed|task: Failed to run task|rake aborted!"
)
ANNOUNCE_FAILURE = frozenset(("make", "pnpm", "bun", "just", "mise", "task"))

NOT_RUN = at_line_start(
    r"(?:\S*sh|env|timeout|\(eval\)):(?: line)? ?(?:\d+:)? ?(?:\S+: (?:command )?not found|command not found: "
    r"|\S+: (?:No such file or directory|Permission denied)|failed to run command)"
    r"|\S*python[\d.]*: (?:No module named|can't open file)|error: Failed to spawn: "
    r"|g?make: \*\*\* No (?:rule to make target|targets specified)|npm (?:ERR!|error) (?:Missing script|code ENOENT)"
    r"|error: Script not found|[^\w\n]*ERR_PNPM_NO_SCRIPT|error: [Jj]ustfile does not contain"
    r"|mise ERROR no task "
)
# It started, but was called on the wrong thing.
MISDIRECTED = at_line_start(
    r"(?:\S+ )?E902 No such file|[^\w\n]*(?:ERROR\W+|Usage Error: )This project is configured to use"
    r"|named files must (?:be \.go files|all be in one directory)|stat \S+: directory not found"
    r"|go: cannot write multiple packages|error: unrecognized subcommand .*\n+Usage: "
)
NO_SUCH_FOLDER = at_line_start(r"\S*:? ?(?:line \d+: |\d+: )?cd:(?:\d+:)? .*(?:[Nn]o such file|can't cd)")
