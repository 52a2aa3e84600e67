"""Java and Kotlin, with Maven and Gradle. The goals on the command line say whether a build runs tests."""

import re
from functools import partial

from supervisor.events import Check, CheckKind
from supervisor.runners.vocabulary import Cache, Ecosystem, Executor, OutputFormat, Runner, SuggestionRule
from supervisor.text.options import Options, names, split_options

_VALUED_OPTIONS = names("-pl --projects -f -P -T --tests -x --exclude-task -p")
_FILTER_OPTIONS = names("-pl --projects --tests -Dtest")

# A goal may have a project or a plugin in front: `:app:integrationTest`, `compiler:compile`.
_TEST_GOAL = r"(?:.*:)?(?:\w*[tT]est|verify|check|build|package|install)"
_BUILD_GOAL = r"(?:.*:)?(?:compile\w*|test-compile|assemble\w*|classes)"

# `[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0`, and then `[INFO] BUILD SUCCESS`. Nothing ran where
# `No tests to run.` stands shortly before the success, with no count between them.
_MAVEN_OUTPUT = OutputFormat(
    success=r"\[INFO\] BUILD SUCCESS",
    failure=r"\[INFO\] BUILD FAILURE",
    nothing_ran=r"\[INFO\] (?:No tests to run|Tests are skipped)\.\n"
    r"(?:(?!.*Tests run: [1-9]).*\n){0,12}?.*BUILD SUCCESS",
    failed_item=r"\[ERROR\] {3}(\w+[.>]\w+)|\[ERROR\] (\S+\.(?:java|kt)): ?[\[(]\d",
    fatal=r"\[ERROR\] (?:Failed to execute goal|\[Help 1\]|Tests run: |To see the full stack|Re-run Maven)",
    count_lines=r"\[\w+\] Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$",
    total_count=r"Tests run: (\d+)",
    failed_count=r"(?:Failures|Errors): (\d+)",
    skipped_count=r"Skipped: (\d+)",
    one_summary=True,
)

_TEST_TASK = r"^(?:> Task )?[\w:-]*:(?:test|\w+Test)"  # `> Task :cart:test`, `> Task :app:testDebugUnitTest`

# `CartTest > sums FAILED`, `3 tests completed, 1 failed`, and then `BUILD FAILED`.
_GRADLE_OUTPUT = OutputFormat(
    success=r"BUILD SUCCESSFUL",
    failure=r"BUILD FAILED",
    passed_item=rf"{_TEST_TASK}(?: UP-TO-DATE| FROM-CACHE)?$",
    skipped_item=rf"{_TEST_TASK} (?:NO-SOURCE|SKIPPED)$",
    failed_item=r"(\S+ > .+) FAILED$|FAILURE: Build failed|> Task \S+ FAILED"
    r"|(\S+\.java):\d+: error: |e: (?:file://)?(\S+\.kts?):",
    count_lines=r"\d+ tests? completed",
    total_count=r"(\d+) tests? completed",
    cached=r"(?m)^\d+ actionable tasks?: \d+ (?:up-to-date|from cache)",
    one_summary=True,
)


def _read_goals(runner: str, args: list[str], cwd: str) -> Check | None:
    """The check that a build's goals amount to, or None where they neither test nor compile."""
    options = split_options(args, _VALUED_OPTIONS, clusters=False)
    goals = [goal for goal in options.operands if re.fullmatch(_TEST_GOAL, goal) or re.fullmatch(_BUILD_GOAL, goal)]
    if not goals:
        return None
    skips_tests = options.has("-DskipTests", "-Dmaven.test.skip") or "test" in options.values("-x", "--exclude-task")
    kind: CheckKind = "test"
    if skips_tests or all(re.fullmatch(_BUILD_GOAL, goal) for goal in goals):
        kind = "build"
    filters = [f"{name} {value}" for name, value in options.given if name in _FILTER_OPTIONS]
    filters += [goal for goal in goals if _project_of(runner, goal) or goal.startswith(":")]
    packages = _picked_projects(runner, goals, options)
    return Check(runner=runner, kind=kind, targets=(cwd,), filters=tuple(sorted(filters)), packages=tuple(packages))


def _project_of(runner: str, goal: str) -> str:
    """The project in front of one of Gradle's goals: `:cart` for `:cart:test`. For Maven, a plugin stands there."""
    if runner == "gradle":
        return goal.rpartition(":")[0]
    return ""


def _picked_projects(runner: str, goals: list[str], options: Options) -> list[str]:
    """The projects that a build is held to. There are none where it may reach any."""
    projects = [_project_of(runner, goal) for goal in goals]
    if all(projects):
        return list(dict.fromkeys(projects))
    if options.has("-amd", "--also-make-dependents"):
        return []
    return [project for listed in options.values("-pl", "--projects") for project in listed.split(",")]


ECOSYSTEM = Ecosystem(
    runners=(
        Runner(
            name="maven",
            kind="test",
            commands=("mvn",),
            output=_MAVEN_OUTPUT,
            manifests=("pom.xml",),
            read_arguments=partial(_read_goals, "maven"),
            whole_command="mvn test",
        ),
        Runner(
            name="gradle",
            kind="test",
            commands=("gradle",),
            output=_GRADLE_OUTPUT,
            manifests=("build.gradle", "build.gradle.kts"),
            read_arguments=partial(_read_goals, "gradle"),
            whole_command="./gradlew test",
        ),
    ),
    aliases={"mvnw": "mvn", "gradlew": "gradle"},
    suggestion_rules=(
        SuggestionRule(marker="pom.xml", command="mvn test", kind="test"),
        SuggestionRule(marker="gradlew", command="./gradlew test", kind="test"),
        SuggestionRule(marker="build.gradle*", command="gradle test", kind="test"),
    ),
    test_definition=r"@Test\b",
    skip_marker=r"@Disabled|@Ignore",
    suppression=r"@SuppressWarnings",
    executors=(Executor(command="java", valued_options="-cp -classpath --class-path -jar --source"),),
    crash=r"Exception in thread ",
    language="jvm",
    also_compiles="c",
    extensions=".java .kt .kts .scala .groovy",
    caches=(
        Cache(runner="gradle", replayed=rf"{_TEST_TASK} (?:UP-TO-DATE|FROM-CACHE)$", ran=rf"{_TEST_TASK}(?: FAILED)?$"),
        # Where the list of tasks is cut off, the last line still says whether any ran.
        Cache(
            replayed=r"^\d+ actionable tasks?: \d+ (?:up-to-date|from cache)", ran=r"actionable tasks?: \d+ executed"
        ),
    ),
    misdirected=r"Task '\S+' (?:not found|is ambiguous) in |Cannot locate tasks that match|Unknown command-line option"
    r"|Directory '.*' does not contain a Gradle build|.*Timeout waiting to lock |> No tests found for given includes"
    r"|\[ERROR\] .*(?:there is no POM in this directory|Unknown lifecycle phase|Could not find the selected project)"
    r"|\[ERROR\] .*No tests (?:matching pattern|were executed)|ERROR: JAVA_HOME is |.*Unable to locate a Java Runtime",
)
