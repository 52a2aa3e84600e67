"""The facets that are Markdown files."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from supervisor.clients.facet import Delivery, Facet, Kind
from supervisor.files.markdown import Document
from supervisor.text.paths import absolute

MAX_IMPORT_DEPTH = 5
MAX_FOLDER_DEPTH = 8
MATCH_EVERYTHING = {"**", "**/*"}


def entries(folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in sorted(os.listdir(folder)) if not name.startswith(".")]
    except OSError:
        return []


def markdown_in(place: str, above: tuple[str, ...] = ()) -> Iterator[str]:
    """Links are followed, though not in circles. One that dangles is listed."""
    if not os.path.isdir(place):
        yield from [place] * (place.endswith(".md") and os.path.lexists(place))
    elif (real := os.path.realpath(place)) not in above and len(above) < MAX_FOLDER_DEPTH:
        for entry in entries(place):
            yield from markdown_in(entry, (*above, real))


def name_of(path: str, folder: str) -> str:
    return (path.removeprefix(f"{folder}/") if path != folder else os.path.basename(path)).removesuffix(".md")


def instructions(path: str) -> Iterator[Facet]:
    if os.path.lexists(path):
        document = Document.read(path)
        yield Facet(path, "instructions", os.path.basename(path), "always", document, problem=document.problem)
        yield from imported_by(path, document, {os.path.realpath(path)})


def imported_by(path: str, document: Document, seen: set[str], depth: int = 1) -> Iterator[Facet]:
    for _, name in document.imports() if depth <= MAX_IMPORT_DEPTH else ():
        places = (absolute(name, os.path.dirname(each), str(Path.home())) for each in (path, os.path.realpath(path)))
        target = next(filter(os.path.isfile, places), None)
        if target and os.path.realpath(target) not in seen:
            seen.add(os.path.realpath(target))
            inner = Document.read(target)
            yield Facet(target, "instructions", os.path.basename(target), "always", inner)
            yield from imported_by(target, inner, seen, depth + 1)


def rules(folder: str) -> Iterator[Facet]:
    for path in markdown_in(folder):
        document = Document.read(path)
        scope = () if MATCH_EVERYTHING.intersection(document.values("paths")) else document.values("paths")
        delivery: Delivery = "scoped" if scope else "always"
        yield Facet(path, "rule", name_of(path, folder), delivery, document, scope=scope, problem=document.problem)
        yield from imported_by(path, document, {os.path.realpath(path)}) if not scope else ()


def invocable(path: str, kind: Kind, name: str) -> Facet:
    document = Document.read(path)
    delivery: Delivery = "on-demand" if document.flag("disable-model-invocation") else "listed"
    aliases = tuple(filter(None, [document.value("name")]))
    return Facet(path, kind, name, delivery, document, aliases=aliases, problem=document.problem)


def skills(folder: str, depth: int = 0) -> Iterator[Facet]:
    for place in [folder] if os.path.lexists(f"{folder}/SKILL.md") and not depth else entries(folder):
        if os.path.lexists(f"{place}/SKILL.md"):
            facet = invocable(f"{place}/SKILL.md", "skill", os.path.basename(place))
            facet.unreachable = "the client finds skills only one folder deep" if depth else ""
            yield facet
        elif not os.path.exists(place):
            yield invocable(place, "skill", os.path.basename(place))
        elif depth < 3:
            yield from skills(place, depth + 1)


def commands(folder: str) -> Iterator[Facet]:
    for path in markdown_in(folder):
        facet = invocable(path, "command", name_of(path, folder).replace("/", ":"))
        facet.aliases += (facet.name.rpartition(":")[2],)
        yield facet


def agents(folder: str) -> Iterator[Facet]:
    for path in markdown_in(folder):
        document = Document.read(path)
        if document.keys or document.problem:  # Else it is a README.
            name = document.value("name") or Path(path).stem
            facet = Facet(path, "agent", name, "listed", document, problem=document.problem)
            if lacking := [key for key in ("name", "description") if not document.value(key)]:
                facet.unreachable = f"the client skips an agent with no `{lacking[0]}`"
            yield facet


def read_on_demand(kind: Kind, folder: str) -> Iterator[Facet]:
    for path in markdown_in(folder):
        document = Document.read(path)
        yield Facet(path, kind, name_of(path, folder), "on-demand", document, problem=document.problem)


READERS: dict[str, Callable[[str], Iterator[Facet]]] = {
    "rules": rules,
    "skills": skills,
    "commands": commands,
    "agents": agents,
    "output-contracts": partial(read_on_demand, "contract"),
    "knowledge": partial(read_on_demand, "knowledge"),
}
