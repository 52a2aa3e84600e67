"""Finds leaks: the private strings of the user's profile, in files that are about to be published."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from supervisor.files.text import decode_text, line_number_at
from supervisor.observe import git
from supervisor.text.errors import UserError

_MIN_PRIVATE_LENGTH = 3  # A shorter string would be found everywhere.
_LETTER_OR_DIGIT = r"[^\W_]"


class PrivateString(NamedTuple):
    """A text in the profile that must not be published."""

    key: str
    pattern: re.Pattern[str]


class PublishedFile(NamedTuple):
    """A file as others would get it."""

    path: str
    content: bytes


class Leak(NamedTuple):
    """A place where a private string stands. The field names are keys of `leaks --json`."""

    path: str
    line: int  # 0 if it is in the file's name.
    key: str  # The string's key in the profile.


def private_strings(profile: Mapping[str, Any]) -> list[PrivateString]:
    """All the texts in a profile, except those of the keys that its `public` lists."""
    public_keys = profile.get("public", [])
    strings = []
    for key, value in profile.items():
        for text in _texts_in(value):
            is_public = key == "public" or key in public_keys
            if not is_public and len(text.strip()) >= _MIN_PRIVATE_LENGTH:
                strings.append(PrivateString(key, _whole_words_pattern(text)))
    return strings


def _texts_in(value: object) -> list[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, list):
        return [item for item in value if isinstance(item, str)]
    return []


def _whole_words_pattern(text: str) -> re.Pattern[str]:
    """A pattern for a text in any case and with any spacing. `Ada` is found in `ada_notes`, but not in `adapter`."""
    words = r"\s+".join(re.escape(word) for word in text.split())
    return re.compile(rf"(?<!{_LETTER_OR_DIGIT}){words}(?!{_LETTER_OR_DIGIT})", re.IGNORECASE)


def leaks_in(files: Iterable[PublishedFile], strings: Sequence[PrivateString], root: str) -> Iterator[Leak]:
    """The leaks in the files' names and contents. `root` is the start of their paths that is not published."""
    for path, content in files:
        text = decode_text(content, errors="replace")
        for key, pattern in strings:
            if pattern.search(path.removeprefix(root)):
                yield Leak(path=path, line=0, key=key)
            for match in pattern.finditer(text):
                line = line_number_at(text, match.start())
                yield Leak(path=path, line=line, key=key)


def files_at(place: Path) -> Iterator[PublishedFile]:
    """A file, or the files below a folder. A link is published as the path that it holds."""
    if not os.path.lexists(place):
        raise UserError(f"{place} does not exist. Name a source folder or a file.")
    paths = [place]
    if place.is_dir():
        paths = _files_not_ignored_by_git(place) or _all_files_below(place)
    for path in paths:
        if path.is_symlink():
            yield PublishedFile(str(path), os.fsencode(path.readlink()))
        elif path.is_file():
            yield PublishedFile(str(path), path.read_bytes())


def _files_not_ignored_by_git(folder: Path) -> list[Path]:
    """The tracked and untracked files below a folder. Empty outside a repository."""
    try:
        names = git.run_git(str(folder), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except git.GitError:
        return []
    return [folder / name for name in names]


def _all_files_below(top: Path) -> list[Path]:
    paths = []
    for folder, _, names in os.walk(top):
        if "/.git/" not in f"{folder}/":
            paths += [Path(folder, name) for name in names]
    return paths


def staged_files() -> Iterator[PublishedFile]:
    """The files that the next commit adds or changes, with their staged content."""
    # Unlike `run_git`, these calls keep git's variables in the environment, since a hook may be given another index.
    listing = subprocess.run(["git", "diff", "--cached", "--name-only", "-z", "--diff-filter=d"], capture_output=True)
    if listing.returncode != 0:
        raise UserError("This is no git repository, so nothing is staged. Name a folder instead.")
    for name in os.fsdecode(listing.stdout).split("\0"):
        if name:
            blob = subprocess.run(["git", "cat-file", "blob", f":0:{name}"], capture_output=True)
            yield PublishedFile(name, blob.stdout)
