"""Dart and Flutter."""

from collections.abc import Iterator

from supervisor.runners.targets import whole_folder
from supervisor.runners.vocabulary import (
    Ecosystem,
    Executor,
    Formatter,
    OutputFormat,
    ProjectFolder,
    Runner,
    Suggestion,
    Wrapper,
)

_MANIFESTS = ("pubspec.yaml",)

# Each line starts with the time and the tests that passed, skipped and failed so far: `00:02 +5 ~1 -1: `.
_PROGRESS = r"\d\d:\d\d \+\d+(?: ~\d+)?(?: -\d+)?: "
_TEST_OUTPUT = OutputFormat(
    success=rf"{_PROGRESS}All (?:other )?tests passed!",
    failure=rf"{_PROGRESS}Some tests failed\.",
    nothing_ran=rf"(?:{_PROGRESS})?(?:All tests skipped|No tests (?:ran|were found|match))",
    failed_item=rf"{_PROGRESS}(?:loading )?(.+) \[E\]|(\S+\.dart):\d+:\d+: Error: ",
    passed_count=r" \+(\d+)",
    failed_count=r" -(\d+)",
    skipped_count=r" ~(\d+)",
    one_summary=True,
    sample_failure="00:02 +1 -1: Some tests failed.",
)

# `  error - lib/a.dart:1:9 - Text - code`, or from Flutter `  error • Text • lib/a.dart:1:9 • code`. The last line,
# `2 issues found.`, counts warnings and hints too, and so gives no verdict.
_ANALYZE_OUTPUT = OutputFormat(
    success=r"No issues found!",
    failed_item=r" *error [-•] (?:.*? • )?(\S+?):\d+:\d+ ",
    one_summary=True,
)

_BUILD_OUTPUT = OutputFormat(
    success=r"(?:✓ +)?Built \S*build/|Generated: /",
    failure=r"BUILD FAILED|Gradle task \w+ failed|Failed to build iOS app|Error: (?:Failed to compile|AOT compilation)",
    failed_item=r"(\S+\.dart):\d+:\d+: Error: ",
    one_summary=True,
)

# `Changed lib/a.dart`, and then `Formatted 2 files (1 changed) in 0.1 seconds.`
_FORMAT_OUTPUT = OutputFormat(
    success=r"Formatted [1-9]\d* files? \(0 changed\)",
    failure=r"Formatted \d+ files? \([1-9]",
    failed_item=r"Changed (\S+\.dart)$",
    one_summary=True,
)

_BUILD_TARGETS = ("apk", "appbundle", "ios", "ipa", "web", "macos", "linux", "windows", "bundle")


def _suggest(folder: ProjectFolder) -> Iterator[Suggestion]:
    if "pubspec.yaml" not in folder.entries:
        return
    program = "dart"
    if "sdk: flutter" in folder.text_of("pubspec.yaml"):
        program = "flutter"
    if folder.find_file("*_test.dart"):
        yield Suggestion(command=f"{program} test", kind="test")
    yield Suggestion(command=f"{program} analyze", kind="types")


ECOSYSTEM = Ecosystem(
    runners=(
        Runner(
            name="dart",
            kind="test",
            commands=("dart test", "flutter test", "dart run test"),
            output=_TEST_OUTPUT,
            manifests=_MANIFESTS,
            valued_options="-r --reporter -j --concurrency -p --platform -d --device-id --timeout --dart-define",
            filter_options="-n --name -N --plain-name -t --tags -x --exclude-tags",
            reporter_options="-r --reporter --machine",
            rank_in_tasks={"test": 80},
        ),
        Runner(
            name="dart analyze",
            kind="types",
            commands=("dart analyze", "flutter analyze"),
            output=_ANALYZE_OUTPUT,
            manifests=_MANIFESTS,
            valued_options="--format",
            rank_in_tasks={"types": 80, "lint": 80},
        ),
        Runner(
            name="dart build",
            kind="build",
            commands=(*(f"flutter build {target}" for target in _BUILD_TARGETS), "dart compile exe", "dart compile js"),
            output=_BUILD_OUTPUT,
            manifests=_MANIFESTS,
            find_targets=whole_folder,
            is_compiler=True,
        ),
    ),
    formatters=(Formatter(command="dart format", check_output=_FORMAT_OUTPUT),),
    wrappers=(Wrapper(command="fvm"),),
    executors=(Executor(command="dart run"), Executor(command="dart")),
    misdirected=r"(?:Error: )?No pubspec\.yaml file found|Could not find an option |Directory or file doesn't exist"
    r"|Test directory \S+ (?:not found|does not appear)|Failed to load \S+: Does not exist",
    suggest=_suggest,
    language="dart",
    also_compiles="c",
    extensions=".dart",
)
