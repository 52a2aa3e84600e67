"""PHP, with PHPUnit and Composer."""

from supervisor.runners.vocabulary import (
    Ecosystem,
    Executor,
    Interpreter,
    Launcher,
    OutputFormat,
    Runner,
    SuggestionRule,
    Wrapper,
)

# `OK (2 tests, 3 assertions)`, or `FAILURES!` and `Tests: 2, Assertions: 3, Failures: 1.`
# A failure is `1) CartTest::testSum`.
_PHPUNIT_OUTPUT = OutputFormat(
    success=r"OK \([1-9]\d* tests?, |OK, but ",
    failure=r"(?:FAILURES|ERRORS)!$",
    nothing_ran=r"No tests executed!",
    failed_item=r"\d+\) (\S+::\w+)|Tests: \d+, Assertions: \d+.*(?:Failures|Errors): ",
    count_lines=r"Tests: \d+, Assertions",
    total_count=r"(?:OK \(|Tests: )(\d+)",
    failed_count=r"(?:Failures|Errors): (\d+)",
    skipped_count=r"(?:Skipped|Incomplete): (\d+)",
    one_summary=True,
)

ECOSYSTEM = Ecosystem(
    runners=(
        Runner(
            name="phpunit",
            kind="test",
            commands=("phpunit", "pest", "artisan test"),
            output=_PHPUNIT_OUTPUT,
            manifests=("composer.json",),
            valued_options="-c",
            filter_options="--filter --testsuite --group",
            idle_words="--list-tests",
            rank_in_tasks={"test": 60},
        ),
        Runner(
            name="php -l",
            kind="build",
            commands=("php -l",),
            output=OutputFormat(
                success=r"No syntax errors detected in ", fatal=r"Errors parsing ", failed_item=r"Errors parsing (\S+)"
            ),
            checks_only_named_files=True,
        ),
    ),
    launchers=(Launcher(program="composer", verbs="run run-script", chdir_options="-d --working-dir"),),
    wrappers=(Wrapper(command="composer exec"),),
    interpreters=(Interpreter(program="php"),),
    entry_scripts="artisan phpunit",
    suggestion_rules=(SuggestionRule(marker="phpunit.xml*", command="vendor/bin/phpunit", kind="test"),),
    generated_folders="vendor",
    test_definition=r"function test\w+",
    skip_marker=r"markTestSkipped",
    executors=(Executor(command="php", valued_options="-d -c -S -t", inline_options="-r"),),
    crash=r"(?:PHP )?(?:Fatal|Parse) error: ",
    language="php",
    extensions=".php",
    misdirected=r"Could not open input file|(?:Cannot open|Test) file \"",
)
