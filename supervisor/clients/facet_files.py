"""Finding the facets that are Markdown files, by the rules with which Claude Code finds them."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from supervisor.clients.facet import Facet, Kind
from supervisor.files.markdown import Document
from supervisor.text.paths import absolute

_MAX_IMPORT_DEPTH = 5
_MAX_FOLDER_DEPTH = 8
_MAX_SKILL_DEPTH = 3  # How far to look for skills that lie too deep for the client, in order to say so.
_MATCH_EVERYTHING = {"**", "**/*"}


def instructions(path: str) -> Iterator[Facet]:
    """Yield a file of instructions, if it is there, and the files that it imports."""
    if not os.path.lexists(path):
        return
    document = Document.read(path)
    yield Facet(path, "instructions", os.path.basename(path), "always", document, problem=document.problem)
    yield from _imported_by(path, document, seen={os.path.realpath(path)})


def _imported_by(path: str, document: Document, seen: set[str], depth: int = 1) -> Iterator[Facet]:
    """Yield the files that a document imports with `@path`, and those that they import. `seen` has real paths."""
    if depth > _MAX_IMPORT_DEPTH:
        return
    for _, name in document.imports():
        target = _resolve_import(name, importer=path)
        if not target or os.path.realpath(target) in seen:
            continue
        seen.add(os.path.realpath(target))
        imported = Document.read(target)
        yield Facet(target, "instructions", os.path.basename(target), "always", imported)
        yield from _imported_by(target, imported, seen, depth + 1)


def _resolve_import(name: str, importer: str) -> str | None:
    """Find an imported file beside the importer, or, where that is a link, beside what it links to."""
    for path in (importer, os.path.realpath(importer)):
        candidate = absolute(name, os.path.dirname(path), str(Path.home()))
        if os.path.isfile(candidate):
            return candidate
    return None


def _rules(folder: str) -> Iterator[Facet]:
    for path in _markdown_files(folder):
        document = Document.read(path)
        facet = Facet(path, "rule", _name_within(folder, path), "always", document, problem=document.problem)
        scope = document.values("paths")
        if scope and _MATCH_EVERYTHING.isdisjoint(scope):
            facet.delivery = "scoped"
            facet.scope = scope
            yield facet
        else:
            yield facet
            yield from _imported_by(path, document, seen={os.path.realpath(path)})


def _skills(folder: str, depth: int = 0) -> Iterator[Facet]:
    """Yield the skills in a folder of skills, or the folder itself where it is one."""
    candidates = _entries(folder)
    if depth == 0 and os.path.lexists(f"{folder}/SKILL.md"):
        candidates = [folder]
    for candidate in candidates:
        name = os.path.basename(candidate)
        if os.path.lexists(f"{candidate}/SKILL.md"):
            facet = _invocable(f"{candidate}/SKILL.md", "skill", name)
            if depth > 0:
                facet.unreachable = "the client finds skills only one folder deep"
            yield facet
        elif not os.path.exists(candidate):  # A link that dangles. Its facet says so.
            yield _invocable(candidate, "skill", name)
        elif depth < _MAX_SKILL_DEPTH:
            yield from _skills(candidate, depth + 1)


def _commands(folder: str) -> Iterator[Facet]:
    """Yield the slash commands. `git/push.md` is `git:push`, and also just `push`."""
    for path in _markdown_files(folder):
        name = _name_within(folder, path).replace("/", ":")
        facet = _invocable(path, "command", name)
        short_name = name.rpartition(":")[2]
        facet.aliases += (short_name,)
        yield facet


def _invocable(path: str, kind: Kind, name: str) -> Facet:
    """Read a skill or a command, which is listed for the agent unless only the user may invoke it."""
    document = Document.read(path)
    facet = Facet(path, kind, name, "listed", document, problem=document.problem)
    if document.flag("disable-model-invocation"):
        facet.delivery = "on-demand"
    if declared_name := document.value("name"):
        facet.aliases = (declared_name,)
    return facet


def _agents(folder: str) -> Iterator[Facet]:
    for path in _markdown_files(folder):
        document = Document.read(path)
        if not document.keys and not document.problem:  # With no frontmatter, it is a README.
            continue
        name = document.value("name") or Path(path).stem
        facet = Facet(path, "agent", name, "listed", document, problem=document.problem)
        missing_keys = [key for key in ("name", "description") if not document.value(key)]
        if missing_keys:
            facet.unreachable = f"the client skips an agent with no `{missing_keys[0]}`"
        yield facet


def _on_demand(kind: Kind, folder: str) -> Iterator[Facet]:
    for path in _markdown_files(folder):
        document = Document.read(path)
        yield Facet(path, kind, _name_within(folder, path), "on-demand", document, problem=document.problem)


# For each folder of a harness, the function that takes its path and yields the facets in it.
READERS: dict[str, Callable[[str], Iterator[Facet]]] = {
    "rules": _rules,
    "skills": _skills,
    "commands": _commands,
    "agents": _agents,
    "output-contracts": partial(_on_demand, "contract"),
    "knowledge": partial(_on_demand, "knowledge"),
}


def _markdown_files(path: str, ancestors: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield the Markdown files at or below a path. Links are followed, though not in circles, and dangling ones count.

    `ancestors` are the real paths of the folders on the way here.
    """
    if not os.path.isdir(path):
        if path.endswith(".md") and os.path.lexists(path):
            yield path
        return
    real_path = os.path.realpath(path)
    if real_path in ancestors or len(ancestors) >= _MAX_FOLDER_DEPTH:
        return
    for entry in _entries(path):
        yield from _markdown_files(entry, (*ancestors, real_path))


def _entries(folder: str) -> list[str]:
    """Return the paths of what is in a folder and not hidden, in order. One that cannot be read has none."""
    try:
        return [f"{folder}/{name}" for name in sorted(os.listdir(folder)) if not name.startswith(".")]
    except OSError:
        return []


def _name_within(folder: str, path: str) -> str:
    """Name a facet for its path within the folder, such as `lang/python`."""
    if path == folder:  # A plugin may name a single file in place of a folder.
        return os.path.basename(path).removesuffix(".md")
    return path.removeprefix(f"{folder}/").removesuffix(".md")
