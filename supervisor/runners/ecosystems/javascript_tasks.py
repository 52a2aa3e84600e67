"""JavaScript's package managers and monorepo tools, which run a project's scripts and may cache their results."""

import json

from supervisor.runners.ecosystems.javascript import MANIFESTS
from supervisor.runners.vocabulary import (
    Cache,
    Ecosystem,
    Launcher,
    OutputFormat,
    TaskFile,
    Tool,
    Wrapper,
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
        manifests=MANIFESTS,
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
        manifests=MANIFESTS,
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
        manifests=MANIFESTS,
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
        manifests=MANIFESTS,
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
        manifests=MANIFESTS,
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
    Launcher(program="vp", manifests=MANIFESTS, verbs="run", tasks_without_verb="", filter_options="--filter -F"),
    Launcher(
        program="lerna",
        manifests=MANIFESTS,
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

_LOOKING_VERBS = "ls list view info outdated why"

ECOSYSTEM = Ecosystem(
    launchers=_LAUNCHERS,
    wrappers=_WRAPPERS,
    caches=_CACHES,
    tools=(
        Tool(program="npm", looking_verbs=_LOOKING_VERBS),
        Tool(program="pnpm", looking_verbs=_LOOKING_VERBS),
        Tool(program="yarn", looking_verbs=_LOOKING_VERBS),
    ),
    not_found=r"npm (?:ERR!|error) (?:Missing script|code ENOENT)|error: Script not found|[^\w\n]*ERR_PNPM_NO_SCRIPT"
    r"|npm (?:ERR!|error) (?:could not determine executable|npx canceled)|.*Command \"\S+\" not found"
    r"|Usage Error: Couldn't find a script| *[x×] .*(?:Could not find task|Missing tasks in project)",  # noqa: RUF001
    misdirected=r"[^\w\n]*(?:ERROR\W+|Usage Error: )This project is configured to use"  # Another package manager.
    r"|No projects (?:matched|found)|None of the selected packages has|npm (?:ERR!|error) No workspaces found"
    r"|[^\w\n]*ERR_PNPM_NO_(?:IMPORTER|PKG)_MANIFEST|error Couldn't find a package.json|error: No packages matched"
    r"| *NX +Cannot find (?:project|configuration)",
    language="javascript",
    also_compiles="c",
)
