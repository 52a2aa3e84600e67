"""JavaScript and TypeScript, on Node.js and Bun: their test runners and their source files."""

import re

from supervisor.runners.targets import first_file_only
from supervisor.runners.vocabulary import (
    Ecosystem,
    Executor,
    Interpreter,
    OutputFormat,
    Runner,
)

MANIFESTS = ("package.json",)

# `Tests:       1 failed, 2 passed, 3 total`. A failure is `  ● cart sums`.
_JEST_OUTPUT = OutputFormat(
    success=r"Tests: +(?:\d+ (?:skipped|todo), )*\d+ passed",
    failure=r"Tests: +\d+ failed",
    nothing_ran=r"No tests found|Tests: +(?:\d+ (?:skipped|todo), )*\d+ total",
    failed_item=r" +● (?!Console|Validation|Deprecation| ?\(SSG\))(.+)|FAIL +(?:\S+ )?\S+\.[cm]?[jt]sx?\b",
    file_heading=r"FAIL +(?:\S+ )?(\S+\.[cm]?[jt]sx?)\b",
    fatal=r"Test Suites: +\d+ failed|Jest: .*coverage threshold",
    sample_failure="Test Suites: 1 failed, 1 total",
)

# `      Tests  1 failed | 2 passed (3)`. A failure is ` FAIL  cart.test.ts > sums`.
_VITEST_OUTPUT = OutputFormat(
    success=r" +Tests +\d+ passed",
    failure=r" +Tests +\d+ failed",
    nothing_ran=r"No test files found| +Tests +(?:no tests|\d+ (?:skipped|todo) )",
    failed_item=r" +FAIL +(\S.*)",
    fatal=r" *Test Files +\d+ failed| +Errors +\d+ errors?$",
    sample_failure=" Test Files  1 failed (1)",
)

# `  2 passing (5ms)` and `  1 failing`. A failure is `  1) cart sums:`.
_MOCHA_OUTPUT = OutputFormat(
    success=r" +[1-9]\d* passing \(",
    failure=r" +[1-9]\d* failing$",
    nothing_ran=r" +0 passing \(|Error: No test files found",
    failed_item=r" {2,}\d+\) (\S.*?):?$",
    count_lines=r" +\d+ pending$",
    passed_count=r"(\d+) passing",
    failed_count=r"(\d+) failing",
    sample_failure="  1 failing",
)

# `# pass 2` and `# fail 1`, with another sign in front on a terminal. A failure is `not ok 1 - sums`.
_TAP_COUNT = r"[#ℹ] "  # noqa: RUF001
_NODE_OUTPUT = OutputFormat(
    success=rf"{_TAP_COUNT}fail 0$",
    failure=rf"{_TAP_COUNT}(?:fail|cancelled) [1-9]",
    nothing_ran=rf"{_TAP_COUNT}pass 0\n{_TAP_COUNT}fail 0$|Could not find '",
    failed_item=r"(?=(?: *not ok .*\n(?:.*\n){1,4}? +location: '(\S+?):\d)?) *not ok \d+ - (?!.*# TODO)(.+)"
    r"|(?:test at (\S+?):\d+:\d+\n)? *✖ (?!failing tests)(.+?) \([\d.]+ms\)|✖ failing tests",
    count_lines=rf"{_TAP_COUNT}(?:pass|skipped) \d+$",
    passed_count=r"pass (\d+)",
    failed_count=r"fail (\d+)",
    skipped_count=r"skipped (\d+)",
    one_summary=True,
)

# ` 2 pass` and ` 1 fail`. A failure is `(fail) cart > sums [0.12ms]`.
_BUN_OUTPUT = OutputFormat(
    success=r" *0 fail$",
    failure=r" *[1-9]\d* fail$",
    nothing_ran=r" *0 pass\n(?: *\d+ (?:skip|todo|filtered out)\n)* *0 fail$|No tests found|error: 0 test files"
    r"|The following filters did not match|error: regex .* matched 0 tests",
    failed_item=r"(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?$|(\S+\.[cm]?[jt]sx?):\n+# Unhandled error",
    file_heading=r"(\S+\.[cm]?[jt]sx?):$|\d+ tests? failed:$",  # The second starts a list of all files' failures.
    fatal=r" *[1-9]\d* errors?$",
    count_lines=r" *\d+ (?:pass|skip)$",
    passed_count=r"(\d+) pass",
    failed_count=r"(\d+) fail",
    skipped_count=r"(\d+) skip",
    one_summary=True,
)

# `  1 failed`, a line for each failure with its browser, file and title, and then `  2 passed (1.2s)`.
_PLAYWRIGHT_OUTPUT = OutputFormat(
    success=r" +\d+ passed \([\d.]+m?[sm]?\)$",
    failure=r" +\d+ (?:failed|interrupted)$",
    nothing_ran=r"Error: No tests found| +\d+ skipped$",
    failed_item=r" {4}((?:\[[\w -]+\] › )?\S+:\d+:\d+ › .+?)[ ─]*$",  # noqa: RUF001
    count_lines=r" +\d+ skipped$",
    tail_lines_needed=3,
    sample_failure="  1 failed",
)

_RUNNERS = (
    Runner(
        name="jest",
        kind="test",
        commands=("jest", "react-scripts test"),
        output=_JEST_OUTPUT,
        manifests=MANIFESTS,
        valued_options="--maxWorkers -w --reporters --testTimeout --env",
        filter_options="-t --testNamePattern --testPathPattern --testPathPatterns --selectProjects -c --config --shard",
        filter_flags="-o --onlyChanged --onlyFailures",
        idle_words="--listTests --showConfig --clearCache",
        reporter_options="--reporters --json",
        rank_in_tasks={"test": 20},
    ),
    Runner(
        name="vitest",
        kind="test",
        commands=("vitest run", "vitest", "vp test run", "vp test"),
        output=_VITEST_OUTPUT,
        manifests=MANIFESTS,
        valued_options="--reporter --pool --environment --testTimeout --maxWorkers --bail --retry",
        filter_options="-t --testNamePattern --project -c --config --dir --exclude --shard",
        filter_flags="--changed",
        idle_words="list watch init -v",
        reporter_options="--reporter",
        rank_in_tasks={"test": 20},
    ),
    Runner(
        name="mocha",
        kind="test",
        commands=("mocha", "_mocha"),
        output=_MOCHA_OUTPUT,
        manifests=MANIFESTS,
        valued_options="-R --reporter -r --require -t --timeout --config",
        filter_options="-g --grep -f --fgrep",
        reporter_options="-R --reporter",
        rank_in_tasks={"test": 20},
    ),
    Runner(
        name="node:test",
        kind="test",
        commands=("node --test", "tsx --test"),
        output=_NODE_OUTPUT,
        manifests=MANIFESTS,
        valued_options="--test-reporter --import -r",
        filter_options="--test-name-pattern",
        reporter_options="--test-reporter",
        rank_in_tasks={"test": 20},
    ),
    Runner(
        name="bun",
        kind="test",
        commands=("bun test",),
        output=_BUN_OUTPUT,
        manifests=MANIFESTS,
        valued_options="--timeout --preload --reporter",
        filter_options="-t --test-name-pattern",
        reporter_options="--reporter",
        rank_in_tasks={"test": 20},
    ),
    Runner(
        name="playwright",
        kind="test",
        commands=("playwright test",),
        output=_PLAYWRIGHT_OUTPUT,
        manifests=MANIFESTS,
        valued_options="--reporter --workers -j --timeout --retries -c --config",
        filter_options="-g --grep --grep-invert --project --shard",
        filter_flags="--last-failed",
        idle_words="--list --ui",
        reporter_options="--reporter",
        is_end_to_end=True,
        rank_in_tasks={"test": 20},
    ),
    Runner(
        name="cypress",
        kind="test",
        commands=("cypress run",),
        manifests=MANIFESTS,
        valued_options="-b --browser -c --config -e --env",
        filter_options="-s --spec",
        is_end_to_end=True,
    ),
    # It shares its name with Python's `compile`, and so has that row's output format.
    Runner(name="compile", kind="build", commands=("node --check", "node -c"), find_targets=first_file_only),
)

# `require("./cart")`, `import("./cart.js")` or `from "../cart.ts"`. The group is the path less its extension.
_IMPORT = r"""(?:\brequire\(|\bimport[( ]|\bfrom) ?["'`](\.{0,2}/[^"'`\s]{0,300}?)(?:\.[cm]?[jt]sx?)?["'`]"""


def _imported_paths(program: str) -> list[str]:
    return re.findall(_IMPORT, program)


ECOSYSTEM = Ecosystem(
    runners=_RUNNERS,
    interpreters=(
        Interpreter(program="node", same_as_direct_call=True),
        Interpreter(program="bun"),
        Interpreter(program="tsx"),
        Interpreter(program="ts-node"),
    ),
    executors=tuple(
        Executor(
            command=command,
            valued_options="-r --require --import --loader --env-file --tsconfig -P --project --preload",
            inline_options="-e --eval -p --print",
            find_imports=_imported_paths,
        )
        for command in ("node", "tsx", "ts-node", "vite-node", "bun run", "bun")
    ),
    aliases={"nodejs": "node"},
    misdirected=r"CACError: |● Unrecognized CLI|Error: Could not find a config file",
    # Node.js ends the report of an uncaught error with its version, and Bun too. A stack has `    at f (a.js:1:2)`.
    crash=r"(?:Uncaught )?\w*Error(?: \[\w+\])?: |Node\.js v\d|Bun v\d.*\)$|error: Uncaught| +at .*:\d+:\d+\)?$",
    generated_folders="node_modules",
    language="javascript",
    also_compiles="c",
    extensions=".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro",
    test_definition=r"""\b(?:it|test)(?:\.(?:skip|only|todo))?[( ]\s?["'`]""",  # `it("sums"`, `test.skip('sums'`
    skip_marker=r"\b(?:it|test|describe)\.(?:skip|todo|only)\(|\bx(?:it|describe)\b",
    suppression=r"@ts-(?:ignore|nocheck|expect-error)|eslint-disable|biome-ignore",
)
