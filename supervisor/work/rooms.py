"""Task rooms: making one, finding them, and the sweep that tells which are really done.

Any folder with a `TASK.md` is a room, and the rooms inside it are its subtasks. This module imports nothing slow, so
that a sweep starts at once.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from supervisor.files.text import BYTE_ORDER_MARK, decode_text, without_bom
from supervisor.observe import processes
from supervisor.text.errors import UserError
from supervisor.text.wording import one_line

BRIEF_FILE = "TASK.md"
BAR_FILE = "CHECK.md"
CHECK_SCRIPT = "check.sh"
RESULT_FILE = "RESULT.md"

BLOCKED_MARK = "STATUS: BLOCKED"  # A result that begins with this gives up, and needs no passing check.
UNTRUSTED_NOTE = "not checked: read its check.sh, then run `supervisor trust`"

_TEMPLATES = {
    BRIEF_FILE: "# {name}\n\nWhat is wanted, why, and what to read first.\n",
    BAR_FILE: "# Done when\n\nWhat must be true, in terms that check.sh can test.\n",
    CHECK_SCRIPT: (
        '#!/bin/sh\n# Runs in this folder. Status 0 means done.\necho "check.sh tests nothing yet" >&2\nexit 1\n'
    ),
}
_RESULT_HEAD_BYTES = 200
_MAX_FIRST_LINE_BYTES = 500
_CHECKS_PER_CORE = 2


@dataclass
class Room:
    """A room with its subtasks, and what a sweep has found out about it.

    It is `open` while it has no result, or one that says it is blocked. With any other result it is `done` if its
    check passes and all its subtasks are done, and otherwise `suspect`.
    """

    path: str
    children: list["Room"] = field(default_factory=list)
    status: Literal["done", "open", "suspect"] = "open"
    note: str = ""  # Why it has that status.
    on_trust: bool = False  # Its result is believed, since it has no check to run.

    def walk(self, depth: int = 0) -> Iterator[tuple[int, "Room"]]:
        """This room and all below it, each with its depth. A parent comes before its children."""
        yield depth, self
        for child in self.children:
            yield from child.walk(depth + 1)


def is_blocked(result: str) -> bool:
    """Whether the text of a result says that the task is blocked."""
    # The text may come straight from a tool call, with its byte order mark still in place.
    return result.lstrip(f"{BYTE_ORDER_MARK} \r\n#*").startswith(BLOCKED_MARK)


def is_unwritten_bar(name: str, text: str | None) -> bool:
    """Whether a file of the bar is still as `scaffold` left it."""
    return text == _TEMPLATES[name]


def scaffold(folder: Path) -> None:
    """Make a new room, with a brief and a bar to fill in and a check that fails."""
    for name in _TEMPLATES:
        if os.path.lexists(folder / name):
            raise UserError(f"{folder / name} exists already. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, template in _TEMPLATES.items():
        (folder / name).write_text(template.format(name=folder.resolve().name), encoding="utf-8")
    (folder / CHECK_SCRIPT).chmod(0o755)


def rooms_in(folder: str, problems: list[str]) -> list[Room]:
    """The outermost rooms at or below a folder. Whatever had to be skipped is added to `problems`.

    Links to folders are not followed: they may loop, or lead out of what is trusted.
    """
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        problems.append(f"{folder}: {error.strerror}, so it was skipped.")
        return []
    rooms_below = []
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "node_modules":
            continue
        if entry.is_dir(follow_symlinks=False):
            rooms_below += rooms_in(entry.path, problems)
        elif entry.is_symlink() and not os.path.isfile(entry.path):
            problems.append(f"{entry.path} is a link, which the sweep does not follow.")
    if any(entry.name == BRIEF_FILE for entry in entries):
        return [Room(folder, children=rooms_below)]
    return rooms_below


def sweep(top_rooms: list[Room], trusted_tree: str, timeout: float) -> None:
    """Set the status of these rooms and of all below them, running their checks in parallel.

    Checks run only within the work tree `trusted_tree`, which is empty if the user has trusted none.
    """
    rooms: list[Room] = []
    for top_room in top_rooms:
        rooms += [room for _, room in top_room.walk()]
    with ThreadPoolExecutor(_CHECKS_PER_CORE * (os.cpu_count() or 1)) as pool:
        # Taking the results raises any error that a thread has met.
        list(pool.map(lambda room: _assess(room, trusted_tree, timeout), rooms))
    for room in reversed(rooms):  # Children come first, so that an unfinished one reaches all its ancestors.
        unfinished = [child for child in room.children if child.status != "done"]
        if room.status == "done" and unfinished:
            room.status = "suspect"
            room.note = f"{os.path.basename(unfinished[0].path)} is not done"


def _assess(room: Room, trusted_tree: str, timeout: float) -> None:
    """Set a room's status from its own result and check, whatever its children are."""
    try:
        with open(f"{room.path}/{RESULT_FILE}", "rb") as file:
            result = decode_text(file.read(_RESULT_HEAD_BYTES), errors="replace")
    except OSError:
        return  # Without a result it stays open.
    if is_blocked(result):
        room.note = "blocked"
    elif not os.path.lexists(f"{room.path}/{CHECK_SCRIPT}"):
        room.status = "done"
        room.note = "taken on trust: it has no check.sh"
        room.on_trust = True
    elif not _is_in_work_tree(room.path, trusted_tree):
        room.status = "suspect"
        room.note = UNTRUSTED_NOTE
    elif failure := _run_check(room.path, timeout):
        room.status = "suspect"
        room.note = failure
    else:
        room.status = "done"
        room.note = ""


def _is_in_work_tree(folder: str, tree: str) -> bool:
    """Whether a folder belongs to a work tree. A repository nested in the tree does not, and so is not trusted."""
    if not tree:
        return False
    while folder.startswith(f"{tree}/") and not os.path.lexists(f"{folder}/.git"):
        folder = os.path.dirname(folder)
    return folder == tree


def _run_check(folder: str, timeout: float) -> str:
    """Run a room's check, and return why it failed. Empty if it passed."""
    script = f"{folder}/{CHECK_SCRIPT}"
    try:
        with open(script, "rb") as file:
            first_line = file.readline(_MAX_FIRST_LINE_BYTES)
    except OSError as error:
        return f"check.sh cannot be read: {error.strerror}"
    # The system reads the script as bytes, and would fail on either of these with an obscure error.
    if first_line.endswith(b"\r\n") or without_bom(first_line) != first_line:
        return "check.sh has CRLF line ends or a byte order mark. Save it as plain UTF-8 with LF"
    if not os.access(script, os.X_OK):
        return "check.sh lacks its run bit. Run `chmod +x` on it"

    argv = [script] if first_line.startswith(b"#!") else ["/bin/sh", script]
    result = processes.run(argv, folder, timeout)
    if result.status is None:
        return f"check.sh was ended after {timeout:g} s. `--timeout` gives it longer"
    if result.status == 0:
        return ""
    failure = f"check.sh ended with {result.status}"
    printed = result.errors.strip() or result.output.strip()
    if last_line := one_line(printed.rpartition("\n")[2]):
        failure += f": {last_line}"
    return failure
