"""From the name of a Python module to files. The search path is not known, so every folder of the tree may be on it."""

import posixpath
from typing import NamedTuple

from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.names import is_test_file
from supervisor.reach.packages import package_folder_of, packages_around, with_dependencies
from supervisor.text.paths import inside

_ENDINGS = (".py", "/__init__.py", ".pyi", "/__init__.pyi")
_SOURCE_FOLDERS = ("src", "lib")
_MAX_MODULE_DEPTH = 16


class ImportPlace(NamedTuple):
    """One place where a module may be."""

    base: str  # The folder that a module's name starts from.
    is_on_search_path: bool  # As far as the layout of the tree suggests.


def files_of_module(index: FileIndex, folder: str, module: str) -> list[str]:
    """All the files that a dotted name may load, as seen from a folder."""
    places = places_of(index, folder, module)
    return [file for place in places for file in files_at(index, place.base, module.lstrip("."), ())[0]]


def places_of(index: FileIndex, folder: str, module: str) -> tuple[ImportPlace, ...]:
    """Where a module may be, as seen from a folder. A relative one, such as `..cart`, has just one place."""
    name = module.lstrip(".")
    if name == module:
        top_level = name.partition(".")[0]
        if not _folders_holding(index, top_level):
            return ()
        return _places_of_top_level(index, folder, top_level)
    for _ in range(len(module) - len(name) - 1):
        folder = posixpath.dirname(folder)
    return (ImportPlace(folder, is_on_search_path=True),)


@remembered
def _places_of_top_level(index: FileIndex, folder: str, name: str) -> tuple[ImportPlace, ...]:
    """The folders under which a top-level name is found. Another package's namesake is left out."""
    bases = _folders_holding(index, name)
    own_package = next((package.folder for package in packages_around(index, "python", folder)), index.root)
    used_packages = with_dependencies(index, "python", own_package)
    likely = set()
    for base in bases:
        holder = base
        if posixpath.basename(base) in _SOURCE_FOLDERS:
            holder = posixpath.dirname(base)
        if (inside(folder, holder) or holder in used_packages) and not index.has(f"{base}/__init__.py"):
            likely.add(base)
    # A mere folder of that name, such as one of documents, proves nothing about where the module is.
    if any(index.completions(f"{base}/{name}", _ENDINGS) or _has_modules(index, f"{base}/{name}") for base in likely):
        bases = {base for base in bases if package_folder_of(index, "python", f"{base}/.") in ("", own_package)}
    return tuple(ImportPlace(base, base in likely) for base in sorted(bases | likely))


def _has_modules(index: FileIndex, folder: str) -> bool:
    return any(path.endswith(".py") for path in index.files_in(folder))


@remembered
def _folders_holding(index: FileIndex, name: str) -> set[str]:
    bases: set[str] = set()
    for ending in _ENDINGS:
        tail = f"/{name}{ending}"
        bases.update(path.removesuffix(tail) for path in index.named(name) if path.endswith(tail))
    # A namespace package has no file of its own.
    return bases | {posixpath.dirname(folder) for folder in index.folders_named(name)}


def files_at(index: FileIndex, base: str, module: str, members: tuple[str, ...]) -> tuple[list[str], bool]:
    """The files that importing from a module loads, and whether the module is all there."""
    loaded, package, is_found = _module_at(index, base, module)
    files = list(loaded)
    if package:
        for member in members:
            if member == "*":
                files += [path for path in index.files_in(package) if path.endswith(".py") and not is_test_file(path)]
            files += index.completions(f"{package}/{member}", _ENDINGS)
    return files, is_found


class _PythonModule(NamedTuple):
    files: list[str]  # Its own, and those of the packages around it.
    package: str  # Its folder, if it is a package.
    is_found: bool


@remembered
def _module_at(index: FileIndex, base: str, module: str) -> _PythonModule:
    if not module:  # `from . import cart`
        return _PythonModule(index.completions(base, ["/__init__.py"]), package=base, is_found=True)
    place = base
    files = []
    for depth, part in enumerate(module.split(".")[:_MAX_MODULE_DEPTH]):
        place = f"{place}/{part}"
        found = index.completions(place, _ENDINGS)
        files += found
        if not index.is_folder(place):
            # A folder with no `__init__.py` may only share its name with an installed package.
            is_namesake = depth > 0 and not files
            return _PythonModule(files, package="", is_found=bool(found) or is_namesake)
    return _PythonModule(files, package=place, is_found=True)
