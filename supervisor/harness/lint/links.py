"""Lint for the files that a facet points to: those that are gone, and those that an agent does not get."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from supervisor.clients.facet import Facet
from supervisor.files.markdown import Document
from supervisor.harness.dead_references import FileReference, exists_near, file_imports, find_dead_references
from supervisor.harness.lint.finding import LintFinding, fault_if
from supervisor.observe import git
from supervisor.observe.git_process import GitError
from supervisor.text.paths import absolute, inside
from supervisor.text.wording import listed

_MAX_FILES_SEARCHED = 500  # Within a skill, for where a file has moved.
_PAGE = re.compile(r"(?<![\w./-])[\w./-]+\.md\b")
# A page that is copied into the user's project, where its links lead elsewhere.
_TO_BE_COPIED = re.compile(r"template|example|sample|assets/", re.IGNORECASE)
_LONE_IMPORT = re.compile(r"\s*(?:[-*] +|\d+\. +)?@\S+\s*")


def check_links(facets: Sequence[Facet], layers: Sequence[str]) -> Iterator[LintFinding]:
    for facet in facets:
        yield from _check_references(facet, layers)
        if facet.kind == "agent":
            yield from _check_agent_imports(facet, layers)
        elif facet.root != facet.path and not facet.plugin:
            for page in _further_pages(facet):
                yield from _check_references(page, layers)


def _check_references(facet: Facet, layers: Sequence[str]) -> Iterator[LintFinding]:
    dead = sorted(find_dead_references(facet, layers))
    optional = _optional_among(dead, facet)
    if needed := [reference for reference in dead if reference not in optional]:
        yield _dead_references(facet, needed)
    if optional:
        yield _dead_references(facet, optional)._replace(level="note")


def _further_pages(skill: Facet) -> Iterator[Facet]:
    """The pages in a skill's folder that it sends agents to, each as if it were the skill."""
    for name in sorted(set(_PAGE.findall(skill.document.body))):
        path = absolute(name, skill.root)
        is_its_own = inside(path, skill.root) and not path.endswith("/SKILL.md")
        if is_its_own and not _TO_BE_COPIED.search(name) and os.path.isfile(path):
            yield replace(skill, path=path, document=Document.read(path))


def _optional_among(references: Sequence[FileReference], facet: Facet) -> list[FileReference]:
    """The references to what a checkout need not have: a file in each person's home, or one that git ignores."""
    if not references:
        return []
    source = os.path.realpath(facet.path)
    folder = os.path.dirname(source)
    tree = git.enclosing_repository(folder)
    if not tree:
        return []
    targets = {reference: absolute(reference.path, folder) for reference in references}
    try:
        ignored = git.ignored_among(tree, [source, *(path for path in targets.values() if inside(path, tree))])
    except GitError:
        ignored = []
    if source in ignored:  # Git has no say in this folder.
        return []
    return [reference for reference, path in targets.items() if path in ignored or reference.path.startswith("~/")]


def _dead_references(facet: Facet, references: Sequence[FileReference]) -> LintFinding:
    paths = list(dict.fromkeys(reference.path for reference in references))
    first = references[0]
    message = f"{first.path} does not exist."
    if len(paths) > 1:
        message = f"{listed(paths, limit=3)} do not exist."
    mend = "Mend or remove the reference."
    if moved := _moved_within_skill(facet, first.path):
        mend = f"Write {moved}."
        if len(references) > 1:
            mend = f"Write {moved}, and mend the other links likewise."
    return LintFinding(facet.path, first.line, "dead-reference", message, mend)


def _moved_within_skill(facet: Facet, path: str) -> str:
    """The path of the one file in a skill's folder that has this name, or ""."""
    if facet.root == facet.path or path.startswith(("../", ".claude/")):
        return ""
    files = islice(Path(facet.root).rglob("*"), _MAX_FILES_SEARCHED)
    namesakes = [file for file in files if file.name == os.path.basename(path) and str(file) != facet.path]
    if len(namesakes) != 1:
        return ""
    return str(namesakes[0].relative_to(facet.root))


def _check_agent_imports(agent: Facet, layers: Sequence[str]) -> Iterator[LintFinding]:
    """On a line of its own, `@file` is meant to be expanded. In a sentence, it only points to what can be read."""
    imports = file_imports(agent.document)
    if not imports:
        return
    lines = agent.document.text.split("\n")
    includes = [each for each in imports if _LONE_IMPORT.fullmatch(lines[each.line - 1])]
    includes = [each for each in includes if each.path.startswith("~/") or exists_near(agent, each.path, layers)]
    shown = includes or imports
    paths = listed(dict.fromkeys(f"@{each.path}" for each in shown), limit=3)
    message = f"The client expands no import in an agent, so this one starts without {paths}."
    mend = "Tell the agent to read it, or copy the text in."
    yield LintFinding(agent.path, shown[0].line, "agent-import", message, mend, fault_if(bool(includes)))
