"""The imports of JavaScript and TypeScript, in modules of either kind and in Vue, Svelte and Astro components."""

import posixpath
import re
from collections import Counter
from typing import NamedTuple

from supervisor.reach.imports.escapes import Signs, Traces, files_named, find_traces, literals_in
from supervisor.reach.imports.javascript_paths import resolve
from supervisor.reach.imports.links import ALL_BELOW, UNREADABLE, Links, sorted_unique
from supervisor.reach.index import FileIndex, remembered
from supervisor.reach.packages import packages_around
from supervisor.runners.languages import language_of
from supervisor.text.options import names
from supervisor.text.paths import absolute

_SIGNS = Signs(
    processes="child_process execa Bun.spawn Bun.$ $` Deno.Command shelljs cross-spawn tinyexec",
    own_programs="""execPath fork( "node 'node' "tsx 'tsx "bun" 'bun' npx""",
    loaders="autoload loadFilesSync jiti",
    test_loaders="""readdir globSync fast-glob 'glob' "glob" Glob( globby eval( runInNewContext runInContext""",
    clients="fetch( axios http.get( http.request( WebSocket( request( got(",
    stand_ins="msw nock stubGlobal .fetch",
    test_pattern=r"test|it[(.]|describe|assert|expect",
)
# With one of these a package's code uses files that it never imports.
_AUTO_IMPORTERS = names("nuxt unplugin-auto-import unplugin-vue-components ember-source @adonisjs/core")

# What follows `from`, `import`, `require` or `importActual`, as in `import(/* lazy */ "./cart")`. The groups are the
# bracket, the specifier and its closing quote. A specifier that goes on with `+` or `${` has no closing quote.
_SPECIFIER = r"""\s*+(\(\s*+(?:/\*[^*]{0,200}+\*/\s*+)?)?(?:["'`]([^"'`\n$]{0,300}+)(["'`](?!\s*\+))?)?"""
_KEYWORDS = tuple(re.compile(keyword + _SPECIFIER) for keyword in ("from", "import", "require", "Actual"))
# `import.meta.glob<Page>("./pages/*.vue")` or `require.context("./icons")`. The group is the arguments.
_FOLDER_IMPORT = re.compile(r"(?:import\.meta\.glob\w*|require\.context)[^(\n]{0,200}+\(([^)]{0,500}+)")
_TYPE_ONLY = re.compile(r"(?:import|export) type\b[^;'\"]*+$")  # What stands before `from`.
# `import type { Cart } ` or `export type * `, and not `export type Id = string` above an import with no semicolon.
_PLAINLY_TYPE_ONLY = re.compile(r"\b(?:import|export) type (?:\{[^{}]*+\}|\*(?: as \w++)?|\w++)\s*+$")
_STRING = re.compile(r"""["'`]([^"'`]+)["'`]""")
_WILDCARD = re.compile(r"[*{]")
_MAX_STATEMENT = 300
_MAX_LITERALS = 300


class _Specifiers(NamedTuple):
    """The strings that a text gives to `import` and `require`, such as `./cart`."""

    certain: list[str]
    for_types: list[str]
    doubtful: list[str]  # In a comment, or perhaps for types only.
    computed: list[str]  # How those start that it puts together while running: `./pages/` in `"./pages/" + name`.


class _JavaScriptOutline(NamedTuple):
    """The specifiers in a file, before they are resolved to files."""

    certain: tuple[str, ...]
    for_types: tuple[str, ...]  # These are loaded by a type checker, and not when it runs.
    possible: tuple[str, ...]
    open_folders: tuple[str, ...]  # It may load any file below these.
    traces: Traces


def javascript_links(index: FileIndex, path: str) -> Links:
    outline = _outline_of(index, path)
    if outline is None:
        return UNREADABLE
    folder = posixpath.dirname(path)
    certain: list[str] = []
    possible = files_named(index, path, outline.traces)
    is_incomplete = _imports_automatically(index, folder)
    for specifier in outline.certain:
        found = resolve(index, folder, specifier)
        # A test runner often puts a stub in place of a style sheet or a picture.
        certain += [file for file in found.certain if language_of(file) or file.endswith(".json")]
        possible += found.possible
        is_incomplete |= found.is_missing
    possible += _files_behind(index, folder, outline.possible)
    for_types = sorted_unique(_files_behind(index, folder, outline.for_types))
    possible += [absolute(start, folder) + ALL_BELOW for start in outline.open_folders]
    return outline.traces.with_links(certain, possible, is_incomplete=is_incomplete)._replace(for_types=for_types)


def _files_behind(index: FileIndex, folder: str, specifiers: tuple[str, ...]) -> list[str]:
    resolutions = [resolve(index, folder, specifier) for specifier in specifiers]
    return [file for found in resolutions for file in found.files]


@remembered
def _outline_of(index: FileIndex, path: str) -> _JavaScriptOutline | None:
    text = index.text_of(path)
    if text is None:
        return None
    certain, for_types, doubtful, computed = _specifiers_in(text)
    computed += _folder_import_starts(text)

    literals = literals_in(text) - {*certain, *for_types, *doubtful}
    traces = find_traces(index, path, text, _SIGNS, literals)
    # `vi.mock("./db")`, `new Worker(new URL("./worker", import.meta.url))`
    possible = sorted(literal for literal in literals if literal.startswith(("./", "../", "@", "~/")))
    if len(possible) > _MAX_LITERALS or not all(start.startswith(("./", "../")) for start in computed):
        traces = traces.running_anything()
    # A module that is imported for its types may yet be loaded where the text names it again, as in `vi.mock`.
    doubtful += [specifier for specifier, count in Counter(for_types).items() if text.count(specifier) > count]
    return _JavaScriptOutline(
        certain=sorted_unique(certain),
        for_types=sorted_unique(for_types),
        possible=sorted_unique([*doubtful, *possible[:_MAX_LITERALS]]),
        open_folders=sorted_unique(posixpath.dirname(start) for start in computed if start.startswith(".")),
        traces=traces,
    )


def _folder_import_starts(text: str) -> list[str]:
    """How the paths start that a bundler imports by pattern, as with `import.meta.glob("./pages/*.vue")`.

    An empty start stands for a pattern that is not spelled out.
    """
    if "meta.glob" not in text and "require.context" not in text:
        return []
    starts = []
    for arguments in _FOLDER_IMPORT.findall(text):
        patterns = [pattern for pattern in _STRING.findall(arguments) if pattern.startswith((".", "/", "@", "~"))]
        starts += [_WILDCARD.split(f"{pattern}/")[0] for pattern in patterns] or [""]
    return starts


def _specifiers_in(text: str) -> _Specifiers:
    certain, for_types, doubtful, computed = [], [], [], []
    for keyword in _KEYWORDS:
        for found in keyword.finditer(text):
            bracket, specifier, closing_quote = found.groups()
            is_from = found[0].startswith("from")
            if (is_from and bracket) or (not bracket and not closing_quote):
                continue  # `Array.from(`, or the mere word.
            before = text[max(0, found.start() - _MAX_STATEMENT) : found.start()]
            if before.rpartition("\n")[2].lstrip().startswith(("//", "* ")):
                doubtful.append(specifier or "")  # JSDoc may import types.
            elif not closing_quote:
                if not before[-1:].isalnum():  # Or else the keyword only ends a longer name.
                    computed.append(specifier or "")
            elif is_from and " type " in before and _PLAINLY_TYPE_ONLY.search(before):
                for_types.append(specifier)
            elif is_from and " type " in before and _TYPE_ONLY.search(before):
                doubtful.append(specifier)
            else:
                certain.append(specifier)
    return _Specifiers(
        certain=list(filter(None, certain)),
        for_types=list(filter(None, for_types)),
        doubtful=list(filter(None, doubtful)),
        computed=computed,
    )


@remembered
def _imports_automatically(index: FileIndex, folder: str) -> bool:
    around = packages_around(index, "javascript", folder)
    return any(not _AUTO_IMPORTERS.isdisjoint(package.needs or ()) for package in around)
