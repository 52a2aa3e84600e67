"""Verdicts on output that is easy to misread. The outputs are short versions of what each tool prints."""

import pytest

from supervisor.runners.failures import file_of_failure, without_file
from tests.shell.project import check_of, result_of

SCRIPTS = {
    "test": "vitest run",
    "test:json": "vitest run --reporter=json --outputFile out.json",
    "test:log": "vitest run > test.log",
    "test:all": "biome check && vitest run",
}
C_WARNING = "# example.com/lib\nlib.c:9:3: warning: unused variable 'x'\n    9 |   int x;\n      |       ^"
GO_OK = "ok  \texample.com/cart\t0.01s"
GO_SKIP = f"=== RUN   TestLive\n--- SKIP: TestLive (0.00s)\nPASS\n{GO_OK}"
VITEST_OK = " Test Files  1 passed (1)\n      Tests  4 passed (4)"
ESLINT_FAILED = (
    "/app/old.js\n  1:1  warning  x  a\n\n/app/new.js\n  1:1  error  y  b\n\n✖ 2 problems (1 error, 1 warning)"
)
XCTEST = "Test Suite 'All tests' {} at 2020-01-01 10:00:00.000.\n\t Executed {} (0 unexpected) in 0.1 (0.1) seconds"
NO_SWIFT_TESTS = "✔ Test run with 0 tests passed after 0.001 seconds."
XCTEST_FAILURE = (
    "/app/CartTests.swift:9: error: -[Shop.CartTests testSum] : XCTAssertEqual failed\n"
    "Test Case '-[Shop.CartTests testSum]' failed (0.1 seconds).\n" + XCTEST.format("failed", "2 tests, with 1 failure")
)


def verdict_of(command, output, status=0):
    return result_of(command, output, status, SCRIPTS).verdict


@pytest.mark.parametrize(
    ("command", "output", "verdict"),
    [
        ("go build ./... 2>&1 | head -20", C_WARNING, "pass"),
        ("go build ./... 2>&1 | tail -4", C_WARNING, "unknown"),
        ("go build ./... 2>&1 | grep -v warning", "# example.com/lib", "pass"),
        ("go build ./... 2>&1 | head", f"{C_WARNING}\ncart.go:3:9: undefined: sum", "fail"),
        ("go build ./... 2>&1 | head", f"{C_WARNING}\nlib.c:12:1: error: expected ';'", "fail"),
        ("cmake --build out 2>&1 | tail", "a.c:9:3: warning: unused\n[100%] Built target a", "pass"),
        ("go vet ./... 2>&1 | head", "cgo.go:5:3: warning: unused variable", "pass"),
        ("cargo clippy 2>&1 | head -2", "warning: unused\n --> src/a.rs:1:4", "unknown"),
        ("eslint . | tail", "/app/a.js\n  1:1  warning  x  a\n\n✖ 1 problem (0 errors, 1 warning)", "pass"),
        ("tsc 2>&1 | head", "npm warn config production is deprecated", "pass"),
        ("tsc 2>&1 | grep -v tests/", "", "unknown"),
        ("swift build 2>&1 | tail", "/app/A.swift:1:5: warning: never used\nBuild complete! (1.2s)", "pass"),
        ("flutter analyze 2>&1 | tail", "   info • Use const • lib/a.dart:1:9 • const\n\n1 issue found.", "unknown"),
    ],
)
def test_a_warning_is_no_failure(command, output, verdict):
    assert verdict_of(command, output) == verdict


@pytest.mark.parametrize(
    ("command", "output", "status", "missing"),
    [
        ("go build ./x", "go: go.mod file not found in current directory or any parent directory", 1, False),
        ("go test ./x", "stat /app/x: directory not found\nFAIL\t./x [setup failed]", 1, False),
        ("cargo check", "error: could not find `Cargo.toml` in `/app` or any parent directory", 101, False),
        ("cargo nextest run", "error: no such command: `nextest`", 101, True),
        ("tsc --fast 2>&1 | head", "error TS5023: Unknown compiler option '--fast'.", 0, False),
        ("pytest t/*.py", "(eval):1: no matches found: t/*.py", 1, False),
        ("cd api; pytest", "(eval):cd:1: no such file or directory: api\n2 passed in 0.1s", 0, False),
        ("pnpm -F nope test", 'No projects matched the filters in "/app"', 0, False),
        ("npm run lint", 'npm error Missing script: "lint"', 1, True),
        ("make check", "make: mypy: No such file or directory\nmake: *** [Makefile:2: check] Error 127", 2, True),
        ("gradle test", "Task 'test' not found in root project 'a'.\nBUILD FAILED in 1s", 1, False),
        (
            "xcodebuild build",
            "error: error: accessing build database x: database is locked\n** BUILD FAILED **",
            65,
            False,
        ),
        ("xcodebuild test -scheme X", 'xcodebuild: error: The project has no scheme named "X".', 65, False),
        ("flutter test", "Error: No pubspec.yaml file found.", 1, False),
    ],
)
def test_a_command_that_never_checked_anything_is_no_run(command, output, status, missing):
    result = result_of(command, output, status)
    assert (result.verdict, result.missing) == (None, missing)


def test_a_failing_test_may_print_any_complaint():
    assert verdict_of("pytest", "error: unknown option -x\nFAILED t.py::test_cli\n1 failed in 0.1s", 1) == "fail"


def test_what_a_time_limit_may_have_ended_is_unknown():
    assert verdict_of("timeout 9 go test ./...", GO_OK, 124) == "unknown"
    assert verdict_of("timeout 9 tsc 2>&1 | head", "") == "unknown"


@pytest.mark.parametrize(
    ("command", "output", "verdict"),
    [
        ("go test -v", GO_SKIP, None),
        ("go test -v | tail -20", f"--- PASS: TestDb (0.00s)\n    --- SKIP: TestDb/pg (0.00s)\nPASS\n{GO_OK}", None),
        ("go test -v", f"--- PASS: TestSum (0.00s)\n{GO_SKIP}", "pass"),
        ("go test -v ./... | tail -4", GO_SKIP, "pass"),
        ("go test -v -run Live | tail -4", GO_SKIP, "unknown"),
        ("go test -run Nope", f"{GO_OK} [no tests to run]", None),
        ("cargo test", "test result: ok. 0 passed; 0 failed; 2 ignored; 0 measured", None),
        ("python -m unittest", "Ran 2 tests in 0.1s\n\nOK (skipped=2)", None),
        ("rspec | tail -2", "2 examples, 0 failures, 2 pending", None),
        ("playwright test", "Running 2 tests\n  2 skipped", None),
        ("npm run test:all", "Checked 3 files in 5ms.\n      Tests  4 skipped (4)", None),
        ("dart test", "00:00 +0 ~2: All tests skipped.", None),
        ("xcodebuild test", XCTEST.format("passed", "0 tests, with 0 failures") + "\n** TEST SUCCEEDED **", None),
        ("xcodebuild test", "Executed 2 tests, with 2 tests skipped and 0 failures\n** TEST SUCCEEDED **", None),
        ("gradle test", "> Task :cart:test NO-SOURCE\nBUILD SUCCESSFUL", None),
        ("gradle test | tail -2", "> Task :docs:test NO-SOURCE\nBUILD SUCCESSFUL", "pass"),
        ("bats t", "1..1\nok 1 sums # skip", None),
    ],
)
def test_skipped_tests_vouch_for_nothing(command, output, verdict):
    assert verdict_of(command, output) == verdict


@pytest.mark.parametrize(
    ("command", "output", "cached"),
    [
        ("npm run test:vp", f"$ vp test run ◉ cache hit, replaying\n{VITEST_OK}", True),
        ("vp run -r test | tail -2", f"{VITEST_OK}\nvp run: 1/2 cache hit (50%), 1s saved.", False),
        ("nx test cart", f"> nx run cart:test  [local cache]\n{VITEST_OK}", True),
        (
            "nx run-many -t test",
            "Nx read the output from the cache instead of running the command for 2 out of 2 ",
            True,
        ),
        ("nx run-many -t test", "> nx run cart:test  [local cache]\n> nx run till:test\n", False),
        ("turbo test | head -1", "cart:test: cache hit, replaying logs 1a2b", True),
        ("./gradlew test", "> Task :cart:test FROM-CACHE\nBUILD SUCCESSFUL\n3 actionable tasks: 1 executed", True),
        ("./gradlew test", "> Task :cart:test UP-TO-DATE\n> Task :till:test\nBUILD SUCCESSFUL", False),
        ("bazel test //...", "Executed 0 out of 2 tests: 2 tests pass.", True),
        ("make test", "ok  \texample.com/cart\t(cached)", True),
        ("pytest", "cache hit, replaying\n1 passed in 0.1s", False),
    ],
)
def test_a_replay_is_marked(command, output, cached):
    assert result_of(command, output, 0, {"test:vp": "vp run unit"}).reading.cached == cached


@pytest.mark.parametrize(
    ("command", "output", "verdict"),
    [
        ("npm test", "> vitest run\nThe cache could not be read.", "unknown"),
        ("npm test", "", "unknown"),
        ("npm test", "✓ sums", "pass"),
        ("npm test > log", "", "pass"),
        ("npm test -- --reporter junit", "", "pass"),
        ("npm run test:json", "", "pass"),
        ("npm run test:log", "", "pass"),
        ("npm run test:unknown", "", "pass"),
    ],
)
def test_a_script_must_show_its_runners_summary_where_it_would(command, output, verdict):
    assert verdict_of(command, output) == verdict


@pytest.mark.parametrize(
    ("command", "output", "verdict"),
    [
        ("xcrun -sdk macosx xcodebuild test 2>&1 | tail -3", "** TEST SUCCEEDED **\n\nTesting started", "pass"),
        ("arch -arm64 xcodebuild test 2>&1 | xcbeautify", "Test Succeeded", "pass"),
        ("xcodebuild test 2>&1 | xcpretty", "▸ Build Succeeded\n** TEST FAILED **", "fail"),
        ("xcodebuild test | xcpretty", "Executed 4 tests, with 0 failures (0 unexpected)", "pass"),
        ("sh e2e/run.sh | tail", "4 passed, 0 failed", "pass"),
        ("xcodebuild test 2>&1 | tail -1", "(3 failures)", "fail"),
        ("xcodebuild test -quiet 2>&1 | tail", "Testing started", "pass"),
        ("xcodebuild test 2>&1 | tail", "Testing started", "unknown"),
        ("xcodebuild -scheme test 2>&1 | grep error:", "", "pass"),
        ("swift test 2>&1 | tail", XCTEST.format("passed", "2 tests, with 0 failures") + f"\n{NO_SWIFT_TESTS}", "pass"),
        ("swift test 2>&1 | tail", f"{XCTEST_FAILURE}\n✔ Test run with 2 tests passed after 0.1 seconds.", "fail"),
        ("swift test 2>&1 | tail -1", NO_SWIFT_TESTS, "unknown"),
        ("swiftlint 2>&1 | tail -1", "Done linting! Found 2 violations, 0 serious in 3 files.", "pass"),
        ("fvm flutter test | tail -1", "00:01 +1: sums\r00:02 +5 ~1: All tests passed!", "pass"),
        ("dart test | tail -3", "00:02 +4 -1: Some tests failed.", "fail"),
        ("flutter build apk | tail -1", "✓ Built build/app/outputs/flutter-apk/app-release.apk (7.0MB)", "pass"),
        ("rtk pytest 2>&1 | tail", "Pytest: 4 passed, 1 failed", "fail"),
        ("rtk pytest", "Pytest: 4 passed, 1 failed", "unknown"),
        ("make test | head -30", "error: Item 3 failed\n[08:20:36] [Pool] Worker 0 failed: 101", "unknown"),
        ("rtk proxy vitest run 2>&1 | tail", "PASS (4) FAIL (0)", "pass"),
        ("bun run verify 2>&1 | tail -3", "Indexed 3 pages\nIndexed 9 words\nFinished", "pass"),
        ("bun run --silent verify 2>&1 | tail -3", "Indexed 3 pages\nIndexed 9 words\nFinished", "unknown"),
        ("bun run verify 2>&1 | tail -20", "Nothing to do", "unknown"),
    ],
)
def test_other_tools_behind_a_pipe(command, output, verdict):
    assert verdict_of(command, output) == verdict


@pytest.mark.parametrize(
    ("output", "verdict", "passed"),
    [
        ("Results: 7 passed, 0 failed", "pass", 7),
        ("✓ 7/7 tests passed", "pass", 7),
        ("5/7 passed", "fail", 5),
        ("PASS: 7 FAIL: 0", "pass", 7),
        ("7 pass 2 fail", "fail", 7),
        ("Total: 9\nPassed: 7\nFailed: 2\nBye", "fail", 7),
        ("=== ALL TESTS PASSED ===", "pass", None),
        ("1..2\nok 1 sums\nnot ok 2 rounds", "fail", 1),
        ("1..2\nok 1 sums\nok 2 rounds", "pass", 2),
        ("1..3\nok 1 sums", "unknown", None),
        ("Test 3 passed", "unknown", None),
        ("PASS: 3 items add up", "unknown", None),
        ("the importer retried after 2 failed uploads", "unknown", None),
        ("3 passed\nTraceback (most recent call last):", "unknown", None),
    ],
)
def test_a_projects_script_that_counts_its_tests(output, verdict, passed):
    result = result_of("./scripts/e2e.sh 2>&1 | tail -20", output)
    assert (result.verdict, result.reading.passed) == (verdict, passed)


def test_a_script_that_counts_failures_and_ends_well_is_no_pass():
    assert verdict_of("node smoke.js", "3 passed, 1 failed") == "unknown"


@pytest.mark.parametrize(
    ("command", "seen", "failing"),
    [
        ("npm run check", [("vitest", "pass"), ("eslint", "fail")], ["/app/new.js"]),
        ("./verify.sh", [("vitest", "pass"), ("eslint", "fail")], ["/app/new.js"]),
    ],
)
def test_a_task_says_which_of_its_runners_failed(command, seen, failing):
    result = result_of(f"{command} 2>&1 | tail -20", f"{VITEST_OK}\n{ESLINT_FAILED}")
    assert result.verdict == "fail"
    assert ([(run.runner, run.verdict) for run in result.reading.seen], result.reading.failing) == (seen, failing)


def test_what_passing_tests_print_does_not_fail_their_task():
    assert verdict_of("npm run check 2>&1 | tail -20", f"{ESLINT_FAILED}\n{VITEST_OK}") == "pass"


@pytest.mark.parametrize(
    ("command", "output", "files_and_tests"),
    [
        ("cargo test", "warning: x\n --> src/a.rs:1:4\nerror[E0425]: y\n --> src/b.rs:2:1", [("src/b.rs", "src/b.rs")]),
        ("pytest", "FAILED t/test_a.py::test_x - no\n1 failed in 0.1s", [("t/test_a.py", "test_x")]),
        ("jest", "FAIL ./a.test.js\n  ● cart sums\nTests: 1 failed", [("a.test.js", "cart sums")]),
        ("xcodebuild test", XCTEST_FAILURE, [("/app/CartTests.swift", "Shop.CartTests testSum")]),
        ("swift test", "✘ Test sums() recorded an issue at A.swift:9:5: no", [("A.swift", "sums()")]),
        ("dart test", "00:01 +0 -1: test/a_test.dart: sums [E]", [("test/a_test.dart", "sums")]),
        ("mvn test", "[ERROR]   CartTest.sums:4 expected", [("", "CartTest.sums")]),
        ("go test", "FAIL\texample.com/cart [build failed]", [("", "example.com/cart")]),
    ],
)
def test_what_a_failure_names(command, output, files_and_tests):
    failing = result_of(command, output, 1).reading.failing
    assert [(file_of_failure(name), without_file(name)) for name in failing] == files_and_tests


def test_what_xcodebuild_selects():
    check = check_of("xcodebuild -project ios/Shop.xcodeproj -only-testing:ShopTests/Cart clean test CODE_SIGN=NO")
    assert (check.kind, check.targets, check.filters) == ("test", ("/app/ios",), ("-only-testing:ShopTests/Cart",))


@pytest.mark.parametrize(
    ("command", "output", "verdict"),
    [
        ("pytest", "=== 2 tests collected in 0.01s ===", "unknown"),
        ("pytest -q && pytest --co -q", "2 passed in 0.01s\n2 tests collected in 0.01s", "pass"),
        ("pytest --co -q && pytest -qq", "2 tests collected in 0.01s\n..  [100%]", "pass"),
        ("./test.sh", "Nothing to check: no file has changed.", "unknown"),
        ("./test.sh", "Not verified in full: 1 check passed, which leaves 1 file.", "unknown"),
        ("./test.sh", "Nothing to check: no file has changed.\n2 passed in 0.01s", "pass"),
    ],
)
def test_a_program_that_ends_well_may_say_that_it_proves_nothing(command, output, verdict):
    assert verdict_of(command, output) == verdict
