"""The report: the audit and the period's conduct, as JSON and as a page."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from supervisor.clients import CLIENTS
from supervisor.clients.facet import Facet
from supervisor.files.places import tilde
from supervisor.harness.lint import lint
from supervisor.policy.models import Policy
from supervisor.reports import conduct
from supervisor.reports.audit import ACTIONS, Audit, Entry
from supervisor.reports.corrections import repeated
from supervisor.reports.evidence import Evidence
from supervisor.reports.page import Page, Section, Story, Table
from supervisor.reports.timeline import timeline
from supervisor.store.log import LogReader
from supervisor.store.queries import SessionSummary
from supervisor.text.wording import counted, listed, one_line

STORIES = 20
STORY_EVENTS = 1000


class Report:
    def __init__(self, facets: Sequence[Facet], evidence: Evidence, policy: Policy) -> None:
        self.evidence, self.policy = evidence, policy
        self.entries = Audit(facets, evidence, policy.report).entries
        self.actions = [entry for entry in self.entries if entry.advice in ACTIONS]
        self.gates = list(conduct.gate_uses(evidence, policy))
        self.hooks = conduct.troubled_hooks(evidence, policy.report.slow_hook_seconds)
        self.corrections = repeated(evidence.prompts)
        self.weeks = conduct.weeks(evidence)
        self.cost = conduct.own_cost(evidence)
        self.findings = lint(facets)
        self.write_backs = list(conduct.write_backs(evidence))
        self.growth = growth(facets, evidence)

    def to_json(self) -> dict[str, Any]:
        return {
            "from": self.evidence.period.first,
            "to": self.evidence.period.last,
            "sessions": len(self.evidence.sessions),
            "clients": Counter(session.client for session in self.evidence.sessions.values()),
            "saving": sum(entry.saving for entry in self.entries),
            "facets": [entry.to_json() for entry in self.entries],
            "gates": [gate._asdict() for gate in self.gates],
            "hooks": [hook._asdict() for hook in self.hooks],
            "corrections": [{"text": each.text, "sessions": len(each.sessions)} for each in self.corrections],
            "weeks": [week._asdict() for week in self.weeks],
            "lint": [finding._asdict() for finding in self.findings],
            "write_backs": self.write_backs,
            "growth": self.growth,
            "own_cost": self.cost,
            "not_covered": list(self.not_covered()),
        }

    def page(self, with_stories: bool = False) -> Page:
        actions = [(e.advice, label(e.facet), e.saving, e.evidence) for e in self.actions]
        waiting = [(label(e.facet), e.cost, e.evidence) for e in self.entries if e.advice == "wait"]
        used = sorted((e for e in self.entries if e.status == "used"), key=lambda entry: -entry.uses)
        costly = [(label(e.facet), e.cost) for e in sorted(self.entries, key=lambda entry: -entry.cost)[:10] if e.cost]
        corrections = [(one_line(each.text, 200), len(each.sessions)) for each in self.corrections]
        findings = [(f"{tilde(each.path)}:{each.line}", each.rule, each.message) for each in self.findings]
        weeks = ("week of", "stops", "unverified stops", "failed checks", "hidden failures")
        facets = ("facet", "delivery", "tokens", "cost", "uses", "sessions", "last use", "status", "advice", "path")
        sections = [
            Section("", list(self.headline())),
            Section("What to do", table=Table(("advice", "facet", "saves a session", "evidence"), actions)),
            Section("Too early to tell", table=Table(("facet", "tokens so far", "evidence"), waiting)),
            Section(
                "In use",
                table=Table(("facet", "uses", "evidence"), [(label(e.facet), e.uses, e.evidence) for e in used]),
            ),
            Section("Where the tokens went", table=Table(("facet", "tokens"), costly, charted=["tokens"]), detail=True),
            Section("Gates", table=Table(conduct.GateUse._fields, self.gates)),
            Section("Faults in the harness", table=Table(("where", "rule", "what"), findings)),
            Section("Facts to write back", self.write_backs),
            Section("Slow or failing hooks", table=Table(("hook", "runs", "failures", "mean seconds"), self.hooks)),
            Section("Corrections that could be rules", table=Table(("you typed", "sessions"), corrections)),
            Section("Week by week", table=Table(weeks, self.weeks[::-1], charted=(weeks[2], weeks[4]))),
            Section("Every facet", table=Table(facets, list(map(in_full, self.entries))), detail=True),
            Section("What supervisor cost", [self.own_cost()]),
            Section("What this does not cover", list(self.not_covered())),
        ]
        return Page(f"Harness report, {self.evidence.period}", sections, self.stories() if with_stories else [])

    def headline(self) -> Iterator[str]:
        standing = sum(entry.facet.standing_tokens for entry in self.entries)
        sessions, saving = counted(len(self.evidence.sessions), "session"), sum(e.saving for e in self.entries)
        if self.actions:
            todo = listed(f"{advice} {number}" for advice, number in Counter(e.advice for e in self.actions).items())
            yield f"To do: {todo}." + f" That saves up to {counted(saving, 'token')} in each session." * bool(saving)
        else:
            yield "Nothing to prune or mend so far."
        yield f"Judged by {sessions}: {counted(len(self.entries), 'facet')}, {standing:,} tokens always loaded."
        if len(clients := Counter(session.client for session in self.evidence.sessions.values())) > 1:
            shares = listed(f"{name} {count:,}" for name, count in clients.items())
            yield f"Sessions by client: {shares}. `--client` shows one."
        if self.growth:
            yield "Since {since}: {added:,} added, {removed:,} removed, {tokens:+,} tokens a session.".format(
                **self.growth
            )
        if any(entry.advice == "prune" for entry in self.actions):
            yield "Next: `supervisor prune` shows what would move to the archive."
        elif not any(session.imported for session in self.evidence.sessions.values()):
            yield "Next: `supervisor import` adds your past sessions."

    def own_cost(self) -> str:
        cost = self.cost
        if not cost["answers"]:
            return "Nothing: it watched no session in this period."
        mean = f", {cost['seconds'] / cost['answers'] * 1000:.1f} ms each"
        waited = f"{cost['seconds']:.1f} s for {counted(int(cost['answers']), 'answer')}{mean}"
        return f"{waited}; about {cost['tokens']:,} tokens; {counted(int(cost['interruptions']), 'interruption')}."

    def not_covered(self) -> Iterator[str]:
        evidence = self.evidence
        yield "Tokens are estimates, at four bytes each. MCP servers' tool descriptions are not counted."
        if imported := sum(bool(session.imported) for session in evidence.sessions.values()):
            yield f"{counted(imported, 'session')} came from transcripts, which miss edits by scripts."
        if gone := len({session.project for session in evidence.sessions.values()} - evidence.tree_of.keys() - {""}):
            yield f"The facets of {counted(gone, 'project')} are missing, as the folder is not on this machine."
        if gaps := evidence.total("gap"):
            yield f"The log has {counted(gaps, 'gap')}."
        if not evidence.counts("hook") and any(entry.facet.kind == "hook" for entry in self.entries):
            yield "Only transcripts time your own hooks. `supervisor import` reads them."

    def stories(self) -> list[Story]:
        """Those with the most objections, then the latest."""
        objections = Counter(count.session for count in self.evidence.counts("objection"))
        chosen = sorted(self.evidence.sessions.values(), key=lambda session: -objections[session.id])[:STORIES]
        return [story(self.evidence.log, session, STORY_EVENTS) for session in chosen]


def story(log: LogReader, session: SessionSummary, most: int) -> Story:
    title = (
        f"{session.id[:8]}  {time.strftime('%Y-%m-%d %H:%M', time.localtime(session.first))}  {tilde(session.project)}"
    )
    return Story(title, list(timeline(log.records(session.id, most=most))), max(session.events - most, 0))


def label(facet: Facet) -> str:
    owner = facet.plugin or facet.project.rpartition("/")[2] or facet.client * (facet.client != next(iter(CLIENTS)))
    return f"{facet.kind} {one_line(facet.name, 60)}" + (f" ({owner})" if owner else "")


def in_full(entry: Entry) -> tuple[str | int, ...]:
    facet = entry.facet
    numbers = (facet.tokens, entry.cost, entry.uses, len(entry.sessions))
    return label(facet), facet.delivery, *numbers, entry.last_use, entry.status, entry.advice, tilde(facet.path)


def growth(facets: Sequence[Facet], evidence: Evidence) -> dict[str, Any]:
    """Since the last snapshot before today. Each report takes one."""
    today = time.strftime("%Y-%m-%d")
    dated = [(time.strftime("%Y-%m-%d", time.localtime(taken)), seen) for taken, seen in evidence.snapshots]
    if not (earlier := [each for each in dated if each[0] < today] or dated[:1]):
        return {}
    since, seen = earlier[-1]
    then, now = ({facet.key: facet.standing_tokens for facet in each} for each in (seen.facets, facets))
    changes = {
        "added": len(now.keys() - then),
        "removed": len(then.keys() - now),
        "tokens": sum(now.values()) - sum(then.values()),
    }
    return {"since": since, **changes} if any(changes.values()) else {}
