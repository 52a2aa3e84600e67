"""Finding a project's checks from its own files. This module looks at the disk, and `runners/` says for what."""

import fnmatch
import itertools
import os
from collections.abc import Iterator, Mapping

from supervisor.events import FoundCheck
from supervisor.observe.files import text_of
from supervisor.observe.scripts import tasks_in
from supervisor.observe.world import Disk
from supervisor.runners.registry import ECOSYSTEMS, GENERATED_FOLDERS, LAUNCHERS_BY_TASK_FILE
from supervisor.runners.traits import task_command
from supervisor.runners.vocabulary import Ecosystem, Launcher, Suggestion
from supervisor.shell.analysis import analyse
from supervisor.text.paths import inside, is_utf8, relative, upwards

_MAX_SEARCHED_FOLDERS = 400
_TASK_NAMES = ("test", "tests", "check", "typecheck", "lint", "build")  # The tasks that are worth suggesting.


class _DiskFolder:
    """A `ProjectFolder` on the disk. Making one raises OSError where the folder cannot be listed."""

    def __init__(self, path: str, tree: str) -> None:
        self.path = path
        self.entries = [name for name in os.listdir(path) if is_utf8(name)]
        self.is_tree_root = path == tree

    def has_file(self, relative_path: str) -> bool:
        return os.path.isfile(f"{self.path}/{relative_path}")

    def text_of(self, relative_path: str) -> str:
        return text_of(f"{self.path}/{relative_path}") or ""

    def find_file(self, *patterns: str) -> str | None:
        for folder, children, files in itertools.islice(os.walk(self.path), _MAX_SEARCHED_FOLDERS):
            searched = [child for child in children if child not in GENERATED_FOLDERS and not child.startswith(".")]
            # The search is bounded and is mostly for tests, so their folders come first.
            children[:] = sorted(searched, key=lambda child: not child.startswith(("test", "spec")))
            for pattern in patterns:
                for name in fnmatch.filter(files, pattern):
                    if is_utf8(path := relative(f"{folder}/{name}", self.path)):
                        return path
        return None


def find_checks(tree: str, paths: list[str], home: str) -> list[FoundCheck]:
    """The checks of every package from each path up to the root of its tree."""
    folders: list[str] = []
    for path in paths:
        folders += _folders_up_to(tree, os.path.dirname(path))
    disk = Disk(home, tree)
    checks = []
    for folder in dict.fromkeys(folders):
        # A command that is suggested twice is listed once.
        kinds = {suggestion.command: suggestion.kind for suggestion in _suggestions_in(folder, tree, disk)}
        checks += [FoundCheck(command=command, kind=kind, root=folder) for command, kind in kinds.items()]
    return checks


def _folders_up_to(tree: str, start: str) -> list[str]:
    return [folder for folder in upwards(start) if inside(folder, tree)]


def _suggestions_in(path: str, tree: str, disk: Disk) -> Iterator[Suggestion]:
    """A folder's checks: first the tasks that the project defines itself, then what each ecosystem suggests."""
    try:
        folder = _DiskFolder(path, tree)
    except OSError:
        return
    for task_file, launchers in LAUNCHERS_BY_TASK_FILE.items():
        if tasks := tasks_in(path, task_file):
            launcher = _launcher_in_use(launchers, path, tree)
            yield from _task_suggestions(launcher, tasks, path, disk)
    for ecosystem in ECOSYSTEMS:
        yield from _ecosystem_suggestions(ecosystem, folder)


def _launcher_in_use(launchers: list[Launcher], start: str, tree: str) -> Launcher:
    """Of the launchers that share a task file, the one whose lock file is nearest, or else the first."""
    for folder in _folders_up_to(tree, start):
        for launcher in launchers:
            if any(os.path.exists(f"{folder}/{name}") for name in launcher.lock_files):
                return launcher
    return launchers[0]


def _task_suggestions(launcher: Launcher, tasks: Mapping[str, str], folder: str, disk: Disk) -> Iterator[Suggestion]:
    for task in _TASK_NAMES:
        if task not in tasks:
            continue
        command = task_command(launcher.program, task)
        # Suggest only what would count as a check: not `"test": "echo no tests && exit 1"`.
        steps = analyse(command, folder, disk).steps
        if task in launcher.suggested_without_verb.split():
            command = f"{launcher.program} {task}"
        for step in steps:
            if step.check:
                yield Suggestion(command=command, kind=step.check.kind)


def _ecosystem_suggestions(ecosystem: Ecosystem, folder: _DiskFolder) -> Iterator[Suggestion]:
    if ecosystem.suggest:
        yield from ecosystem.suggest(folder)
    for rule in ecosystem.suggestion_rules:
        if not fnmatch.filter(folder.entries, rule.marker):
            continue
        if not rule.needs or folder.find_file(rule.needs):
            yield Suggestion(command=rule.command, kind=rule.kind)
