"""Finding the files of instructions that Claude Code loads: a project's, those above and below it, and its memory."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from supervisor.clients import facet_files
from supervisor.clients.claude import settings
from supervisor.clients.facet import Facet
from supervisor.files.markdown import Document
from supervisor.text.paths import literal_pattern, relative, upwards

_OWN_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
SHARED_NAMES = ("AGENTS.md", ".claude/AGENTS.md")  # The client reads these only where it finds none of its own.

_MEMORY_LINES = 200  # It sends no more of its memory.
_MAX_FOLDERS_SEARCHED = 3000  # Below one project, the nearest first.
_OTHER_PEOPLES_FOLDERS = ("node_modules", "vendor", "venv", "target", "dist", "build", "__pycache__", "Pods")
_SIGNS_OF_INSTRUCTIONS = frozenset({"CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude"})
_COMMENT_BLOCK = re.compile(r"^<!--.*?-->[ \t]*\n?", re.DOTALL | re.MULTILINE)


class Subfolder(NamedTuple):
    """A folder of a project that has instructions of its own, which come once an agent reads a file in it."""

    path: str
    pattern: str  # For the files in it, as seen from the project.


def reads_shared_files(project: str) -> bool:
    """Whether the client reads AGENTS.md in a project. One file of its own, there or above, rules that out."""
    return not any(_own_files(folder) for folder in upwards(project))


def in_folder(folder: str, *, or_shared: bool) -> Iterator[Facet]:
    """Yield a folder's files of instructions and what they import. With `or_shared`, AGENTS.md may stand in."""
    paths = _own_files(folder)
    if or_shared and not paths:
        paths = [os.path.join(folder, name) for name in SHARED_NAMES]
    for path in paths:
        yield from facet_files.instructions(path)


def _own_files(folder: str) -> list[str]:
    """The user's own file lies above most projects, but is none of theirs."""
    users_file = f"{settings.user_folder()}/CLAUDE.md"
    paths = [os.path.join(folder, name) for name in _OWN_NAMES]
    return [path for path in paths if path != users_file and os.path.lexists(path)]


def miscased_in(folder: str) -> Iterator[Facet]:
    """Yield a `claude.md` that the client misses here. On a volume that folds case, it is found as `CLAUDE.md`."""
    if path := facet_files.miscased(f"{folder}/CLAUDE.md"):
        facet = next(facet_files.instructions(path))
        facet_files.mark_miscased(facet, "CLAUDE.md")
        yield facet


def subfolders(project: str) -> Iterator[Subfolder]:
    """Yield the folders below a project that have instructions. Dependencies and other checkouts are passed over."""
    waiting = deque([project])
    for _ in range(_MAX_FOLDERS_SEARCHED):
        if not waiting:
            return
        folder = waiting.popleft()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            continue
        if folder != project:
            names = {entry.name for entry in entries}
            if ".git" in names:
                continue
            if names & _SIGNS_OF_INSTRUCTIONS or os.path.isfile(f"{folder}/CLAUDE.md"):  # It may fold case.
                yield Subfolder(folder, f"{literal_pattern(relative(folder, project))}/**")
        waiting.extend(entry.path for entry in entries if _is_projects_folder(entry))


def _is_projects_folder(entry: os.DirEntry[str]) -> bool:
    is_passed_over = entry.name.startswith(".") or entry.name in _OTHER_PEOPLES_FOLDERS
    return not is_passed_over and entry.is_dir(follow_symlinks=False)


def memory_of(project: str) -> Iterator[Facet]:
    """Yield the index of the notes that the client keeps for itself about a project."""
    folder_name = re.sub(r"[^A-Za-z0-9]", "-", project)
    path = f"{settings.user_folder()}/projects/{folder_name}/memory/MEMORY.md"
    if not os.path.isfile(path):
        return
    document = Document.read(path)
    first_lines = document.text.splitlines(keepends=True)[:_MEMORY_LINES]
    yield Facet(
        path, "instructions", "MEMORY.md", "always", document, loaded_text="".join(first_lines), is_setting=True
    )


def output_style(name: str, folders: Sequence[str]) -> Iterator[Facet]:
    """Yield the output style of this name from the first of the `.claude` folders that has it."""
    for folder in folders:
        for facet in facet_files.on_demand("instructions", f"{folder}/output-styles"):
            if name == (facet.document.value("name") or facet.name):
                facet.delivery = "always"
                facet.is_setting = True
                yield facet
                return


def drop_comments(facet: Facet) -> None:
    """Note that the client leaves out the comments that stand between a rule's or an instruction file's paragraphs."""
    if facet.kind in ("instructions", "rule") and not facet.is_setting and "<!--" in facet.document.body:
        facet.loaded_text = _COMMENT_BLOCK.sub("", facet.document.body)
