"""Finding the harness as Claude Code loads it: from the user's folder, the enabled plugins and each project."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from supervisor.clients import facet_files
from supervisor.clients.claude import plugins, settings
from supervisor.clients.claude.facet_entries import hooks_in, read_json, servers_in
from supervisor.clients.facet import Facet


def loaded_facets(projects: Sequence[str]) -> Iterator[Facet]:
    """Yield the user's facets, and then those of each project."""
    user_folder = str(settings.user_folder())
    account_path = _account_path()
    account = read_json(account_path)
    yield from facets_in(user_folder)
    yield from servers_in(account_path, account)
    yield from plugins.enabled_facets(user_folder, project="")

    for project in projects:
        project_facets = [
            *_facets_of_project(project),
            *servers_in(account_path, account.child("projects").child(project)),
            *plugins.enabled_facets(f"{project}/.claude", project),
        ]
        for facet in project_facets:
            facet.project = project
            yield facet


def facets_at(root: str) -> Iterator[Facet]:
    """Yield the facets of a folder, whether it is a `.claude` folder, a harness's source, a plugin or a project."""
    project = ""
    if root.endswith("/.claude") and root != str(settings.user_folder()):
        project = os.path.dirname(root)
    yield from facets_in(root, project)
    yield from facet_files.instructions(f"{root}/index.md")
    yield from hooks_in(f"{root}/hooks/hooks.json", variables={"CLAUDE_PLUGIN_ROOT": root})
    yield from _facets_of_project(root)


def facets_in(root: str, project: str = "") -> Iterator[Facet]:
    """Yield the facets in the user's folder, or in the `.claude` folder of `project`."""
    yield from facet_files.instructions(f"{root}/CLAUDE.md")
    for name, read_facets in facet_files.READERS.items():
        yield from read_facets(f"{root}/{name}")
    variables = {}
    if project:
        variables["CLAUDE_PROJECT_DIR"] = project
    for name in settings.FILE_NAMES:
        yield from hooks_in(f"{root}/{name}", variables)


def _facets_of_project(project: str) -> Iterator[Facet]:
    for name in ("CLAUDE.md", "CLAUDE.local.md"):
        yield from facet_files.instructions(f"{project}/{name}")
    yield from facets_in(f"{project}/.claude", project)
    servers_path = f"{project}/.mcp.json"
    yield from servers_in(servers_path, read_json(servers_path))


def _account_path() -> str:
    """Return the path of the file in which the client keeps the user's MCP servers, those for one project too."""
    if os.environ.get(settings.FOLDER_VARIABLE):
        return f"{settings.user_folder()}/.claude.json"
    return f"{Path.home()}/.claude.json"
