"""C# and F#, with the `dotnet` command."""

from supervisor.runners.vocabulary import Ecosystem, Executor, Formatter, OutputFormat, Runner, SuggestionRule

_FILE_WITH_ERROR = r"(\S.*?)\(\d+,\d+\): error [A-Z]+\d+"  # `Cart.cs(3,9): error CS0103`

# `Passed!  - Failed: 0, Passed: 2`, or `Test summary: total: 2, failed: 0`. A failure is `  Failed Sums [3 ms]`.
_TEST_OUTPUT = OutputFormat(
    success=r"Passed! +- Failed: +0, Passed: +[1-9]|Test summary: total: [1-9]\d*, failed: 0|Test Run Successful",
    failure=r"Failed! +- Failed:|Test summary: total: \d+, failed: [1-9]|Test Run Failed",
    nothing_ran=r"No test (?:is available|matches the given)|Skipped! +- Failed: +0, Passed: +0",
    failed_item=rf" +Failed (\S+) \[|{_FILE_WITH_ERROR}",
    fatal=r"Build FAILED|\S.*\): error [A-Z]+\d+",
    passed_count=r"(?:Passed|succeeded): +(\d+)",
    failed_count=r"[Ff]ailed: +(\d+)",
    skipped_count=r"[Ss]kipped: +(\d+)",
    sample_failure="Failed!  - Failed:     1, Passed:     0",
)

ECOSYSTEM = Ecosystem(
    runners=(
        Runner(
            name="dotnet",
            kind="test",
            commands=("dotnet test",),
            output=_TEST_OUTPUT,
            valued_options="-c --configuration -v --verbosity -l --logger",
            filter_options="--filter",
            idle_words="-t",
        ),
        Runner(
            name="dotnet build",
            kind="build",
            commands=("dotnet build",),
            output=OutputFormat(
                success=r"Build succeeded",
                failure=r"Build FAILED|Build failed with ",
                failed_item=_FILE_WITH_ERROR,
                one_summary=True,
            ),
            valued_options="-c --configuration -v --verbosity",
            is_compiler=True,
        ),
    ),
    formatters=(Formatter(command="dotnet format"),),
    suggestion_rules=(
        SuggestionRule(marker="*.sln", needs="*Test*.csproj", command="dotnet test", kind="test"),
        SuggestionRule(marker="*.csproj", command="dotnet build", kind="build"),
    ),
    test_definition=r"\[(?:Fact|Theory|Test)\]",
    executors=(Executor(command="dotnet run", runs_package=True, folder_options="--project"),),
    crash=r"Unhandled [Ee]xception[.:]|\S.*\): error [A-Z]+\d+",
    language="dotnet",
    extensions=".cs .fs .vb",
    misdirected=r"MSBUILD : error MSB10[01]",
)
