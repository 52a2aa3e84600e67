"""Rust's paths. `mod cart;` only compiles a module, so a link is certain where code names something inside it."""

import posixpath
import re
from typing import NamedTuple

from supervisor.reach.imports.escapes import Signs, Traces, files_named, find_traces, literals_in
from supervisor.reach.imports.links import UNREADABLE, Links
from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.names import is_fixture
from supervisor.reach.packages import package_folder_of, packages_in
from supervisor.reach.settings import settings_in, strings_at
from supervisor.text.paths import absolute, relative

_SIGNS = Signs(
    processes="Command::new cargo_bin CARGO_BIN_EXE trycmd",
    own_programs='"cargo"',
    test_loaders="trybuild",
    clients="reqwest ureq TcpStream::connect",
    stand_ins="wiremock mockito httpmock TcpListener",
)
# The character `'"'` is matched too, so that it opens no string.
_COMMENT_OR_STRING = re.compile(r"""//[^\n]*+|/\*(?>(?:[^*]++|\*(?!/))*)|'\\?"'|"(?>(?:[^"\\]++|\\.)*)"?""", re.DOTALL)
_USE = re.compile(r"use(?<!\wuse)\s([\w\s:{},*#]*+)")  # `use crate::{cart::total, tax::*}`
_USE_TOKEN = re.compile(r"\bas\s+\w+|\w+|[{},*]")
_PATH = re.compile(r"(?<![\w:])[a-z_]\w*+(?>(?:::\w++)+)")  # `cart::total`
_MODULE = re.compile(r"mod\s+(\w+)\s*;")  # `mod cart;`
_INLINE_MODULE = re.compile(r"mod\s+\w+\s*\{")  # `mod tests {`
# `pub(crate) async fn total`. The group is the name.
_PUBLIC_ITEM = re.compile(r"pub(?:\([\w :]+\))?\s+(?:async\s+)?(?:fn|struct|enum|trait|type|const|static)\s+(\w+)")
_TEST_ATTRIBUTE = re.compile(r"#\[(?:\w+::)?(?:test|rstest|test_case)\b")  # `#[test]`, `#[tokio::test]`
_ENDINGS = (".rs", "/mod.rs")
_FOLDERS_OF_CRATES = ("tests", "examples", "benches", "bin")  # Each file in one is a crate's root.
_MAX_REEXPORT_DEPTH = 3
_MAX_PATH_LENGTH = 16

_RustPath = tuple[str, ...]  # The parts of `crate::cart::total`.


class _RustOutline(NamedTuple):
    used: tuple[_RustPath, ...]
    reexported: tuple[_RustPath, ...]
    modules: tuple[str, ...]
    public_items: frozenset[str]
    traces: Traces


def rust_links(index: FileIndex, path: str) -> Links:
    outline = _outline_of(index, path)
    if outline is None:
        return UNREADABLE
    certain = [file for used in outline.used if (file := _file_of(index, path, used))]
    possible = [file for used in outline.reexported if (file := _file_of(index, path, used))]
    possible += files_named(index, path, outline.traces)
    for module in outline.modules:
        possible += index.completions(f"{_folder_of_children(path)}/{module}", _ENDINGS)
    if path.endswith("/main.rs"):
        possible += index.completions(f"{posixpath.dirname(path)}/lib", _ENDINGS)
    return outline.traces.with_links(certain, possible, is_incomplete=False)


@remembered
def _outline_of(index: FileIndex, path: str) -> _RustOutline | None:
    text = index.text_of(path)
    if text is None:
        return None
    code = _COMMENT_OR_STRING.sub(" ", text)
    inline_module = _INLINE_MODULE.search(code)
    used: list[_RustPath] = []
    reexported: list[_RustPath] = []
    for statement in _USE.finditer(code):
        paths = _paths_in_use(statement[1])
        if inline_module and statement.start() > inline_module.start():  # There, `super` is this very file.
            paths = [_from_inline_module(path) for path in paths]
        if code.endswith(("pub ", ") "), 0, statement.start()):  # `pub use`, `pub(crate) use`
            reexported += paths
        else:
            used += paths
    imported = {path[-1]: path for path in (*used, *reexported) if path}
    for spelled in set(_PATH.findall(_USE.sub(" ", code))):
        first, *rest = spelled.split("::")
        if first != "super" or not inline_module:
            used.append((*imported.get(first, (first,)), *rest))

    traces = find_traces(index, path, text, _SIGNS, literals_in(text))
    if _TEST_ATTRIBUTE.search(code) and not is_fixture(relative(path, index.root)):
        traces = traces._replace(holds_tests=True)
    return _RustOutline(
        used=tuple(filter(None, set(used))),
        reexported=tuple(filter(None, reexported)),
        modules=tuple(_MODULE.findall(code)),
        public_items=frozenset(_PUBLIC_ITEM.findall(code)),
        traces=traces,
    )


def _from_inline_module(path: _RustPath) -> _RustPath:
    if path[0] == "super":
        return ("self", *path[1:])
    return path


def _paths_in_use(tree: str) -> list[_RustPath]:
    """Spell out `a::{b, c::*}` as `a::b` and `a::c::*`."""
    paths = []
    prefixes: list[_RustPath] = [()]
    current: _RustPath = ()
    for token in [*_USE_TOKEN.findall(tree), ","]:
        if token == "{":
            prefixes.append((*prefixes[-1], *current)[:_MAX_PATH_LENGTH])
            current = ()
        elif token in (",", "}"):
            if current == ("self",):
                paths.append(prefixes[-1])
            elif current:
                paths.append((*prefixes[-1], *current))
            current = ()
            if token == "}" and len(prefixes) > 1:
                prefixes.pop()
        elif len(token.split()) == 1:  # Not `as alias`.
            current = (*current, token)[:_MAX_PATH_LENGTH]
    return [path for path in paths if path]


def _file_of(index: FileIndex, source: str, path: _RustPath, depth: int = 0) -> str | None:
    """The file of the innermost module that a path names, as seen from `source`. None outside the tree."""
    file: str | None = source
    if path[0] == "crate":
        file, path = _crate_root_of(index, source), path[1:]
    elif path[0] not in ("self", "super") and not _child_of(index, source, path[0]):
        file, path = _libraries(index).get(path[0]), path[1:]
    for position, name in enumerate(path):
        if file is None:
            break
        if name == "super":
            file = _parent_of(index, file)
        elif child := _child_of(index, file, name):
            file = child
        elif name != "self":
            return _origin_of(index, file, path[position:], depth) or file
    return file


def _origin_of(index: FileIndex, module: str, path: _RustPath, depth: int) -> str | None:
    """The file that holds something which a module only passes on with `pub use`."""
    outline = _outline_of(index, module)
    if outline is None or depth >= _MAX_REEXPORT_DEPTH or path[0] in outline.public_items:
        return None
    for reexported in outline.reexported:
        if reexported[-1] == path[0] and path[0] != "*":
            return _file_of(index, module, (*reexported, *path[1:]), depth + 1)
    for reexported in outline.reexported:
        if reexported[-1] != "*":
            continue
        # Giving the greatest depth keeps a `*` from being followed through further `pub use`.
        if file := _file_of(index, module, (*reexported[:-1], path[0]), _MAX_REEXPORT_DEPTH):
            origin = _outline_of(index, file)
            if origin and path[0] in origin.public_items:
                return file
    return None


def _is_crate_root(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    in_folder_of_crates = posixpath.basename(folder) in _FOLDERS_OF_CRATES and not folder.endswith("/src/tests")
    return name in ("lib.rs", "main.rs", "build.rs") or in_folder_of_crates


def _folder_of_children(path: str) -> str:
    if path.endswith("/mod.rs") or _is_crate_root(path):
        return posixpath.dirname(path)
    return path.removesuffix(".rs")


def _child_of(index: FileIndex, module: str, name: str) -> str | None:
    """The file of a module that another declares."""
    outline = _outline_of(index, module)
    if outline is None or name not in outline.modules:
        return None
    return next(iter(index.completions(f"{_folder_of_children(module)}/{name}", _ENDINGS)), None)


def _parent_of(index: FileIndex, path: str) -> str | None:
    folder = posixpath.dirname(path.removesuffix("/mod.rs"))
    files = index.completions(folder, _ENDINGS) or _roots_in(index, folder)
    return next(iter(files), None)


def _crate_root_of(index: FileIndex, path: str) -> str | None:
    if _is_crate_root(path):
        return path
    package = package_folder_of(index, "rust", path)
    for folder in index.folders_from(posixpath.dirname(path)):
        if roots := _roots_in(index, folder):
            return roots[0]
        if folder == package:
            break
    return None


def _roots_in(index: FileIndex, folder: str) -> list[str]:
    return [path for name in ("lib", "main") if index.has(path := f"{folder}/{name}.rs")]


@remembered
def _libraries(index: FileIndex) -> dict[str, str]:
    """The root file of each library in the tree, by the name that code calls it."""
    libraries = {}
    for folder, package in packages_in(index, "rust").items():
        manifest = settings_in(index, f"{folder}/Cargo.toml")
        root = absolute(next(iter(strings_at(manifest, "lib", "path")), "src/lib.rs"), folder)
        if index.has(root):
            for name in strings_at(manifest, "lib", "name") or package.names:
                libraries[name.replace("-", "_")] = root
    return libraries
