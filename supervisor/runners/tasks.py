"""Reading a launcher's command line, such as `npm test` or `make check`, and guessing what a task does by its name."""

import re
from dataclasses import dataclass

from supervisor.events import CheckKind
from supervisor.runners.recognition import is_idle
from supervisor.runners.registry import FORMATTERS, LAUNCHERS, RUNNERS
from supervisor.runners.vocabulary import Launcher
from supervisor.text.operands import operand_path
from supervisor.text.options import names, split_options

# What launchers have in common.
_OWN_COMMANDS = names("add install i remove rm update up link publish pack init create outdated why list ls info audit")
_ALL_PACKAGES_OPTIONS = ("-r", "--recursive", "--workspaces", "-ws")
_SHORT_TASK_NAMES = {"t": "test"}


def _runner_words(kind: CheckKind) -> set[str]:
    return {runner.task_word for runner in RUNNERS.values() if runner.task_word and runner.kind == kind}


# What the words in a task's name say. The first kind that has one of them counts.
_WORDS_BY_KIND: dict[CheckKind, frozenset[str]] = {
    "types": names("typecheck types type") | _runner_words("types"),
    "lint": names("lint fmt format style") | _runner_words("lint"),
    "build": names("build compile") | _runner_words("build"),
    "test": names("test tests t spec specs e2e smoke unit coverage check checks verify ci validate")
    | _runner_words("test"),
}
_NO_CHECK_WORDS = names("watch dev serve ui clean setup install seed up down deploy release publish generate update db")
_FORMATTER_WORDS = {formatter.task_word for formatter in FORMATTERS.values() if formatter.task_word}
_FORMAT_WORDS = names("fmt format fix") | _FORMATTER_WORDS


@dataclass(slots=True, kw_only=True)
class TaskCall:
    """One call of a launcher: which tasks it runs, where, and with what."""

    launcher: Launcher
    names: list[str]
    folder: str
    args: list[str]  # What the launcher passes on to the task.
    filters: list[str]  # What narrows the run: some of the packages, or a variable such as `TEST=cart`.
    packages: list[str]  # Those of `filters` that pick packages.
    in_other_packages: bool  # It runs the scripts of other packages than the one in `folder`.


def formats_by_name(task: str) -> bool:
    """Whether a task's name says that it rewrites files: `lint:fix` does, `format:check` does not."""
    words = _words_of(task)
    return bool(words & _FORMAT_WORDS) and "check" not in words


def kind_by_name(task: str) -> CheckKind | None:
    """The kind of check that a task's name suggests, or None for a name such as `test:watch` or `deploy`."""
    words = _words_of(task)
    if "build" in words:
        words.discard("dev")  # `build:dev` ends, unlike `dev`.
    only_formats = formats_by_name(task) and "lint" not in words
    if words & _NO_CHECK_WORDS or only_formats:
        return None
    for kind, kind_words in _WORDS_BY_KIND.items():
        if words & kind_words:
            return kind
    return None


def recognise_task(argv: list[str], cwd: str) -> TaskCall | None:
    """The tasks that a command runs, or None where it is no launcher or runs none."""
    launcher = LAUNCHERS.get(argv[0])
    if launcher is None or is_idle(argv):
        return None
    own_args, args_after_dashes = _split_at_dashes(argv[1:])
    if launcher.respell:
        own_args = launcher.respell(own_args)
    valued = names(f"{launcher.chdir_options} {launcher.filter_options} {launcher.valued_options}")
    options = split_options(own_args, valued, clusters=False)
    if options.has(*launcher.idle_options.split()):
        return None

    # `TEST=cart` sets a variable, and a number is the value of an option, as in `make -j 4`.
    assignments = [operand for operand in options.operands if "=" in operand]
    operands = [operand for operand in options.operands if "=" not in operand and not operand.isdigit()]
    packages = options.values(*launcher.filter_options.split())
    if launcher.workspace_verb and operands[:1] == [launcher.workspace_verb]:
        packages = operands[1:2]
        operands = operands[2:]
    narrowing = [
        f"{name} {value}".strip() for name, value in options.given if name in names(launcher.narrowing_options)
    ]
    operands = _operands_from_task_on(launcher, operands)
    if not operands:
        return None

    folder = cwd
    for operand in options.values(*launcher.chdir_options.split()):
        folder = operand_path(operand, folder) or folder
    task_names = operands
    if not launcher.runs_several:
        task_names = [_SHORT_TASK_NAMES.get(operands[0], operands[0])]
    picks_packages = bool(packages) or options.has(*_ALL_PACKAGES_OPTIONS)
    return TaskCall(
        launcher=launcher,
        names=task_names,
        folder=folder,
        args=_arguments_for_task(launcher, own_args, operands) + args_after_dashes,
        filters=packages + narrowing + assignments,
        packages=packages,
        in_other_packages=launcher.is_package_manager and picks_packages,
    )


def _words_of(task: str) -> set[str]:
    return set(re.split(r"[:_./#-]", task.lower()))


def _split_at_dashes(args: list[str]) -> tuple[list[str], list[str]]:
    """The arguments in front of the first `--`, and those behind it."""
    if "--" not in args:
        return args, []
    dashes = args.index("--")
    return args[:dashes], args[dashes + 1 :]


def _operands_from_task_on(launcher: Launcher, operands: list[str]) -> list[str]:
    """The operands less a verb such as `run`, so that a task comes first. Empty where the launcher runs none."""
    if operands and operands[0] in launcher.verbs.split():
        operands = operands[1:]
    elif not _may_omit_verb(launcher, operands):
        return []
    if not operands and launcher.default_task:
        return [launcher.default_task]
    return operands


def _may_omit_verb(launcher: Launcher, operands: list[str]) -> bool:
    if launcher.tasks_without_verb is None:
        return not operands or operands[0] not in _OWN_COMMANDS
    return bool(operands) and operands[0] in launcher.tasks_without_verb.split()


def _arguments_for_task(launcher: Launcher, own_args: list[str], operands: list[str]) -> list[str]:
    """What a launcher passes on of the arguments in front of `--`. The first of `operands` is the task."""
    task = operands[0]
    if launcher.keeps_options:
        return operands[1:]
    if launcher.runs_several or task not in own_args:
        return []
    return own_args[own_args.index(task) + 1 :]
