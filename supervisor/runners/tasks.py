"""Package scripts and task runners: `npm test`, `make check`, `turbo run lint`."""

import re
from dataclasses import dataclass, field

from supervisor.events import CheckKind
from supervisor.runners.recognition import is_idle
from supervisor.shell.surroundings import located
from supervisor.text.options import names, split_options


@dataclass(frozen=True)
class Launcher:
    verbs: str = ""  # Words that may stand before the task's name.
    chdir: str = ""
    narrowing: str = ""
    valued: str = ""
    idle: str = ""
    several: bool = False  # Every operand is a task.
    bare: str | None = None  # The only tasks that need no verb. None: all of them.


LAUNCHERS = {
    "npm": Launcher("run run-script", "--prefix -C", "-w --workspace", "--loglevel", bare="test t"),
    "pnpm": Launcher("run", "-C --dir", "--filter -F", "--reporter"),
    "yarn": Launcher("run", "--cwd"),
    "bun": Launcher("run", "--cwd", "--filter -F", "--env-file", bare="lint typecheck check verify"),
    "deno": Launcher("task", "--cwd", bare=""),
    "composer": Launcher("run run-script", "-d --working-dir"),
    "make": Launcher("", "-C --directory", "", "-f --file", "-n --just-print -q -p", several=True),
    "just": Launcher("", "-d --working-directory", "", "-f --justfile", "-l --list -n --show -s"),
    "mise": Launcher("run r", "-C --cd", idle="-n", bare="test lint check build"),
    "task": Launcher("", "-d --dir", idle="-l --list --dry", several=True),
    "turbo": Launcher("run", "--cwd", "--filter -F", "--concurrency --output-logs", "--dry", several=True),
    "nx": Launcher("run run-many affected", "", "-p --projects"),
    "rake": Launcher(idle="-T --tasks", several=True),
    "poe": Launcher(),
}
PACKAGE_MANAGERS = names("npm pnpm yarn bun")
OWN_COMMANDS = names("add install i remove rm update up link publish pack init create outdated why list ls info audit")
KINDS: tuple[tuple[CheckKind, frozenset[str]], ...] = (
    ("types", names("typecheck types type tsc mypy pyright")),
    ("lint", names("lint vet clippy eslint ruff fmt format style")),
    ("build", names("build compile")),
    ("test", names("test tests t spec specs e2e unit pytest coverage check checks verify ci validate")),
)
NOT_A_CHECK = names("watch dev serve ui clean setup install seed up down deploy release publish generate update db")
STRENGTH: tuple[CheckKind, ...] = ("build", "lint", "types", "test")


@dataclass(slots=True)
class Task:
    launcher: str
    names: list[str]
    folder: str
    args: list[str] = field(default_factory=list)
    filters: list[str] = field(default_factory=list)
    recursive: bool = False  # It runs the scripts of other packages than the one in `folder`.


def words_of(task: str) -> set[str]:
    return set(re.split(r"[:_./#-]", task.lower()))


def formats_by_name(task: str) -> bool:
    words = words_of(task)
    return bool(words & {"fmt", "format", "prettier", "fix"}) and "check" not in words


def kind_by_name(task: str) -> CheckKind | None:
    words = words_of(task)
    if words & NOT_A_CHECK or (formats_by_name(task) and "lint" not in words):
        return None
    return next((kind for kind, hints in KINDS if words & hints), None)


def is_bare_task(launcher: Launcher, operands: list[str]) -> bool:
    if launcher.bare is None:
        return OWN_COMMANDS.isdisjoint(operands[:1])
    return bool(operands) and operands[0] in launcher.bare.split()


def task_of(argv: list[str], cwd: str) -> Task | None:
    launcher = LAUNCHERS.get(argv[0])
    if launcher is None or is_idle(argv):
        return None
    chdir, narrowing = launcher.chdir.split(), launcher.narrowing.split()
    valued = chdir + narrowing + launcher.valued.split()
    own, passed_on = (argv[1 : argv.index("--")], argv[argv.index("--") + 1 :]) if "--" in argv else (argv[1:], [])
    options = split_options(own, valued, clusters=False)
    operands = [operand for operand in options.operands if "=" not in operand and not operand.isdigit()]
    filters = options.values(*narrowing) + [operand for operand in options.operands if "=" in operand]
    if argv[0] == "yarn" and operands[:1] == ["workspace"]:
        filters, operands = operands[1:2], operands[2:]
    if operands and operands[0] in launcher.verbs.split():
        operands = operands[1:]
    elif not is_bare_task(launcher, operands):
        return None
    if argv[0] == "make" and not operands:
        operands = ["build"]
    if not operands or options.has(*launcher.idle.split()):
        return None
    for folder in options.values(*chdir):
        cwd = located(folder, cwd) or cwd
    if not launcher.several and argv[0] != "npm":
        passed_on = own[own.index(operands[0]) + 1 :] + passed_on if operands[0] in own else passed_on
    elif argv[0] == "npm":
        passed_on = operands[1:] + passed_on
    tasks = operands if launcher.several else ["test" if operands[0] == "t" else operands[0]]
    by_package = argv[0] in PACKAGE_MANAGERS and bool(
        filters or options.has("-r", "--recursive", "--workspaces", "-ws")
    )
    return Task(argv[0], tasks, cwd, passed_on, filters, by_package)
