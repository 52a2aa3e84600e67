"""What a hook's environment tells of the session's commands. The shim passes on a few variables as fields."""

import posixpath
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

_KNOWN_SHELLS = ("bash", "zsh")


def shell_named_by(variables: Sequence[str], fields: Mapping[str, str]) -> str:
    """The shell in the first of these variables that is set, or "". For any other shell, a client picks one itself."""
    for variable in variables:
        if path := fields.get(variable):
            name = path.rpartition("/")[2]
            if name in _KNOWN_SHELLS:
                return name
            return ""
    return ""


def temp_folder_in(fields: Mapping[str, str]) -> str:
    """The value of `$TMPDIR`, or "" where that is not an absolute path."""
    folder = unquote(fields.get("TMPDIR", ""))
    if not folder.startswith("/") or "\0" in folder:
        return ""
    return posixpath.normpath(folder)
