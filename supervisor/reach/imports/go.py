"""Go's imports. A file leads to its own package and to those that it imports, and a package to each of its sources."""

import posixpath
import re
from typing import NamedTuple

from supervisor.reach.imports.escapes import Signs, Traces, files_named, find_traces, literals_in
from supervisor.reach.imports.links import GO_PACKAGE, UNREADABLE, Links, sorted_unique
from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.packages import package_folder_of, packages_in
from supervisor.reach.settings import fits_glob
from supervisor.text.options import names
from supervisor.text.paths import absolute, inside

_SIGNS = Signs(
    processes="exec.Command os.StartProcess syscall.Exec testscript. gexec. icmd.",
    own_programs='"go",',
    loaders="plugin.Open(",
    test_loaders="packages.Load( parser.ParseDir(",
    clients="http.Get( http.Post( http.NewRequest .Dial",
    stand_ins="httptest. bufconn.",
    test_pattern=r"func (?:Test(?!Main\()|Example|Fuzz)|Describe\(|\) Test",
)
# Imports stand before the first declaration.
_DECLARATION = re.compile(r"\n(?:func|type|var|const)[ \t(]")
_COMMENT = re.compile(r"//[^\n]*+|/\*(?>(?:[^*]++|\*(?!/))*)")
_QUOTED = re.compile(r'["`]([^\s"`]+)["`]')
_CONSTRAINT = re.compile(r"^//go:build (.*)", re.MULTILINE)
_EMBED = re.compile(r"//go:embed (.*)")
# A file whose name ends in one of these is built only there: `open_windows.go`.
PLATFORMS = names(
    "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows zos 386 "
    "amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm"
)


class GoOutline(NamedTuple):
    """What the text of a Go file says of other files, and of when it is built."""

    imports: tuple[str, ...]
    embedded: tuple[str, ...]  # The patterns that follow `//go:embed`.
    constraint: str  # What follows `//go:build`.
    traces: Traces


def go_links(index: FileIndex, path: str) -> Links:
    folder = posixpath.dirname(path)
    if path.endswith(GO_PACKAGE):
        sources = [file for file in index.files_in(folder) if file.endswith(".go") and not file.endswith("_test.go")]
        always = [file for file in sources if is_always_built(index, file)]
        return Links(certain=sorted_unique(always), possible=sorted_unique(set(sources) - set(always)))

    outline = go_outline(index, path)
    if outline is None:
        return UNREADABLE._replace(certain=(folder + GO_PACKAGE,))
    certain = [folder + GO_PACKAGE]
    possible = files_named(index, path, outline.traces)
    is_incomplete = False
    own_module = package_folder_of(index, "go", path)
    for imported in outline.imports:
        for module, package in _folders_of(index, imported):
            is_incomplete |= module == own_module and not index.is_folder(package)
            if module == own_module or _uses_local_modules(index, own_module):
                certain.append(package + GO_PACKAGE)
            else:
                possible.append(package + GO_PACKAGE)
    for pattern in outline.embedded:
        place = absolute(pattern.strip('"`').removeprefix("all:"), folder)
        certain += [file for file in index.files_below(folder) if fits_glob(file, place, if_unreadable=False)]
    return outline.traces.with_links(certain, possible, is_incomplete=is_incomplete or not own_module)


@remembered
def go_outline(index: FileIndex, path: str) -> GoOutline | None:
    text = index.text_of(path)
    if text is None:
        return None
    head = _COMMENT.sub("", text[: _end_of_imports(text)])
    imports = _QUOTED.findall(head)
    constraints = _CONSTRAINT.findall(text.partition("\npackage ")[0])
    return GoOutline(
        imports=tuple(imports),
        embedded=tuple(" ".join(_EMBED.findall(text)).split()),
        constraint=" ".join(constraints).strip(),
        traces=find_traces(index, path, text, _SIGNS, literals_in(text) - set(imports)),
    )


def is_always_built(index: FileIndex, path: str) -> bool:
    """Whether no build tag and no platform in its name keeps a file out of some builds."""
    outline = go_outline(index, path)
    if outline and outline.constraint:
        return False
    name = posixpath.basename(path).removesuffix(".go").removesuffix("_test")
    _, underscore, last_word = name.rpartition("_")
    return not underscore or last_word not in PLATFORMS


def _end_of_imports(text: str) -> int:
    """Where the first declaration behind the last import starts. One in a comment above may only look like it."""
    declaration = _DECLARATION.search(text, max(0, text.rfind("\nimport")))
    if declaration is None:
        return len(text)
    return declaration.start()


@remembered
def _folders_of(index: FileIndex, imported: str) -> list[tuple[str, str]]:
    """The module's folder and the package's, for each module of the tree that may provide an import."""
    providers = [
        (name, module.folder)
        for module in packages_in(index, "go").values()
        for name in module.names
        if inside(imported, name)
    ]
    longest = max((len(name) for name, _ in providers), default=0)
    found = [(folder, folder + imported.removeprefix(name)) for name, folder in providers if len(name) == longest]
    for module in packages_in(index, "go"):
        if "." in imported and index.is_folder(vendored := f"{module}/vendor/{imported}"):
            found.append((module, vendored))
    return found


@remembered
def _uses_local_modules(index: FileIndex, module: str) -> bool:
    """Whether a module takes the tree's other modules from the tree, and not as they were published."""
    in_workspace = any(index.has(f"{folder}/go.work") for folder in index.folders_from(module))
    return in_workspace or "=> ." in (index.text_of(f"{module}/go.mod") or "")
