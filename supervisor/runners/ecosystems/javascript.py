"""JavaScript and TypeScript, on Node.js and Bun: their runners, package managers and monorepo tools."""

import json
import re

from supervisor.runners.targets import first_file_only, whole_folder
from supervisor.runners.vocabulary import (
    Cache,
    Ecosystem,
    Executor,
    Formatter,
    Interpreter,
    Launcher,
    OutputFormat,
    Runner,
    SuggestionRule,
    TaskFile,
    Tool,
    Wrapper,
)

_MANIFESTS = ("package.json",)
_WEB_EXTENSIONS = ".css .scss .sass .less .html .htm .graphql"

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
    failed_item=r"(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?$",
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

# `a.ts(1,7): error TS2322: ...`, or on a terminal `a.ts:1:7 - error TS2322: ...`.
_TSC_OUTPUT = OutputFormat(
    failure=r"Found [1-9]\d* errors?\b",
    failed_item=r"(\S+?)(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d+|error TS\d+",
    silent_on_success=True,
    sample_failure="a.ts(1,1): error TS2322: Type",
)

# `  1:7  error  'x' is unused`, and then `✖ 1 problem (1 error, 0 warnings)`.
_ESLINT_OUTPUT = OutputFormat(
    success=r"✖ \d+ problems? \(0 errors|✔ No ESLint warnings",
    failure=r"✖ \d+ problems? \([1-9]",
    nothing_ran=r"Oops! Something went wrong",
    failed_item=r" +\d+:\d+ +error +|\d+:\d+ +Error: ",
    file_heading=r"(\.?/.*\.\w+)$",
    fatal=r"ESLint found too many warnings| +[1-9]\d* errors? and \d+ warnings? potentially fixable",
    tail_lines_needed=3,
    silent_on_success=True,
    one_summary=True,
)

# `Checked 3 files in 5ms.`, which a failed run follows with `Found 1 error.`
_BIOME_OUTPUT = OutputFormat(
    success=r"Checked [1-9]\d* files? in ",
    failure=r"Found [1-9]\d* errors?\.",
    nothing_ran=r"Checked 0 files",
    failed_item=r"(\S+?)(?::\d+:\d+)? [\w/]+ .*━\n\n? +[×✖] ",  # noqa: RUF001
    fatal=r" +[×✖] Some (?:errors|warnings) were emitted",  # noqa: RUF001
    sample_failure="Found 1 error.",
)

# ` Tasks:    2 successful, 3 total`. It passed where the two numbers are equal.
_TURBO_OUTPUT = OutputFormat(
    success=r" *Tasks: +([1-9]\d*) successful, \1 total",
    failure=r" *Tasks: +(\d+) successful, (?!\1 total)",
    nothing_ran=r" *Tasks: +0 successful, 0 total",
    fatal=r" *ERROR +run failed|Failed: +\S+#",
    cached=r">>> FULL TURBO",
    one_summary=True,
    sums_up_tasks=True,
)

# ` NX   Successfully ran target test for project cart`. Lerna prints the same under its own name.
_NX = r"[> ]*(?:NX|Lerna \(powered by Nx\)) +"
_NX_OUTPUT = OutputFormat(
    success=rf"{_NX}Successfully ran target",
    failure=rf"{_NX}(?:Running targets? .* failed|Ran targets? .* for )",
    nothing_ran=rf"{_NX}No tasks were run",
    one_summary=True,
    sums_up_tasks=True,
)

# `Found 0 warnings and 1 error.`
_OXLINT_OUTPUT = OutputFormat(
    success=r"Found \d+ warnings? and 0 errors",
    failure=r"Found \d+ warnings? and [1-9]",
    failed_item=r" +[x×] .*\n +(?:,-|╭─)\[(\S+?):\d",  # noqa: RUF001
    fatal=r"Exceeded maximum number of warnings",
    one_summary=True,
)

# The legend below the table of routes ends a good build. An error has its file on the line above it.
_NEXT_OUTPUT = OutputFormat(
    success=r"[○●ƒλ] +\((?:Static|SSG|Dynamic|Server)\) ",
    failure=r"Failed to compile\.|> Build (?:error occurred|failed because)|Error occurred prerendering page",
    failed_item=r"(\./\S+?)(?::\d+:\d+)?\n(?:Type error|Module not found|Error): ",
    one_summary=True,
)

_VITE_OUTPUT = OutputFormat(
    success=r"✓ built in \d",
    failure=r"error during build:|[x✗] Build failed in ",
    failed_item=r"file: (\S+?\.\w+)(?::\d+:\d+)?$",
)

_CACHES = (
    Cache(  # Turborepo
        replayed=r"cache hit(?: \(outputs already on disk\))?, (?:replaying|suppressing) (?:logs|output)",
        ran=r"cache (?:miss|bypass), |^ *Cached: +(\d+) cached, (?!\1 total)",
    ),
    Cache(  # Nx
        replayed=r"\[(?:(?:local|remote) cache\]|existing outputs match)|instead of running the command for ",
        ran=r"(?:nx run|^>) \S+:\S+(?: \(\d\w+\))? *$|running the command for (\d+) out of (?!\1 )",
    ),
    Cache(  # Vite+
        replayed=r"cache hit, replaying$|^v[pt] run: (?:cache hit|(\d+)/\1 cache hit)",
        ran=r"cache (?:miss|disabled)|^v[pt] run: (\d+)/(?!\1 )\d+ cache hit",
    ),
    Cache(replayed=r"Ran 0 scripts and skipped [1-9]", ran=r"Ran [1-9]\d* scripts? and skipped"),  # Wireit
)

_RUNNERS = (
    Runner(
        name="jest",
        kind="test",
        commands=("jest", "react-scripts test"),
        output=_JEST_OUTPUT,
        manifests=_MANIFESTS,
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
        manifests=_MANIFESTS,
        valued_options="--reporter --pool --environment --testTimeout --maxWorkers",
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
        manifests=_MANIFESTS,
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
        manifests=_MANIFESTS,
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
        manifests=_MANIFESTS,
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
        manifests=_MANIFESTS,
        valued_options="--reporter --workers -j --timeout --retries -c --config",
        filter_options="-g --grep --grep-invert --project --shard",
        filter_flags="--last-failed",
        idle_words="--list --ui",
        reporter_options="--reporter",
        is_end_to_end=True,
        rank_in_tasks={"test": 20},
    ),
    Runner(
        name="tsc",
        kind="types",
        commands=("tsc", "vue-tsc", "tsgo"),
        output=_TSC_OUTPUT,
        manifests=_MANIFESTS,
        valued_options="--target --module --outDir --lib",
        filter_options="-p --project",
        idle_words="-v -w",
        task_word="tsc",
        rank_in_tasks={"types": 10, "lint": 60, "build": 10},
    ),
    Runner(
        name="eslint",
        kind="lint",
        commands=("eslint", "next lint"),
        output=_ESLINT_OUTPUT,
        manifests=_MANIFESTS,
        valued_options="-c --config --ext -f --format --max-warnings",
        idle_words="-v",
        task_word="eslint",
        rank_in_tasks={"lint": 20},
    ),
    Runner(
        name="biome",
        kind="lint",
        commands=("biome check", "biome lint", "biome ci"),
        output=_BIOME_OUTPUT,
        manifests=_MANIFESTS,
        valued_options="--config-path --max-diagnostics --reporter",
        other_extensions=_WEB_EXTENSIONS,
        rank_in_tasks={"lint": 20},
    ),
    Runner(
        name="oxlint",
        kind="lint",
        commands=("oxlint", "vp lint"),
        output=_OXLINT_OUTPUT,
        valued_options="-c --config -D -A -W",
        rank_in_tasks={"lint": 20},
    ),
    Runner(
        name="cypress",
        kind="test",
        commands=("cypress run",),
        manifests=_MANIFESTS,
        valued_options="-b --browser -c --config -e --env",
        filter_options="-s --spec",
        is_end_to_end=True,
    ),
    Runner(
        name="next build",
        kind="build",
        commands=("next build",),
        output=_NEXT_OUTPUT,
        manifests=_MANIFESTS,
        rank_in_tasks={"build": 20},
    ),
    Runner(
        name="vite build",
        kind="build",
        commands=("vite build", "vp build"),
        output=_VITE_OUTPUT,
        find_targets=whole_folder,
        manifests=_MANIFESTS,
        valued_options="-c --config -m --mode --outDir --base --ssr",
        rank_in_tasks={"build": 20},
    ),
    Runner(name="stylelint", kind="lint", commands=("stylelint",), other_extensions=_WEB_EXTENSIONS),
    # It shares its name with Python's `compile`, and so has that row's output format.
    Runner(name="compile", kind="build", commands=("node --check", "node -c"), find_targets=first_file_only),
)

_FORMATTERS = (
    Formatter(
        command="prettier",
        write_options="--write -w",
        check_output=OutputFormat(
            success=r"All matched files use Prettier",
            failure=r"\[warn\] Code style issues",
            failed_item=r"\[warn\] (\S+)$",
            one_summary=True,
        ),
        task_word="prettier",
        other_extensions=_WEB_EXTENSIONS,
    ),
    Formatter(command="biome format", write_options="--write", other_extensions=_WEB_EXTENSIONS),
)


def _package_scripts(text: str) -> dict[str, str]:
    scripts = json.loads(text).get("scripts", {})
    return {name: body for name, body in scripts.items() if isinstance(body, str)}


def _plain_nx_arguments(args: list[str]) -> list[str]:
    """Turn `test cart`, `run cart:test` and `run-many -t test -p cart` into `test --projects=cart`."""
    # An option takes all the words up to the next one: `-t lint test -p cart,till`.
    values: dict[str, list[str]] = {"": []}
    option = ""
    for arg in args:
        value = arg
        if arg.startswith("-"):
            option, _, value = arg.partition("=")
        values.setdefault(option, []).extend(word for word in value.split(",") if word)

    verb, *operands = values[""] or [""]
    projects = values.get("-p", []) + values.get("--projects", []) + values.get("--project", [])
    if verb in ("run-many", "affected"):
        tasks = values.get("-t", []) + values.get("--target", []) + values.get("--targets", [])
    elif verb == "run" and operands:
        project, _, task = operands[0].partition(":")
        tasks = [task]
        projects.append(project)
    else:
        tasks = [verb]
        projects += operands[:1]

    plain = [*tasks, *(f"--projects={project}" for project in projects)]
    plain += [f"--exclude={project}" for project in values.get("--exclude", [])]
    if verb == "affected":
        plain.append("--affected")
    return plain


_PACKAGE_JSON = TaskFile(names=("package.json",), parse=_package_scripts)

_LAUNCHERS = (
    # npm comes first, since it is the one to suggest for a project with no lock file.
    Launcher(
        program="npm",
        task_file=_PACKAGE_JSON,
        manifests=_MANIFESTS,
        verbs="run run-script",
        tasks_without_verb="test t start",
        chdir_options="--prefix -C",
        filter_options="-w --workspace",
        valued_options="--loglevel",
        keeps_options=True,
        is_package_manager=True,
        suggested_without_verb="test",
        task_failed=r"npm (?:ERR!|error) (?:Lifecycle script `\S+` failed|Test failed|code ELIFECYCLE)",
    ),
    Launcher(
        program="pnpm",
        task_file=_PACKAGE_JSON,
        manifests=_MANIFESTS,
        lock_files=("pnpm-lock.yaml",),
        verbs="run",
        chdir_options="-C --dir",
        filter_options="--filter -F",
        valued_options="--reporter",
        is_package_manager=True,
        runs_programs=True,
        suggested_without_verb="test",
        task_failed=r"[^\w\n]*ELIFECYCLE\W+(?:Command|Test) failed|[^\w\n]*ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL",
        silencing_options="-s --silent --reporter=silent",
        always_announces_failure=True,
    ),
    Launcher(
        program="yarn",
        task_file=_PACKAGE_JSON,
        manifests=_MANIFESTS,
        lock_files=("yarn.lock",),
        verbs="run",
        workspace_verb="workspace",
        chdir_options="--cwd",
        is_package_manager=True,
        runs_programs=True,
        task_failed=r"error Command failed with exit code",
    ),
    Launcher(
        program="bun",
        task_file=_PACKAGE_JSON,
        manifests=_MANIFESTS,
        lock_files=("bun.lock", "bun.lockb"),
        verbs="run",
        tasks_without_verb="lint typecheck check verify",
        chdir_options="--cwd",
        filter_options="--filter -F",
        valued_options="--env-file",
        is_package_manager=True,
        runs_programs=True,
        task_failed=r"error: script \"\S+\" (?:exited with code|was terminated)|Exited with code [1-9]",
        silencing_options="--silent",
        always_announces_failure=True,
    ),
    Launcher(
        program="turbo",
        manifests=_MANIFESTS,
        verbs="run",
        runs_several=True,
        chdir_options="--cwd",
        filter_options="--filter -F",
        valued_options="--concurrency --output-logs",
        narrowing_options="--affected",
        idle_options="--dry",
        output=_TURBO_OUTPUT,
    ),
    Launcher(
        program="nx",
        runs_several=True,
        filter_options="--projects",
        narrowing_options="--affected --exclude",
        respell=_plain_nx_arguments,
        output=_NX_OUTPUT,
    ),
    Launcher(program="vp", manifests=_MANIFESTS, verbs="run", tasks_without_verb="", filter_options="--filter -F"),
    Launcher(
        program="lerna",
        manifests=_MANIFESTS,
        verbs="run",
        tasks_without_verb="",
        filter_options="--scope",
        narrowing_options="--since --ignore",
        valued_options="--concurrency --ignore",
    ),
)

_WRAPPERS = (
    Wrapper(command="npx", valued_options="-p --package", package_options="-w --workspace", chdir_options="--prefix"),
    Wrapper(
        command="npm exec", valued_options="-p --package", package_options="-w --workspace", chdir_options="--prefix"
    ),
    Wrapper(command="pnpm exec", package_options="--filter -F", chdir_options="-C --dir"),
    Wrapper(command="pnpm dlx", valued_options="--package"),
    Wrapper(command="pnpx"),
    Wrapper(command="yarn exec", chdir_options="--cwd"),
    Wrapper(command="yarn dlx", valued_options="-p"),
    Wrapper(command="bun x"),
    Wrapper(command="bunx"),
    Wrapper(command="c8", valued_options="-r --reporter"),
    Wrapper(command="nyc", valued_options="-r --reporter"),
    Wrapper(command="cross-env"),
)

# `require("./cart")`, `import("./cart.js")` or `from "../cart.ts"`. The group is the path less its extension.
_IMPORT = r"""(?:\brequire\(|\bimport[( ]|\bfrom) ?["'`](\.{0,2}/[^"'`\s]{0,300}?)(?:\.[cm]?[jt]sx?)?["'`]"""


def _imported_paths(program: str) -> list[str]:
    return re.findall(_IMPORT, program)


_LOOKING_VERBS = "ls list view info outdated why"

ECOSYSTEM = Ecosystem(
    runners=_RUNNERS,
    formatters=_FORMATTERS,
    launchers=_LAUNCHERS,
    wrappers=_WRAPPERS,
    caches=_CACHES,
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
    tools=(
        Tool(program="npm", looking_verbs=_LOOKING_VERBS),
        Tool(program="pnpm", looking_verbs=_LOOKING_VERBS),
        Tool(program="yarn", looking_verbs=_LOOKING_VERBS),
    ),
    aliases={"nodejs": "node"},
    not_found=r"npm (?:ERR!|error) (?:Missing script|code ENOENT)|error: Script not found|[^\w\n]*ERR_PNPM_NO_SCRIPT"
    r"|npm (?:ERR!|error) (?:could not determine executable|npx canceled)|.*Command \"\S+\" not found"
    r"|Usage Error: Couldn't find a script| *[x×] .*(?:Could not find task|Missing tasks in project)",  # noqa: RUF001
    misdirected=r"[^\w\n]*(?:ERROR\W+|Usage Error: )This project is configured to use"  # Another package manager.
    r"|error TS(?:502[35]|505[78]|5112|6053|18003): |tsc: The TypeScript Compiler| *This is not the tsc command"
    r"|No projects (?:matched|found)|None of the selected packages has|npm (?:ERR!|error) No workspaces found"
    r"|[^\w\n]*ERR_PNPM_NO_(?:IMPORTER|PKG)_MANIFEST|error Couldn't find a package.json|error: No packages matched"
    r"|Oops! Something went wrong|No files found to lint|\[error\] No files matching|CACError: |● Unrecognized CLI"
    r"|Error: Could not find a config file|.*Couldn't find any `pages` or `app`|.*Unable to acquire lock at "
    r"|.*Another next build process is already running| *NX +Cannot find (?:project|configuration)",
    # Node.js ends the report of an uncaught error with its version, and Bun too. A stack has `    at f (a.js:1:2)`.
    crash=r"(?:Uncaught )?\w*Error(?: \[\w+\])?: |Node\.js v\d|Bun v\d.*\)$|error: Uncaught| +at .*:\d+:\d+\)?$",
    suggestion_rules=(SuggestionRule(marker="tsconfig.json", command="npx tsc --noEmit", kind="types"),),
    generated_folders="node_modules",
    language="javascript",
    also_compiles="c",
    extensions=".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro",
    command_hints=("npm", "yarn", "bun"),
    test_definition=r"""\b(?:it|test)(?:\.(?:skip|only|todo))?[( ]\s?["'`]""",  # `it("sums"`, `test.skip('sums'`
    skip_marker=r"\b(?:it|test|describe)\.(?:skip|todo|only)\(|\bx(?:it|describe)\b",
    suppression=r"@ts-(?:ignore|nocheck|expect-error)|eslint-disable|biome-ignore",
)
