"""Finding a project's checks from its own files."""

import fnmatch
import itertools
import os
import re
from collections.abc import Iterator

from supervisor.events import CheckKind, FoundCheck
from supervisor.observe.files import text_of
from supervisor.observe.scripts import tasks_in
from supervisor.observe.world import Disk
from supervisor.runners.manifests import PYTHON
from supervisor.shell.analysis import analyse
from supervisor.text.paths import inside, upwards

MAX_FOLDERS = 400
SKIPPED_FOLDERS = {"node_modules", "venv", "vendor", "target", "build", "dist", "__pycache__"}
TASK_NAMES = ("test", "tests", "check", "typecheck", "lint", "build")
LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
TEST_SCRIPTS = ("scripts/test", "script/test", "scripts/test.sh", "bin/test", "test.sh", "run_tests.sh", "run-tests.sh")

# A file that marks the project, a file that must exist somewhere in it, and the check.
MARKED: tuple[tuple[str, str, str, CheckKind], ...] = (
    ("go.mod", "*_test.go", "go test ./...", "test"),
    ("go.mod", "", "go build ./...", "build"),
    ("Cargo.toml", "", "cargo test", "test"),
    ("pom.xml", "", "mvn test", "test"),
    ("gradlew", "", "./gradlew test", "test"),
    ("build.gradle*", "", "gradle test", "test"),
    ("*.sln", "*Test*.csproj", "dotnet test", "test"),
    ("*.csproj", "", "dotnet build", "build"),
    ("Gemfile", "*_spec.rb", "bundle exec rspec", "test"),
    ("phpunit.xml*", "", "vendor/bin/phpunit", "test"),
    ("Project.toml", "runtests.jl", "julia --project -e 'using Pkg; Pkg.test()'", "test"),
    ("mix.exs", "*_test.exs", "mix test", "test"),
    ("Package.swift", "*Tests.swift", "swift test", "test"),
    ("deno.json*", "*test.ts", "deno test", "test"),
    ("tsconfig.json", "", "npx tsc --noEmit", "types"),
)


def find_checks(tree: str, paths: list[str], home: str) -> list[FoundCheck]:
    """The checks of every package from each path up to the root of its tree."""
    folders = dict.fromkeys(f for path in paths for f in upwards(os.path.dirname(path)) if inside(f, tree))
    disk = Disk(home, tree)
    return [
        FoundCheck(command=command, kind=kind, root=folder)
        for folder in folders
        for command, kind in dict(checks_in(folder, tree, disk)).items()
    ]


def checks_in(folder: str, tree: str, disk: Disk) -> Iterator[tuple[str, CheckKind]]:
    try:
        entries = os.listdir(folder)
    except OSError:
        return
    manager = next((m for f in upwards(folder) for lock, m in LOCK_FILES.items() if holds(f, lock, tree)), "npm")
    for launcher, verb in (("make", ""), ("just", ""), ("mise", "run "), (manager, "run ")):
        tasks = tasks_in(folder, launcher) or {}
        for command in (f"{launcher} {verb}{name}" for name in TASK_NAMES if name in tasks):
            # Recommend only what would count: not `"test": "echo no tests && exit 1"`.
            steps = analyse(command, folder, disk).steps
            yield from ((re.sub(r"^(p?npm) run test$", r"\1 test", command), s.check.kind) for s in steps if s.check)
    if folder == tree or any(name in entries for name in PYTHON):
        yield from python_checks(folder, entries)
    if folder == tree:
        yield from ((f"./{script}", "test") for script in TEST_SCRIPTS if os.path.isfile(f"{folder}/{script}"))
    if "enable_testing" in (text_of(f"{folder}/CMakeLists.txt") or ""):
        yield "ctest --test-dir build", "test"
    for mark, needed, command, kind in MARKED:
        if fnmatch.filter(entries, mark) and (not needed or first_file(folder, needed)):
            yield command, kind


def holds(folder: str, name: str, tree: str) -> bool:
    return inside(folder, tree) and os.path.exists(f"{folder}/{name}")


def python_checks(folder: str, entries: list[str]) -> Iterator[tuple[str, CheckKind]]:
    settings = "".join(text_of(f"{folder}/{name}") or "" for name in entries if name.startswith((*PYTHON, "requirem")))
    run = "uv run " if "uv.lock" in entries else "poetry run " if "poetry.lock" in entries else ""
    if test := first_file(folder, "test_*.py", "*_test.py"):
        uses_pytest = "pytest" in settings or "pytest.ini" in entries or "unittest" not in (text_of(test) or "")
        plain = "python manage.py test" if "manage.py" in entries else "python -m unittest"
        yield run + ("pytest" if uses_pytest else plain), "test"
    if "[tool.mypy" in settings or "[mypy" in settings or "mypy.ini" in entries:
        yield f"{run}mypy .", "types"
    if "[tool.ruff" in settings or "ruff.toml" in entries or ".ruff.toml" in entries:
        yield f"{run}ruff check", "lint"


def first_file(root: str, *patterns: str) -> str:
    for folder, children, files in itertools.islice(os.walk(root), MAX_FOLDERS):
        wanted = (child for child in children if child not in SKIPPED_FOLDERS and not child.startswith("."))
        children[:] = sorted(wanted, key=lambda child: not child.startswith(("test", "spec")))
        for pattern in patterns:
            if found := fnmatch.filter(files, pattern):
                return f"{folder}/{found[0]}"
    return ""
