"""Whether a move has left imports of the old path behind. A moved file's evidence says nothing of those."""

import posixpath
import re
from collections.abc import Collection

from supervisor.observe import git

_MAX_IMPORTERS = 5
_BY_PATH = r"(from|import|require|include|require_relative|source)[ (].*[\"'/<]{name}([.][a-z]+)?[\"'>]"
# A line that imports a module by its name, where that is not by a path in quotes.
_IMPORT_BY_EXTENSION = {".py": r"^ *(from|import) (.*[ .,])?{name}([ .,]|$)", ".rs": r"^ *(pub[^ ]* )?mod {name};"}
_PLAIN_NAME = re.compile(r"[\w-]+")


def importers_left_behind(path: str, tree: str, changed_paths: Collection[str]) -> tuple[str, ...]:
    """The files that name a moved one in an import, less those that the session has edited, perhaps to mend that."""
    pattern = import_pattern(path)
    if not pattern:
        return ()
    extension = posixpath.splitext(path)[1]
    importers = git.files_matching(tree, pattern, extension=f"{extension}*")  # So `.ts` takes in `.tsx`.
    return tuple(importer for importer in importers if importer not in changed_paths)[:_MAX_IMPORTERS]


def import_pattern(path: str) -> str:
    """An extended regular expression for a line that imports a file. Empty where imports do not spell its name."""
    name, extension = posixpath.splitext(posixpath.basename(path))
    if not _PLAIN_NAME.fullmatch(name) or name in ("index", "mod", "__init__"):
        return ""
    return _IMPORT_BY_EXTENSION.get(extension, _BY_PATH).format(name=name)
