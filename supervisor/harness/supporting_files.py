"""Finds the files behind a facet: a skill's further files, and a hook's scripts with all that they run and read.

Nothing is run. A script builds its paths in endless ways, so we take each file name in its text, and look for that file
near the script and in the harness's folders.
"""

import os
import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from fnmatch import fnmatch
from pathlib import Path

from supervisor.clients.facet import Facet
from supervisor.files.markdown import MAX_BYTES
from supervisor.files.text import decode_text
from supervisor.text.paths import absolute, inside

_MAX_FILES_PER_FACET = 60
_MAX_FOLDER_ENTRIES = 5000  # A larger folder holds the client's records, or a project's data.

_CODE_ENDINGS = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".mts", ".rb", ".pl", ".ps1")
_DATA_ENDINGS = (".json", ".jsonc", ".yaml", ".yml", ".toml", ".txt", ".list", ".conf", ".cfg", ".ini", ".csv", ".tsv")
_ENDINGS = (*_CODE_ENDINGS, *_DATA_ENDINGS, ".md")
# Scripts look for these in whatever project they run in. They say nothing of the harness.
_COMMON_FILES = re.compile(r"(?:package(?:-lock)?|tsconfig.*|settings.*)\.json|pyproject\.toml|README\.md|SKILL\.md")

_WORD_OR_PATH = re.compile(r"[\w./~-]+")
# All files of a kind in one folder: `routes` and `*.txt` in `$DIR/routes/*.txt`.
_FILES_OF_A_FOLDER = re.compile(r"(?<![\w.-])([\w.-]+)[\"']?/(\*[\w.-]*)(?![\w./*-])")
# The module in `import routes`, `from lib.routes import x`, `from "./routes"` or `require("./routes")`.
_IMPORTED = re.compile(r"\b(?:import|from|require(?:_relative)?)[ (]+[\"']?([\w./-]+)")


class HookFiles:
    """Reads what hooks run and read. Hooks share much, so each file and folder is looked at once."""

    def __init__(self, facet_paths: Collection[str]) -> None:
        self._facet_paths = facet_paths  # What a facet names is that facet's own business.
        self._home = str(Path.home())
        self._texts: dict[str, str] = {}
        self._named: dict[tuple[str, str], list[str]] = {}
        self._listings: dict[str, dict[str, list[str]]] = {}

    def texts_of(self, hook: Facet) -> dict[str, str]:
        """The text of each file behind a hook, by its path."""
        command = hook.document.text
        harness_folder = os.path.dirname(hook.path)
        waiting = deque([*hook.scripts, *self._files_named_in(command, harness_folder, hook)])
        for script in list(waiting):  # A launcher is given the bare name of what it is to run.
            for word in command.split():
                waiting.extend(self._modules_called(word, os.path.dirname(script)))

        texts: dict[str, str] = {}
        while waiting and len(texts) < _MAX_FILES_PER_FACET:
            path = waiting.popleft()
            if path in texts or path in self._facet_paths:
                continue
            if path not in self._texts:
                self._texts[path] = _read_plain_text(path)
            texts[path] = self._texts[path]
            if path.endswith(".md"):  # It is shown to the agent. Data, though, may list more scripts to run.
                continue
            if (path, hook.path) not in self._named:
                folder = os.path.dirname(os.path.realpath(path))
                self._named[path, hook.path] = sorted(set(self._files_named_in(texts[path], folder, hook)))
            waiting.extend(self._named[path, hook.path])
        return texts

    def _files_named_in(self, text: str, folder: str, hook: Facet) -> Iterator[str]:
        harness_folder = os.path.dirname(hook.path)
        starts = [start for start in (folder, harness_folder, os.path.dirname(harness_folder), self._home) if start]
        for word in sorted(set(_WORD_OR_PATH.findall(text))):
            name = os.path.basename(word)
            if name.startswith(".") or _COMMON_FILES.fullmatch(name):
                continue
            found = []
            if "/" in word.strip("/") and (name.endswith(_ENDINGS) or "." not in name):
                found = self._resolve(word, starts)
            if not found and name.endswith(_ENDINGS):
                found = self._near(folder).get(name, []) + self._near(harness_folder).get(name, [])
            yield from found
        if "/*" in text:
            yield from self._files_matched_in(text, [folder, harness_folder])
        for module in set(_IMPORTED.findall(text)):
            name = re.sub(r"\.[cm]?js$", "", module)  # TypeScript imports `x.ts` as `x.js`.
            yield from self._modules_called(re.split(r"[./]", name)[-1], folder)

    def _files_matched_in(self, text: str, folders: list[str]) -> Iterator[str]:
        """The scripts and data that a pattern such as `routes/*.txt` stands for."""
        for name, pattern in set(_FILES_OF_A_FOLDER.findall(text)):
            for folder in folders:
                for namesake in self._near(folder).get(name, ()):
                    paths = [path for path in _entries(namesake) if fnmatch(os.path.basename(path), pattern)]
                    yield from (path for path in paths if path.endswith((*_CODE_ENDINGS, *_DATA_ENDINGS)))

    def _resolve(self, path: str, starts: list[str]) -> list[str]:
        """The files that a path may be. Its first part may be what is left of a variable, as in `$DIR/lib/x.sh`."""
        spellings = (path, path.partition("/")[2])
        candidates = {absolute(spelling, start, self._home) for spelling in spellings for start in starts}
        in_reach = [candidate for candidate in candidates if any(inside(candidate, start) for start in starts)]
        return sorted(filter(os.path.isfile, in_reach))

    def _modules_called(self, name: str, folder: str) -> list[str]:
        near = self._near(folder)
        return [path for ending in _CODE_ENDINGS for path in near.get(name + ending, ())]

    def _near(self, folder: str) -> dict[str, list[str]]:
        """By name, the paths of what is in a folder and in the folders right below it."""
        if folder not in self._listings:
            paths_by_name = defaultdict(list)
            for path in _entries(folder):
                for each in (path, *_entries(path)):
                    paths_by_name[os.path.basename(each)].append(each)
            self._listings[folder] = dict(paths_by_name)
        return self._listings[folder]


def _entries(folder: str) -> list[str]:
    try:
        names = os.listdir(folder)
    except OSError:
        return []
    if len(names) > _MAX_FOLDER_ENTRIES:
        return []
    return [f"{folder}/{name}" for name in sorted(names) if not name.startswith(".") and name != "node_modules"]


def _read_plain_text(path: str) -> str:
    """The text of a script or of its data. Empty for a compiled program, and for what cannot be read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            text = decode_text(file.read(MAX_BYTES), errors="replace")
    except OSError:
        return ""
    if "\0" in text:
        return ""
    return text


def supporting_texts(skill: Facet) -> dict[str, str]:
    """The text of the scripts, data and further pages in a skill's folder, by their paths."""
    paths: list[str] = []
    for folder, subfolders, names in os.walk(skill.root):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(".") and name != "node_modules")
        paths += [f"{folder}/{name}" for name in sorted(names) if name.endswith(_ENDINGS) and name != "SKILL.md"]
        if len(paths) >= _MAX_FILES_PER_FACET:
            break
    return {path: _read_plain_text(path) for path in paths[:_MAX_FILES_PER_FACET]}
