"""The packages of a tree in each language, and which of them depend on which, as their manifests declare."""

import posixpath
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.names import plain_name, stem_of
from supervisor.reach.settings import settings_in, strings_at, table_at
from supervisor.text.paths import inside

_NODE_DEPENDENCY_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_CARGO_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")
# `module example.com/shop`
_GO_MODULE = re.compile(r'^module[ \t]+"?([^\s"]+)', re.MULTILINE)
# `<artifactId>cart`
_MAVEN_ARTIFACT = re.compile(r"<artifactId>\s*([\w.-]+)")
# Lists of the modules that a build holds, which are no dependencies: `<module>cart</module>`, `members = ["cart"]`.
_MEMBER_LISTS = re.compile(r"<module>[^<]*|\bmembers\s*=\s*\[[^\[\]]*")
_NAME = re.compile(r"[\w.-]+")
# Files whose dependencies every project in the build may get.
_SHARED_BUILD_FILES = re.compile(r"/(?:buildSrc|build-logic)/.*\.(?:gradle|kts|kt)$|/Directory\.Build\.\w+$")


class Package(NamedTuple):
    """A folder with a manifest, such as `package.json` or `Cargo.toml`."""

    folder: str
    names: frozenset[str]  # What its manifest calls it.
    needs: frozenset[str] | None  # The names of all that it may depend on. None where the manifest is unreadable.


class _ManifestKind(NamedTuple):
    """How one language declares its packages."""

    endings: tuple[str, ...]  # How the path of a manifest ends.
    read: Callable[[FileIndex, str], Package]
    inherits_needs: bool = True  # A package may use what those around it declare.
    sees_nested: bool = True  # A package may use those within its folder without declaring them.


def _read_node(index: FileIndex, path: str) -> Package:
    manifest = settings_in(index, path)
    folder = posixpath.dirname(path)
    if manifest is None:
        return Package(folder, frozenset(), None)
    needs: set[str] = set()
    for table in _NODE_DEPENDENCY_TABLES:
        needs.update(table_at(manifest, table))
        # A dependency may go by another name: `"cart": "file:../basket"`.
        needs.update(posixpath.basename(version) for version in strings_at(manifest, table) if "/" in version)
    return Package(folder, frozenset(strings_at(manifest, "name")), frozenset(needs))


def _read_cargo(index: FileIndex, path: str) -> Package:
    manifest = settings_in(index, path)
    folder = posixpath.dirname(path)
    if manifest is None:
        return Package(folder, frozenset(), None)
    # A workspace may rename a dependency, or patch a published crate with a local one.
    above = [settings_in(index, f"{outer}/Cargo.toml") for outer in index.folders_from(folder)]
    needs = {name for outer in above for patches in table_at(outer, "patch").values() for name in table_at(patches)}
    for section in (manifest, *table_at(manifest, "target").values()):
        for table in _CARGO_DEPENDENCY_TABLES:
            for name, dependency in table_at(section, table).items():
                needs.update([name], strings_at(dependency, "package"))
                for outer in above:
                    needs.update(strings_at(outer, "workspace", "dependencies", name, "package"))
    return Package(folder, frozenset(strings_at(manifest, "package", "name")), frozenset(needs))


def _read_go(index: FileIndex, path: str) -> Package:
    text = index.text_of(path)
    folder = posixpath.dirname(path)
    if text is None:
        return Package(folder, frozenset(), None)
    return Package(folder, frozenset(_GO_MODULE.findall(text)[:1]), frozenset(text.replace('"', " ").split()))


def _read_by_words(index: FileIndex, path: str) -> Package:
    """For manifests that are programs, or of many dialects: a package may depend on whatever its manifest names."""
    text = index.text_of(path)
    folder = posixpath.dirname(path)
    if text is None:
        return Package(folder, frozenset(), None)
    names = set(_own_maven_artifact(text))
    if path.endswith((".toml", ".json")):
        manifest = settings_in(index, path)
        for keys in (("project", "name"), ("tool", "poetry", "name"), ("name",)):
            names.update(posixpath.basename(name) for name in strings_at(manifest, *keys))
    if path.endswith("proj"):
        names.add(posixpath.splitext(posixpath.basename(path))[0])
    if path.endswith(("proj", ".gradle", ".kts")):
        text += _shared_build_text(index)
    needs: set[str] = set()
    for name in set(_NAME.findall(_MEMBER_LISTS.sub("", text))):
        # `projects.coreUtils`, `Shop.Core.csproj`
        needs.update(plain_name(part) for part in (name, name.rpartition(".")[0], *name.split(".")))
    return Package(folder, frozenset(names), frozenset(needs - {""}))


def _own_maven_artifact(pom: str) -> list[str]:
    """The name that a POM gives itself, if any. That is its first artifact, unless its parent's stands before it."""
    artifacts = _MAVEN_ARTIFACT.findall(pom)
    if 0 <= pom.find("<parent>") < pom.find("<artifactId>"):
        return artifacts[1:2]
    return artifacts[:1]


@remembered
def _shared_build_text(index: FileIndex) -> str:
    shared = [path for path in index.files_below(index.root) if _SHARED_BUILD_FILES.search(path)]
    return "\n".join(index.text_of(path) or "" for path in shared)


_MANIFEST_KINDS = {
    "javascript": _ManifestKind(endings=("/package.json",), read=_read_node),
    "rust": _ManifestKind(endings=("/Cargo.toml",), read=_read_cargo, inherits_needs=False, sees_nested=False),
    "go": _ManifestKind(endings=("/go.mod",), read=_read_go, inherits_needs=False, sees_nested=False),
    "python": _ManifestKind(
        endings=("/pyproject.toml", "/setup.py", "/setup.cfg", "/requirements.txt"), read=_read_by_words
    ),
    "jvm": _ManifestKind(endings=("/pom.xml", "/build.gradle", "/build.gradle.kts"), read=_read_by_words),
    "dotnet": _ManifestKind(endings=(".csproj", ".fsproj", ".vbproj"), read=_read_by_words),
    "swift": _ManifestKind(endings=("/Package.swift",), read=_read_by_words),
    "ruby": _ManifestKind(endings=("/Gemfile",), read=_read_by_words),
    "php": _ManifestKind(endings=("/composer.json",), read=_read_by_words),
    "elixir": _ManifestKind(endings=("/mix.exs",), read=_read_by_words),
    "dart": _ManifestKind(endings=("/pubspec.yaml",), read=_read_by_words),
}


@remembered
def packages_in(index: FileIndex, language: str) -> dict[str, Package]:
    """The packages of one language, by their folders."""
    kind = _MANIFEST_KINDS.get(language)
    if kind is None:
        return {}
    are_whole_names = kind.endings[0].startswith("/")  # The index finds those without a search.
    if are_whole_names:
        candidates = [path for stem in set(map(stem_of, kind.endings)) for path in index.named(stem)]
    else:
        candidates = index.files_below(index.root)
    packages: dict[str, Package] = {}
    for path in sorted(path for path in candidates if path.endswith(kind.endings)):
        package = kind.read(index, path)
        if package.folder in packages:  # It has several manifests, such as `pyproject.toml` and `setup.py`.
            package = _merged(package, packages[package.folder])
        packages[package.folder] = package
    return packages


def _merged(one: Package, other: Package) -> Package:
    if one.needs is None or other.needs is None:
        return Package(one.folder, one.names | other.names, None)
    return Package(one.folder, one.names | other.names, one.needs | other.needs)


@remembered
def packages_around(index: FileIndex, language: str, folder: str) -> tuple[Package, ...]:
    """The packages that hold a folder, the innermost first."""
    packages = packages_in(index, language)
    return tuple(packages[above] for above in index.folders_from(folder) if above in packages)


def package_folder_of(index: FileIndex, language: str, path: str) -> str:
    """The folder of a file's package, or "" where it is in none."""
    around = packages_around(index, language, posixpath.dirname(path))
    if not around:
        return ""
    return around[0].folder


@remembered
def _folders_by_name(index: FileIndex, language: str) -> dict[str, set[str]]:
    folders: dict[str, set[str]] = {}
    for package in packages_in(index, language).values():
        for name in (*package.names, posixpath.basename(package.folder)):
            folders.setdefault(name, set()).add(package.folder)
            if _MANIFEST_KINDS[language].read is _read_by_words:
                folders.setdefault(plain_name(name), set()).add(package.folder)
    return folders


def packages_named(index: FileIndex, language: str, names: Iterable[str]) -> set[str]:
    """The folders of the packages that go by one of these names, or whose folders do."""
    folders = _folders_by_name(index, language)
    return {folder for name in names for folder in folders.get(name, ())}


@remembered
def with_dependencies(index: FileIndex, language: str, folder: str) -> frozenset[str]:
    """A package's folder, and those of all the packages that it may depend on, directly or not."""
    found = {folder}
    pending = [folder]
    while pending:
        around = packages_around(index, language, pending.pop())
        if around and not _MANIFEST_KINDS[language].inherits_needs:
            around = around[:1]
        for package in around:
            if package.needs is None:
                return frozenset(packages_in(index, language))
            new = packages_named(index, language, package.needs) - found
            found |= new
            pending += new
    return frozenset(found)


@remembered
def dependents_of(index: FileIndex, language: str, folder: str) -> frozenset[str]:
    """The folders of the packages whose own manifests name a package, directly or by way of others."""
    found = {folder}
    pending = [folder]
    while pending:
        new = _users_by_folder(index, language).get(pending.pop(), set()) - found
        found |= new
        pending += new
    return frozenset(found - {folder})


@remembered
def _users_by_folder(index: FileIndex, language: str) -> dict[str, set[str]]:
    users: dict[str, set[str]] = {}
    for package in packages_in(index, language).values():
        for needed in packages_named(index, language, package.needs or ()):
            users.setdefault(needed, set()).add(package.folder)
    return users


def manifest_endings(language: str) -> tuple[str, ...]:
    """How the paths of a language's manifests end, such as `/package.json`."""
    kind = _MANIFEST_KINDS.get(language)
    if kind is None:
        return ()
    return kind.endings


def may_use(index: FileIndex, language: str, user: str, path: str) -> bool:
    """Whether the code in `user`, a file or a folder, may use the file at `path`, as far as packages tell."""
    around = packages_around(index, language, user)
    owner = package_folder_of(index, language, path)
    if not around or not owner or owner in with_dependencies(index, language, around[0].folder):
        return True
    is_nested = inside(owner, around[0].folder) or inside(around[0].folder, owner)
    return is_nested and _MANIFEST_KINDS[language].sees_nested
