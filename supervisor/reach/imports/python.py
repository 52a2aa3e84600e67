"""Python's imports: the statements, and the modules that a source names in strings or loads by a call."""

import posixpath
import re
from bisect import bisect
from typing import NamedTuple

from supervisor.reach.imports.escapes import Signs, Traces, files_named, find_traces, has_any, literals_in
from supervisor.reach.imports.links import ALL_BELOW, UNREADABLE, Links
from supervisor.reach.imports.python_paths import files_at, places_of
from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.names import is_named_after, is_test_file, plain_name
from supervisor.reach.packages import packages_around

_SIGNS = Signs(
    processes="subprocess os.system os.popen os.exec os.spawn pexpect pytester script_runner plumbum",
    own_programs="""sys.executable "python 'python "uv" 'uv' sys.argv[0]""",
    loaders="spec_from_ SourceFileLoader run_path( entry_points( iter_modules( walk_packages( autodiscover django "
    "alembic stevedore hydra load_setuptools_entrypoints",
    test_loaders="rglob( os.walk( *.py exec( .discover( pytest.main() doctest nbformat",
    clients="requests httpx urllib aiohttp socket http.client grpc",
    stand_ins="TestClient ASGITransport MockTransport respx responses. requests_mock test_client(",
    test_pattern=r"def test|class Test|TestCase|Test\w{0,40}\):",
)
# In a file with one of these, even a string of one word may name a module.
_NAMES_MODULES = "patch import_module __import__ importorskip pytest_plugins run_module sys.modules"

# What follows the keyword: `a.b as c, d` or `(a,  # comment\n b)`.
_IMPORTED = re.compile(r"import\b[ \t]*+(\((?>(?:[\w\s,]++|#[^\n]*+)*)|(?>(?:[\w \t,.*]++|\\\n)*))")
# What stands before the keyword: `from shop.cart `.
_FROM = re.compile(r"\bfrom\b[ \t]*+([\w.]++)(?>(?:\s|\\\n)*)$")
_COMMENT = re.compile(r"#[^\n]*")
_TRIPLE_QUOTES = (re.compile('"""'), re.compile("'''"))  # Two plain texts are found much faster than a choice.
# The line of `if TYPE_CHECKING:`, and all indented or empty lines below it.
_TYPE_CHECKING_BLOCK = re.compile(r"TYPE_CHECKING:[^\n]*+\n(?>(?:[ \t][^\n]*+\n|\n)*)")
# `import_module(f"shop.plugins.{name}")`. The groups are the part that is spelled out, and its end if that is all.
_LOADER_CALL = re.compile(
    r"""(?:import_module|__import__|import_string|run_module)\(\s*+(?:f?["']([\w.:]*+)(["']\s*[,)])?)?"""
)
_MODULE_NAME = re.compile(r"\.*+[^\W\d]\w*+(?>(?:\.\w++)*)(?::[\w.]+)?")  # `shop.cart`, `.cart`, `shop.app:main`
_MAX_LINE = 400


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
        places = places_of(index, folder, module)
        is_incomplete |= is_certain and not places and _is_own_module(index, folder, module)
        found_at_likely_places = []
        for place in places:
            files, is_found = files_at(index, place.base, module.lstrip("."), members)
            is_likely = place.is_on_search_path or (
                len(places) == 1 and (outline.changes_search_path or any(is_named_after(path, file) for file in files))
            )
            if is_certain and is_likely:
                certain += files
                found_at_likely_places.append(is_found)
            else:
                possible += files
        is_incomplete |= bool(found_at_likely_places) and not any(found_at_likely_places)
    for package in outline.open_packages:
        for place in places_of(index, folder, package):
            possible.append(posixpath.join(place.base, *package.lstrip(".").split(".")).rstrip("/") + ALL_BELOW)
    return outline.traces.with_links(certain, possible, is_incomplete=is_incomplete)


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
            if end:
                continue  # The whole name is spelled out, and so is among the literals.
            package = start.rpartition(".")[0]
            if start.startswith(".") and not package.strip("."):
                package += "."
            if package:
                open_packages.append(package)
            else:
                traces = traces.running_anything()
    return _PythonOutline(tuple(dict.fromkeys(imports)), tuple(open_packages), "sys.path" in text, traces)


def _statements_in(text: str) -> list[_PythonImport]:
    """A text's imports. One in a docstring, under `TYPE_CHECKING` or behind other code on its line is not certain."""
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
        is_run = not _is_between(quotes, offset) and not _is_between(type_blocks, offset)
        is_certain = is_run and before.strip() in ("", "try:")
        if source:
            imports.append(_PythonImport(source[1], names, is_certain))
        else:
            imports += [_PythonImport(name, (), is_certain) for name in names]
    return imports


def _is_between(edges: list[int], offset: int) -> bool:
    """Whether an offset lies within a stretch, given the sorted starts and ends of all stretches."""
    return bisect(edges, offset) % 2 == 1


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
