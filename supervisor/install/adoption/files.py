"""Picks the files of a client's folder that are the user's harness, and says why each other one stays behind."""

import contextlib
import json
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from supervisor.clients.present_harness import PresentHarness
from supervisor.files.places import tilde
from supervisor.harness.layers import CLIENT_SETTINGS_FILE, CONFIGURATION_FILES, INDEX_FILE, USUAL_SOURCES
from supervisor.harness.manifest import is_among
from supervisor.harness.stamp import STAMP_FILE
from supervisor.install.adoption.kinds import (
    CREDENTIALS,
    HISTORY,
    KEY_FOLDERS,
    TEMPLATE_SUFFIXES,
    kind_by_name,
    kind_of_file,
    kind_of_folder,
)
from supervisor.install.adoption.secrets import SECRET, holds_secret, line_with_secret
from supervisor.text.wording import byte_size

MAX_FILE_BYTES = 20_000_000

_NAMED_FREELY = ("rules/", "agents/", "commands/", "knowledge/")  # There a folder `logs` is about logs.
_SCRIPT_SUFFIXES = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")
_RECORD_OF_A_SESSION = re.compile(rb'"(?:sessionId|session_id|sessionID|transcript_path)"')
_UNNAMED = "nothing in the harness names it"


class LeftBehind(NamedTuple):
    """A file, a folder or a setting that does not go into the sources."""

    name: str  # Its path within the client's folder, perhaps with a line or a key after a colon.
    reason: str


class FoundFile(NamedTuple):
    """A file that goes into the sources. Of a link, that is what it leads to."""

    content: bytes
    mode: int


@dataclass
class FileSelection:
    """The files that go along, by their paths within the client's folder, and those that do not."""

    files: dict[str, FoundFile] = field(default_factory=dict)
    left: list[LeftBehind] = field(default_factory=list)


def select_files(folder: Path, harness: PresentHarness, *, anyway: Sequence[str]) -> FileSelection:
    """Go through a client's folder. `anyway` has the paths that the user wants along, whatever they look like."""
    picker = _Picker(folder, harness.private, anyway, inner_parts=[part for part in harness.parts if "/" in part])
    undecided = []
    for name in sorted(os.listdir(folder)):
        if name in (STAMP_FILE, CLIENT_SETTINGS_FILE):
            continue
        if name in (INDEX_FILE, *CONFIGURATION_FILES):
            picker.leave(name, "among sources, this name means something else")
        elif reason := picker.reason_to_leave(name):
            picker.leave(name, reason)
        elif name in (*USUAL_SOURCES, *harness.parts) or picker.is_asked_for(name) or _is_handwritten(folder / name):
            picker.take(name)
        else:
            undecided.append(name)

    # The rest may be data that a hook or a skill needs, or the state of some program. What is taken may name more.
    settings_text = json.dumps(harness.settings.raw).encode()
    while named := _named_in([settings_text, *(file.content for file in picker.selection.files.values())], undecided):
        for name in named:
            undecided.remove(name)
            picker.take(name)
    for name in undecided:
        picker.leave(name, _UNNAMED)
    return picker.selection


def _is_handwritten(path: Path) -> bool:
    """Whether an entry at the top of the folder is Markdown or a script, or a folder with scripts near its top."""
    if path.name.startswith("."):
        return False
    if not path.is_dir():
        return path.suffix in (".md", *_SCRIPT_SUFFIXES) or os.access(path, os.X_OK)
    return any(file.suffix in _SCRIPT_SUFFIXES for pattern in ("*", "*/*") for file in path.glob(pattern))


def _named_in(contents: list[bytes], names: Iterable[str]) -> list[str]:
    """The entries that a text names as a path in the client's folder: `.claude/NAME`, `../NAME` or `@NAME`."""
    named = []
    for name in names:
        encoded = os.fsencode(name)
        mention = re.compile(rb"""(?:\.[a-z]+["', /]+|\.\./|_DIR\}?"?/|@(?:\./)?)%s(?![\w-])""" % re.escape(encoded))
        if any(encoded in content and mention.search(content) for content in contents):
            named.append(name)
    return named


@dataclass
class _Picker:
    """Takes files and whole folders, but for what in them must stay behind."""

    folder: Path
    private: Mapping[str, str]
    anyway: Sequence[str]
    inner_parts: Sequence[str]  # Parts of the harness within a folder that is otherwise private.
    selection: FileSelection = field(default_factory=FileSelection)

    def leave(self, name: str, reason: str) -> None:
        self.selection.left.append(LeftBehind(name, reason))

    def is_asked_for(self, name: str) -> bool:
        """Whether the user or the adapter has named this, or something in it."""
        return any(is_among(path, [name]) for path in (*self.anyway, *self.inner_parts))

    def take(self, name: str, real_folders: tuple[Path, ...] = ()) -> None:
        """`real_folders` are those that led here, which a link may lead back to."""
        path = self.folder / name
        try:
            if not path.is_dir():
                self._take_file(name)
            elif any(outer.is_relative_to(path.resolve()) for outer in (self.folder.resolve(), *real_folders)):
                self.leave(name, "a link to a folder that holds it")
            else:
                for inner in sorted(os.listdir(path)):
                    if reason := self.reason_to_leave(f"{name}/{inner}"):
                        self.leave(f"{name}/{inner}", reason)
                    else:
                        self.take(f"{name}/{inner}", (*real_folders, path.resolve()))
        except OSError as error:
            self.leave(name, f"it cannot be read ({error.strerror})")

    def _take_file(self, name: str) -> None:
        path = self.folder / name
        status = path.stat()
        is_forced = name in self.anyway
        if status.st_size > MAX_FILE_BYTES and not is_forced:
            self.leave(name, f"over {byte_size(MAX_FILE_BYTES)}")
            return
        content = path.read_bytes()
        if not is_forced and (objection := _objection_to_content(name, content)):
            self.selection.left.append(objection)
        else:
            self.selection.files[name] = FoundFile(content, stat.S_IMODE(status.st_mode))

    def reason_to_leave(self, name: str) -> str:
        """Why a file or a folder stays behind whatever is in it, or "" for no reason."""
        path = self.folder / name
        if not name.isprintable():
            return "its name is not plain text"
        if not os.path.exists(path):
            return "a link to nothing"
        if not path.is_dir() and not path.is_file():
            return "neither a file nor a folder"
        if self.is_asked_for(name):
            return ""
        kind = self._kind_of(name)
        if not kind and path.is_symlink():
            target = path.resolve()
            if kind := next(filter(None, self._kinds_of_target(target)), ""):
                return f"{kind}, by a link to {tilde(target)}"
        return kind

    def _kind_of(self, name: str) -> str:
        path = self.folder / name
        top = name.partition("/")[0]
        if not is_among(name, (*self.anyway, *self.inner_parts)) and (kind := kind_by_name(top, self.private)):
            return kind
        if not path.is_dir():
            return kind_of_file(path.name)
        is_a_facet = name.startswith(_NAMED_FREELY) and not path.name.startswith((".", "node_modules", "__"))
        if is_a_facet or (name.startswith("skills/") and _holds_skills(path)):
            return ""
        return kind_of_folder(path.name)

    def _kinds_of_target(self, target: Path) -> Iterator[str]:
        """A link with a harmless name may lead to the client's own state, or to keys."""
        real_folder = self.folder.resolve()
        if target.is_relative_to(real_folder) and target != real_folder:
            top = target.relative_to(real_folder).parts[0]
            yield kind_by_name(top, self.private)
        if not target.is_dir():
            yield kind_of_file(target.name)
        if set(KEY_FOLDERS).intersection(target.parts):
            yield CREDENTIALS


def _holds_skills(folder: Path) -> bool:
    return os.path.isfile(folder / "SKILL.md") or (folder.parent.name == "skills" and any(folder.glob("*/SKILL.md")))


def _objection_to_content(name: str, content: bytes) -> LeftBehind | None:
    if name.endswith(".jsonl") and (not name.startswith("skills/") or _RECORD_OF_A_SESSION.search(content)):
        return LeftBehind(name, HISTORY)
    is_lesson = name.endswith((".md", *TEMPLATE_SUFFIXES)) and "/" in name
    if line := line_with_secret(content, may_have_examples=is_lesson):
        return LeftBehind(f"{name}:{line}", SECRET)
    if name.endswith(".json") and holds_secret("", _variables_in(content)):
        return LeftBehind(name, SECRET)
    return None


def _variables_in(content: bytes) -> list[object]:
    """The tables `env` and `headers` of a JSON file, such as a list of MCP servers."""
    tables: list[object] = []

    def note_tables(members: dict[str, object]) -> dict[str, object]:
        tables.extend(members[key] for key in ("env", "headers") if key in members)
        return members

    with contextlib.suppress(ValueError, RecursionError):
        json.loads(content, object_hook=note_tables)
    return tables
