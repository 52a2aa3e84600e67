"""The checks that show in the output of a commit, and the crashes that show in a program's."""

import pytest

from supervisor.runners.hook_output import checks_in_hook_output
from supervisor.runners.outputs import shows_a_crash

COMMITTED = "[main 1a2b3c4] Sum the cart, 12 passed in 0.3s\n 1 file changed, 2 insertions(+)"
LOGGED = "commit 1a2b3c4\nAuthor: A <a@example.com>\nDate:   Mon\n\n    Sum\n\n    Tests  12 passed (12)\n"


@pytest.mark.parametrize(
    ("output", "runs"),
    [
        (f"{COMMITTED}\n{LOGGED}OK", []),
        (f"...\n3 passed in 0.1s\n{COMMITTED}", ["pytest test pass"]),
        ("ok  \texample.com/cart\t0.1s\nTo example.com:shop.git", ["go test pass"]),
        ("a.ts(1,7): error TS2322: No.\nhusky - pre-commit script failed (code 2)", ["tsc types fail"]),
        ("a.go:1:2: unused (unused)\n1 issues:\n* unused: 1", ["golangci-lint lint fail"]),
        (
            "check yaml.....Passed\nmypy.....(no files to check)Skipped\nunit tests.....Passed",
            ["pre-commit lint pass", "pre-commit test pass"],
        ),
        ("[STARTED] eslint --fix\n[COMPLETED] eslint --fix", ["lint-staged lint pass"]),
        ("[COMPLETED] Backed up original state\n[COMPLETED] prettier --write", []),
        ("pytest.....Failed\n- hook id: pytest\nFAILED t.py::test_a\n1 failed in 0.1s", ["pytest test fail"]),
        (
            "summary: (done in 2.1 seconds)\n✔️ go-vet (0.4 seconds)\n🥊 test (1.7 seconds)",
            ["go vet lint pass", "lefthook test fail"],
        ),
    ],
)
def test_the_checks_that_hooks_ran(output, runs):
    assert [f"{run.runner} {run.kind} {run.verdict}" for run in checks_in_hook_output(output)] == runs


@pytest.mark.parametrize(
    ("output", "crashed"),
    [
        ("KeyError: 'total'", True),
        ("panic: runtime error: index out of range", True),
        ("thread 'main' panicked at src/main.rs:2:5:", True),
        ("    at sum (/app/cart.js:3:9)", True),
        ("./main.go:5:2: undefined: total", True),
        ("./ship.sh: line 3: jq: command not found", True),
        ("zsh: command not found: python", True),
        ("0 errors\nerror rate: 0.1\nlib.c:9:3: warning: unused variable", False),
    ],
)
def test_whether_output_shows_a_crash(output, crashed):
    assert shows_a_crash(output) == crashed
