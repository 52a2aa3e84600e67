"""Rust, where cargo runs every check."""

from supervisor.runners.vocabulary import Ecosystem, Executor, Formatter, OutputFormat, Runner, SuggestionRule, Tool

_MANIFESTS = ("Cargo.toml",)
_VALUED_OPTIONS = "--features -F --target --profile -j --jobs --manifest-path --color --message-format -D -W -A"
_PACKAGE_OPTIONS = "-p --package"
_FILTER_OPTIONS = f"{_PACKAGE_OPTIONS} --test --bin --example --exclude --skip -E"

# `error[E0425]: cannot find value`, or `error: could not compile`.
_RUST_ERROR = r"error(?:\[E\d+\])?: (?:could not compile|aborting due to)|error\[E\d+\]"
# The place stands on the next line: ` --> src/cart.rs:3:9`.
_FILE_WITH_ERROR = r"error(?:\[E\d+\])?: .*\n +--> (\S+?):\d"
_BUILD_OUTPUT = OutputFormat(
    success=r" +Finished .*target", failed_item=_FILE_WITH_ERROR, fatal=_RUST_ERROR, one_summary=True
)
_FORMAT_OUTPUT = OutputFormat(failed_item=r"Diff in (\S+?)(?::\d+| at line \d+):", silent_on_success=True)

# `test result: ok. 2 passed; 0 failed` for each test binary. A failure is `test cart::sums ... FAILED`.
_TEST_OUTPUT = OutputFormat(
    success=r"test result: ok\. [1-9]",
    failure=r"test result: FAILED\.",
    nothing_ran=r"test result: ok\. 0 passed|error: (?:could not find `Cargo.toml`|unexpected argument)",
    failed_item=rf"test (\S+) \.\.\. FAILED|---- (\S+) stdout ----|{_FILE_WITH_ERROR}",
    fatal=rf"{_RUST_ERROR}|error: (?:test|doctest) failed|error: \d+ targets? failed",
    sample_failure="test result: FAILED. 0 passed; 1 failed; 0 ignored",
)

# `Summary [0.01s] 3 tests run: 2 passed, 1 failed`. A failure is `  FAIL [0.01s] shop cart::sums`.
_NEXTEST_OUTPUT = OutputFormat(
    success=r" *Summary \[.*\] [1-9]\d* tests? run: ",
    failure=r" *Summary \[.*\] .* (?:failed|timed out)",
    nothing_ran=r" *Summary \[.*\] 0 tests run|error: no tests to run",
    failed_item=rf" +FAIL \[.*?\] +(?:\(.*?\) )?(.+)|{_FILE_WITH_ERROR}",
    fatal=rf"{_RUST_ERROR}|error: test run failed",
    one_summary=True,
)

_RUNNERS = (
    Runner(
        name="cargo",
        kind="test",
        commands=("cargo test", "cargo t"),
        output=_TEST_OUTPUT,
        manifests=_MANIFESTS,
        valued_options=_VALUED_OPTIONS,
        filter_options=_FILTER_OPTIONS,
        package_options=_PACKAGE_OPTIONS,
        filter_flags="--lib --doc",
        tags_option="--features",
        idle_words="--no-run --list",
        operands_are_paths=False,
        toolchain_prefix="+",
        rank_in_tasks={"test": 40},
    ),
    Runner(
        name="nextest",
        kind="test",
        commands=("cargo nextest run",),
        output=_NEXTEST_OUTPUT,
        manifests=_MANIFESTS,
        valued_options=_VALUED_OPTIONS,
        filter_options=_FILTER_OPTIONS,
        package_options=_PACKAGE_OPTIONS,
        filter_flags="--lib",
        idle_words="--no-run",
        operands_are_paths=False,
        toolchain_prefix="+",
        rank_in_tasks={"test": 40},
    ),
    Runner(
        name="clippy",
        kind="lint",
        commands=("cargo clippy",),
        output=_BUILD_OUTPUT,
        manifests=_MANIFESTS,
        valued_options=_VALUED_OPTIONS,
        filter_options=_FILTER_OPTIONS,
        package_options=_PACKAGE_OPTIONS,
        operands_are_paths=False,
        toolchain_prefix="+",
        task_word="clippy",
        rank_in_tasks={"lint": 40},
    ),
    Runner(
        name="cargo build",
        kind="build",
        commands=("cargo build", "cargo check"),
        output=_BUILD_OUTPUT,
        manifests=_MANIFESTS,
        valued_options=_VALUED_OPTIONS,
        filter_options=_FILTER_OPTIONS,
        package_options=_PACKAGE_OPTIONS,
        operands_are_paths=False,
        toolchain_prefix="+",
        rank_in_tasks={"build": 40},
        is_compiler=True,
    ),
)

ECOSYSTEM = Ecosystem(
    runners=_RUNNERS,
    formatters=(
        Formatter(command="cargo fmt", check_output=_FORMAT_OUTPUT),
        Formatter(command="rustfmt", check_output=_FORMAT_OUTPUT),
    ),
    tools=(Tool(program="cargo", looking_verbs="tree metadata search"),),
    not_found=r"error: (?:no such (?:sub)?command: |'cargo-\w+' is not installed|toolchain '\S+' is not installed)",
    misdirected=r"error: (?:could not find `Cargo.toml`|unexpected argument|package ID specification|manifest path "
    r"|no (?:test|bin|example|library) targets? |none of the selected packages|the package .* does not contain)",
    suggestion_rules=(SuggestionRule(marker="Cargo.toml", command="cargo test", kind="test"),),
    generated_folders="target",
    extensions=".rs",
    test_definition=r"#\[(?:tokio::)?test\b",
    skip_marker=r"#\[ignore",
    suppression=r"#!?\[allow\(",
    inline_test_extensions=".rs",
    executors=(Executor(command="cargo run", runs_package=True, folder_options="--manifest-path"),),
    crash=rf"thread '.*' (?:\(\d+\) )?(?:panicked at|has overflowed)|{_RUST_ERROR}",
    language="rust",
    also_compiles="c",
)
