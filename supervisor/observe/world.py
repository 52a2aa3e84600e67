"""The world as observers see it: the disk, or for a past session, nothing."""

import glob
import itertools
import os
import re
import tempfile
from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType

from supervisor.events import UNKNOWN
from supervisor.observe.files import CLOCK_SLACK, FileFacts, facts_of, text_of
from supervisor.observe.scripts import find_script
from supervisor.policy.models import PROJECT_POLICY
from supervisor.runners.manifests import ANY_MANIFEST, MANIFESTS
from supervisor.shell.analysis import Line, analyse
from supervisor.shell.patterns import steps_of
from supervisor.shell.surroundings import Script, Surroundings
from supervisor.text.paths import inside, is_pattern, upwards

MAX_MATCHES = 50
NOT_KNOWN = FileFacts(UNKNOWN)
PROJECT_MARKS = (PROJECT_POLICY, "Makefile", *ANY_MANIFEST)
WORKTREE = re.compile(r".*/\.?worktrees/[^/]+")
NO_PROJECTS = {"/", "/tmp", "/private/tmp", "/var/tmp", os.path.realpath(tempfile.gettempdir())}


class World(Surroundings):
    live = False  # Whether what it says now held when the event happened.
    doubts_commands = False  # Whether an edit that only a command's text tells of is too weak to block on.
    copies: Mapping[str, str] = MappingProxyType({})  # The source of each installed copy.
    sources: tuple[str, ...] = ()  # A harness's source folders. Each is a work tree, with or without git.

    def file(self, path: str) -> FileFacts:
        return NOT_KNOWN

    def text(self, path: str, most: int = 1 << 20) -> str | None:
        return None

    def expand(self, path: str) -> list[str]:
        """The files that a word stands for, which may be a pattern."""
        return [] if "*" in path or "?" in path else [path]

    def is_folder(self, path: str) -> bool:
        return False

    def analyse(self, command: str, cwd: str, configured: tuple[str, ...], project: str) -> Line:
        return analyse(command, cwd or None, self, {check: steps_of(check, project) for check in configured})


class Past(World):
    """For a transcript. Only what a path's own text tells is known."""

    knows_packages = False

    def __init__(self, home: str, project: str) -> None:
        self.home, self.project = home, project
        self._analysed = lru_cache(maxsize=512)(super().analyse)

    def analyse(self, command: str, cwd: str, configured: tuple[str, ...], project: str) -> Line:
        """Agents repeat their commands, and nothing here changes in between."""
        return self._analysed(command, cwd, configured, project)

    def tree_of(self, path: str) -> str:
        if (worktree := WORKTREE.match(path)) and not inside(self.project, worktree[0]):
            return worktree[0]
        is_project = self.project != self.home and self.project not in NO_PROJECTS
        return self.project if is_project and inside(path, self.project) and "/.git/" not in path else ""


class Disk(World):
    """For one event. With `as_of`, for a spooled one: files that changed since then are unknown."""

    doubts_commands = True

    def __init__(self, home: str, project: str = "", as_of: float | None = None) -> None:
        self.home, self.project, self.as_of = home, project, as_of
        self.live = as_of is None
        self._canonical: dict[str, str] = {"/": "/"}
        self._trees: dict[str, str] = {}

    def canonical(self, path: str) -> str:
        if (known := self._canonical.get(path)) is None:
            # Few paths hold a link, and one `access` a level finds that out sooner than `realpath`.
            folder, _, name = path.rpartition("/")
            if len(path) > 4096 or path.count("/") > 100 or "\0" in path or not path.startswith("/"):
                return path
            if name in ("", ".", "..") or os.path.islink(path):
                known = os.path.realpath(path)
            else:
                known = f"{self.canonical(folder or '/').rstrip('/')}/{name}"
            self._canonical[path] = known
        return known

    def tree_of(self, path: str) -> str:
        if path not in self._trees:
            self._trees[path] = self._find_tree(path)
        return self._trees[path]

    def _find_tree(self, path: str) -> str:
        folders = []
        for folder in upwards(path):
            if folder in NO_PROJECTS or folder == self.home or folder.endswith("/.git"):
                break
            if exists(f"{folder}/.git"):
                return folder
            folders.append(folder)
        if source := next((folder for folder in folders if folder in self.sources), ""):
            return source
        if "/.git/" in path:
            return ""
        marked = (folder for folder in reversed(folders) if any(exists(f"{folder}/{mark}") for mark in PROJECT_MARKS))
        return next(marked, self.project if self.project in folders else "")

    def package_of(self, path: str, runner: str) -> str:
        tree = self.tree_of(path)
        manifests = MANIFESTS.get(runner, ANY_MANIFEST)
        for folder in upwards(path.removesuffix("/.")):
            if folder == tree or not inside(folder, tree):
                break
            if any(exists(f"{folder}/{manifest}") for manifest in manifests) and not only_tests(folder):
                return folder
        return tree

    def is_room(self, folder: str) -> bool:
        return exists(f"{folder}/TASK.md") and exists(f"{folder}/CHECK.md")

    def script(self, folder: str, launcher: str, task: str) -> Script | None:
        return find_script(folder, self.tree_of(folder) or folder, launcher, task)

    def file(self, path: str) -> FileFacts:
        facts = facts_of(path)
        if self.as_of is not None and not 0 < facts.changed <= self.as_of - CLOCK_SLACK:
            return NOT_KNOWN
        return facts

    def text(self, path: str, most: int = 1 << 20) -> str | None:
        return text_of(path, most) if self.live or self.file(path).digest else None

    def expand(self, path: str) -> list[str]:
        if not is_pattern(path) or exists(path):
            return [path]
        if "**" in path or path.count("*") > 2:  # Too slow for the reply path.
            return []
        return [self.canonical(match) for match in sorted(itertools.islice(glob.iglob(path), MAX_MATCHES))]

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)


def exists(path: str) -> bool:
    return "\0" not in path and os.access(path, os.F_OK)


def only_tests(folder: str) -> bool:
    """A folder of tests with settings of its own still tests the package above it."""
    return folder.rpartition("/")[2] in ("test", "tests", "e2e", "spec", "integration-tests")
