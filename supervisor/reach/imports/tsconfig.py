"""Reading a `tsconfig.json` together with those that it extends."""

import posixpath
from typing import NamedTuple

from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.packages import packages_in
from supervisor.reach.settings import settings_in, strings_at, table_at, value_at
from supervisor.text.paths import absolute, inside

_MAX_CHAIN = 12


class ConfigChain(NamedTuple):
    """The files that together make up one configuration."""

    paths: tuple[str, ...]  # The file and what it extends. Of two settings, that in the earlier file counts.
    is_whole: bool  # All of them are in the tree, and can be read.


@remembered
def chain_of(index: FileIndex, path: str) -> ConfigChain:
    paths: list[str] = []
    pending: list[str | None] = [path]
    is_whole = True
    while pending and len(paths) < _MAX_CHAIN:
        current = pending.pop()
        if current is None or settings_in(index, current) is None:
            is_whole = False
            continue
        paths.append(current)
        pending += [_extended(index, current, name) for name in strings_at(settings_in(index, current), "extends")]
    return ConfigChain(tuple(paths), is_whole and not pending)


def setting_of(index: FileIndex, path: str, *keys: str) -> tuple[object, str]:
    """The value of a setting, and the folder of the file that sets it, from which its paths start."""
    for config in chain_of(index, path).paths:
        if (value := value_at(settings_in(index, config), *keys)) is not None:
            return value, posixpath.dirname(config)
    return None, posixpath.dirname(path)


def paths_of(index: FileIndex, path: str, *keys: str) -> list[str] | None:
    """A setting that lists paths or patterns, each made absolute. None where it is not set."""
    value, folder = setting_of(index, path, *keys)
    if value is None:
        return None
    return [_place_of(entry, folder, path) for entry in strings_at(value)]


def path_aliases(index: FileIndex, path: str) -> list[tuple[str, str]]:
    """The patterns of `paths` and `baseUrl`, the most specific first, each with the absolute path that it means."""
    bases = paths_of(index, path, "compilerOptions", "baseUrl") or []
    table, folder = setting_of(index, path, "compilerOptions", "paths")
    start = next(iter(bases), folder)
    aliases = [
        (pattern, _place_of(target, start, path))
        for pattern in sorted(table_at(table), key=len, reverse=True)
        for target in strings_at(table, pattern)
    ]
    return aliases + [("*", f"{base}/*") for base in bases]


def _place_of(entry: str, folder: str, config: str) -> str:
    return absolute(entry.replace("${configDir}", posixpath.dirname(config)), folder)


def _extended(index: FileIndex, config: str, name: str) -> str | None:
    """The file that a name in `extends` means: a path, or a package of the tree. None if it is not in the tree."""
    places = [absolute(name, posixpath.dirname(config))]
    for package in packages_in(index, "javascript").values():
        places += [package.folder + name.removeprefix(own) for own in package.names if inside(name, own)]
    candidates = [place + ending for place in places for ending in ("", ".json", "/tsconfig.json")]
    return next(filter(index.has, candidates), None)
