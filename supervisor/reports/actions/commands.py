"""Writing the commands of actions so that they work when pasted, from any folder."""

import os
import shlex
from collections.abc import Iterable

from supervisor.files.places import tilde
from supervisor.text.wording import printable

_MAX_OPENED_FILES = 5


def shell_word(text: str) -> str:
    """Quote a word for a shell. A page spells out control characters, so they are written as the shell's escapes."""
    if printable(text) == text and "\n" not in text and "\t" not in text:
        return shlex.quote(text)
    return "$'" + "".join(_escaped(byte) for byte in os.fsencode(text)) + "'"


def _escaped(byte: int) -> str:
    character = chr(byte)
    if character.isascii() and character.isprintable() and character not in "\\'!":
        return character
    return f"\\x{byte:02x}"


def shell_path(path: str) -> str:
    """Quote an absolute path, with `~` for the home folder."""
    home_folder = os.path.expanduser("~")
    if tilde(path).startswith("~/"):
        return "~/" + shell_word(os.path.relpath(path, home_folder))
    return shell_word(path)


def open_in_editor(paths: Iterable[str]) -> str:
    """Return the command for what only the user's own hand can do. It opens as many files as fit one sitting."""
    first_paths = list(dict.fromkeys(paths))[:_MAX_OPENED_FILES]
    return " ".join(["${EDITOR:-vi}", *(shell_path(path) for path in first_paths)])
