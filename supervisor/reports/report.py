"""The report on a harness: all of its results for one period, and their form as JSON."""

from collections import Counter
from typing import Any

from supervisor.files.places import Places
from supervisor.harness.lint import LintFinding
from supervisor.harness.savings import list_savings
from supervisor.reports import overhead, trends
from supervisor.reports.absent_facets import absent_facets
from supervisor.reports.actions.absent import AbsentActions
from supervisor.reports.actions.action import ranked
from supervisor.reports.actions.facets import FacetActions
from supervisor.reports.actions.faults import fault_actions, faults_to_mend, not_to_mend
from supervisor.reports.actions.gates import fact_actions, gate_actions
from supervisor.reports.actions.headline import headline
from supervisor.reports.actions.hooks import hook_actions
from supervisor.reports.actions.lessons import lesson_actions
from supervisor.reports.actions.tokens import most_in_one_request
from supervisor.reports.audit import Audit
from supervisor.reports.audit_entry import AuditEntry
from supervisor.reports.changes.payoffs import Payoffs
from supervisor.reports.changes.snapshots import snapshot
from supervisor.reports.corrections import lessons
from supervisor.reports.costs import Costs
from supervisor.reports.gate_audit import audit_gates
from supervisor.reports.survey import Survey
from supervisor.reports.switches import switches
from supervisor.reports.usage import total_times
from supervisor.store.queries import SessionSummary
from supervisor.text.wording import counted


class Report:
    """What a period's sessions say about the facets, the gates and the agents. `report_page` lays it out for people."""

    def __init__(self, survey: Survey, places: Places) -> None:
        facets, usage, policy = survey.facets, survey.usage, survey.policy
        slow_seconds = policy.report.slow_hook_seconds
        self.usage = usage
        self.entries = Audit(facets, usage, policy.report, survey.left_out).entries
        self.costs = Costs(facets, usage)
        self.switches = switches(self.entries, self.costs)
        self.absent = absent_facets(usage, self.costs)
        self.gates = audit_gates(usage, policy)
        self.hook_times = overhead.hook_times(usage, facets)
        self.hooks = overhead.troubled_hooks(usage, slow_seconds=slow_seconds)
        self.corrections = lessons(facets, usage, policy)
        self.weeks = trends.weeks(usage)
        self.own_cost = overhead.own_cost(usage)
        self.findings = survey.findings
        self.faults = faults_to_mend(survey.findings, facets)
        self.put_aside = not_to_mend(self.entries, survey.findings)
        self.outdated_facts = trends.outdated_facts(usage)
        self.growth = trends.growth(facets, usage)
        today = snapshot(facets, survey.findings)
        self.payoffs = Payoffs(today, list_savings(places.archive), self.costs, usage, slow_seconds=slow_seconds)

        unsettled_hooks = [hook for hook in self.hook_times if hook.command not in self.payoffs.settled_hooks]
        self.actions = ranked(
            [
                *FacetActions(self.entries, self.switches, self.costs, usage),
                *AbsentActions(self.absent, self.costs, usage, policy.report),
                *hook_actions(unsettled_hooks, slow_seconds),
                *fault_actions([entry for entry in self.entries if entry not in self.put_aside], self.faults),
                *gate_actions(self.gates, str(places.policy)),
                *lesson_actions(self.corrections, str(places.policy)),
                *fact_actions(self.outdated_facts),
            ]
        )
        self.headline = headline(self.actions)

    @property
    def saving(self) -> int:
        """The tokens that a session of one project would save at most in each request, if all advice were followed."""
        return most_in_one_request([(entry.facet, entry.saving) for entry in self.entries])

    @property
    def notes(self) -> list[LintFinding]:
        """The findings of `lint` that call for no action."""
        faults = set(self.faults)
        return [finding for finding in self.findings if finding not in faults]

    @property
    def idle_entries(self) -> list[AuditEntry]:
        """The facets that went unused, and that no action is about."""
        going = {entry for switch in self.switches if switch.is_unused for entry in switch.entries}
        idle = []
        for entry in self.entries:
            cannot_go_alone = bool(entry.facet.plugin) or entry.facet.kind == "mcp"
            stays = entry.advice == "keep" or (cannot_go_alone and entry.advice != "fix" and entry not in going)
            if entry.advice == "wait" or (entry.status == "unused" and stays):
                idle.append(entry)
        return idle

    @property
    def imported_sessions(self) -> list[SessionSummary]:
        """Those that are known only from their transcripts."""
        return [session for session in self.usage.sessions.values() if session.imported == session.events]

    @property
    def sessions_by_client(self) -> Counter[str]:
        return Counter(session.client for session in self.usage.sessions.values())

    def caveats(self) -> list[str]:
        """Say what the report does not cover, so that nobody takes its silence for knowledge."""
        sessions = self.usage.sessions.values()
        caveats = ["A facet's tokens are an estimate, at four bytes each."]
        if unmeasured := self.costs.unmeasured_sessions:
            caveats.append(f"What {counted(unmeasured, 'session')} sent is unknown, as no transcript shows it.")
        if unsized := [each for each in self.switches if each.kind == "mcp" and each.tokens is None]:
            caveats.append(f"No transcript shows the size of {counted(len(unsized), 'MCP server')}.")
        if imported := self.imported_sessions:
            caveats.append(f"{counted(len(imported), 'session')} came from transcripts, which miss edits by scripts.")
        projects = {session.project for session in sessions if session.project}
        if absent_projects := projects - self.usage.tree_of.keys():
            absent = counted(len(absent_projects), "project")
            caveats.append(f"The facets of {absent} are missing, as the folder is not on this machine.")
        if gaps := total_times(self.usage.counts("gap")):
            caveats.append(f"The log has {counted(gaps, 'gap')}.")
        if untimed := [hook for hook in self.hook_times if hook.seconds is None]:
            hooks = counted(len(untimed), "hook")
            caveats.append(f"The time of {hooks} is unknown. Only transcripts tell it, and not of every run.")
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
            "headline": self.headline,
            "actions": [action.to_json() for action in self.actions],
            "saved": [payoff.to_json() for payoff in self.payoffs.all],
            "projects": [project.to_json() for project in self.costs.projects],
            "facets": [self._entry_to_json(entry) for entry in self.entries],
            "switches": [switch.to_json() for switch in self.switches],
            "absent": [absent.to_json() for absent in self.absent],
            "hook_times": [hook.to_json() for hook in self.hook_times],
            "gates": [gate.to_json() for gate in self.gates],
            "hooks": [hook._asdict() for hook in self.hooks],
            "corrections": [lesson.to_json() for lesson in self.corrections],
            "weeks": [week._asdict() for week in self.weeks],
            "lint": [finding._asdict() for finding in self.findings],
            "write_backs": self.outdated_facts,
            "growth": growth,
            "own_cost": self.own_cost._asdict(),
            "not_covered": self.caveats(),
        }

    def _entry_to_json(self, entry: AuditEntry) -> dict[str, Any]:
        share = self.costs.share_of(entry.facet)
        return entry.to_json() | {"share": share.to_json() if share else None}
