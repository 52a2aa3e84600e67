"""Lint for agents, skills and commands that a facet calls for, but that do not exist."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from supervisor.clients.claude import plugins, settings
from supervisor.clients.facet import Facet
from supervisor.harness.lint.finding import Level, LintFinding, fault_if
from supervisor.harness.lint.name_uses import NameUse, uses_of_absent_names
from supervisor.harness.lint.roster import Role, Roster
from supervisor.text.paths import upwards
from supervisor.text.wording import listed

# Where a project keeps the facets that it publishes, and the skills for other clients, which an agent can still read.
_OTHER_PLACES = (
    "skills/{}/SKILL.md",
    ".*/skills/{}/SKILL.md",
    "agents/{}.md",
    "commands/{}.md",
    "plugins/*/*/{}",
    "plugins/*/*/{}.md",
)


class _AbsentName(NamedTuple):
    """A name that nothing has, at its first use."""

    use: NameUse
    other_users: list[Facet]
    meant: str  # The name that was probably meant, if any.


def check_names(facets: Sequence[Facet], present: Sequence[Facet]) -> Iterator[LintFinding]:
    """`present` are all the facets that there are. What other clients have built in, we do not know."""
    facets_by_project: dict[str, list[Facet]] = defaultdict(list)
    for facet in facets:
        if not (facet.is_entry or facet.is_setting or facet.plugin) and facet.client in ("", settings.CLIENT_NAME):
            facets_by_project[facet.project].append(facet)
    for project, its_facets in facets_by_project.items():
        roster = Roster([facet for facet in present if not project or facet.project in ("", project)])
        yield from _check_against(roster, its_facets)


def _check_against(roster: Roster, facets: Sequence[Facet]) -> Iterator[LintFinding]:
    """Report each absent name once, together with the others that the same file is the first to use."""
    uses_by_name: dict[str, list[tuple[Facet, NameUse]]] = defaultdict(list)
    for facet in facets:
        for use in uses_of_absent_names(facet, roster):
            uses_by_name[use.name].append((facet, use))

    groups: dict[tuple[Facet, Role, Level], list[_AbsentName]] = defaultdict(list)
    for name, uses in uses_by_name.items():
        (facet, use), *later = sorted(uses, key=lambda pair: pair[1].is_passing)
        if roster.has(name) and not roster.is_from_unknown_plugin(name):
            yield _in_the_wrong_role(facet, use)
            continue
        absent = _AbsentName(use, [user for user, _ in later], roster.probably_meant(use.role, name))
        is_needed = not use.is_passing or bool(later or absent.meant)
        may_be_elsewhere = roster.is_from_unknown_plugin(name) or _may_be_elsewhere(name, facet)
        groups[facet, use.role, fault_if(is_needed and not may_be_elsewhere)].append(absent)
    for (facet, role, level), names in groups.items():
        yield LintFinding(facet.path, names[0].use.line, f"absent-{role}", _message(names), _mend(names, level), level)


def _in_the_wrong_role(facet: Facet, use: NameUse) -> LintFinding:
    if use.role == "agent":
        message = f"{use.name} is a skill, so the client cannot start it as an agent."
        mend = "Invoke the skill, or give its text to the general-purpose agent."
    else:
        message = f"{use.name} is an agent, so the client cannot load it as a skill."
        mend = "Start the agent, or name a skill."
    return LintFinding(facet.path, use.line, f"absent-{use.role}", message, mend)


def _message(names: Sequence[_AbsentName]) -> str:
    role = names[0].use.role
    message = f"The {role} {names[0].use.name} does not exist."
    if len(names) > 1:
        message = f"The {role}s {listed(absent.use.name for absent in names)} do not exist."
    other_users = dict.fromkeys(_short_path(user) for absent in names for user in absent.other_users)
    if other_users:
        message += f" Also named in {listed(other_users, limit=4)}."
    return message


def _short_path(facet: Facet) -> str:
    """Such as `agents/planner.md` or `skills/ship`."""
    return "/".join(Path(facet.root).parts[-2:])


def _mend(names: Sequence[_AbsentName], level: Level) -> str:
    if len(names) == 1 and names[0].meant:
        return f"Write {names[0].meant}, if that is meant, or remove the mention."
    if level == "note":
        return "Add or install it, or remove the mention."
    return "Name one that exists, or remove the mention."


def _may_be_elsewhere(name: str, facet: Facet) -> bool:
    """Whether the project has a facet of this name for another client, or enables a plugin that this machine lacks."""
    for folder in upwards(os.path.dirname(facet.path)):
        if any(plugins.enables_absent_plugin(each) for each in (folder, f"{folder}/.claude")):
            return True
    project = Path(facet.project or facet.path.partition("/.claude/")[0])
    if project.is_file():
        project = project.parent
    if project == Path.home():
        return False
    return any(any(project.glob(place.format(name))) for place in _OTHER_PLACES)
