"""The report on a harness: all of its results for one period, and their form as JSON."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from supervisor.clients.facet import Facet
from supervisor.harness.lint import lint
from supervisor.policy.models import Policy
from supervisor.reports import overhead, trends
from supervisor.reports.audit import Audit
from supervisor.reports.audit_entry import Advice
from supervisor.reports.corrections import repeated_corrections
from supervisor.reports.gate_audit import audit_gates
from supervisor.reports.usage import Usage, total_times
from supervisor.text.wording import counted

_ADVICE_TO_ACT_ON: tuple[Advice, ...] = ("prune", "demote", "merge", "fix", "promote")


class Report:
    """What a period's sessions say about the facets, the gates and the agents. `report_page` lays it out for people."""

    def __init__(self, facets: Sequence[Facet], usage: Usage, policy: Policy) -> None:
        self.usage = usage
        self.entries = Audit(facets, usage, policy.report).entries
        self.actions = [entry for entry in self.entries if entry.advice in _ADVICE_TO_ACT_ON]
        self.gates = audit_gates(usage, policy)
        self.hooks = overhead.troubled_hooks(usage, slow_seconds=policy.report.slow_hook_seconds)
        self.corrections = repeated_corrections(usage.prompts)
        self.weeks = trends.weeks(usage)
        self.own_cost = overhead.own_cost(usage)
        self.lint_faults = lint(facets)
        self.outdated_facts = trends.outdated_facts(usage)
        self.growth = trends.growth(facets, usage)

    @property
    def saving(self) -> int:
        """The tokens that each session would save at most, if all the advice were followed."""
        return sum(entry.saving for entry in self.entries)

    @property
    def sessions_by_client(self) -> Counter[str]:
        return Counter(session.client for session in self.usage.sessions.values())

    def caveats(self) -> list[str]:
        """Say what the report does not cover, so that nobody takes its silence for knowledge."""
        sessions = self.usage.sessions.values()
        caveats = ["Tokens are estimates, at four bytes each. MCP servers' tool descriptions are not counted."]
        if imported := [session for session in sessions if session.imported]:
            caveats.append(f"{counted(len(imported), 'session')} came from transcripts, which miss edits by scripts.")
        projects = {session.project for session in sessions if session.project}
        if absent_projects := projects - self.usage.tree_of.keys():
            absent = counted(len(absent_projects), "project")
            caveats.append(f"The facets of {absent} are missing, as the folder is not on this machine.")
        if gaps := total_times(self.usage.counts("gap")):
            caveats.append(f"The log has {counted(gaps, 'gap')}.")
        has_hooks = any(entry.facet.kind == "hook" for entry in self.entries)
        if has_hooks and not self.usage.counts("hook"):
            caveats.append("Only transcripts time your own hooks. `supervisor import` reads them.")
        return caveats

    def to_json(self) -> dict[str, Any]:
        growth = {}
        if self.growth:
            growth = self.growth._asdict()
        return {
            "from": self.usage.period.first,
            "to": self.usage.period.last,
            "sessions": len(self.usage.sessions),
            "clients": self.sessions_by_client,
            "saving": self.saving,
            "facets": [entry.to_json() for entry in self.entries],
            "gates": [gate.to_json() for gate in self.gates],
            "hooks": [hook._asdict() for hook in self.hooks],
            "corrections": [
                {"text": correction.text, "sessions": len(correction.sessions)} for correction in self.corrections
            ],
            "weeks": [week._asdict() for week in self.weeks],
            "lint": [fault._asdict() for fault in self.lint_faults],
            "write_backs": self.outdated_facts,
            "growth": growth,
            "own_cost": self.own_cost._asdict(),
            "not_covered": self.caveats(),
        }
