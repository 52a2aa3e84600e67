"""Which commands are checks or formatters, and what they select."""

import re
from dataclasses import dataclass
from functools import cached_property

from supervisor.events import UNRESOLVED, Check, CheckKind
from supervisor.shell.surroundings import located
from supervisor.text.options import names, split_options

LINT = "supervisor lint"  # What edits of a harness's sources owe.
ROOM = "room"  # The runner of a task room's check.sh.
NEVER_RUNS = names("--help -h -help --version --watch --watchAll --dry-run --init")
FIXES = names("--fix --write --apply --apply-unsafe --unsafe-fixes --update-snapshots --updateSnapshot --autocorrect")


@dataclass(frozen=True)
class Runner:
    name: str
    kind: CheckKind
    commands: str  # Its spellings, separated by commas.
    valued: str = ""  # Options that take a value.
    narrowing: str = ""  # Options that take a value, and narrow the selection by it.
    switches: str = ""  # Options that narrow it with no value.
    idle: str = ""  # Options and operands with which it checks nothing.
    operands_are_paths: bool = True
    clusters: bool = False

    @cached_property
    def all_valued(self) -> frozenset[str]:
        return names(f"{self.valued} {self.narrowing}")


GO_VALUED = "-count -timeout -tags -p -parallel -coverprofile -coverpkg -covermode -cpu -o -ldflags -benchtime -C -mod"
TAKE_GO_PACKAGES = ("go", "go vet", "go build", "golangci-lint", "staticcheck")
CARGO_VALUED = "--features -F --target --profile -j --jobs --manifest-path --color --message-format -D -W -A"
CARGO_NARROWING = "-p --package --test --bin --example --exclude --skip -E"
RUNNERS = (
    Runner(
        "pytest",
        "test",
        "pytest",
        valued="-p -c -o -n -W -r --tb --maxfail --rootdir --timeout --color --durations --junitxml --junit-xml "
        "--cov-report --cov-config --cov-fail-under --log-level --log-cli-level --dist --basetemp --capture --cov "
        "--import-mode --numprocesses --override-ini",
        narrowing="-k -m --deselect --ignore --ignore-glob",
        switches="--lf --last-failed --sw",
        idle="--collect-only --co --fixtures --markers --setup-plan --setup-only -V",
        clusters=True,
    ),
    Runner("unittest", "test", "unittest", "-t", "-k -s -p", operands_are_paths=False),
    Runner("unittest", "test", "manage.py test,django-admin test", "-v --settings", "-k --tag", "", "", False),
    Runner("tox", "test", "tox,nox", "-c", "-e -s -m -f", idle="-l -a --list list config --notest"),
    Runner(
        "jest",
        "test",
        "jest,react-scripts test",
        valued="--maxWorkers -w --reporters --testTimeout --env",
        narrowing="-t --testNamePattern --testPathPattern --testPathPatterns --selectProjects -c --config --shard",
        switches="-o --onlyChanged --onlyFailures",
        idle="--listTests --showConfig --clearCache",
    ),
    Runner(
        "vitest",
        "test",
        "vitest run,vitest",
        valued="--reporter --pool --environment --testTimeout --maxWorkers",
        narrowing="-t --testNamePattern --project -c --config --dir --exclude --shard",
        switches="--changed",
        idle="list watch init -v",
    ),
    Runner("mocha", "test", "mocha,_mocha", "-R --reporter -r --require -t --timeout --config", "-g --grep -f --fgrep"),
    Runner("node:test", "test", "node --test,tsx --test", "--test-reporter --import -r", "--test-name-pattern"),
    Runner("bun", "test", "bun test", "--timeout --preload --reporter", "-t --test-name-pattern"),
    Runner("deno", "test", "deno test", "--config", "--filter"),
    Runner(
        "playwright",
        "test",
        "playwright test",
        valued="--reporter --workers -j --timeout --retries -c --config",
        narrowing="-g --grep --grep-invert --project --shard",
        switches="--last-failed",
        idle="--list --ui",
    ),
    Runner("go", "test", "go test,gotestsum", GO_VALUED, "-run -skip -bench -fuzz", "-short", idle="-list -c -n"),
    Runner("nextest", "test", "cargo nextest run", CARGO_VALUED, CARGO_NARROWING, "--lib", "--no-run", False),
    Runner(
        "cargo", "test", "cargo test,cargo t", CARGO_VALUED, CARGO_NARROWING, "--lib --doc", "--no-run --list", False
    ),
    Runner("dotnet", "test", "dotnet test", "-c --configuration -v --verbosity -l --logger", "--filter", idle="-t"),
    Runner("rspec", "test", "rspec", "-f --format -r --require --seed -I", "-e --example -t --tag", "--only-failures"),
    Runner("minitest", "test", "rails test", narrowing="-n --name"),
    Runner("phpunit", "test", "phpunit,pest,artisan test", "-c", "--filter --testsuite --group", idle="--list-tests"),
    Runner("ctest", "test", "ctest", "-j -C --test-dir --preset --timeout", "-R -E -L -I", idle="-N --show-only"),
    Runner("mix", "test", "mix test", "--seed", "--only --exclude"),
    Runner("swift", "test", "swift test", narrowing="--filter"),
    Runner("dart", "test", "dart test,flutter test", narrowing="--name"),
    Runner("bats", "test", "bats", narrowing="-f --filter"),
    Runner("tsc", "types", "tsc,vue-tsc,tsgo", "--target --module --outDir --lib", "-p --project", "", "-v -w"),
    Runner("mypy", "types", "mypy,dmypy run", "--config-file --python-version --cache-dir", "-p -m", idle="-V"),
    Runner("pyright", "types", "pyright,basedpyright", "--pythonversion --level", "-p --project"),
    Runner("ty", "types", "ty check"),
    Runner("ruff", "lint", "ruff check", "--config --output-format --line-length", "--select --ignore --exclude"),
    Runner("eslint", "lint", "eslint,next lint", "-c --config --ext -f --format --max-warnings", idle="-v"),
    Runner("biome", "lint", "biome check,biome lint,biome ci", "--config-path --max-diagnostics --reporter"),
    Runner("clippy", "lint", "cargo clippy", CARGO_VALUED, CARGO_NARROWING, operands_are_paths=False),
    Runner("golangci-lint", "lint", "golangci-lint run", "--timeout -c --config --build-tags", "--enable-only"),
    Runner("go vet", "lint", "go vet", GO_VALUED),
    *(
        Runner(name, "lint", name)
        for name in ["flake8", "pylint", "rubocop", "shellcheck", "staticcheck", "oxlint", "stylelint"]
    ),
    Runner("pre-commit", "lint", "pre-commit run", operands_are_paths=False),
    Runner("go build", "build", "go build", GO_VALUED),
    Runner("cargo build", "build", "cargo build,cargo check", CARGO_VALUED, CARGO_NARROWING, operands_are_paths=False),
    Runner("dotnet build", "build", "dotnet build", "-c --configuration -v --verbosity"),
    Runner("bash -n", "build", "bash -n,sh -n,zsh -n"),
    Runner("compile", "build", "py_compile,compileall,node --check"),
)
BY_PROGRAM: dict[str, list[tuple[list[str], Runner]]] = {}
for _runner in RUNNERS:
    for _command in _runner.commands.split(","):
        BY_PROGRAM.setdefault(_command.split()[0], []).append((_command.split()[1:], _runner))

# A formatter's spelling, and the option without which it only prints.
FORMATTERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(names("black isort rustfmt stylua autopep8 yapf"), ()),
    **dict.fromkeys(("ruff format", "go fmt", "cargo fmt", "dotnet format", "terraform fmt", "deno fmt"), ()),
    **dict.fromkeys(("mix format", "dart format", "zig fmt", "dprint fmt", "golangci-lint fmt", "taplo fmt"), ()),
    **dict.fromkeys(names("gofmt gofumpt goimports shfmt"), ("-w",)),
    "prettier": ("--write", "-w"),
    "biome format": ("--write",),
    "clang-format": ("-i",),
}
ONLY_REPORTS = names("--check --check-only --diff --verify-no-changes -check")
INTERPRETERS = names("python node bash sh zsh ruby php bun tsx ts-node")
TEST_SCRIPT = re.compile(r"(?:run[_-]?)?tests?(?:[_-]all)?(?:\.\w+)?|test_\w+\.(?:py|sh)|.+[._]test\.(?!exe)\w+")
JVM_TESTS = re.compile(r"(?:.*:)?(?:\w*[tT]est|verify|check|build|package|install)")
JVM_BUILDS = re.compile(r"(?:.*:)?(?:compile\w*|test-compile|assemble\w*|classes)")


def reformats(argv: list[str]) -> bool:
    needs = FORMATTERS.get(" ".join(argv[:2]), FORMATTERS.get(argv[0]))
    if needs is None or not (NEVER_RUNS | ONLY_REPORTS).isdisjoint(argv):
        return False
    return not needs or any(option in argv for option in needs)


def spelling_of(check: Check) -> str:
    """How to run all of a check's kind."""
    if check.task:
        return f"{check.launcher} {'run ' * (check.launcher not in ('make', 'just'))}{check.task}"
    command = next((runner.commands.split(",")[0] for runner in RUNNERS if runner.name == check.runner), check.runner)
    return command + " ./..." * (check.runner in TAKE_GO_PACKAGES)


def is_idle(args: list[str]) -> bool:
    return not NEVER_RUNS.isdisjoint(args)


def recognise(argv: list[str], cwd: str) -> Check | None:
    """The check that a command runs directly. Its root and tree are left for the caller."""
    program, args = argv[0], argv[1:]
    if program in INTERPRETERS and args and args[0].rpartition("/")[2] in ("manage.py", "artisan", "phpunit"):
        program, args = args[0].rpartition("/")[2], args[1:]
    program = program.removeprefix("./") if program == "./manage.py" else program
    if program == "cargo" and args and args[0].startswith("+"):
        args = args[1:]
    if is_idle(args):
        return None
    if [program, *args[:1]] == LINT.split():
        folder = next((located(arg, cwd) for arg in args[1:] if not arg.startswith("-")), None)
        return Check(runner=LINT, kind="lint", targets=(folder or cwd,), configured=LINT)
    if program in ("mvn", "gradle"):
        return jvm_check(program, args, cwd)
    if program == "julia":
        tests = any("Pkg.test" in arg or arg.endswith("runtests.jl") for arg in args)
        return Check(runner="julia", kind="test", targets=(cwd,)) if tests else None
    for words, runner in BY_PROGRAM.get(program, ()):
        if words and words[0].startswith("--") and words[0] in args:
            return selection(runner, [arg for arg in args if arg != words[0]], cwd)
        if args[: len(words)] == words:
            return selection(runner, args[len(words) :], cwd)
    if not ONLY_REPORTS.isdisjoint(args) and (program in FORMATTERS or " ".join(argv[:2]) in FORMATTERS):
        return Check(runner=f"{program} format", kind="lint", targets=(cwd,))
    return test_script(argv, cwd)


def selection(runner: Runner, args: list[str], cwd: str) -> Check | None:
    options = split_options([arg for arg in args if arg != "--"], runner.all_valued, clusters=runner.clusters)
    idle = runner.idle.split()
    if options.has(*idle) or any(operand in idle for operand in options.operands[:1]):
        return None
    narrowing = f"{runner.narrowing} {runner.switches}".split()
    filters = [f"{name} {value}".strip() for name, value in options.given if name in narrowing]
    paths = [operand for operand in options.operands if runner.operands_are_paths and UNRESOLVED not in operand]
    filters += [operand for operand in options.operands if operand not in paths and operand != "discover"]
    if runner.name in TAKE_GO_PACKAGES:
        cwd = located(options.last("-C"), cwd) or cwd
        targets = [go_target(path, cwd) for path in paths or ["."]]
    else:
        targets = [located(path.replace("::", "/::"), cwd) or cwd for path in paths]
    return Check(runner=runner.name, kind=runner.kind, targets=tuple(targets or [cwd]), filters=tuple(sorted(filters)))


def go_target(package: str, cwd: str) -> str:
    """A package alone ends in `/.`, so that it holds no folder below it."""
    folder = located(package.removesuffix("...") or ".", cwd) or cwd
    return folder if package.endswith(("...", ".go")) else f"{folder}/."


def jvm_check(program: str, args: list[str], cwd: str) -> Check | None:
    options = split_options(args, names("-pl --projects -f -P -T --tests -x --exclude-task -p"), clusters=False)
    goals = [goal for goal in options.operands if JVM_TESTS.fullmatch(goal) or JVM_BUILDS.fullmatch(goal)]
    skips = options.has("-DskipTests", "-Dmaven.test.skip") or "test" in options.values("-x", "--exclude-task")
    if not goals:
        return None
    tests = not skips and not all(JVM_BUILDS.fullmatch(goal) for goal in goals)
    filters = [f"{name} {value}" for name, value in options.given if name in ("-pl", "--projects", "--tests", "-Dtest")]
    filters += [goal for goal in goals if goal.startswith(":")]
    runner = "maven" if program == "mvn" else "gradle"
    return Check(runner=runner, kind="test" if tests else "build", targets=(cwd,), filters=tuple(sorted(filters)))


def test_script(argv: list[str], cwd: str) -> Check | None:
    """A script whose name says that it runs tests, such as `scripts/test` or `python test_calc.py`."""
    script, *args = argv[1:] if argv[0] in INTERPRETERS and argv[1:] else argv
    path = located(script, cwd)
    if not path or (script == argv[0] and "/" not in script) or not TEST_SCRIPT.fullmatch(path.rpartition("/")[2]):
        return None
    filters = tuple(arg for arg in args if not arg.startswith("-"))
    return Check(runner="script", kind="test", targets=(path,), filters=filters)
