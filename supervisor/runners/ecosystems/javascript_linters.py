"""JavaScript's type checker, linters, formatters and bundlers."""

from supervisor.runners.ecosystems.javascript import MANIFESTS
from supervisor.runners.targets import whole_folder
from supervisor.runners.vocabulary import (
    Ecosystem,
    Formatter,
    OutputFormat,
    Runner,
    SuggestionRule,
)

_WEB_EXTENSIONS = ".css .scss .sass .less .html .htm .graphql"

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

_RUNNERS = (
    Runner(
        name="tsc",
        kind="types",
        commands=("tsc", "vue-tsc", "tsgo"),
        output=_TSC_OUTPUT,
        manifests=MANIFESTS,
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
        manifests=MANIFESTS,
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
        manifests=MANIFESTS,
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
        name="next build",
        kind="build",
        commands=("next build",),
        output=_NEXT_OUTPUT,
        manifests=MANIFESTS,
        rank_in_tasks={"build": 20},
    ),
    Runner(
        name="vite build",
        kind="build",
        commands=("vite build", "vp build"),
        output=_VITE_OUTPUT,
        find_targets=whole_folder,
        manifests=MANIFESTS,
        valued_options="-c --config -m --mode --outDir --base --ssr",
        rank_in_tasks={"build": 20},
    ),
    Runner(name="stylelint", kind="lint", commands=("stylelint",), other_extensions=_WEB_EXTENSIONS),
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


ECOSYSTEM = Ecosystem(
    runners=_RUNNERS,
    formatters=_FORMATTERS,
    misdirected=r"error TS(?:502[35]|505[78]|5112|6053|18003): |tsc: The TypeScript Compiler"
    r"| *This is not the tsc command|Oops! Something went wrong|No files found to lint|\[error\] No files matching"
    r"|.*Couldn't find any `pages` or `app`|.*Unable to acquire lock at |.*Another next build process is already",
    suggestion_rules=(SuggestionRule(marker="tsconfig.json", command="npx tsc --noEmit", kind="types"),),
    language="javascript",
    also_compiles="c",
)
