"""Task rooms, and the sweep that sorts them. It imports nothing slow."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from supervisor.files.text import decode_text
from supervisor.observe import processes
from supervisor.text.errors import UserError
from supervisor.text.wording import one_line

BRIEF, BAR, CHECK, RESULT = "TASK.md", "CHECK.md", "check.sh", "RESULT.md"
BLOCKED = "STATUS: BLOCKED"
UNTRUSTED = "not checked: read its check.sh, then run `supervisor trust`"
SCAFFOLD = {
    BRIEF: "# {name}\n\nWhat is wanted, why, and what to read first.\n",
    BAR: "# Done when\n\nWhat must be true, in terms that check.sh can test.\n",
    CHECK: '#!/bin/sh\n# Runs in this folder. Status 0 means done.\necho "check.sh tests nothing yet" >&2\nexit 1\n',
}


@dataclass
class Room:
    path: str
    children: list["Room"] = field(default_factory=list)
    status: Literal["done", "open", "suspect"] = "open"
    note: str = ""
    on_trust: bool = False

    def walk(self, depth: int = 0) -> Iterator[tuple[int, "Room"]]:
        yield depth, self
        for child in self.children:
            yield from child.walk(depth + 1)


def is_blocked(result: str) -> bool:
    return result.lstrip("\ufeff \r\n#*").startswith(BLOCKED)


def scaffold(folder: Path) -> None:
    if taken := next((name for name in SCAFFOLD if os.path.lexists(folder / name)), None):
        raise UserError(f"{folder / taken} exists already. Name a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in SCAFFOLD.items():
        (folder / name).write_text(text.format(name=folder.resolve().name), encoding="utf-8")
    (folder / CHECK).chmod(0o755)


def rooms_in(folder: str, problems: list[str]) -> list[Room]:
    """Links to folders are not followed: they may loop, or lead out of what is trusted."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        problems.append(f"{folder}: {error.strerror}, so it was skipped.")
        return []
    children = []
    for entry in (entry for entry in entries if entry.name[0] != "." and entry.name != "node_modules"):
        if entry.is_dir(follow_symlinks=False):
            children += rooms_in(entry.path, problems)
        elif entry.is_symlink() and not os.path.isfile(entry.path):
            problems.append(f"{entry.path} is a link, which the sweep does not follow.")
    return [Room(folder, children)] if any(entry.name == BRIEF for entry in entries) else children


def sweep(tops: list[Room], trusted: str, timeout: float) -> None:
    """`trusted` is the work tree whose checks may run, if any."""
    rooms = [room for top in tops for _, room in top.walk()]
    with ThreadPoolExecutor(2 * (os.cpu_count() or 1)) as pool:
        list(pool.map(lambda room: judge(room, trusted, timeout), rooms))
    for room in reversed(rooms):
        if room.status == "done" and (child := next((each for each in room.children if each.status != "done"), None)):
            room.status, room.note = "suspect", f"{os.path.basename(child.path)} is not done"


def judge(room: Room, trusted: str, timeout: float) -> None:
    try:
        with open(f"{room.path}/{RESULT}", "rb") as file:
            result = decode_text(file.read(200), errors="replace")
    except OSError:
        return
    if is_blocked(result):
        room.note = "blocked"
    elif not os.path.lexists(f"{room.path}/{CHECK}"):
        room.status, room.note, room.on_trust = "done", "taken on trust: it has no check.sh", True
    else:
        room.note = failure_of(room.path, timeout) if is_within(room.path, trusted) else UNTRUSTED
        room.status = "suspect" if room.note else "done"


def is_within(folder: str, tree: str) -> bool:
    """A repository inside a trusted one is not trusted with it."""
    while tree and folder.startswith(f"{tree}/") and not os.path.lexists(f"{folder}/.git"):
        folder = os.path.dirname(folder)
    return folder == tree


def failure_of(folder: str, timeout: float) -> str:
    script = f"{folder}/{CHECK}"
    try:
        with open(script, "rb") as file:
            first_line = file.readline(500)
    except OSError as error:
        return f"check.sh cannot be read: {error.strerror}"
    if first_line.endswith(b"\r\n") or first_line.startswith(b"\xef\xbb\xbf"):
        return "check.sh has CRLF line ends or a byte order mark. Save it as plain UTF-8 with LF"
    if not os.access(script, os.X_OK):
        return "check.sh lacks its run bit. Run `chmod +x` on it"
    ran = processes.run([script] if first_line.startswith(b"#!") else ["/bin/sh", script], folder, timeout)
    if ran.status is None:
        return f"check.sh was ended after {timeout:g} s. `--timeout` gives it longer"
    last_words = one_line((ran.errors.strip() or ran.output.strip()).rpartition("\n")[2])
    return f"check.sh ended with {ran.status}" + f": {last_words}" * bool(last_words) if ran.status else ""
