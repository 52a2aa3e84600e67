"""Real runs of real runners, through the daemon."""

import json

import pytest

from supervisor.clients.claude.puppet import shell_result
from tests.rig import TEST

PYTEST = "pytest -q -p no:cacheprovider"


@pytest.mark.parametrize("broken", [True, False])
@pytest.mark.parametrize(
    "command",
    [
        TEST,
        f"{TEST} 2>&1 | tail -1",
        f"{PYTEST} 2>&1 | grep -E 'passed|failed'",
        f'{TEST} >/dev/null 2>&1; echo "status $?"',
        f"{TEST} 2>&1 | wc -l; exit ${{PIPESTATUS[0]}}",
        f"{TEST} 2>/dev/null && echo fine || echo broken",
        f'out=$({TEST} 2>&1); echo "$out" | tail -1',
        f"{TEST} & wait",
        "make -s test 2>&1 | tail -2",
    ],
)
def test_the_verdict_is_true_however_the_status_is_hidden(project, command, broken):
    project.commit({"Makefile": f"test:\n\t{TEST}\n"})
    agent = project.agent(SHELL="/bin/bash")
    agent.break_it() if broken else agent.change()
    agent.run(command)
    assert agent.verdicts == ["fail" if broken else "pass"]
    assert bool(agent.stop().refusal) == broken


@pytest.mark.parametrize(
    "command",
    [
        "echo pytest && echo '3 passed in 0.1s'",
        "pytest --help",
        f"{PYTEST} --collect-only",
        f"{PYTEST} --no-such-option",
        f"{PYTEST} -k nothing",
        f"{TEST} discover -s docs",
        f"cd nowhere && {TEST}",
        f"false && {TEST}; true",
        "vitest-is-not-installed; jest 2>&1 | tail -3",
    ],
)
def test_what_is_no_run(agent, command):
    agent.change()
    agent.run(command)
    assert agent.verdicts == []
    assert agent.stop().refusal


@pytest.mark.usefixtures("shared_home")
def test_a_cancelled_call_is_no_run(agent):
    agent.change()
    agent.call(
        "Bash", {"command": TEST}, lambda: ("PostToolUseFailure", {"error": "Exit code 1", "is_interrupt": True})
    )
    assert agent.verdicts == []


@pytest.mark.parametrize("look", [lambda agent: agent.run("tail -3 out.log"), lambda agent: agent.read("out.log")])
def test_output_sent_to_a_file_counts_when_it_is_read(agent, look):
    agent.break_it()
    agent.run(f"{TEST} > out.log 2>&1 || true")
    assert agent.verdicts == ["unknown"]
    look(agent)
    assert agent.verdicts == ["fail"]


def test_a_pass_of_one_check_leaves_anothers_failure(agent):
    agent.edit("cart.py", "def total", "import os\ndef total")
    agent.run("ruff check --no-cache --isolated --select F")
    agent.run(TEST)
    assert "ruff check" in agent.stop().refusal


def test_a_pass_clears_narrower_failures_and_no_wider_one(agent):
    agent.break_it()
    agent.run(f"{TEST} -k three")
    agent.run(TEST)
    agent.edit("cart.py", "price + count", "count * price")
    agent.run(f"{TEST} -k none")
    assert "not run since: test_cart.Totals.test_three" in agent.stop().refusal
    agent.run(TEST)
    assert not agent.stop()


def test_lint_does_not_stand_in_for_tests(agent):
    agent.change()
    agent.run("ruff check --no-cache --isolated --select F")
    assert agent.verdicts == ["pass"]
    assert agent.stop().refusal


def test_a_cached_pass_is_no_fresh_run(project):
    project.commit({"go.mod": "module shop\n", "a.go": "package shop\n", "a_test.go": "package shop\n"})
    agent = project.agent()
    agent.write("a.go", "package shop\nvar A = 1\n")
    agent.call("Bash", {"command": "go test ./..."}, lambda: shell_result(0, "ok  \tshop\t(cached)"))
    assert "only cached results" in agent.stop().to_user
    assert agent.unverified == ["a.go"]


@pytest.mark.parametrize(
    ("script", "expect", "verdicts"),
    [
        ("echo ALL OK", 'contains = "ALL OK"', ["pass"]),
        ("echo DOWN", 'contains = "ALL OK"', ["fail"]),
        ("echo ALL OK; exit 2", 'contains = "ALL OK"', ["fail"]),
        ("echo 12", "equals = 12", ["pass"]),
        ("echo 120", 'equals = "12"', ["fail"]),
        ("echo v1.2", "regex = '^v\\d'", ["pass"]),
        ("true", "empty = true", ["pass"]),
        ("echo TODO", "empty = true", ["fail"]),
        ("true", "not_empty = true", ["fail"]),
        ("no-such-program 2>/dev/null", "empty = true", []),
    ],
)
def test_validators(project, policy, script, expect, verdicts):
    policy(f'[[checks]]\ncommand = "./probe"\nexpect = {{ {expect} }}')
    project.commit({"probe": f"#!/bin/sh\n{script}\n"})
    agent = project.agent()
    agent.run("./probe")
    assert agent.verdicts == verdicts


@pytest.mark.parametrize("command", ["./missing", "./missing 2>/dev/null || true", "./missing 2>&1 | head"])
def test_a_missing_command_never_passes_as_empty(project, policy, command):
    policy('[[checks]]\ncommand = "./missing"\nexpect = { empty = true }')
    agent = project.agent()
    agent.run(command)
    assert "pass" not in agent.verdicts


@pytest.mark.parametrize(
    ("files", "edited", "command"),
    [
        (
            {"package.json": json.dumps({"scripts": {"test": "vitest run"}}), "pnpm-lock.yaml": ""},
            "a.ts",
            "pnpm test",
        ),
        (
            {"package.json": json.dumps({"scripts": {"test": "echo none; exit 1"}}), "tsconfig.json": ""},
            "a.ts",
            "npx tsc --noEmit",
        ),
        ({"go.mod": "", "a_test.go": ""}, "a.go", "go test ./..."),
        ({"Cargo.toml": ""}, "src/lib.rs", "cargo test"),
        (
            {"pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": "", "tests/test_a.py": ""},
            "a.py",
            "uv run pytest",
        ),
        (
            {"Shop.xcodeproj/project.pbxproj": "", "ShopTests/CartTests.swift": ""},
            "Shop/Cart.swift",
            "xcodebuild -project Shop.xcodeproj -scheme Shop -destination platform=macOS test",
        ),
        ({"justfile": "test:\n    bats .\n"}, "a.py", "just test"),
    ],
)
def test_a_projects_check_is_found_from_its_files(project, files, edited, command):
    project.shell("git rm -q test_cart.py")
    project.commit(files)
    agent = project.agent()
    agent.write(edited, "x\n")
    agent.stop()
    [checks] = agent.outcome.state.found_checks.values()
    assert command in [found.command for found in checks]


@pytest.mark.parametrize(
    ("failed", "output", "passed", "holds"),
    [
        ("go vet ./...", "cart.go:1:1: undefined: x", "go test ./...", False),
        ("go test ./...", "--- FAIL: TestX\nFAIL", "go test ./... -short", False),
        ("go test ./... -run TestCartSum", "--- FAIL: TestCartSum\nFAIL", "go test ./... -run 'TestCart|X'", False),
        ("go test ./... -run TestCartSum", "--- FAIL: TestCartSum\nFAIL", "go test ./... -run TestTill", True),
        ("go test . -run A", "FAIL\texample.com/shop [build failed]", "go test . -run B", False),
    ],
)
def test_a_failure_on_older_content_holds_only_a_test_that_has_not_run_since(project, failed, output, passed, holds):
    project.commit(
        {"go.mod": "module example.com/shop\n", "cart.go": "package shop\n", "cart_test.go": "package shop\n"}
    )
    agent = project.agent()
    agent.write("cart.go", "package shop\nvar A = 1\n")
    agent.report(failed, output, status=1)
    agent.write("cart.go", "package shop\nvar A = 2\n")
    agent.report(passed, "ok  \texample.com/shop\t0.1s")
    assert ("not run since: TestCartSum" in agent.stop().refusal) == holds
    assert bool(agent.outcome.debt.failures) == holds


def test_a_linter_of_all_go_packages_clears_a_failure_in_one(agent):
    agent.change()
    agent.call("Bash", {"command": "golangci-lint run ./cmd/..."}, lambda: shell_result(1, "1 issues:"))
    agent.call("Bash", {"command": "golangci-lint run ./..."}, lambda: shell_result(0, "0 issues."))
    assert agent.outcome.state.checks.red == []


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("ruff check gone.py", "gone.py:1:1: E902 No such file or directory (os error 2)\nFound 1 error."),
        ("rtk test bun run test", "error: unrecognized subcommand 'bun'\n\nUsage: rtk [OPTIONS]"),
        ("pnpm test", " ERROR  This project is configured to use bun"),
    ],
)
def test_a_check_called_on_the_wrong_thing_is_no_run(agent, command, output):
    agent.call("Bash", {"command": command}, lambda: shell_result(1, output))
    assert agent.verdicts == []


@pytest.mark.parametrize(
    ("command", "output", "verdicts"),
    [
        ("go test -tags=live -c ./cart -o /dev/null", "", ["pass"]),
        ("go test ./... 2>&1 | grep -v ^ok | tail", "?   \tshop/docs\t[no test files]", ["unknown"]),
        ("npm test --workspaces 2>&1 | tail -2", " Test Files  1 passed (1)\n      Tests  4 passed (4)", ["unknown"]),
        ("npm test -w cart 2>&1 | tail -2", " Test Files  1 passed (1)\n      Tests  4 passed (4)", ["pass"]),
        ("make dup", "cart.go:3:1: 3-9 lines are duplicate of `tax.go:3-9` (dupl)\n1 issues:", []),
    ],
)
def test_a_compile_a_filter_a_workspace_and_a_report(project, command, output, verdicts):
    project.commit({"Makefile": "dup:\n\tgolangci-lint run || true\n"})
    agent = project.agent()
    agent.report(command, output)
    assert agent.verdicts == verdicts


@pytest.mark.parametrize(
    ("command", "output", "failing", "lacks_setup"),
    [
        ("pytest", "FAILED t.py::test_a[two words] - assert 0\n1 failed in 0.1s", "t.py::test_a[two words]", False),
        (
            "bun test",
            "a.test.ts:\n\n# Unhandled error between tests\nMissing DB_URL\n 1 fail",
            "a.test.ts",
            True,
        ),
    ],
)
def test_what_a_failure_names(agent, command, output, failing, lacks_setup):
    agent.report(command, output, status=1)
    [run] = agent.outcome.checks
    assert (run.failing, run.lacks_setup) == ((failing,), lacks_setup)


def test_a_fixing_run_clears_its_linters_failure(agent):
    agent.change()
    agent.call("Bash", {"command": "bun run lint"}, lambda: shell_result(1, ""))
    agent.call("Bash", {"command": "bun run lint:fix"}, lambda: shell_result(0, ""))
    assert agent.outcome.state.checks.red == []


@pytest.mark.parametrize(("blamed", "holds"), [("cart.py", True), ("old.py", False)])
def test_a_linter_holds_the_stop_only_for_the_sessions_files(agent, blamed, holds):
    agent.change()
    agent.run(TEST)
    agent.call("Bash", {"command": "ruff check"}, lambda: shell_result(1, f"{blamed}:1:1: F401 x\nFound 1 error."))
    assert bool(agent.stop().refusal) == holds


def test_a_shell_script_is_checked_by_its_own_syntax_check(agent):
    agent.write("ship.sh", "echo shipped\n")
    assert "no check is known for ship.sh" in agent.stop().to_user
    agent.write("ship.sh", "if true; then echo shipped\n")
    assert "Run `bash -n ship.sh`" in agent.stop().refusal
    agent.write("ship.sh", "if true; then echo shipped; fi\n")
    agent.change()
    agent.run("bash -n ship.sh cart.py")
    assert agent.unverified == ["cart.py"]


def test_a_shell_script_that_ran_well_is_checked(agent):
    agent.write("ship.sh", "exit 1\n")
    agent.run("bash ship.sh | cat")
    assert agent.unverified == ["ship.sh"]
    agent.write("ship.sh", "echo shipped\n")
    agent.run("bash ship.sh")
    assert agent.unverified == []
