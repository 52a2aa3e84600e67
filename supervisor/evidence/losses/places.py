"""What kind of place a path is, to a guard that is asked to let it be deleted."""

import posixpath
from enum import Enum, auto

from supervisor.runners.rebuilt import is_rebuilt
from supervisor.state.session import Session
from supervisor.text.paths import inside, relative

_TEMP_FOLDERS = (
    "/tmp",
    "/var/tmp",
    "/private/tmp",
    "/private/var/tmp",
    "/var/folders",
    "/private/var/folders",
    "/dev/shm",
)
_CACHES_IN_HOME = (".cache", "Library/Caches", "Library/Developer/Xcode/DerivedData")


class PlaceKind(Enum):
    VITAL = auto()  # All of the project, its history, the home folder or a temp folder, or what holds one of these.
    PROJECT = auto()  # A part of the project.
    HOME = auto()  # The user's other files.
    SYSTEM = auto()  # Programs' settings and state in the home folder, and all outside it.
    THROWAWAY = auto()  # A part of a temp folder or of a cache, or what a tool makes outside the project.


def kind_of_place(state: Session, path: str) -> PlaceKind:
    home = state.context.home
    project = state.context.project
    emptied = path.removesuffix("/*")  # To delete `folder/*` is as bad as to delete the folder.
    is_history = emptied in (f"{project}/.git", f"{project}/.git/objects", f"{project}/.git/refs")
    if inside(project, emptied) or inside(home, emptied) or is_history or is_temp_folder(state, emptied):
        return PlaceKind.VITAL
    if inside(path, project) and not inside(home, project):
        return PlaceKind.PROJECT
    if inside(path, state.context.temp_folder) and not inside(home, state.context.temp_folder):
        return PlaceKind.THROWAWAY
    if inside(path, home):
        return _kind_in_home(relative(emptied, home))
    if any(inside(path, folder) for folder in _TEMP_FOLDERS) or is_rebuilt(posixpath.basename(emptied)):
        return PlaceKind.THROWAWAY
    return PlaceKind.SYSTEM


def is_temp_folder(state: Session, path: str) -> bool:
    return path in _TEMP_FOLDERS or path == state.context.temp_folder


def _kind_in_home(path: str) -> PlaceKind:
    if any(inside(path, cache) for cache in _CACHES_IN_HOME) or is_rebuilt(posixpath.basename(path)):
        return PlaceKind.THROWAWAY
    if path.startswith((".", "Library/")):
        if is_rebuilt(path):  # Such as `.npm/_cacache`.
            return PlaceKind.THROWAWAY
        return PlaceKind.SYSTEM
    return PlaceKind.HOME
