"""Finds what calls on facets without being one: a project's CI and scripts, a pipeline, and settings other than hooks.

Their use of a facet leaves no trace in the log. Each is given in the form of a hook, as it too runs unasked.
"""

import glob
import os
import re
from collections.abc import Iterator, Sequence

from supervisor.clients.claude.facet_entries import read_json
from supervisor.clients.claude.settings import FILE_NAMES
from supervisor.clients.facet import Facet
from supervisor.files.markdown import Document

_PROJECT_FILES = (
    *(".github/workflows/*.yml", ".github/workflows/*.yaml", ".gitlab-ci.yml"),
    *(".mcp.json", "package.json", "Makefile", "[Jj]ustfile", ".pre-commit-config.yaml", ".husky/*"),
)
_FOLDER_OF_FACETS = re.compile(r"/(?:skills|agents|commands)/")
# In one of those, a path in a client's folder, or a slash command at the start of a prompt.
_CALL = re.compile(
    r"(?<!\w)\.\w+/(?:skills|agents|commands|rules)/[\w./-]+|(?:prompt:|claude\b.*? -p)[\s\"'|>-]+/[\w:-]+"
)


def outside_callers(facets: Sequence[Facet]) -> Iterator[Facet]:
    for project in sorted({facet.project for facet in facets} - {""}):
        for path in _files_in(project, _PROJECT_FILES):
            if calls := _CALL.findall(Document.read(path).text):
                commands = [call.rpartition("/")[2] for call in calls if not call.startswith(".")]
                yield _caller(path, project, Document(text="\n".join(calls), keys={"skills": commands}))
    for folder, project in sorted(set(_harness_folders(facets))):
        for path in _files_in(folder, ["pipelines/*.yaml"]):
            agents = re.findall(r"([\w-]+) (?:sub)?agent\b|agent: *([\w-]+)", Document.read(path).text)
            yield _caller(path, project, Document(text=" ".join(f"`{first or second}`" for first, second in agents)))
        for path in _files_in(folder, FILE_NAMES):
            settings = read_json(path)
            status_line = settings.child("statusLine").text("command")
            yield _caller(path, project, Document(text=status_line, keys={"agent": settings.text("agent")}))


def _harness_folders(facets: Sequence[Facet]) -> Iterator[tuple[str, str]]:
    """Yield the folders that hold skills, agents or commands, each with its project."""
    for facet in facets:
        below_project = facet.path.removeprefix(facet.project)
        if not facet.plugin and (match := _FOLDER_OF_FACETS.search(below_project)):
            yield facet.path.removesuffix(below_project[match.start() :]), facet.project


def _files_in(folder: str, patterns: Sequence[str]) -> list[str]:
    return sorted(f"{folder}/{name}" for pattern in patterns for name in glob.glob(pattern, root_dir=folder))


def _caller(path: str, project: str, document: Document) -> Facet:
    return Facet(path, "hook", os.path.basename(path), "run", document, project=project)
