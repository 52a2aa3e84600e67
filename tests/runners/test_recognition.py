"""What a check or a task selects, as its arguments say."""

import pytest

from supervisor.runners.recognition import recognise_check, reformats
from supervisor.runners.tasks import kind_by_name, recognise_task


@pytest.mark.parametrize(
    ("command", "runner", "targets", "filters"),
    [
        ("pytest -xk cart a.py::test_sum", "pytest", ["/app/a.py/::test_sum"], ["-k cart"]),
        ("python src/manage.py test cart", "unittest", ["/app"], ["cart"]),
        ("unittest discover", "unittest", ["/app"], []),
        ("go test", "go", ["/app/."], []),
        ("go test -C api -short ./cart ./db/...", "go", ["/app/api/cart/.", "/app/api/db"], ["-short"]),
        ("cargo +nightly test sums", "cargo", ["/app"], ["sums"]),
        ("node --import tsx --test a.js", "node:test", ["/app/a.js"], []),
        ("gradle :cart:test --tests Sum", "gradle", ["/app"], ["--tests Sum", ":cart:test"]),
        ("cargo fmt --check", "cargo format", ["/app"], []),
        ("python -u scripts/verify_api.py", "script", ["/app/scripts/verify_api.py"], []),
        ("bash run_tests.sh quick", "script", ["/app/run_tests.sh"], ["quick"]),
    ],
)
def test_what_a_check_selects(command, runner, targets, filters):
    check = recognise_check(command.split(), "/app")
    assert (check.runner, list(check.targets), list(check.filters)) == (runner, targets, filters)


@pytest.mark.parametrize(
    "command",
    [
        "pytest --co",
        "jest --watch",
        "vitest list",
        "mvn clean",
        "julia a.jl",
        "test -f a",
        "xcodebuild -list",
        "xcodebuild clean",
        "./seed-test-db.sh",
        "python verify_email.py",
    ],
)
def test_a_command_that_gives_no_result_is_no_check(command):
    assert recognise_check(command.split(), "/app") is None


def test_a_build_that_skips_its_tests_is_only_a_build():
    assert recognise_check(["mvn", "package"], "/app").kind == "test"
    assert recognise_check(["mvn", "package", "-DskipTests"], "/app").kind == "build"


@pytest.mark.parametrize(
    ("command", "rewrites"),
    [("black .", True), ("black --check .", False), ("gofmt -l .", False), ("gofmt -w .", True)],
)
def test_whether_a_formatter_rewrites_files(command, rewrites):
    assert reformats(command.split()) == rewrites


@pytest.mark.parametrize(
    ("command", "names", "folder", "args", "filters"),
    [
        ("npm t --silent cart -- -u", ["test"], "/app", ["cart", "-u"], []),
        ("pnpm -C web lint --quiet", ["lint"], "/app/web", ["--quiet"], []),
        ("yarn workspace api test", ["test"], "/app", [], ["api"]),
        ("make -j 4 lint test ONLY=cart", ["lint", "test"], "/app", [], ["ONLY=cart"]),
        ("make", ["build"], "/app", [], []),
    ],
)
def test_what_a_launcher_runs(command, names, folder, args, filters):
    task = recognise_task(command.split(), "/app")
    assert (task.names, task.folder, task.args, task.filters) == (names, folder, args, filters)


@pytest.mark.parametrize("command", ["npm lint", "pnpm install", "make -n test", "just"])
def test_a_launcher_that_runs_no_task(command):
    assert recognise_task(command.split(), "/app") is None


@pytest.mark.parametrize(
    ("task", "kind"),
    [("test:unit", "test"), ("check:tsc", "types"), ("vet", "lint"), ("test:watch", None), ("prettier", None)],
)
def test_the_kind_that_a_name_suggests(task, kind):
    assert kind_by_name(task) == kind
