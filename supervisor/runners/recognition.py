"""Telling whether a command is a check or a formatter, and what a check selects.

Each function takes one simple command, whose wrappers (`env`, `uv run`) are already taken off.
"""

import itertools
from collections.abc import Sequence

from supervisor.events import UNRESOLVED, Check
from supervisor.runners.own_scripts import runs_tests
from supervisor.runners.registry import (
    ENTRY_SCRIPTS,
    FORMATTERS,
    INTERPRETERS,
    RUNNERS,
    SPELLINGS,
    Spelling,
    formatter_runner,
)
from supervisor.runners.vocabulary import Formatter, Runner
from supervisor.text.operands import operand_path
from supervisor.text.options import Options, names, split_options

# Two names for `Check.runner` that stand for no program.
SCRIPT_RUNNER = "script"  # A project's own script, whose name says that it runs tests.
ROOM_RUNNER = "room"  # A task room's check.sh.
# Stands in `Check.inner` for the steps of a task that we do not know, and that may check anything.
UNKNOWN_STEP = "?"

# Stands between a file and one test in it, within a check's target: `/app/test_cart.py/::test_sum`.
TEST_ID_SEPARATOR = "/::"

# Options that mean the same to every tool that has them.
_IDLE_OPTIONS = names("--help -h -help --version --watch --watchAll --dry-run --init")
_FIX_OPTIONS = names(
    "--fix --write --apply --apply-unsafe --unsafe-fixes --update-snapshots --updateSnapshot --autocorrect"
)
_REPORT_ONLY_OPTIONS = names("--check --check-only --diff --verify-no-changes -check --lint --output=none")

# An interpreter's options that change nothing about which script runs: `python -u`, `bash -x`.
_PLAIN_INTERPRETER_OPTIONS = names("-u -B -x")

# The reporters that end with a runner's usual summary.
_USUAL_REPORTERS = names("default verbose basic dot dots spec list line")


def place_of(target: str) -> str:
    """The file or folder of a check's target, less the test in it and the mark of a single package."""
    return target.partition(TEST_ID_SEPARATOR)[0].removesuffix("/.")


def is_idle(args: list[str]) -> bool:
    """Whether an option such as `--help` or `--watch` keeps a command from ever giving a result."""
    return not _IDLE_OPTIONS.isdisjoint(args)


def applies_fixes(argv: list[str]) -> bool:
    """Whether a check is told to change files too, as with `--fix`."""
    return not _FIX_OPTIONS.isdisjoint(argv)


def reformats(argv: list[str]) -> bool:
    """Whether a command is a formatter that is told to rewrite files."""
    formatter = _formatter_of(argv)
    if formatter is None or is_idle(argv) or _only_reports(argv):
        return False
    write_options = formatter.write_options.split()
    return not write_options or any(option in argv for option in write_options)


def changes_reporter(runner: str, argv: Sequence[str]) -> bool:
    """Whether a runner is told to print in another form than the one that we read, as with `--reporter=json`."""
    if runner not in RUNNERS:
        return False
    options = RUNNERS[runner].reporter_options.split()
    given = split_options(argv, names(RUNNERS[runner].valued_options), clusters=False).values(*options)
    return not _USUAL_REPORTERS.issuperset(given)


def recognise_check(argv: list[str], cwd: str) -> Check | None:
    """The check that a command runs directly, not through a task. Its root and tree are left for the caller."""
    program, *args = _with_entry_script_as_program(argv)
    if is_idle(args):
        return None
    for spelling in SPELLINGS.get(program, ()):
        runner_args = _arguments_after(spelling, args)
        if runner_args is not None:
            return _check_of(spelling.runner, runner_args, cwd)
    if _only_reports(args) and _formatter_of(argv):
        return Check(runner=formatter_runner(program), kind="lint", targets=(cwd,))
    return _test_script_check(argv, cwd)


def _formatter_of(argv: list[str]) -> Formatter | None:
    return FORMATTERS.get(" ".join(argv[:2])) or FORMATTERS.get(argv[0])


def _only_reports(args: list[str]) -> bool:
    return not _REPORT_ONLY_OPTIONS.isdisjoint(args) or ("-o", "none") in itertools.pairwise(args)


def _with_entry_script_as_program(argv: list[str]) -> list[str]:
    """Turn `python src/manage.py test` into `manage.py test`, and leave other commands as they are."""
    if argv[0] in INTERPRETERS and len(argv) > 1:
        script_name = argv[1].rpartition("/")[2]
        if script_name in ENTRY_SCRIPTS:
            return [script_name, *argv[2:]]
    return argv


def _arguments_after(spelling: Spelling, args: list[str]) -> list[str] | None:
    """A program's arguments less the words of `spelling`, or None where it is not called in that way."""
    words, runner = spelling
    if runner.toolchain_prefix and args and args[0].startswith(runner.toolchain_prefix):
        args = args[1:]
    if words and words[0].startswith("--") and words[0] in args:  # An option may stand anywhere, as in `node --test`.
        return [arg for arg in args if arg != words[0]]
    if len(words) > 1 and words[-1].startswith("-") and words[-1] in args:  # So may one behind a verb: `go test -c`.
        return _arguments_after(Spelling(words[:-1], runner), [arg for arg in args if arg != words[-1]])
    if args[: len(words)] == words:
        return args[len(words) :]
    return None


def _check_of(runner: Runner, args: list[str], cwd: str) -> Check | None:
    """What a runner selects with these arguments, or None where it checks nothing."""
    if runner.read_arguments:
        return runner.read_arguments(args, cwd)

    valued = names(f"{runner.valued_options} {runner.filter_options}")
    options = split_options([arg for arg in args if arg != "--"], valued, clusters=runner.clusters_options)
    idle_words = runner.idle_words.split()
    if options.has(*idle_words) or (options.operands and options.operands[0] in idle_words):
        return None

    narrowing = names(f"{runner.filter_options} {runner.filter_flags}")
    filters = [f"{name} {value}".strip() for name, value in options.given if name in narrowing]
    paths = []
    for operand in options.operands:
        if runner.operands_are_paths and UNRESOLVED not in operand:
            paths.append(operand)
        elif operand != runner.all_tests_word:
            filters.append(operand)

    if runner.find_targets:
        targets = runner.find_targets(paths, options, cwd)
    else:
        targets = [operand_path(path.replace("::", TEST_ID_SEPARATOR), cwd) or cwd for path in paths]
    return Check(
        runner=runner.name,
        kind=runner.kind,
        targets=tuple(targets or [cwd]),
        filters=tuple(sorted(filters)),
        packages=tuple(options.values(*runner.package_options.split())),
        tags=_build_tags(runner, options),
    )


def _build_tags(runner: Runner, options: Options) -> tuple[str, ...] | None:
    if not runner.tags_option:
        return None
    given = " ".join(options.values(runner.tags_option))
    if UNRESOLVED in given or options.has("--all-features"):
        return None
    return tuple(sorted(given.replace(",", " ").split()))


def _test_script_check(argv: list[str], cwd: str) -> Check | None:
    """The check of a script whose name says that it runs tests, such as `scripts/test` or `python test_calc.py`."""
    if argv[0] in INTERPRETERS and len(argv) > 1:
        script, *args = [arg for arg in argv[1:] if arg not in _PLAIN_INTERPRETER_OPTIONS] or argv
    else:
        script, *args = argv
    is_found_on_path = script == argv[0] and "/" not in script  # Such as the shell's own `test`.
    if is_found_on_path:
        return None
    path = operand_path(script, cwd)
    if not path or not runs_tests(path):
        return None
    filters = tuple(arg for arg in args if not arg.startswith("-"))
    return Check(runner=SCRIPT_RUNNER, kind="test", targets=(path,), filters=filters)
