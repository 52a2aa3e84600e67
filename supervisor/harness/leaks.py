"""Finds leaks: the private strings of the user's profile, in files that are about to be published."""

import os
import re
import subprocess
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from supervisor.files.text import decode_text, line_number_at
from supervisor.observe.git import GITLINK_MODE
from supervisor.observe.git_process import NO_LOCKS_OR_FETCHES, GitError, run_git
from supervisor.text.errors import UserError

_MIN_PRIVATE_LENGTH = 3  # A shorter string would be found everywhere.
_MIN_UNSPACED_LENGTH = 2  # Many a Chinese name has no more.
# The scripts in which no space need stand between a name and the next word.
_UNSPACED_SCRIPTS = {
    "Thai, Lao, Tibetan and Burmese": "\u0e00-\u109f",
    "Khmer": "\u1780-\u17ff",
    "Han": "\u2e80-\u2fdf\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff",
    "kana and bopomofo": "\u3040-\u312f\u31a0-\u31ff",
    "Hangul, which joins its particles to a name": "\u1100-\u11ff\uac00-\ud7af",
}
_UNSPACED_RANGES = "".join(_UNSPACED_SCRIPTS.values())
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED_RANGES}]")
_LETTER_OR_DIGIT = rf"[^\W_{_UNSPACED_RANGES}]"  # Of a script that has spaces.

_LISTING_OPTIONS = ("--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty", "--diff-filter=du")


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
            if not is_public and _is_long_enough(text.strip()):
                strings.append(PrivateString(key, _whole_words_pattern(_normalised(text))))
    return strings


def _texts_in(value: object) -> list[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, list):
        return [item for item in value if isinstance(item, str)]
    return []


def _is_long_enough(text: str) -> bool:
    return len(text) >= _MIN_PRIVATE_LENGTH or len(_UNSPACED_LETTER.findall(text)) >= _MIN_UNSPACED_LENGTH


def _normalised(text: str) -> str:
    """One spelling for full-width and half-width letters, and for those that macOS stores in parts."""
    return unicodedata.normalize("NFKC", text)


def _whole_words_pattern(text: str) -> re.Pattern[str]:
    """A pattern for a text in any case and with any spacing. `Ada` is found in `ada_notes`, but not in `adapter`.

    Beside a letter of a script without spaces, a word may begin or end anywhere, and a line may break anywhere.
    """
    text = " ".join(text.split())
    pattern = re.escape(text[0])
    # Each further letter, with the letter before it and any space between the two.
    for before, space, letter in re.findall(r"(?<=(\S))( ?)(\S)", text):
        if _UNSPACED_LETTER.search(before + letter):
            pattern += r"\s*"
        elif space:
            pattern += r"\s+"
        pattern += re.escape(letter)
    if not _UNSPACED_LETTER.match(text[0]):
        pattern = f"(?<!{_LETTER_OR_DIGIT}){pattern}"
    if not _UNSPACED_LETTER.match(text[-1]):
        pattern = f"{pattern}(?!{_LETTER_OR_DIGIT})"
    return re.compile(pattern, re.IGNORECASE)


def leaks_in(files: Iterable[PublishedFile], strings: Sequence[PrivateString], root: str) -> Iterator[Leak]:
    """The leaks in the files' names and contents. `root` is the start of their paths that is not published."""
    for path, content in files:
        text = _normalised(decode_text(content, errors="replace"))
        for key, pattern in strings:
            if pattern.search(_normalised(path.removeprefix(root))):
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
        names = run_git(str(folder), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except GitError:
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
    listing = _git_as_a_hook("diff", "--cached", *_LISTING_OPTIONS)
    if listing is None:
        raise UserError("This is no git repository, so nothing is staged. Name a folder instead.")
    entries = os.fsdecode(listing).split("\0")[:-1]
    # Each file has two entries: `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, then its name.
    for details, name in zip(entries[::2], entries[1::2], strict=True):
        _, mode, _, object_id, _ = details.split()
        content: bytes | None = b""
        if mode != GITLINK_MODE:
            content = _git_as_a_hook("cat-file", "blob", object_id)
        if content is None:
            raise UserError(f"Git does not have the staged content of {name}. Stage it again.")
        yield PublishedFile(name, content)


def _git_as_a_hook(*args: str) -> bytes | None:
    """Git's output, or None if it failed. It starts no program that the repository configures, and fetches nothing.

    Unlike `run_git`, this keeps git's variables in the environment, since a hook may be given another index.
    """
    command = ["git", "-c", "core.fsmonitor=", "-c", "diff.relative=false", *args]
    done = subprocess.run(command, env=os.environ | NO_LOCKS_OR_FETCHES, capture_output=True)
    if done.returncode != 0:
        return None
    return done.stdout
