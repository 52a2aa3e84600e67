"""Finding the profile's private strings in what is about to be published."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from supervisor.files.text import decode_text
from supervisor.observe import git
from supervisor.text.errors import UserError

SHORTEST = 3


class Leak(NamedTuple):
    path: str
    line: int  # 0 for the file's name.
    key: str


def private_strings(profile: Mapping[str, Any]) -> list[tuple[str, re.Pattern[str]]]:
    """All of its texts, but for those of the keys that its `public` lists."""
    public = profile.get("public", [])
    pairs = ((key, each) for key, value in profile.items() for each in (value if isinstance(value, list) else [value]))
    texts = ((key, text) for key, text in pairs if isinstance(text, str) and key != "public" and key not in public)
    phrases = ((key, r"\s+".join(map(re.escape, text.split()))) for key, text in texts if len(text.strip()) >= SHORTEST)
    return [(key, re.compile(rf"(?<![^\W_]){phrase}(?![^\W_])", re.IGNORECASE)) for key, phrase in phrases]


def leaks_in(
    files: Iterable[tuple[str, bytes]], strings: Sequence[tuple[str, re.Pattern[str]]], root: str
) -> Iterator[Leak]:
    for path, content in files:
        text = decode_text(content, errors="replace")
        for key, pattern in strings:
            yield from [Leak(path, 0, key)] * bool(pattern.search(path.removeprefix(root)))
            yield from (Leak(path, text.count("\n", 0, found.start()) + 1, key) for found in pattern.finditer(text))


def files_at(place: Path) -> Iterator[tuple[str, bytes]]:
    """In a repository, not those that git ignores. A link is published as the path that it holds."""
    if not os.path.lexists(place):
        raise UserError(f"{place} does not exist. Name a source folder or a file.")
    paths = [place]
    if place.is_dir():
        try:
            paths = [place / name for name in git.run_git(str(place), "ls-files", "-zco", "-z", "--exclude-standard")]
        except git.GitError:
            paths = []
        paths = paths or [
            Path(folder, name) for folder, _, names in os.walk(place) for name in names if "/.git/" not in f"{folder}/"
        ]
    for path in paths:
        if path.is_symlink() or path.is_file():
            yield str(path), os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()


def staged_files() -> Iterator[tuple[str, bytes]]:
    """With git's own environment, since a hook may be given another index."""
    listing = subprocess.run(["git", "diff", "--cached", "--name-only", "-z", "--diff-filter=d"], capture_output=True)
    if listing.returncode:
        raise UserError("This is no git repository, so nothing is staged. Name a folder instead.")
    for name in map(os.fsdecode, listing.stdout.split(b"\0")[:-1]):
        yield name, subprocess.run(["git", "cat-file", "blob", f":0:{name}"], capture_output=True).stdout
