"""The prune audit: for each facet, what it cost, what it did, and what to do with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from supervisor.clients.facet import Facet
from supervisor.files.places import tilde
from supervisor.harness.references import referrers
from supervisor.harness.subjects import subject_of
from supervisor.harness.twins import twins
from supervisor.policy.models import ReportSettings, RequiredRead
from supervisor.reports.evidence import Evidence
from supervisor.store.queries import SessionSummary
from supervisor.text.paths import matches
from supervisor.text.wording import counted, listed

Status = Literal["used", "unused", "always-loaded", "broken", "unknown"]
Advice = Literal["keep", "prune", "demote", "promote", "merge", "fix", "wait"]
Opinion = tuple[Advice, str]
ACTIONS = ("prune", "demote", "merge", "fix", "promote")
FEWEST_TO_PROMOTE = 3


@dataclass(eq=False)
class Entry:
    facet: Facet
    exposed: list[SessionSummary]
    uses: int
    sessions: set[str]
    last_use: str
    problem: str
    advice: Advice = "keep"
    evidence: str = ""

    @property
    def status(self) -> Status:
        if self.problem:
            return "broken"
        if self.facet.delivery in ("always", "required"):
            return "always-loaded"
        # Few runs of a hook are on record, and a scoped rule may have loaded unseen.
        return "used" if self.uses else "unknown" if self.facet.delivery in ("run", "scoped") else "unused"

    @property
    def cost(self) -> int:
        on_use = 0 if self.facet.delivery in ("always", "required") else self.facet.tokens * self.uses
        return self.facet.standing_tokens * len(self.exposed) + on_use

    @property
    def saving(self) -> int:
        """Tokens in each session."""
        return self.facet.standing_tokens if self.advice in ("prune", "demote", "merge") else 0

    @property
    def days(self) -> int:
        starts = [session.first for session in self.exposed]
        return int((max(session.last for session in self.exposed) - min(starts)) // 86400) + 1 if starts else 0

    def to_json(self) -> dict[str, Any]:
        own = ("path", "kind", "name", "client", "project", "plugin", "delivery", "tokens", "standing_tokens")
        found = ("uses", "last_use", "cost", "status", "advice", "evidence")
        counts = {"sessions": len(self.sessions), "exposed_sessions": len(self.exposed), "exposed_days": self.days}
        return (
            {name: getattr(self.facet, name) for name in own} | {name: getattr(self, name) for name in found} | counts
        )


class Audit:
    def __init__(self, facets: Sequence[Facet], evidence: Evidence, settings: ReportSettings) -> None:
        self.evidence, self.settings = evidence, settings
        self.by_facet = {facet: self.measure(facet) for facet in facets}
        self.referrers = referrers(facets)
        self.needed_by = self.dependencies()
        self.twin_of: dict[Facet, tuple[Facet, float]] = {}
        for first, second, share in twins(facets):
            kept, spare = sorted(
                (first, second), key=lambda f: (not self.is_live(f), -self.by_facet[f].uses, not f.plugin)
            )
            self.twin_of.setdefault(spare, (kept, share))
        for entry in self.by_facet.values():
            entry.advice, entry.evidence = next(self.opinions(entry))
        self.entries = sorted(self.by_facet.values(), key=lambda entry: (-entry.saving, -entry.cost, entry.facet.key))

    def measure(self, facet: Facet) -> Entry:
        evidence, period = self.evidence, self.evidence.period
        ever = evidence.uses(facet)
        uses = [count for count in ever if period.first.isoformat() <= count.day <= period.last.isoformat()]
        is_reached = bool(ever or evidence.offers(facet))
        return Entry(
            facet,
            exposed=evidence.exposed(facet, ever),
            uses=sum(count.times for count in uses),
            sessions={count.session for count in uses},
            last_use=max((count.day for count in ever), default=""),
            problem=facet.problem or ("" if is_reached else facet.unreachable),
        )

    def is_marked(self, facet: Facet) -> bool:
        patterns = self.settings.keep
        by_policy = facet.name in patterns or matches(
            facet.path, [f"**/{p}" for p in patterns] + [*patterns], "/", self.evidence.home
        )
        return by_policy or facet.document.flag("keep")

    def is_live(self, facet: Facet) -> bool:
        is_standing = facet.delivery in ("always", "required", "triggered", "scoped", "run")
        return is_standing or self.by_facet[facet].uses > 0 or self.is_marked(facet)

    def dependencies(self) -> dict[Facet, Facet]:
        """Each silent facet that a live one leans on, however indirectly, with one that names it."""
        live = set(filter(self.is_live, self.by_facet))
        needed: dict[Facet, Facet] = {}
        while found := {
            facet: user
            for facet, users in self.referrers.items()
            if facet not in live
            for user in users
            if user in live
        }:
            needed |= found
            live.update(found)
        return needed

    def opinions(self, entry: Entry) -> Iterator[Opinion]:
        """The first one stands."""
        facet = entry.facet
        if entry.problem:
            yield "fix", f"{entry.problem[0].upper()}{entry.problem[1:]}."
        if self.is_marked(facet):
            yield "keep", "Marked to keep."
        if facet in self.twin_of:
            twin, share = self.twin_of[facet]
            yield "merge", f"{share:.0%} the same as {tilde(twin.path)}."
        if entry.status == "always-loaded":
            yield self.on_standing_load(entry)
        if facet.trigger and facet.delivery == "triggered" and len(entry.exposed) >= FEWEST_TO_PROMOTE:
            share, occurs = self.occurrence(entry, facet.trigger, ("wrote",))
            yield (
                ("promote", f"Triggered in {occurs}: require it always.")
                if share > 0.5
                else ("keep", f"Triggered in {occurs}.")
            )
        if entry.uses:
            yield (
                "keep",
                f"{counted(entry.uses, 'use')} in {counted(len(entry.sessions), 'session')}, last on {entry.last_use}.",
            )
        if facet.kind == "hook":
            yield "keep", "Clients record few runs of a hook, so its silence says nothing."
        if facet.delivery == "scoped":
            yield self.on_silent_scope(entry)
        if facet in self.needed_by:
            yield "keep", f"Unused, but {tilde(self.needed_by[facet].path)} depends on it."
        if entry.last_use > self.evidence.period.last.isoformat():
            yield "keep", f"Unused then, but used on {entry.last_use}."
        silence = f"Unused in {counted(len(entry.exposed), 'session')} over {counted(entry.days, 'day')}"
        if lacking := self.lacking(entry):
            yield "wait", f"{silence}; it takes {lacking} to tell."
        yield "prune", silence + (f", last used on {entry.last_use}." if entry.last_use else ".")

    def lacking(self, entry: Entry) -> str:
        short = {"session": self.settings.min_sessions - len(entry.exposed), "day": self.settings.min_days - entry.days}
        return listed(counted(number, f"more {unit}") for unit, number in short.items() if number > 0)

    def occurrence(self, entry: Entry, trigger: RequiredRead, topics: tuple[str, ...]) -> tuple[float, str]:
        met = len(self.evidence.meeting(trigger, topics).intersection(session.id for session in entry.exposed))
        return met / max(len(entry.exposed), 1), f"{met:,} of {counted(len(entry.exposed), 'session')}"

    def on_standing_load(self, entry: Entry) -> Opinion:
        paid = f"About {counted(entry.facet.standing_tokens, 'token')} in every session"
        if agents := [user.name for user in self.referrers.get(entry.facet, ()) if user.kind == "agent"]:
            return "keep", f"{paid}; agents depend on it ({listed(agents, most=2)})."
        if (subject := subject_of(entry.facet)) and not self.lacking(entry):
            share, occurs = self.occurrence(entry, subject, ("read", "wrote"))
            if share < self.settings.rare_share:
                about = listed([*subject.paths[:2], *subject.commands[:1]])
                mend = (
                    "Scope it with `paths:`"
                    if subject.paths and entry.facet.kind == "rule"
                    else "Make it a tier-2 read"
                )
                return "demote", f"{paid}, but {about} came up in {occurs}. {mend}."
        return "keep", f"{paid}."

    def on_silent_scope(self, entry: Entry) -> Opinion:
        loading = {count.session for count in self.evidence.counts("rule")}.intersection(s.id for s in entry.exposed)
        due = loading & self.evidence.meeting(RequiredRead(files=("-",), paths=entry.facet.scope), ("read",))
        if len(due) >= FEWEST_TO_PROMOTE:
            return (
                "fix",
                f"It never loaded, though {counted(len(due), 'session')} read files in its scope. Check `paths:`.",
            )
        return "wait", "No load is on record. That proves nothing, and until it loads it costs nothing."
