"""The imports of JavaScript and TypeScript, in modules of either kind and in Vue, Svelte and Astro components."""

import posixpath
import re
from collections import Counter
from typing import NamedTuple

from supervisor.reach.imports.escapes import Signs, Traces, files_named, find_traces, literals_in
from supervisor.reach.imports.javascript_paths import resolve
from supervisor.reach.imports.links import ALL_BELOW, UNREADABLE, Links, in_order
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
    tests=r"test|it[(.]|describe|assert|expect",
)
# With one of these a package's code uses files that it never imports.
_AUTO_IMPORTERS = names("nuxt unplugin-auto-import unplugin-vue-components ember-source @adonisjs/core")

# What follows `from`, `import`, `require` or `importActual`: an optional bracket and comment, and the specifier.
_SPECIFIER = r"""\s*+(\(\s*+(?:/\*[^*]{0,200}+\*/\s*+)?)?(?:["'`]([^"'`\n$]{0,300}+)(["'`](?!\s*\+))?)?"""
_KEYWORDS = tuple(re.compile(keyword + _SPECIFIER) for keyword in ("from", "import", "require", "Actual"))
_FOLDER_IMPORT = re.compile(r"(?:import\.meta\.glob\w*|require\.context)[^(\n]{0,200}+\(([^)]{0,500}+)")
_TYPE_ONLY = re.compile(r"(?:import|export) type\b[^;'\"]*+$")  # What stands before `from`.
# `import type { Cart } ` or `export type * `, and not `export type Id = string` above an import with no semicolon.
_PLAINLY_TYPE_ONLY = re.compile(r"\b(?:import|export) type (?:\{[^{}]*+\}|\*(?: as \w++)?|\w++)\s*+$")
_STRING = re.compile(r"""["'`]([^"'`]+)["'`]""")
_WILDCARD = re.compile(r"[*{]")
_MAX_STATEMENT = 300
_MAX_LITERALS = 300


class _ScriptOutline(NamedTuple):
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
    for_types = in_order(_files_behind(index, folder, outline.for_types))
    possible += [absolute(start, folder) + ALL_BELOW for start in outline.open_folders]
    traces = outline.traces
    return Links(in_order(certain), in_order(possible), is_incomplete, traces.escapes, traces.holds_tests, for_types)


def _files_behind(index: FileIndex, folder: str, specifiers: tuple[str, ...]) -> list[str]:
    resolutions = [resolve(index, folder, specifier) for specifier in specifiers]
    return [file for found in resolutions for file in (*found.certain, *found.possible)]


@remembered
def _outline_of(index: FileIndex, path: str) -> _ScriptOutline | None:
    text = index.text_of(path)
    if text is None:
        return None
    certain, for_types, doubtful, unfinished = _specifiers_in(text)
    if "meta.glob" in text or "require.context" in text:
        for arguments in _FOLDER_IMPORT.findall(text):
            patterns = [pattern for pattern in _STRING.findall(arguments) if pattern.startswith((".", "/", "@", "~"))]
            unfinished += [_WILDCARD.split(f"{pattern}/")[0] for pattern in patterns] or [""]

    literals = literals_in(text) - {*certain, *for_types, *doubtful}
    traces = find_traces(index, path, text, _SIGNS, literals)
    # `vi.mock("./db")`, `new Worker(new URL("./worker", import.meta.url))`
    possible = sorted(literal for literal in literals if literal.startswith(("./", "../", "@", "~/")))
    if len(possible) > _MAX_LITERALS or not all(start.startswith(("./", "../")) for start in unfinished):
        traces = traces._replace(escapes=traces.escapes._replace(runs_anything=True))
    # One that stands elsewhere too, as in `vi.mock`, may be loaded by that.
    doubtful += [specifier for specifier, count in Counter(for_types).items() if text.count(specifier) > count]
    return _ScriptOutline(
        certain=in_order(certain),
        for_types=in_order(for_types),
        possible=in_order([*doubtful, *possible[:_MAX_LITERALS]]),
        open_folders=in_order(posixpath.dirname(start) for start in unfinished if start.startswith(".")),
        traces=traces,
    )


def _specifiers_in(text: str) -> tuple[list[str], list[str], list[str], list[str]]:
    """What a text imports, imports only types from, or may import, and how the specifiers start that it computes."""
    certain, for_types, doubtful, unfinished = [], [], [], []
    for keyword in _KEYWORDS:
        for found in keyword.finditer(text):
            bracket, specifier, closing_quote = found.groups()
            is_from = found[0].startswith("from")
            if (is_from and bracket) or (not bracket and not closing_quote):
                continue
            before = text[max(0, found.start() - _MAX_STATEMENT) : found.start()]
            if before.rpartition("\n")[2].lstrip().startswith(("//", "* ")):
                doubtful.append(specifier or "")  # JSDoc may import types.
            elif not closing_quote:
                if not before[-1:].isalnum():
                    unfinished.append(specifier or "")
            elif is_from and " type " in before and _PLAINLY_TYPE_ONLY.search(before):
                for_types.append(specifier)
            elif is_from and " type " in before and _TYPE_ONLY.search(before):
                doubtful.append(specifier)
            else:
                certain.append(specifier)
    return list(filter(None, certain)), list(filter(None, for_types)), list(filter(None, doubtful)), unfinished


@remembered
def _imports_automatically(index: FileIndex, folder: str) -> bool:
    around = packages_around(index, "javascript", folder)
    return any(not _AUTO_IMPORTERS.isdisjoint(package.needs or ()) for package in around)
