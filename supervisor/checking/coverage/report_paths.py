"""Telling which file a report means.

Tools name a file by its absolute path, from the folder that they ran in, from a source folder, or by its import path.
To take one `utils.py` for another would vouch for lines that never ran, so a name that fits several files fits none.
"""

import os
import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import unquote

from supervisor.checking.coverage.findings import Site
from supervisor.observe import git
from supervisor.observe.files import text_of
from supervisor.text.paths import inside, relative, upwards

_GO_MODULE = re.compile(r'^\s*module\s+"?([^\s"]+)', re.MULTILINE)
_FOLDERS_OF_OTHERS = ("/node_modules/", "/site-packages/", "/dist-packages/", "/vendor/")


def changed_file_named(name: str, bases: Sequence[str], report_path: str, site: Site) -> str | None:
    """The changed file that a name in a report stands for. `bases` are the folders that the report itself gives."""
    if name.startswith("file://"):
        name = unquote(name.removeprefix("file://"))
    name = posixpath.normpath(name.replace("\\", "/"))
    ending = f"/{posixpath.basename(name)}"
    candidates = [path for path in site.files if path.endswith(ending)]
    if not candidates:
        return None
    for path in candidates:
        if path.endswith(".go") and go_import_path(path, site.tree) == name:
            return path

    found = _existing(name, bases, report_path, site) or _by_ending(name, site)
    if len(found) == 1 and found[0] in site.files:
        return found[0]
    return None


def go_import_path(path: str, tree: str) -> str | None:
    """The name by which Go knows a file. None outside any module."""
    for folder in upwards(posixpath.dirname(path)):
        if inside(folder, tree) and (module := _GO_MODULE.search(text_of(f"{folder}/go.mod") or "")):
            return f"{module[1]}/{relative(path, folder)}"
    return None


def _existing(name: str, bases: Sequence[str], report_path: str, site: Site) -> list[str]:
    """The files of that name below the report's own bases, or else below the nearest folder that has one."""
    above_report = [folder for folder in upwards(posixpath.dirname(report_path)) if inside(folder, site.tree)]
    own_bases = [posixpath.join(site.root, base.replace("\\", "/")) for base in bases]
    for folders in (own_bases, *([folder] for folder in (*above_report, site.root))):
        paths = {os.path.realpath(posixpath.join(folder, name)) for folder in folders if "\0" not in folder + name}
        if existing := [path for path in paths if os.path.isfile(path)]:
            return existing
    return []


def _by_ending(name: str, site: Site) -> list[str]:
    """For a report that was made in a container, or whose names start below `src/main/java` or the like."""
    if any(folder in f"/{name}" for folder in _FOLDERS_OF_OTHERS):
        return []
    paths = _tracked_files(site.tree) | site.files.keys()
    if longer := [path for path in paths if path.endswith(f"/{name}")]:
        return longer
    shorter = [path for path in paths if name.endswith(f"/{relative(path, site.tree)}")]
    return sorted(shorter, key=len)[-1:]


@lru_cache(maxsize=1)
def _tracked_files(tree: str) -> frozenset[str]:
    if not git.is_repository(tree):
        return frozenset()  # All its files count as changed.
    return frozenset(git.tracked_files(tree))
