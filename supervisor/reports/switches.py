"""Plugins and MCP servers: what the user turns off as a whole, in the client, and cannot prune file by file."""

import os
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from supervisor.clients import CLIENTS, default_client
from supervisor.reports.audit_entry import AuditEntry
from supervisor.reports.costs import Costs
from supervisor.reports.traffic import Share
from supervisor.text.wording import counted, listed


class Switchable(NamedTuple):
    """One plugin with all that it brings, or one MCP server that is part of no plugin."""

    kind: Literal["plugin", "mcp"]
    name: str
    project: str  # Empty if it is on in all.
    entries: Sequence[AuditEntry]
    tokens: int | None  # In each request. None if nothing is known.
    share: Share | None
    is_unused: bool  # Nothing of it was used, for long enough, and it has no hook that may work unseen.
    evidence: str
    command: str  # It turns it off, and deletes nothing. Where a shell cannot, `evidence` says how.

    @property
    def uses(self) -> int:
        return sum(entry.uses for entry in self.entries if entry.facet.kind != "hook")

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "name": self.name,
            "project": self.project,
            "facets": len(self.entries),
            "uses": self.uses,
            "tokens": self.tokens,
            "share": self.share.to_json() if self.share else None,
            "unused": self.is_unused,
            "evidence": self.evidence,
            "command": self.command,
        }


def switches(entries: Sequence[AuditEntry], costs: Costs) -> list[Switchable]:
    """Return every plugin and MCP server of an audit, the unused first, and of these the largest."""
    found = []
    by_plugin: dict[str, list[AuditEntry]] = defaultdict(list)
    for entry in entries:
        if entry.facet.plugin:
            by_plugin[entry.facet.plugin].append(entry)
        elif entry.facet.kind == "mcp":
            found.append(_server(entry, costs))
    found += [_plugin(name, parts, costs) for name, parts in by_plugin.items()]
    return sorted(found, key=lambda switch: (not switch.is_unused, -(switch.tokens or 0), switch.name))


def _server(entry: AuditEntry, costs: Costs) -> Switchable:
    facet = entry.facet
    is_unused = _is_surely_unused(entry)
    evidence = entry.reason
    if is_unused:
        client = CLIENTS.get(facet.client) or default_client()
        evidence += f" {client.server_switch(facet.name)}"
    return Switchable(
        kind="mcp",
        name=facet.name,
        project=facet.project,
        entries=[entry],
        tokens=costs.tokens_of(facet),
        share=costs.share_of(facet),
        is_unused=is_unused,
        evidence=evidence,
        command="",
    )


def _plugin(name: str, entries: Sequence[AuditEntry], costs: Costs) -> Switchable:
    facets = [entry.facet for entry in entries]
    sizes = [costs.tokens_of(facet) for facet in facets]
    tokens: int | None = sum(size or 0 for size in sizes)
    if not tokens and None in sizes:
        tokens = None
    share = None
    project = costs.project_for(facets[0])
    if project and tokens is not None:
        share = project.share(facets)
    is_unused = all(_is_surely_unused(entry) for entry in entries)
    client = CLIENTS.get(facets[0].client) or default_client()
    projects = {facets[0].project, *(each.path for each in costs.projects)}
    return Switchable(
        kind="plugin",
        name=name,
        project=facets[0].project,
        entries=entries,
        tokens=tokens,
        share=share,
        is_unused=is_unused,
        evidence=_plugin_evidence(entries, is_unused=is_unused),
        command=client.plugin_switch(name, sorted(filter(os.path.isabs, projects))),
    )


def _is_surely_unused(entry: AuditEntry) -> bool:
    return entry.advice == "prune" and not any(mention.is_live for mention in entry.mentions)


def _plugin_evidence(entries: Sequence[AuditEntry], *, is_unused: bool) -> str:
    hooks = [entry for entry in entries if entry.facet.kind == "hook"]
    others = [entry for entry in entries if entry.facet.kind != "hook"]
    if not others:
        return f"It has only {counted(len(hooks), 'hook')}, which may work unseen."
    facets = counted(len(others), "facet")
    if used := [entry.facet.name for entry in others if entry.uses]:
        return f"{len(used)} of its {facets} in use: {listed(used, limit=3)}."
    exposed = min(len(entry.exposed_sessions) for entry in others)
    silence = f"No use of its {facets} in {counted(exposed, 'session')}"
    if is_unused:
        return f"{silence}."
    if hooks:
        return f"{silence}, but its {counted(len(hooks), 'hook')} may work unseen."
    staying = next(entry for entry in others if not _is_surely_unused(entry))
    return f"{silence}. But {staying.facet.name}: {staying.reason}"
