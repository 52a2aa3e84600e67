"""Actions on facets that cost more than they give: to prune, demote or merge, and plugins and servers to turn off."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from supervisor.reports.actions.action import Action, ActionKind, Paste, Subject
from supervisor.reports.actions.benefit import Benefit
from supervisor.reports.actions.commands import open_in_editor, shell_path, shell_word
from supervisor.reports.actions.tokens import TokenCut, token_benefit, with_sent
from supervisor.reports.audit_entry import AuditEntry
from supervisor.reports.costs import Costs
from supervisor.reports.figures import as_code, facet_label
from supervisor.reports.switches import Switchable
from supervisor.reports.team_usage import TeamUsage
from supervisor.reports.usage import Usage
from supervisor.text.wording import counted

_MAX_NAMED_PATHS = 3  # For more, the command has `prune` find them again.
_COUNTABLE_KINDS = ("rule", "skill", "command", "agent")
_WAY_BACK = "Without `--apply` this shows the plan, and `supervisor prune --restore` undoes it:"


class FacetActions:
    """Turns the audit's advice into actions, with like facets in one."""

    def __init__(
        self, entries: Sequence[AuditEntry], switches: Sequence[Switchable], costs: Costs, usage: Usage
    ) -> None:
        self._unused_switches = [switch for switch in switches if switch.is_unused]
        # A part of a plugin goes only with the whole of it.
        self._entries = [entry for entry in entries if not entry.facet.plugin and entry.facet.kind != "mcp"]
        self._costs = costs
        self._usage = usage

    def __iter__(self) -> Iterator[Action]:
        yield from self._prunings()
        yield from self._groups("demote", title="Load {} only when needed")
        yield from self._groups("merge", title="Merge {} into what says nearly the same")
        yield from self._requirements()
        yield from self._plugins()
        yield from self._servers()

    def _prunings(self) -> Iterator[Action]:
        """Yield the unused facets that can go as they are, and apart from them those that a file in use names."""
        unused = [entry for entry in self._entries if entry.advice == "prune"]
        movable = [entry for entry in unused if entry.command]
        mentioned = [entry for entry in movable if entry.held_by]
        if unmentioned := [entry for entry in movable if entry not in mentioned]:
            title = f"Prune {_named(unmentioned, 'unused ')}"
            yield self._action("prune", title, unmentioned, self._prune_command(unmentioned))
        if mentioned:
            title = f"Prune {_named(mentioned, 'unused ')}, which other files still name"
            action = self._action("prune", title, mentioned, self._prune_command(mentioned, "--mentioned"))
            if unmentioned and "--mentioned" in action.command:
                action = replace(action, about_command=f"It takes the other unused ones too. {_WAY_BACK}")
            yield action
        if by_hand := [entry for entry in unused if not entry.command]:
            yield self._action("prune", f"Remove {_named(by_hand, 'unused ')} by hand", by_hand, "")

    def _prune_command(self, entries: Sequence[AuditEntry], *options: str) -> str:
        arguments = [shell_path(entry.facet.root) for entry in entries]
        # A team's store is not named in a command, since its address may hold a password.
        if len(entries) > _MAX_NAMED_PATHS and not isinstance(self._usage, TeamUsage):
            arguments = list(options)
        return " ".join(["supervisor prune", *arguments, *self._scope_options(), "--apply"])

    def _scope_options(self) -> Iterator[str]:
        """Yield the options with which `prune` looks at the same sessions as this report."""
        usage = self._usage
        yield from usage.period.options
        if usage.client:
            yield f"--client {shell_word(usage.client)}"
        if usage.project:
            yield f"--project {shell_path(usage.project)}"

    def _groups(self, advice: Literal["demote", "merge"], *, title: str) -> Iterator[Action]:
        """Yield one action for the facets that `prune` can see to, and one for those that take the user's hand."""
        advised = [entry for entry in self._entries if entry.advice == advice]
        if by_command := [entry for entry in advised if entry.command]:
            flags = ["--demote"] if advice == "demote" else []
            paths = [shell_path(entry.facet.root) for entry in by_command]
            command = " ".join(["supervisor prune", *flags, *paths, *self._scope_options(), "--apply"])
            yield self._action(advice, title.format(_named(by_command)), by_command, command)
        if by_hand := [entry for entry in advised if not entry.command]:
            yield self._action(advice, title.format(_named(by_hand)), by_hand, "")

    def _action(self, kind: ActionKind, title: str, entries: Sequence[AuditEntry], command: str) -> Action:
        """Without a command of `prune`, the action opens the files."""
        benefit = self._benefit(entries)
        largest_first = sorted(entries, key=lambda entry: -(self._costs.tokens_of(entry.facet) or 0))
        reason = entries[0].reason if len(entries) == 1 else ""
        about_command = _WAY_BACK
        if not command:
            about_command = ""
            command = open_in_editor([entry.facet.path for entry in entries])
        return Action(
            kind=kind,
            title=title,
            benefit=benefit,
            evidence=with_sent(reason, benefit),
            subjects=[self._subject(entry) for entry in largest_first],
            lists_subjects=len(entries) > 1,
            about_command=about_command,
            command=command,
        )

    def _subject(self, entry: AuditEntry) -> Subject:
        evidence = entry.reason
        if entry.advice in ("prune", "merge") and (tokens := self._costs.tokens_of(entry.facet)):
            evidence = f"{counted(tokens, 'token')}. {evidence}"
        return Subject(facet_label(entry.facet), evidence, entry.facet.path)

    def _requirements(self) -> Iterator[Action]:
        for entry in self._entries:
            if entry.advice == "promote":
                read = f"[[reads]]\nfiles = [{json.dumps(entry.facet.name, ensure_ascii=False)}]"
                yield Action(
                    kind="require",
                    title=f"Require {as_code(entry.facet.name)} in every session",
                    benefit=Benefit(),
                    evidence=entry.reason,
                    subjects=[self._subject(entry)],
                    pastes=[Paste("In the policy that has it, put this in place of its entry with a trigger:", read)],
                )

    def _plugins(self) -> Iterator[Action]:
        if plugins := [switch for switch in self._unused_switches if switch.kind == "plugin"]:
            benefit = self._benefit([entry for plugin in plugins for entry in plugin.entries])
            yield Action(
                kind="plugin",
                title=f"Turn off {counted(len(plugins), 'unused plugin')}",
                benefit=benefit,
                evidence=with_sent("", benefit),
                subjects=[Subject(plugin.name, plugin.evidence) for plugin in plugins],
                lists_subjects=True,
                about_command="This deletes nothing:",
                command="\n".join(plugin.command for plugin in plugins if plugin.command),
            )

    def _servers(self) -> Iterator[Action]:
        if servers := [switch for switch in self._unused_switches if switch.kind == "mcp"]:
            entries = [server.entries[0] for server in servers]
            benefit = self._benefit(entries)
            yield Action(
                kind="server",
                title=f"Turn off {counted(len(servers), 'unused MCP server')}",
                benefit=benefit,
                evidence=with_sent("", benefit),
                subjects=[
                    Subject(facet_label(entry.facet), server.evidence, entry.facet.path)
                    for server, entry in zip(servers, entries, strict=True)
                ],
                lists_subjects=True,
                about_command="Or take out the entry under `mcpServers`:",
                command=open_in_editor([entry.facet.path for entry in entries]),
            )

    def _benefit(self, entries: Sequence[AuditEntry]) -> Benefit:
        cuts = []
        for entry in entries:
            tokens = max((self._costs.tokens_of(entry.facet) or 0) - entry.remaining_tokens, 0)
            sessions = [session for session in entry.exposed_sessions if session.id in self._usage.sessions]
            cuts.append(TokenCut(entry.facet, tokens, sessions))
        return token_benefit(cuts, self._usage)


def _named(entries: Sequence[AuditEntry], adjective: str = "") -> str:
    """Name one facet, and count several."""
    facet = entries[0].facet
    if len(entries) == 1:
        owner = f" ({os.path.basename(facet.project)})" if facet.project else ""
        return f"the {adjective}{facet.kind} {as_code(facet.name)}{owner}"
    if facet.kind in _COUNTABLE_KINDS and all(entry.facet.kind == facet.kind for entry in entries):
        return counted(len(entries), adjective + facet.kind)
    return counted(len(entries), f"{adjective}facet")
