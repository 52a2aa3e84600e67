"""Finding the harness as Claude Code loads it: from the user's folder, the enabled plugins and each project.

The rules are those that the client follows in `tests/clients/claude/test_loading.py`.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from supervisor.clients import facet_files
from supervisor.clients.claude import instruction_files, plugins, settings
from supervisor.clients.claude.facet_entries import hooks_in, read_json, servers_in
from supervisor.clients.facet import Facet
from supervisor.clients.fields import Fields
from supervisor.files.places import tilde
from supervisor.text.paths import inside, matches_glob, upwards

_UNLISTED = ("off", "user-invocable-only")  # The values of `skillOverrides` that keep a skill from the agent.


def loaded_facets(projects: Sequence[str]) -> Iterator[Facet]:
    """Yield the user's facets, and then those of each project."""
    user_folder = str(settings.user_folder())
    account_path = str(settings.account_file())
    account = read_json(account_path)
    users_settings = _settings_in([user_folder])
    users_facets = [
        *facets_in(user_folder),
        *instruction_files.output_style(users_settings.text("outputStyle"), [user_folder]),
        *servers_in(account_path, account),
        *plugins.enabled_facets(user_folder, project=""),
    ]
    users_facets = _as_settings_leave_them(users_facets, users_settings)
    _mark_shadowed(users_facets)
    yield from users_facets

    for project in projects:
        project_facets = _loaded_in(project, account.child("projects").child(project))
        _mark_shadowed([*users_facets, *project_facets])
        for facet in project_facets:
            facet.project = project
            yield facet


def facets_at(root: str) -> Iterator[Facet]:
    """Yield the facets of a folder, whether it is a `.claude` folder, a harness's source, a plugin or a project."""
    is_users_folder = root == str(settings.user_folder())
    is_clients_folder = is_users_folder or root.endswith("/.claude")
    project = ""
    if is_clients_folder and not is_users_folder:
        project = os.path.dirname(root)

    plugin_paths = set()
    if os.path.isdir(f"{root}/.claude-plugin"):
        for facet in plugins.Plugin(root, default_name=os.path.basename(root)).facets():
            plugin_paths.add(facet.path)
            yield facet
    else:
        # With no manifest, what the client could not run is probably meant for another client.
        hooks = hooks_in(f"{root}/hooks/hooks.json", variables={"CLAUDE_PLUGIN_ROOT": root})
        yield from (hook for hook in hooks if not hook.unreachable)
    yield from (facet for facet in facets_in(root, project) if facet.path not in plugin_paths)
    yield from facet_files.instructions(f"{root}/index.md")

    yield from _facets_of_project(root, or_shared=False)
    for name in instruction_files.SHARED_NAMES:  # Where this client passes over them, others do not.
        yield from facet_files.instructions(f"{root}/{name}")
    if not is_clients_folder and root != str(Path.home()):
        yield from _facets_below(root, or_shared=True)


def facets_in(root: str, project: str = "") -> Iterator[Facet]:
    """Yield the facets in the user's folder, or in the `.claude` folder of `project`."""
    yield from facet_files.instructions(f"{root}/CLAUDE.md")
    yield from instruction_files.miscased_in(root)
    for name, read_facets in facet_files.READERS.items():
        yield from read_facets(f"{root}/{name}")
    variables = {}
    if project:
        variables["CLAUDE_PROJECT_DIR"] = project
    for name in settings.FILE_NAMES:
        yield from hooks_in(f"{root}/{name}", variables)


def _loaded_in(project: str, choices: Fields) -> list[Facet]:
    """Return what a session in a project gets beyond the user's facets. `choices` is what the account has on it."""
    folders = [str(settings.user_folder()), f"{project}/.claude"]
    in_force = _settings_in(folders)
    or_shared = instruction_files.reads_shared_files(project)
    facets = [
        *_facets_of_project(project, or_shared=or_shared),
        *_facets_above(project, or_shared=or_shared),
        *_facets_below(project, or_shared=or_shared),
        *instruction_files.output_style(in_force.text("outputStyle"), folders[::-1]),
        *servers_in(str(settings.account_file()), choices),
        *plugins.enabled_facets(f"{project}/.claude", project),
    ]
    if in_force.raw.get("autoMemoryEnabled") is not False:
        facets += instruction_files.memory_of(project)
    if not choices.flag("hasClaudeMdExternalIncludesApproved"):  # The client asks before it imports from outside.
        facets = [facet for facet in facets if not facet.imported_by or _lies_in(facet.path, project)]
    switched_off = {*in_force.names("disabledMcpjsonServers"), *choices.names("disabledMcpServers")}
    facets = [facet for facet in facets if facet.kind != "mcp" or facet.name not in switched_off]
    return _as_settings_leave_them(facets, in_force)


def _lies_in(path: str, project: str) -> bool:
    return inside(path, project) or inside(path, os.path.realpath(project))


def _facets_of_project(project: str, *, or_shared: bool) -> Iterator[Facet]:
    yield from instruction_files.in_folder(project, or_shared=or_shared)
    yield from instruction_files.miscased_in(project)
    yield from facets_in(f"{project}/.claude", project)
    servers_path = f"{project}/.mcp.json"
    yield from servers_in(servers_path, read_json(servers_path))


def _facets_above(project: str, *, or_shared: bool) -> Iterator[Facet]:
    """Yield the instructions and rules of the folders above a project. Their skills and agents stay out of it."""
    user_folder = str(settings.user_folder())
    for folder in upwards(os.path.dirname(project)):
        yield from instruction_files.in_folder(folder, or_shared=or_shared)
        if os.path.join(folder, ".claude") != user_folder:
            yield from facet_files.READERS["rules"](os.path.join(folder, ".claude/rules"))


def _facets_below(project: str, *, or_shared: bool) -> Iterator[Facet]:
    for subfolder in instruction_files.subfolders(project):
        facets = [
            *instruction_files.in_folder(subfolder.path, or_shared=or_shared),
            *facet_files.READERS["rules"](f"{subfolder.path}/.claude/rules"),
            *facet_files.READERS["skills"](f"{subfolder.path}/.claude/skills"),
        ]
        for facet in facets:
            if facet.delivery != "on-demand":
                facet.delivery = "scoped"
                facet.scope = (subfolder.pattern,)
            yield facet


def _settings_in(folders: Sequence[str]) -> Fields:
    """Return the settings in these folders as one. Lists and tables add up, and otherwise the later file wins."""
    merged: dict[str, object] = {}
    for folder in folders:
        for name in settings.FILE_NAMES:
            for key, value in read_json(f"{folder}/{name}").raw.items():
                earlier = merged.get(key)
                if isinstance(earlier, list) and isinstance(value, list):
                    merged[key] = earlier + value
                elif isinstance(earlier, dict) and isinstance(value, dict):
                    merged[key] = earlier | value
                else:
                    merged[key] = value
    return Fields(merged)


def _as_settings_leave_them(facets: Iterable[Facet], in_force: Fields) -> list[Facet]:
    """Drop the files that the settings exclude, and take the skills that they hide off the listing."""
    excluded = in_force.names("claudeMdExcludes")
    kept = []
    for facet in facets:
        if facet.kind in ("instructions", "rule") and matches_glob(facet.path, excluded):
            continue
        if facet.kind in ("skill", "command") and in_force.child("skillOverrides").text(facet.name) in _UNLISTED:
            facet.delivery = "on-demand"
        instruction_files.drop_comments(facet)
        kept.append(facet)
    return kept


def _mark_shadowed(facets: Iterable[Facet]) -> None:
    """Of the skills and commands that have one name, the client offers the first: the user's, and a skill."""
    offered: dict[str, Facet] = {}
    for facet in facets:
        if facet.kind not in ("skill", "command") or facet.unreachable or facet.scope or not facet.document.text:
            continue
        first = offered.setdefault(facet.name, facet)
        if os.path.realpath(first.path) != os.path.realpath(facet.path):
            facet.unreachable = facet_files.SHADOWED
            facet.mend = f"Rename or remove either this or {tilde(first.path)}."
