"""Python's imports. The module search path is not known, so a module is looked for under every folder of the tree."""

import posixpath
import re
from bisect import bisect
from typing import NamedTuple

from supervisor.reach.imports.escapes import Signs, Traces, files_named, find_traces, has_any, literals_in
from supervisor.reach.imports.links import ALL_BELOW, UNREADABLE, Links, in_order
from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.names import is_named_after, is_test_file
from supervisor.reach.packages import package_folder_of, packages_around, plain_name, with_dependencies
from supervisor.text.paths import inside

_SIGNS = Signs(
    processes="subprocess os.system os.popen os.exec os.spawn pexpect pytester script_runner plumbum",
    own_programs="""sys.executable "python 'python "uv" 'uv' sys.argv[0]""",
    loaders="spec_from_ SourceFileLoader run_path( entry_points( iter_modules( walk_packages( autodiscover django "
    "alembic stevedore hydra load_setuptools_entrypoints",
    test_loaders="rglob( os.walk( *.py exec( .discover( pytest.main() doctest nbformat",
    clients="requests httpx urllib aiohttp socket http.client grpc",
    stand_ins="TestClient ASGITransport MockTransport respx responses. requests_mock test_client(",
    tests=r"def test|class Test|TestCase|Test\w{0,40}\):",
)
# In a file with one of these, even a string of one word may name a module.
_NAMES_MODULES = "patch import_module __import__ importorskip pytest_plugins run_module sys.modules"

# What follows the keyword: `a.b as c, d` or `(a,  # comment\n b)`.
_IMPORTED = re.compile(r"import\b[ \t]*+(\((?:[\w\s,]++|#[^\n]*+)*+|(?:[\w \t,.*]++|\\\n)*+)")
_FROM = re.compile(r"\bfrom\b[ \t]*+([\w.]++)(?:\s|\\\n)*+$")
_COMMENT = re.compile(r"#[^\n]*")
_TRIPLE_QUOTES = (re.compile('"""'), re.compile("'''"))  # Two plain texts are found much faster than a choice.
_TYPE_CHECKING_BLOCK = re.compile(r"TYPE_CHECKING:[^\n]*+\n(?:[ \t][^\n]*+\n|\n)*+")
# `import_module(f"shop.plugins.{name}")`. The groups are the part that is spelled out, and its end if that is all.
_LOADER_CALL = re.compile(
    r"""(?:import_module|__import__|import_string|run_module)\(\s*+(?:f?["']([\w.:]*+)(["']\s*[,)])?)?"""
)
_MODULE_NAME = re.compile(r"\.*+[^\W\d]\w*+(?:\.\w++)*+(?::[\w.]+)?")  # `shop.cart`, `.cart`, `shop.app:main`
_ENDINGS = (".py", "/__init__.py", ".pyi", "/__init__.pyi")
_SOURCE_FOLDERS = ("src", "lib")
_MAX_LINE = 400
_MAX_MODULE_DEPTH = 16


class _PythonImport(NamedTuple):
    module: str
    members: tuple[str, ...] = ()  # Each may be a module too.
    is_certain: bool = False


class _PythonOutline(NamedTuple):
    imports: tuple[_PythonImport, ...]
    open_packages: tuple[str, ...]  # It may load any module of these.
    changes_search_path: bool
    traces: Traces


def python_links(index: FileIndex, path: str) -> Links:
    outline = _outline_of(index, path)
    if outline is None:
        return UNREADABLE
    folder = posixpath.dirname(path)
    certain = _loaded_before(index, path)
    possible = files_named(index, path, outline.traces)
    is_incomplete = False
    for module, members, is_certain in outline.imports:
        places = _places_of(index, folder, module)
        is_incomplete |= is_certain and not places and _is_own_module(index, folder, module)
        outcomes = []
        for place in places:
            files, is_found = _files_of(index, place.base, module.lstrip("."), members)
            is_likely = place.is_on_search_path or (
                len(places) == 1 and (outline.changes_search_path or any(is_named_after(path, file) for file in files))
            )
            if is_certain and is_likely:
                certain += files
                outcomes.append(is_found)
            else:
                possible += files
        is_incomplete |= bool(outcomes) and not any(outcomes)
    for package in outline.open_packages:
        for place in _places_of(index, folder, package):
            possible.append(posixpath.join(place.base, *package.lstrip(".").split(".")).rstrip("/") + ALL_BELOW)
    traces = outline.traces
    return Links(in_order(certain), in_order(possible), is_incomplete, traces.escapes, traces.holds_tests)


def files_of_module(index: FileIndex, folder: str, module: str) -> list[str]:
    """All the files that a dotted name may load, as seen from a folder."""
    places = _places_of(index, folder, module)
    return [file for place in places for file in _files_of(index, place.base, module.lstrip("."), ())[0]]


@remembered
def _outline_of(index: FileIndex, path: str) -> _PythonOutline | None:
    text = index.text_of(path)
    if text is None:
        return None
    literals = literals_in(text)
    traces = find_traces(index, path, text, _SIGNS, literals)
    imports = _statements_in(text)
    names_modules = has_any(text, _NAMES_MODULES)
    for literal in sorted(literals):
        if (names_modules or "." in literal or ":" in literal) and _MODULE_NAME.fullmatch(literal):
            imports.append(_PythonImport(literal.partition(":")[0]))

    open_packages = []
    if names_modules or "import_string" in text:
        for start, end in _LOADER_CALL.findall(text):
            package = start.rpartition(".")[0]
            if start.startswith(".") and not package.strip("."):
                package += "."
            if not end and package:
                open_packages.append(package)
            elif not end:
                traces = traces._replace(escapes=traces.escapes._replace(runs_anything=True))
    return _PythonOutline(tuple(dict.fromkeys(imports)), tuple(open_packages), "sys.path" in text, traces)


def _statements_in(text: str) -> list[_PythonImport]:
    quotes = sorted(quote.start() for pattern in _TRIPLE_QUOTES for quote in pattern.finditer(text))
    type_blocks = [edge for block in _TYPE_CHECKING_BLOCK.finditer(text) for edge in block.span()]
    imports = []
    for statement in _IMPORTED.finditer(text):
        offset = statement.start()
        before = text[max(0, offset - _MAX_LINE) : offset].replace("\\\n", " ").rpartition("\n")[2]
        if before.lstrip().startswith("#"):
            continue
        listed = _COMMENT.sub("", statement[1]).lstrip("(").replace("\\\n", " ").split(",")
        names = tuple(words[0] for name in listed if (words := name.split()))
        source = _FROM.search(before)
        if source:
            before = before[: source.start()]
        is_run = bisect(quotes, offset) % 2 == 0 and bisect(type_blocks, offset) % 2 == 0
        is_certain = is_run and before.strip() in ("", "try:")
        if source:
            imports.append(_PythonImport(source[1], names, is_certain))
        else:
            imports += [_PythonImport(name, (), is_certain) for name in names]
    return imports


class _ImportBase(NamedTuple):
    base: str  # The folder that a module's name starts from.
    is_on_search_path: bool


def _places_of(index: FileIndex, folder: str, module: str) -> tuple[_ImportBase, ...]:
    name = module.lstrip(".")
    if name == module:
        top_level = name.partition(".")[0]
        if not _folders_holding(index, top_level):
            return ()
        return _bases_of(index, folder, top_level)
    for _ in range(len(module) - len(name) - 1):
        folder = posixpath.dirname(folder)
    return (_ImportBase(folder, is_on_search_path=True),)


@remembered
def _bases_of(index: FileIndex, folder: str, name: str) -> tuple[_ImportBase, ...]:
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
    return tuple(_ImportBase(base, base in likely) for base in sorted(bases | likely))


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


def _files_of(index: FileIndex, base: str, module: str, members: tuple[str, ...]) -> tuple[list[str], bool]:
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


def _loaded_before(index: FileIndex, path: str) -> list[str]:
    """The `__init__.py` of the package that holds a file, and for a test each `conftest.py` above it."""
    folder = posixpath.dirname(path)
    package = folder
    if path.endswith("/__init__.py"):
        package = posixpath.dirname(folder)
    files = index.completions(package, ["/__init__.py"])
    if is_test_file(path):
        files += conftests_above(index, folder)
    return files


def conftests_above(index: FileIndex, folder: str) -> list[str]:
    return [path for above in index.folders_from(folder) if index.has(path := f"{above}/conftest.py")]


def _is_own_module(index: FileIndex, folder: str, module: str) -> bool:
    """Whether a module has its project's name, so that the build must make it of files under other names."""
    name = plain_name(module.partition(".")[0])
    return any(name == plain_name(own) for package in packages_around(index, "python", folder) for own in package.names)
