"""Finds a facet's references to files that do not exist.

A false alarm costs more here than a miss. So examples are left alone, and a target may be in any likely folder.
"""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from supervisor.clients.facet import Facet
from supervisor.files.markdown import Document
from supervisor.harness.examples import body_lines, example_lines
from supervisor.harness.inlining import inline_requests
from supervisor.text.paths import absolute, upwards

CODE_SPAN = re.compile(r"`+[^`]*`+")

_FOLDERS_SEARCHED_UPWARDS = 5
_FOLDERS_OF_A_SKILL = ("references/", "resources/", "examples/", "templates/", "scripts/", "assets/")

# The target of a Markdown link, without its anchor, query or title: `notes.md` in `[see](notes.md#top "Notes")`.
_LINK_TARGET = re.compile(r"\[[^\]]*\]\(<?([^)\s>#?]+)[^)]*\)")
# A path within the harness: `rules/x.md` in `{{ harness }}/rules/x.md`.
_HARNESS_PATH = re.compile(r"\{\{ *harness *\}\}/([\w./-]*[\w/])")
# Another facet's path, from the project or the home folder: `$CLAUDE_PROJECT_DIR/.claude/skills/ship/SKILL.md`.
_FACET_PATH = (
    r"""["'`]*(?:(?:\$\{?CLAUDE_PROJECT_DIR\}?"?|\.)/|(?P<home>~|\$\{?HOME\}?"?)/)?"""
    r"(?P<path>\.claude/(?:skills|agents|rules|commands)/[\w./-]+\.md)\b"
)
# An order to read it, in words or as a command. A command that allows for a failure is none.
_ORDER_TO_READ = re.compile(rf"\b(?i:see|read|follow|load|consult):? {_FACET_PATH}")
_COMMAND_TO_READ = re.compile(rf"(?:^\s*|`)(?:cat |Read\((?:file_path ?[=:] ?)?){_FACET_PATH}(?!.*(?:\|\||2>))")
_STAND_IN_FOLDER = re.compile(r"[/_-](?:my|new|some|name)[/_.-]", re.IGNORECASE)
# A link that we cannot follow: a URL, an absolute path, or a stand-in such as `<file>`, `path/to/x` or `your-page.md`.
_UNCHECKABLE_LINK = re.compile(r"[:{}<>$*\\[\]]|\.\.\.|^/|path/to|\b(?:your|example|foo|xxx|NNNN)\b", re.IGNORECASE)
# An extension or a last slash, as in `notes.md` or `docs/`, tells a path from a word or a site's page: `guides/setup`.
_LOOKS_LIKE_PATH = re.compile(r"\.\w{1,5}$|/$")
# `@rules/x.md` imports a file, but `@scope/package` and `@mention` do not.
_IMPORTABLE_FILE = re.compile(r"[^@]*\.(?:md|mdx|txt|json|toml|ya?ml)")


class FileReference(NamedTuple):
    """A path that a facet names."""

    line: int
    path: str  # As the facet spells it.


def find_dead_references(facet: Facet, layers: Sequence[str]) -> Iterator[FileReference]:
    """The references that lead nowhere. `layers` are further folders in which a target may be."""
    # A command names a real file even where the text calls that a template.
    yield from (each for each in _read_by_commands(facet.document) if not exists_near(facet, each.path, layers))
    dead = [reference for reference in _references_in(facet) if not exists_near(facet, reference.path, layers)]
    if not dead:
        return
    examples = example_lines(facet.document)
    for reference in dead:
        # A skill's own examples are often in files beside it, so a link to those is no example itself.
        if reference.line not in examples or reference.path.startswith(_FOLDERS_OF_A_SKILL):
            yield reference


def exists_near(facet: Facet, path: str, layers: Sequence[str]) -> bool:
    """Whether a path that a facet names leads to something, from any folder that its author may have had in mind."""
    home = str(Path.home())
    return any(os.path.exists(absolute(path, folder, home)) for folder in [*_folders_around(facet.path), *layers])


def file_imports(document: Document) -> list[FileReference]:
    """The `@path` imports in a document that name a file."""
    return [FileReference(line, path) for line, path in document.imports() if _IMPORTABLE_FILE.fullmatch(path)]


def _folders_around(path: str) -> list[str]:
    """Where a relative path may start. Authors write from the file, from the harness's root and from the project's."""
    folders: list[str] = []
    for location in (path, os.path.realpath(path)):
        folders += islice(upwards(os.path.dirname(location)), _FOLDERS_SEARCHED_UPWARDS)
    return folders


def _references_in(facet: Facet) -> Iterator[FileReference]:
    document = facet.document
    if facet.kind == "agent":
        for request in inline_requests(document):
            yield FileReference(document.line_of(request.key), request.name)
    for line, text in document.prose():
        for path in [*_HARNESS_PATH.findall(text), *_links_into_harness(text), *_facets_to_read(_ORDER_TO_READ, text)]:
            yield FileReference(line, path)
    if facet.kind in ("instructions", "rule") and not facet.is_setting:  # A client expands imports only in these.
        yield from file_imports(document)


def _read_by_commands(document: Document) -> Iterator[FileReference]:
    if ".claude/" in document.body:
        for line in body_lines(document):
            yield from (FileReference(line.number, path) for path in _facets_to_read(_COMMAND_TO_READ, line.text))


def _facets_to_read(order: re.Pattern[str], line: str) -> Iterator[str]:
    if ".claude/" not in line:
        return
    for match in order.finditer(line):
        path = match["path"]
        if not _is_checkable(path) or _STAND_IN_FOLDER.search(path):
            continue
        # A harness that is yet to be installed has at its own root what it will have in the home folder.
        if not (match["home"] and (Path.home() / path).exists()):
            yield path


def _is_checkable(path: str) -> bool:
    return not _UNCHECKABLE_LINK.search(path)


def _links_into_harness(line: str) -> Iterator[str]:
    if line.lstrip().startswith(">"):  # A quotation.
        return
    for target in _LINK_TARGET.findall(CODE_SPAN.sub("", line)):
        path = unquote(target)
        if _is_checkable(target) and _is_harness_file(path):
            yield path


def _is_harness_file(path: str) -> bool:
    if path.startswith("../"):
        # A link that climbs out to anything but a page is about the user's project, which we may not have.
        return path.endswith(".md")
    return _LOOKS_LIKE_PATH.search(path) is not None
