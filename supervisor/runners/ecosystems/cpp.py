"""C and C++, with CMake's test runner."""

from collections.abc import Iterator

from supervisor.runners.targets import whole_folder
from supervisor.runners.vocabulary import Ecosystem, Formatter, OutputFormat, ProjectFolder, Runner, Suggestion

# `50% tests passed, 1 tests failed out of 2`. A failure is `  2 - sums (Failed)`.
_CTEST_OUTPUT = OutputFormat(
    success=r"100% tests passed(?:, 0 tests failed)? out of",
    failure=r"\d+% tests passed, [1-9]\d* tests? failed",
    nothing_ran=r"No tests were found!!!|No test configuration file found",
    failed_item=r"[ \t]+\d+ - (\S+) \((?:Failed|SEGFAULT|Timeout|Subprocess aborted)|The following tests FAILED",
    total_count=r"out of (\d+)",
    failed_count=r"(\d+) tests? failed",
    one_summary=True,
)

# `cart.c:3:9: error: ...`. A build that went well has no line of its own.
_BUILD_OUTPUT = OutputFormat(
    failed_item=r"(\S+\.(?:[ch](?:pp|xx)?|cc|hh|cu)):\d+:\d+: (?:fatal )?error: |ninja: build stopped|collect2: error",
    chatter=r"\[ *\d+(?:%|/\d+)\] |ninja: (?:no work to do|Entering directory)",
    silent_on_success=True,
)


def _suggest(folder: ProjectFolder) -> Iterator[Suggestion]:
    if "enable_testing" in folder.text_of("CMakeLists.txt"):
        yield Suggestion(command="ctest --test-dir build", kind="test")


ECOSYSTEM = Ecosystem(
    runners=(
        Runner(
            name="ctest",
            kind="test",
            commands=("ctest",),
            output=_CTEST_OUTPUT,
            valued_options="-j -C --test-dir --preset --timeout",
            filter_options="-R -E -L -I",
            idle_words="-N --show-only",
            rank_in_tasks={"test": 70},
            is_end_to_end=True,
        ),
        Runner(
            name="cmake build",
            kind="build",
            commands=("cmake --build", "ninja"),
            output=_BUILD_OUTPUT,
            idle_words="-t -n clean",
            valued_options="-j -C --config",
            filter_options="--target",
            find_targets=whole_folder,
            rank_in_tasks={"build": 70},
            whole_command="cmake --build build",
            is_compiler=True,
        ),
    ),
    formatters=(Formatter(command="clang-format", write_options="-i"),),
    misdirected=r"Error: (?:could not load cache|\S+ is not a directory)|ninja: error: (?:loading|unknown target)",
    suggest=_suggest,
    language="c",
    extensions=".c .h .cc .cpp .cxx .hpp .hh .hxx .cu .m .mm",
    crash=r"\S+:\d+(?::\d+)?: (?:fatal )?error: |terminate called |.*\bAssertion .* failed|==\d+==ERROR: ",
)
