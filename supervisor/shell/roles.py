"""Finding out which commands are checks or formatters, also behind a task, and which package a check is about."""

import posixpath
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from supervisor.events import Check, CheckKind, Effect, Step
from supervisor.runners.executions import executed_by
from supervisor.runners.languages import languages_of
from supervisor.runners.recognition import (
    ROOM_RUNNER,
    SCRIPT_RUNNER,
    TEST_ID_SEPARATOR,
    UNKNOWN_STEP,
    applies_fixes,
    changes_reporter,
    recognise_check,
    reformats,
)
from supervisor.runners.registry import INTERPRETERS, KINDS_BY_STRENGTH
from supervisor.runners.tasks import TaskCall, formats_by_name, kind_by_name, recognise_task
from supervisor.runners.traits import tests_folder_is_whole
from supervisor.shell.surroundings import Script, Surroundings
from supervisor.shell.wrappers import Unwrapped, unwrap
from supervisor.text.operands import operand_path
from supervisor.text.paths import relative


@dataclass(slots=True, kw_only=True)
class Role:
    """What a command is to us, where it is a check, a formatter, or a task that runs the project's code."""

    check: Check | None
    effect: Effect
    executes: tuple[str, ...] = ()  # For a task that checks nothing: the project's code that it runs.
    reshapes_output: bool = False  # It is a task that redirects its check's output, or picks another reporter.
    hides_status: bool = False  # It is a task that succeeds even where its check fails, as with `pytest || true`.
    passes_by_failing: bool = False  # It ends a declared check behind a `!`, as in `! grep -r TODO src`.


class CommandIdentity(NamedTuple):
    """What a command runs, however it is spelled. It is equal for `./smoke.sh`, `bash smoke.sh` and `/app/smoke.sh`."""

    place: str | None  # The path of a script. For an installed program, the folder that it runs in.
    words: tuple[str, ...]  # A script's arguments, or the program with its arguments.


def identity_of(argv: Sequence[str], cwd: str | None) -> CommandIdentity:
    interpreter = INTERPRETERS.get(argv[0])
    if interpreter and interpreter.same_as_direct_call and len(argv) > 1 and not argv[1].startswith("-"):
        return CommandIdentity(operand_path(argv[1], cwd), tuple(argv[2:]))
    if "/" in argv[0]:
        return CommandIdentity(operand_path(argv[0], cwd), tuple(argv[1:]))
    return CommandIdentity(cwd, tuple(argv))


class RoleFinder:
    """Finds the role of a command. `steps_of_script` analyses the script behind a task."""

    def __init__(
        self, world: Surroundings, steps_of_script: Callable[[Script], tuple[Step, ...]], *, follows_scripts: bool
    ) -> None:
        self._world = world
        self._steps_of_script = steps_of_script
        self._follows_scripts = follows_scripts

    def role_of(self, call: Unwrapped, cwd: str) -> Role | None:
        """The role of an unwrapped command, or None where it has none."""
        role = self._role_of_program(call.argv, cwd)
        if not role or not role.check or not call.packages:
            return role
        if call.runs_in_packages:
            role.check = self._in_packages(role.check, call.packages, cwd)
        elif role.check.targets == (cwd,):  # Paths that it names say better what it runs.
            role.check = _held_to(role.check, call.packages)
        return role

    def _in_packages(self, check: Check, packages: list[str], cwd: str) -> Check:
        """A check that runs in other packages. Its paths are relative to those, so we know only that they narrow."""
        paths = [relative(target, cwd) for target in check.targets if target not in (cwd, check.root)]
        check = check.model_copy(update={"targets": (cwd,), "filters": (*check.filters, *paths)})
        return _held_to(self._with_package(check, cwd), packages)

    def _role_of_program(self, argv: list[str], cwd: str) -> Role | None:
        if check := recognise_check(argv, cwd):
            return Role(check=self._with_package(check, cwd), effect=_effect_of_check(formats=applies_fixes(argv)))
        if check := self._room_check(argv, cwd):
            return Role(check=check, effect="checks")
        if reformats(argv):
            return Role(check=None, effect="formats")
        if task := recognise_task(argv, cwd):
            return self._role_of_task(task)
        return None

    def _room_check(self, argv: list[str], cwd: str) -> Check | None:
        script = identity_of(argv, cwd).place
        if not script or not script.endswith("/check.sh"):
            return None
        room = self._world.canonical(posixpath.dirname(script))
        if not self._world.is_room(room):
            return None
        return Check(runner=ROOM_RUNNER, kind="test", root=room, tree=self._world.tree_of(room), targets=(room,))

    def _with_package(self, check: Check, cwd: str) -> Check:
        """Give a check its package: the one that holds all of its targets, or else the one that it runs in."""
        world = self._world
        paths = [world.canonical(target.partition(TEST_ID_SEPARATOR)[0]) for target in check.targets]
        packages = {world.package_of(path, check.runner) for path in paths}
        root = ""
        if len(packages) == 1:
            root = packages.pop()
        if not root and check.runner == SCRIPT_RUNNER:
            return check  # A script outside any project tests none.
        root = root or world.package_of(cwd, check.runner)

        targets = list(check.targets)
        if check.kind == "test" and tests_folder_is_whole(check.runner):
            for index, target in enumerate(targets):
                if target in (f"{root}/tests", f"{root}/test"):
                    targets[index] = root
        return check.model_copy(update={"root": root, "tree": world.tree_of(root or cwd), "targets": tuple(targets)})

    def _role_of_task(self, task: TaskCall) -> Role | None:
        """The role of a task: by the steps of its script, and by its name where those are unknown or leave doubt."""
        steps: tuple[Step, ...] = ()
        if script := self._script_of(task):
            steps = self._steps_of_script(script)
        elif role := self._role_of_installed_program(task):
            return role

        checks = [step.check for step in steps if step.check]
        effects = {step.effect for step in steps}
        formats = "formats" in effects or (not checks and any(formats_by_name(name) for name in task.names))
        kinds = [check.kind for check in checks]
        if not steps or "unknown" in effects:
            for name in task.names:
                if named_kind := kind_by_name(name):
                    kinds.append(named_kind)
        if not kinds and not formats:
            return _role_of_running([path for step in steps if step.runs != "never" for path in step.executes])
        if not kinds:
            return Role(check=None, effect="formats")

        kind = max(kinds, key=KINDS_BY_STRENGTH.index)
        hides_status = any(step.check and step.check.kind == kind and not step.success_shows for step in steps)
        if hides_status and kind == "lint" and not any(kind_by_name(name) for name in task.names):
            return None  # It only prints a report, as with `golangci-lint run || true`.
        check = self._check_of_task(task, kind, checks)
        if "unknown" in effects:
            check = _with_unknown_step(check)
        return Role(
            check=check,
            effect=_effect_of_check(formats=formats),
            reshapes_output=any(_keeps_summary_back(step) for step in steps),
            hides_status=hides_status,
        )

    def _script_of(self, task: TaskCall) -> Script | None:
        """All that a launcher runs for this call, as one script. None unless each task's script is known."""
        if task.in_other_packages or not self._follows_scripts:
            return None
        scripts = []
        for name in task.names:
            script = self._world.script(task.folder, task.launcher.program, name)
            if script is None:
                return None
            scripts.append(script)
        if len(scripts) == 1 and task.launcher.is_package_manager:
            body = f"{scripts[0].body} {shlex.join(task.args)}"
        else:
            body = " && ".join(f"({script.body}\n)" for script in scripts)
        return Script(body=body, folder=scripts[0].folder)

    def _role_of_installed_program(self, task: TaskCall) -> Role | None:
        """The role of the program that a launcher runs in place of a script, as in `pnpm vitest`."""
        if not task.launcher.runs_programs:
            return None
        call = unwrap([task.names[0], *task.args])
        if call.argv[0] == task.launcher.program:
            return None
        if task.packages:
            call.packages = task.packages
            call.runs_in_packages = True
            return self.role_of(call, task.folder)
        return self.role_of(call, task.folder) or _role_of_running(executed_by(call.argv, task.folder))

    def _check_of_task(self, task: TaskCall, kind: CheckKind, inner_checks: list[Check]) -> Check:
        """A task as one check. With just one check inside it is that check, and otherwise it is its own runner."""
        name = " ".join(task.names)
        launched = {"task": name, "launcher": task.launcher.program}
        if len(inner_checks) == 1 and inner_checks[0].kind == kind:
            only_check = inner_checks[0]
            return only_check.model_copy(update={**launched, "filters": (*only_check.filters, *task.filters)})

        inner_runners: list[str] = []
        for inner_check in inner_checks:
            inner_runners += inner_check.inner or [inner_check.runner]
        operands = [arg for arg in task.args if not arg.startswith("-")]
        inner_packages = _packages_of_all([check for check in inner_checks if check.kind == kind])
        check = Check(
            runner=task.launcher.program,  # Until the package is found, which goes by the launcher's manifests.
            kind=kind,
            targets=(task.folder,),
            filters=(*task.filters, *inner_packages, *operands),
            packages=(*task.packages, *inner_packages),
            inner=tuple(dict.fromkeys(inner_runners)),
            in_members=_runs_in_members(task, inner_checks),
        )
        check = self._with_package(check, task.folder)
        target = task.folder
        if check.root and (self._world.knows_packages or task.filters):
            target = check.root
        return check.model_copy(update={**launched, "runner": name, "targets": (target,)})


def _runs_in_members(task: TaskCall, inner_checks: list[Check]) -> bool:
    if inner_checks:
        return all(check.in_members for check in inner_checks)
    output = task.launcher.output
    return task.in_other_packages or (output is not None and output.sums_up_tasks)


def _held_to(check: Check, packages: list[str]) -> Check:
    return check.model_copy(update={"filters": (*check.filters, *packages), "packages": (*check.packages, *packages)})


def _packages_of_all(checks: list[Check]) -> list[str]:
    """The packages that some checks pick between them. There are none where one of them runs everywhere."""
    if not all(check.packages for check in checks):
        return []
    return list(dict.fromkeys(package for check in checks for package in check.packages))


def _with_unknown_step(check: Check) -> Check:
    """Note that a task runs more than the checks that we know. It may then work on any language."""
    if languages_of(check) is None:
        return check
    known = check.inner
    if not known and check.runner != check.task:
        known = (check.runner,)
    return check.model_copy(update={"inner": (*known, UNKNOWN_STEP)})


def _keeps_summary_back(step: Step) -> bool:
    if step.check is None or step.check.kind != "test":
        return False
    return step.view != () or step.errors_hidden or changes_reporter(step.check.runner, step.argv)


def _role_of_running(paths: list[str]) -> Role | None:
    if not paths:
        return None
    return Role(check=None, effect="unknown", executes=tuple(dict.fromkeys(paths)))


def _effect_of_check(*, formats: bool) -> Effect:
    if formats:
        return "formats"
    return "checks"
