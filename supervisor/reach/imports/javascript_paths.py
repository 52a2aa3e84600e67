"""From the specifier of a JavaScript import to files: by path, by alias, or by the name of a package in the tree."""

import posixpath
import re
from typing import NamedTuple

from supervisor.reach.imports.links import ALL_BELOW
from supervisor.reach.imports.tsconfig import path_aliases
from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.packages import packages_around, packages_in
from supervisor.reach.settings import settings_in, strings_at, table_at, value_at
from supervisor.runners.languages import language_of
from supervisor.text.options import names
from supervisor.text.paths import absolute

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".vue", ".svelte", ".json", ".d.ts")
_PLATFORMS = (".ios", ".android", ".native", ".web")  # React Native picks among these.
_ENDINGS = ("", *_EXTENSIONS, *(f"/index{extension}" for extension in _EXTENSIONS))
_PLATFORM_ENDINGS = tuple(platform + extension for platform in _PLATFORMS for extension in _EXTENSIONS[:4])
_COMPILED = re.compile(r"\.[cm]?jsx?$")  # TypeScript imports `cart.ts` as `cart.js`.
_ASSET = re.compile(r"\.(?:s?css|less|svg|png|jpe?g|gif|webp|woff2?|json|md|txt|html)$")
_ALIAS_STARTS = ("@/", "~", "#", "$", "/")
_BUILT_IN_MODULES = names(
    "assert buffer child_process constants crypto events fs http https module net os path process stream test "
    "timers tls url util vm worker_threads zlib bun"
)
# `vite.config.ts`, `jest.unit.config.js`
_BUNDLER_CONFIG = re.compile(r"/(?:vite|vitest|jest|webpack|babel|svelte)\.[\w.]*config\.\w+$")
# `"@": path.resolve(__dirname, "./src")`, or Jest's `"^@/(.*)$": "<rootDir>/src/$1"`. The groups are name and path.
_ALIAS = re.compile(
    r"""(?:find:\s*+)?(?<![\w@~$#/-])["']?\^?([\w@~$#/-]{1,80}+)(?:\(\.[*+]\)\$?)?["']?(?::|,\s*+replacement:)"""
    r"""[\s\w.(),]{0,80}+["'](?:<rootDir>)?([\w./-]{1,200}+)(?:\$1)?["']"""
)


class Resolution(NamedTuple):
    """The files behind a specifier. With none and nothing missing, it is an installed package."""

    certain: tuple[str, ...] = ()
    possible: tuple[str, ...] = ()
    is_missing: bool = False  # It looks like the project's own, and cannot be found.

    @property
    def files(self) -> tuple[str, ...]:
        return (*self.certain, *self.possible)


def resolve(index: FileIndex, folder: str, specifier: str) -> Resolution:
    """The files that a specifier means to a source in `folder`."""
    specifier = specifier.partition("?")[0]
    if specifier.partition("/")[0] in (".", ".."):
        place = absolute(specifier, folder)
        return _resolve_path(index, place) or Resolution(is_missing=not _ASSET.search(place))
    if ":" in specifier or not specifier:  # `node:fs`, `https://...`
        return Resolution()
    return _resolve_bare(index, _nearest_folder_with_settings(index, folder), specifier)


@remembered
def _nearest_folder_with_settings(index: FileIndex, folder: str) -> str:
    """The nearest folder with settings of its own. All below it resolve a bare specifier alike."""
    for above in index.folders_from(folder):
        if any(index.has(f"{above}/{name}.json") for name in ("package", "tsconfig", "jsconfig", "deno")):
            return above
    return index.root


@remembered
def _resolve_bare(index: FileIndex, folder: str, specifier: str) -> Resolution:
    """Resolve a specifier that is no relative path: by an alias, or else as a package of the tree."""
    found = []
    is_aliased = False
    for pattern, target in _aliases(index, folder):
        if (place := _substitute(pattern, target, specifier)) is not None:
            is_aliased |= pattern != "*"
            if resolution := _resolve_path(index, place):
                found.append(resolution)
    if found:
        others = [file for other in found[1:] for file in other.files]
        return Resolution(found[0].certain, (*found[0].possible, *others))

    name = _package_name_in(specifier)
    if packages := [package.folder for package in packages_in(index, "javascript").values() if name in package.names]:
        entries = [_in_package(index, package, "." + specifier.removeprefix(name)) for package in packages]
        if len(entries) == 1:
            return entries[0]
        return Resolution(possible=tuple(file for entry in entries for file in entry.files))
    return Resolution(is_missing=not _ASSET.search(specifier) and (is_aliased or _looks_local(index, folder, name)))


def _package_name_in(specifier: str) -> str:
    """`cart` for `cart/totals`, and `@shop/cart` for `@shop/cart/totals`."""
    parts = specifier.split("/")
    if specifier.startswith("@"):
        return "/".join(parts[:2])
    return parts[0]


def _looks_local(index: FileIndex, folder: str, name: str) -> bool:
    """Whether a name that no manifest declares may be an alias of which we know nothing."""
    if name in _BUILT_IN_MODULES:
        return False
    if any(name in (package.needs or ()) for package in packages_around(index, "javascript", folder)):
        return False
    words = name.removeprefix("@").split("/")
    return name.startswith(_ALIAS_STARTS) or any(index.folders_named(word) for word in words)


@remembered
def _resolve_path(index: FileIndex, place: str) -> Resolution | None:
    """The files that a path means, with or without its extension. None where there are none."""
    files = index.completions(place, _ENDINGS)
    if _COMPILED.search(place):
        files += index.completions(_COMPILED.sub("", place), _EXTENSIONS)
    variants = index.completions(place, _PLATFORM_ENDINGS)
    if index.is_folder(place) and index.has(f"{place}/package.json"):
        for entry in _entries_of(settings_in(index, f"{place}/package.json")):
            variants += index.completions(absolute(entry, place), _ENDINGS) or [place + ALL_BELOW]
    if not files and not variants:
        return None
    return Resolution(tuple(files[:1]), (*files[1:], *variants))


def _entries_of(manifest: object) -> list[str]:
    return [entry for key in ("source", "module", "main") for entry in strings_at(manifest, key)]


def _in_package(index: FileIndex, package: str, subpath: str) -> Resolution:
    """What a package of the tree gives for `.` or `./cart`."""
    manifest = settings_in(index, f"{package}/package.json")
    exports = value_at(manifest, "exports")
    if not any(key.startswith(".") for key in table_at(exports)):
        exports = {".": exports}
    targets = [
        target
        for pattern, value in table_at(exports).items()
        for template in strings_at(value)
        if (target := _substitute(pattern, template, subpath))
    ]
    if subpath == ".":
        targets = targets or _entries_of(manifest) or ["index"]
    found = [_resolve_path(index, absolute(target, package)) for target in targets or [subpath]]
    files = [file for resolution in found if resolution for file in resolution.files]
    if not all(found):  # The entry is the output of a build, which may be made of any of the sources.
        return Resolution(possible=(*files, package + ALL_BELOW))
    return Resolution(tuple(files[:1]), tuple(files[1:]))


def _substitute(pattern: str, target: str, specifier: str) -> str | None:
    """Apply a mapping such as `@/*` to `src/*`. None where the specifier does not match."""
    start, star, end = pattern.partition("*")
    if specifier == pattern:
        return target
    if not star or not specifier.startswith(start) or not specifier.endswith(end):
        return None
    return posixpath.normpath(target.replace("*", specifier.removeprefix(start).removesuffix(end)))


@remembered
def _aliases(index: FileIndex, folder: str) -> list[tuple[str, str]]:
    """Each pattern for specifiers that holds in a folder, with the absolute path that it stands for."""
    aliases = []
    for above in index.folders_from(folder):
        for path in _settings_files_in(index, above):
            name = posixpath.basename(path)
            if name.startswith(("tsconfig", "jsconfig")):
                aliases += path_aliases(index, path)
            elif name.startswith(("package.", "deno.")):
                for pattern, targets in table_at(settings_in(index, path), "imports").items():
                    aliases += [
                        pair for target in strings_at(targets) for pair in _alias_patterns(pattern, target, above)
                    ]
            if name == "package.json" or _BUNDLER_CONFIG.search(path):
                aliases += _bundler_aliases(index, path)
            if name.startswith("svelte.config"):
                aliases += _alias_patterns("$lib", "./src/lib", above)
    return list(dict.fromkeys(aliases))


@remembered
def _settings_files_in(index: FileIndex, folder: str) -> list[str]:
    """The files in a folder that may configure JavaScript's tools, `tsconfig.json` before `tsconfig.node.json`."""
    files = [
        path
        for path in index.files_in(folder)
        if "config" in posixpath.basename(path) or path.endswith(("/package.json", "/deno.json", "/deno.jsonc"))
    ]
    return sorted((path for path in files if language_of(path) or ".json" in path), key=len)


def _bundler_aliases(index: FileIndex, path: str) -> list[tuple[str, str]]:
    """The aliases in a bundler's or a test runner's settings. A match counts only if its path exists."""
    text = index.text_of(path) or ""
    starts = [offset for word in ("alias", "moduleNameMapper") if (offset := text.find(word)) >= 0]
    if not starts:
        return []
    folder = posixpath.dirname(path)
    found = [(name.rstrip("$"), target.lstrip("/")) for name, target in _ALIAS.findall(text, min(starts))]
    return [
        pair
        for name, target in found
        if index.is_folder(absolute(target, folder)) or _resolve_path(index, absolute(target, folder))
        for pair in _alias_patterns(name, f"./{target}", folder)
    ]


def _alias_patterns(name: str, target: str, folder: str) -> list[tuple[str, str]]:
    """The patterns for an alias, which stands for a file or for a folder and all below it."""
    if not target.startswith("."):
        return []
    place = absolute(target, folder)
    if "*" in name:
        return [(name, place)]
    return [(name, place), (f"{name.rstrip('/')}/*", f"{place}/*")]
