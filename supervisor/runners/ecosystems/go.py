"""Go, whose tools select packages and not files."""

from supervisor.runners.vocabulary import Ecosystem, Executor, Formatter, OutputFormat, Runner, SuggestionRule, Tool
from supervisor.text.operands import operand_path
from supervisor.text.options import Options

_MANIFESTS = ("go.mod",)
_VALUED_OPTIONS = (
    "-count -timeout -tags -p -parallel -coverprofile -coverpkg -covermode -cpu -o -ldflags -benchtime -C -mod"
)

# `ok  example.com/cart 0.1s` or `FAIL example.com/cart 0.1s` for each package. A failure is `--- FAIL: TestSum`.
# gotestsum ends with `DONE 3 tests, 1 failure in 0.1s`.
# With `-v`, a package that passed also prints `PASS`, which is all that a `grep PASS` leaves.
_COMPILER_ERROR = r"(?:vet: )?(\S+\.go):\d+:\d+: (?!warning: |note: )"
_GO_TIME = r"(?:\d+\.\d+s|\(cached\))"
_TEST_OUTPUT = OutputFormat(
    success=rf"ok +\t?\S+\s+{_GO_TIME}(?!.*\[no tests to run\])|DONE [1-9]\d* tests(?:, \d+ skipped)? in"
    r"|(?: *--- PASS: .*\n)PASS$(?!\n(?:coverage: .*\n)?ok)",
    failure=r"FAIL(?:$|\s+\S+\s+(?:\d+\.\d+s|\[(?:build|setup) failed\]))|DONE \d+ tests.*(?:failure|error)",
    nothing_ran=r"ok\s.*\[no tests to run\]|\?\s+\S+\s+\[no test files\]"
    r"|go: (?:cannot find main|warning: .* no packages)|no Go files in "
    r"|pattern \S+: directory prefix|flag provided but not defined",
    failed_item=rf" *--- FAIL: (\S+)|FAIL\s+(\S+) \[build failed\]|panic: |{_COMPILER_ERROR}",
    passed_item=r" *--- PASS: (\S+) \([\d.]+s\)$(?!\n +--- \w+: \1/)",  # A parent passes though all below it skip.
    skipped_item=r" *--- SKIP: ",
    count_lines=r"DONE \d+ tests",
    total_count=r"DONE (\d+) tests",
    failed_count=r"(\d+) (?:failure|error)",
    cached=r"\(cached\)",
    summary_per_package=True,
    sample_failure="FAIL\texample.com/x\t0.1s",
)

# `# example.com/cart`, and then `cart.go:3:9: undefined: sum`. The first line also stands above a mere warning.
_C_ERROR = r"# \S+\n(?:(?!\S+\.go:).*\n){0,20}?(\S+):\d+:\d+: (?:fatal )?error: "
_OTHER_ERROR = rf"{_C_ERROR}|\S*link: running \S+ failed|go: updates to go.mod needed"
_COMPILER_OUTPUT = OutputFormat(
    failed_item=rf"{_COMPILER_ERROR}|{_OTHER_ERROR}",
    chatter=r"# \S+(?: \[\S+\])?$|go: (?:downloading|finding) ",
    silent_on_success=True,
    sample_failure="cart.go:3:9: undefined: sum",
)
# A build leaves the tests out, so an error in one is another command's, as is a line with a linter's name behind it.
_BUILD_OUTPUT = _COMPILER_OUTPUT._replace(
    failed_item=rf"(?!\S+_test\.go:|.* \([a-z]+\)$){_COMPILER_ERROR}|{_OTHER_ERROR}"
)

# Lines like the compiler's, and then `2 issues:` and `* errcheck: 2`.
_GOLANGCI_OUTPUT = OutputFormat(
    success=r"0 issues\.",
    failure=r"[1-9]\d* issues?:",
    failed_item=rf"{_COMPILER_ERROR}|\* [a-z0-9]+: \d+$",
    failed_count=r"(\d+) issues?:",
    silent_on_success=True,
    one_summary=True,
)


def _package_targets(packages: list[str], options: Options, cwd: str) -> list[str]:
    """The targets for operands such as `./cart` and `./...`. With none, Go takes the package that it runs in."""
    cwd = operand_path(options.last("-C"), cwd) or cwd
    return [_package_target(package, cwd) for package in packages or ["."]]


def _package_target(package: str, cwd: str) -> str:
    path = operand_path(package.removesuffix("...") or ".", cwd) or cwd
    if package.endswith(("...", ".go")):
        return path
    return f"{path}/."  # This ending keeps the folders below a package out of the target.


def _is_package_name(failed_item: str) -> bool:
    """Whether a name is that of a package or a file, as `example.com/cart` is and `TestSum/empty` is not."""
    return "." in failed_item.partition("/")[0] or failed_item.endswith(".go")


_RUNNERS = (
    Runner(
        name="go test -c",
        kind="build",
        commands=("go test -c",),
        output=_COMPILER_OUTPUT,
        manifests=_MANIFESTS,
        valued_options=_VALUED_OPTIONS,
        tags_option="-tags",
        find_targets=_package_targets,
        is_compiler=True,
    ),
    Runner(
        name="go",
        kind="test",
        commands=("go test", "gotestsum"),
        output=_TEST_OUTPUT,
        manifests=_MANIFESTS,
        valued_options=_VALUED_OPTIONS,
        tags_option="-tags",
        filter_options="-run -skip -bench -fuzz",
        filter_flags="-short",
        idle_words="-list -n",
        tests_folder_is_whole=False,  # Most tests lie beside the code.
        find_targets=_package_targets,
        rank_in_tasks={"test": 30},
        whole_command="go test ./...",
        reporter_options="-json",
        skip_slow_flag="-short",
        is_package_name=_is_package_name,
    ),
    Runner(
        name="go vet",
        kind="lint",
        commands=("go vet",),
        output=_COMPILER_OUTPUT,
        manifests=_MANIFESTS,
        valued_options=_VALUED_OPTIONS,
        tags_option="-tags",
        find_targets=_package_targets,
        task_word="vet",
        whole_command="go vet ./...",
        is_compiler=True,
    ),
    Runner(
        name="go build",
        kind="build",
        commands=("go build",),
        output=_BUILD_OUTPUT,
        manifests=_MANIFESTS,
        valued_options=_VALUED_OPTIONS,
        tags_option="-tags",
        find_targets=_package_targets,
        rank_in_tasks={"build": 30},
        whole_command="go build ./...",
        is_compiler=True,
    ),
    Runner(
        name="golangci-lint",
        kind="lint",
        commands=("golangci-lint run",),
        output=_GOLANGCI_OUTPUT,
        manifests=_MANIFESTS,
        valued_options="--timeout -c --config --build-tags",
        filter_options="--enable-only",
        find_targets=_package_targets,
        rank_in_tasks={"lint": 30},
        whole_command="golangci-lint run ./...",
    ),
    Runner(
        name="staticcheck",
        kind="lint",
        commands=("staticcheck",),
        output=_COMPILER_OUTPUT,
        manifests=_MANIFESTS,
        find_targets=_package_targets,
        whole_command="staticcheck ./...",
    ),
)

ECOSYSTEM = Ecosystem(
    runners=_RUNNERS,
    formatters=(
        Formatter(command="go fmt"),
        Formatter(command="golangci-lint fmt"),
        Formatter(command="gofmt", write_options="-w"),
        Formatter(command="gofumpt", write_options="-w"),
        Formatter(command="goimports", write_options="-w"),
    ),
    tools=(
        Tool(program="go", looking_verbs="version env list doc"),
        Tool(program="gofmt", effect="looks", write_options="-w"),
    ),
    misdirected=r"named files must (?:be \.go files|all be in one directory)|stat \S+: directory not found"
    r"|go: (?:cannot write multiple packages|cannot find main module|go\.mod file not found|warning: .* no packages)"
    r"|main module \(\S+\) does not contain package|pattern \S+: (?:directory prefix|lstat )|no Go files in "
    r"|package \S+ is not in (?:std|GOROOT)|no required module provides package|flag provided but not defined"
    r"|go: (?:go\.mod requires go|build output )|go: .*already exists and is a directory"
    r"|Error: (?:parallel golangci-lint is running|can't load config)|level=error msg=\"Timeout exceeded",
    suggestion_rules=(
        SuggestionRule(marker="go.mod", needs="*_test.go", command="go test ./...", kind="test"),
        SuggestionRule(marker="go.mod", command="go build ./...", kind="build"),
    ),
    generated_folders="vendor",
    extensions=".go",
    test_definition=r"func Test\w*",
    skip_marker=r"t\.Skip(?:f|Now)?\(",
    suppression=r"// ?nolint",
    executors=(Executor(command="go run", valued_options=_VALUED_OPTIONS),),
    crash=r"panic: |fatal error: |exit status [1-9]|\S+\.go:\d+:\d+: (?!warning|note)",
    language="go",
    also_compiles="c",
)
