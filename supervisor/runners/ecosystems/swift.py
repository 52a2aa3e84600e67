"""Swift, with its package manager and with Xcode. Both run XCTest and swift-testing, often in one go."""

import posixpath
import shlex
from collections.abc import Iterator

from supervisor.events import Check, CheckKind
from supervisor.runners.vocabulary import (
    Ecosystem,
    Executor,
    Formatter,
    OutputFormat,
    ProjectFolder,
    Runner,
    Suggestion,
    SuggestionRule,
    Wrapper,
)
from supervisor.text.operands import operand_path
from supervisor.text.options import Options, names, split_options

_MANIFESTS = ("Package.swift",)
_SIGN = r"[^\w\n]{0,8}"  # The indent or the symbol that a line may start with.

# `/app/Cart.swift:3:9: error: ...`. xcpretty and xcbeautify put a cross in front, in place of the word.
_COMPILER_ERROR = r"(/?[^\s:][^:\n]*\.\w+):\d+:\d+: (?:fatal )?error: |(?:❌|\[x\]) +(/[^:\n]+):\d+:"
# XCTest: `/app/CartTests.swift:9: error: -[ShopTests.CartTests testSum] : ...`, and on Linux with no brackets.
# swift-testing: `✘ Test sums() recorded an issue at CartTests.swift:9:5: ...`
_FAILED_TEST = (
    r"([^:\n]+\.\w+):\d+: error: (?:-\[)?([\w. ]*\w)\]? : |Test [Cc]ase '(?:-\[)?([^'\]\n]+)\]?' failed"
    rf"|{_SIGN}Test (?=.* recorded an issue .*?at (\S+\.swift):\d)(.+?) recorded an issue| +[✖✗] (\w+), "
)
# XCTest counts each suite by itself. Only the count below the outermost one is that of all tests.
_ALL_XCTESTS = r"Test Suite '(?:All|Selected) tests' \w+ .*\n\s*Executed "
_NO_FAILURE = r"[1-9]\d* tests?, with (?:\d+ tests? skipped and )?0 failures"
_SOME_FAILURES = r"\d+ tests?, with (?:\d+ tests? skipped and )?[1-9]\d* failure"
_ALL_SWIFT_TESTS = rf"{_SIGN}Test run with "
_TESTS = OutputFormat(
    failed_item=rf"{_FAILED_TEST}|{_COMPILER_ERROR}",
    total_count=r"(?:Executed|Test run with) (\d+) test",
    failed_count=r"(\d+) (?:failure|issue)",
    skipped_count=r"(\d+) tests? skipped",
)

_XCTEST_COUNT = rf"(?:{_ALL_XCTESTS}|(?<!\.\n){_SIGN}Executed )"  # Or one whose suite a filter has cut off.
_SWIFT_TEST_OUTPUT = _TESTS._replace(
    success=rf"{_XCTEST_COUNT}{_NO_FAILURE}|{_ALL_SWIFT_TESTS}[1-9].* passed after",
    failure=rf"{_XCTEST_COUNT}{_SOME_FAILURES}|{_ALL_SWIFT_TESTS}\d.* failed after",
    nothing_ran=rf"{_XCTEST_COUNT}0 tests|{_ALL_SWIFT_TESTS}0 tests"
    r"|warning: No matching test cases|error: no tests found",
    fatal=r"error: (?:fatalError|Exited with unexpected signal)|Note: Some test targets reported failures",
    sample_failure="Executed 2 tests, with 1 failure (0 unexpected) Test run with 2 tests failed",
)
_SWIFT_BUILD_OUTPUT = OutputFormat(
    success=r"(?:Build|Compiling|Build of \w+:? '.+') complete!",
    failed_item=rf"{_COMPILER_ERROR}|error: (?:fatalError|\S+ command failed)",
    one_summary=True,
)

# `** TEST FAILED **`, then the commands that failed, and `(2 failures)`.
# xcpretty ends with `▸ Test Succeeded`, or with the count of all tests, which it does not indent.
_XCODE_FAILED = rf"{_SIGN}\*\* (?:TEST|BUILD|ARCHIVE|ANALYZE)[A-Z ]* FAILED \*\*"
_XCODE_TROUBLE = r"Testing failed:|The following build commands failed:|\(\d+ failures?\)$"
_XCODE_CHATTER = r"\{ platform:|[\d-]+ [\d:.]+ xcodebuild\[|Testing started|Test (?:suite .* started|case .* passed) on"
_XCODE_TEST_OUTPUT = _TESTS._replace(
    success=rf"\*\* TEST (?:EXECUTE )?SUCCEEDED \*\*|{_SIGN}Test (?:[Ee]xecute )?Succeeded|Executed {_NO_FAILURE}",
    failure=_XCODE_FAILED,
    fatal=rf"{_SIGN}Executed {_SOME_FAILURES}",
    failed_item=rf"{_TESTS.failed_item}|{_XCODE_TROUBLE}",
    count_lines=rf"{_ALL_XCTESTS}|{_ALL_SWIFT_TESTS}|{_SIGN}Executed (?=.*\n{{1,3}}\*\* TEST)",
    chatter=_XCODE_CHATTER,
    silencing_option="-quiet",
    one_summary=True,
    sample_failure="** TEST FAILED **",
)
_XCODE_BUILD_OUTPUT = OutputFormat(
    success=rf"\*\* (?:(?:TEST )?BUILD|ARCHIVE|ANALYZE) SUCCEEDED \*\*|{_SIGN}(?:(?:Test )?Build|Archive) Succeeded",
    failure=_XCODE_FAILED,
    failed_item=rf"{_COMPILER_ERROR}|{_XCODE_TROUBLE}",
    chatter=_XCODE_CHATTER,
    silent_on_success=True,  # With `-quiet`, or behind a search for errors. Otherwise it is never silent.
    one_summary=True,
    sample_failure="** BUILD FAILED **\n/app/Cart.swift:3:9: error: cannot find",
)

# `Done linting! Found 2 violations, 0 serious in 3 files.` Only the serious ones are errors.
_SWIFTLINT_OUTPUT = OutputFormat(
    success=r"Done linting! Found \d+ violations?, 0 serious",
    failure=r"Done linting! Found \d+ violations?, [1-9]",
    failed_item=r"([^:\n]+\.swift):\d+(?::\d+)?: error: ",
    one_summary=True,
)

_XCODE_VALUED_OPTIONS = names(
    "-project -workspace -scheme -target -configuration -destination -sdk -arch -derivedDataPath -resultBundlePath "
    "-archivePath -testPlan -only-testing -skip-testing -xctestrun -xcconfig -jobs -enableCodeCoverage"
)
_XCODE_IDLE_OPTIONS = names(
    "-list -version -usage -license -showBuildSettings -showdestinations -showsdks -showTestPlans -runFirstLaunch "
    "-resolvePackageDependencies -exportArchive -exportLocalizations -importLocalizations -create-xcframework "
    "-downloadPlatform -downloadAllPlatforms -downloadComponent -checkFirstLaunchStatus -enumerate-tests -dry-run"
)
_XCODE_TEST_ACTIONS = names("test test-without-building")
_XCODE_BUILD_ACTIONS = names("build build-for-testing archive analyze")
_XCODE_FILTER_OPTIONS = ("-only-testing", "-skip-testing", "-testPlan")


def _read_xcode_arguments(args: list[str], cwd: str) -> Check | None:
    """The check that xcodebuild's actions amount to. With no action it builds."""
    options = split_options(args, _XCODE_VALUED_OPTIONS, clusters=False)
    actions = set(options.operands)
    only_cleans = "clean" in actions and not actions & (_XCODE_TEST_ACTIONS | _XCODE_BUILD_ACTIONS)
    if only_cleans or options.has(*_XCODE_IDLE_OPTIONS):
        return None
    runner = "xcodebuild build"
    kind: CheckKind = "build"
    if actions & _XCODE_TEST_ACTIONS:
        runner = "xcodebuild"
        kind = "test"
    folder = cwd
    if project := operand_path(options.last("-project", "-workspace"), cwd):
        folder = posixpath.dirname(project.partition(".xcodeproj/")[0])
    filters = [f"{name} {value}".strip() for name, value in options.given if name.startswith(_XCODE_FILTER_OPTIONS)]
    return Check(runner=runner, kind=kind, targets=(folder,), filters=tuple(sorted(filters)))


def _package_folder(_paths: list[str], options: Options, cwd: str) -> list[str]:
    return [operand_path(options.last("--package-path"), cwd) or cwd]


def _suggest(folder: ProjectFolder) -> Iterator[Suggestion]:
    """Xcode names a project's first scheme after it. Tests for a phone need a simulator, whose name we cannot know."""
    projects = sorted(name for name in folder.entries if name.endswith(".xcodeproj"))
    if not projects:
        return
    workspaces = sorted(name for name in folder.entries if name.endswith(".xcworkspace"))
    words = ["xcodebuild", "-project", projects[0]]
    if workspaces:
        words = ["xcodebuild", "-workspace", workspaces[0]]
    words += ["-scheme", _scheme_of(folder, projects[0])]

    settings = folder.text_of(f"{projects[0]}/project.pbxproj")
    if "SDKROOT = iphoneos" in settings and "SDKROOT = macosx" not in settings:
        yield Suggestion(shlex.join([*words, "-destination", "generic/platform=iOS Simulator", "build"]), kind="build")
        return
    if folder.find_file("*Tests.swift", "*Tests.m"):
        yield Suggestion(shlex.join([*words, "-destination", "platform=macOS", "test"]), kind="test")
    yield Suggestion(shlex.join([*words, "build"]), kind="build")


def _scheme_of(folder: ProjectFolder, project: str) -> str:
    name = project.removesuffix(".xcodeproj")
    shared = f"{project}/xcshareddata/xcschemes"
    if folder.has_file(f"{shared}/{name}.xcscheme"):
        return name
    other = folder.find_file("*.xcscheme") or ""
    if posixpath.dirname(other) == shared:
        return posixpath.basename(other).removesuffix(".xcscheme")
    return name


_SWIFT_OPTIONS = "-c --configuration --package-path --scratch-path --build-path -j --jobs --arch -Xswiftc -Xcc -Xlinker"
_RUNNERS = (
    Runner(
        name="swift",
        kind="test",
        commands=("swift test",),
        output=_SWIFT_TEST_OUTPUT,
        manifests=_MANIFESTS,
        valued_options=_SWIFT_OPTIONS,
        filter_options="--filter --skip",
        idle_words="list -l --list-tests --show-codecov-path",
        find_targets=_package_folder,
        rank_in_tasks={"test": 95},
    ),
    Runner(
        name="swift build",
        kind="build",
        commands=("swift build",),
        output=_SWIFT_BUILD_OUTPUT,
        manifests=_MANIFESTS,
        valued_options=_SWIFT_OPTIONS,
        filter_options="--target --product",
        idle_words="--show-bin-path",
        find_targets=_package_folder,
        rank_in_tasks={"build": 95},
        is_compiler=True,
    ),
    Runner(
        name="xcodebuild",
        kind="test",
        commands=("xcodebuild",),
        output=_XCODE_TEST_OUTPUT,
        read_arguments=_read_xcode_arguments,
        rank_in_tasks={"test": 90},
        whole_command="xcodebuild test",
    ),
    Runner(
        name="xcodebuild build",
        kind="build",
        commands=("xcodebuild",),
        output=_XCODE_BUILD_OUTPUT,
        read_arguments=_read_xcode_arguments,
        rank_in_tasks={"build": 90},
        whole_command="xcodebuild build",
        is_compiler=True,
    ),
    Runner(
        name="swiftlint",
        kind="lint",
        commands=("swiftlint lint", "swiftlint"),
        output=_SWIFTLINT_OUTPUT,
        valued_options="--config --reporter",
        idle_words="version rules docs",
        task_word="swiftlint",
        rank_in_tasks={"lint": 90},
    ),
)

ECOSYSTEM = Ecosystem(
    runners=_RUNNERS,
    formatters=(Formatter(command="swiftformat"), Formatter(command="swift-format", write_options="-i --in-place")),
    wrappers=(
        Wrapper(
            command="xcrun",
            valued_options="-sdk --sdk -toolchain --toolchain",
            query_options="-f -find --find",
            has_long_options=True,
        ),
        Wrapper(command="mint run"),
    ),
    executors=(
        Executor(command="swift run", runs_package=True, folder_options="--package-path"),
        Executor(command="swift", inline_options="-e"),
    ),
    output_filters="xcpretty xcbeautify",
    not_found=r"xcrun: error: (?:unable to find utility|invalid active developer path)|xcode-select: error: ",
    misdirected=r"xcodebuild: error: |error: Could not find Package\.swift|.*accessing build database .*is locked"
    r"|Error: No lintable files found",
    crash=r"(?:\S+:\d+: )?Fatal error: ",
    suggestion_rules=(
        SuggestionRule(marker="Package.swift", needs="*Tests.swift", command="swift test", kind="test"),
        SuggestionRule(marker="Package.swift", command="swift build", kind="build"),
        SuggestionRule(marker=".swiftlint.yml", command="swiftlint", kind="lint"),
    ),
    suggest=_suggest,
    generated_folders="DerivedData Pods",
    language="swift",
    also_compiles="c",
    extensions=".swift",
    test_definition=r"func test\w+|@Test\b",
    skip_marker=r"XCTSkip|\.disabled\(\"",
    suppression=r"swiftlint:disable",
)
