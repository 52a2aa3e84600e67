"""The rules that say what to do with a facet, once all facets are measured.

They are tried in order, and the first that fits gives the advice. To prune is the last resort: a facet's silence counts
against it only when nothing else explains it, and it has lasted long enough.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from supervisor.clients.facet import Facet
from supervisor.files.places import tilde
from supervisor.harness.duplicates import find_near_duplicates
from supervisor.harness.triggers import suggest_trigger
from supervisor.policy.models import ReportSettings, RequiredRead
from supervisor.reports.audit_entry import Advice, AuditEntry
from supervisor.reports.triggers import FileTopic, TriggerSearch
from supervisor.reports.usage import Usage, sessions_among
from supervisor.text.paths import matches
from supervisor.text.wording import as_sentence, counted, listed

_MIN_SESSIONS_FOR_A_PATTERN = 3
_SHARE_TO_PROMOTE = 0.5
# The values of `Facet.delivery` with which a facet takes effect without anyone asking for it.
_UNASKED_DELIVERIES = ("always", "required", "triggered", "scoped", "run")


class Recommendation(NamedTuple):
    """What to do with a facet, with the reason as a sentence for the user."""

    advice: Advice
    reason: str


class _Original(NamedTuple):
    """The facet to keep, of two that say nearly the same."""

    facet: Facet
    likeness: float  # The share of their phrases that both have.


class _Frequency(NamedTuple):
    """In how many of the sessions that could have used a facet its subject came up."""

    met: int
    exposed: int

    @property
    def share(self) -> float:
        return self.met / max(self.exposed, 1)

    def __str__(self) -> str:
        return f"{self.met:,} of {counted(self.exposed, 'session')}"


class Advisor:
    """Advises on each facet of a harness, in view of the others: which ones it repeats, and which ones need it."""

    def __init__(
        self,
        *,
        entries: Mapping[Facet, AuditEntry],
        referrers: Mapping[Facet, Sequence[Facet]],
        usage: Usage,
        settings: ReportSettings,
    ) -> None:
        self._entries = entries
        self._referrers = referrers
        self._usage = usage
        self._settings = settings
        self._search = TriggerSearch(usage)
        self._needed_by = self._find_dependents()
        self._original_of = self._find_originals()

    def recommend(self, entry: AuditEntry) -> Recommendation:
        """Return the advice of the first rule that fits."""
        facet = entry.facet
        if entry.problem:
            return Recommendation("fix", as_sentence(entry.problem))
        if self._is_marked_to_keep(facet):
            return Recommendation("keep", "Marked to keep.")
        if original := self._original_of.get(facet):
            return Recommendation("merge", f"{original.likeness:.0%} the same as {tilde(original.facet.path)}.")
        if entry.status == "always-loaded":
            return self._for_always_loaded(entry)
        has_enough_sessions = len(entry.exposed_sessions) >= _MIN_SESSIONS_FOR_A_PATTERN
        if facet.trigger and facet.delivery == "triggered" and has_enough_sessions:
            return self._for_triggered_read(entry, facet.trigger)
        if entry.uses:
            sessions = counted(len(entry.using_sessions), "session")
            return Recommendation("keep", f"{counted(entry.uses, 'use')} in {sessions}, last on {entry.last_use}.")
        return self._for_unused(entry)

    def _for_always_loaded(self, entry: AuditEntry) -> Recommendation:
        """Demote a facet that every session pays for, if its subject seldom comes up."""
        facet = entry.facet
        cost = f"About {counted(facet.standing_tokens, 'token')} in every session"
        agents = [referrer.name for referrer in self._referrers.get(facet, ()) if referrer.kind == "agent"]
        if agents:
            return Recommendation("keep", f"{cost}; agents depend on it ({listed(agents, limit=2)}).")
        subject = suggest_trigger(facet)
        if not subject or self._missing_exposure(entry):
            return Recommendation("keep", f"{cost}.")
        frequency = self._frequency(entry, subject, file_topics=("read", "wrote"))
        if frequency.share >= self._settings.rare_share:
            return Recommendation("keep", f"{cost}.")
        examples = listed([*subject.paths[:2], *subject.commands[:1]])
        mend = "Make it a tier-2 read"
        if subject.paths and facet.kind == "rule":
            mend = "Scope it with `paths:`"
        return Recommendation("demote", f"{cost}, but {examples} came up in {frequency}. {mend}.")

    def _for_triggered_read(self, entry: AuditEntry, trigger: RequiredRead) -> Recommendation:
        frequency = self._frequency(entry, trigger, file_topics=("wrote",))
        if frequency.share > _SHARE_TO_PROMOTE:
            return Recommendation("promote", f"Triggered in {frequency}: require it always.")
        return Recommendation("keep", f"Triggered in {frequency}.")

    def _for_unused(self, entry: AuditEntry) -> Recommendation:
        facet = entry.facet
        if facet.kind == "hook":
            return Recommendation("keep", "Clients record few runs of a hook, so its silence says nothing.")
        if facet.delivery == "scoped":
            return self._for_scoped_rule_that_never_loaded(entry)
        if dependent := self._needed_by.get(facet):
            return Recommendation("keep", f"Unused, but {tilde(dependent.path)} depends on it.")
        if entry.last_use > self._usage.period.last.isoformat():
            return Recommendation("keep", f"Unused then, but used on {entry.last_use}.")
        sessions = counted(len(entry.exposed_sessions), "session")
        silence = f"Unused in {sessions} over {counted(entry.exposed_days, 'day')}"
        if missing := self._missing_exposure(entry):
            return Recommendation("wait", f"{silence}; it takes {missing} to tell.")
        if entry.last_use:
            return Recommendation("prune", f"{silence}, last used on {entry.last_use}.")
        return Recommendation("prune", f"{silence}.")

    def _for_scoped_rule_that_never_loaded(self, entry: AuditEntry) -> Recommendation:
        # Only a session that has some other rule's load on record would have recorded this one's.
        recording = sessions_among(self._usage.counts("rule")) & _exposed_ids(entry)
        scope = RequiredRead(files=("-",), paths=entry.facet.scope)  # Only its trigger is used.
        due = recording & self._search.sessions_meeting(scope, file_topics=("read",))
        if len(due) >= _MIN_SESSIONS_FOR_A_PATTERN:
            sessions = counted(len(due), "session")
            return Recommendation("fix", f"It never loaded, though {sessions} read files in its scope. Check `paths:`.")
        return Recommendation("wait", "No load is on record. That proves nothing, and until it loads it costs nothing.")

    def _missing_exposure(self, entry: AuditEntry) -> str:
        """Say what it still takes to judge a facet by its silence, such as `5 more sessions`. Empty if nothing."""
        missing_sessions = self._settings.min_sessions - len(entry.exposed_sessions)
        missing_days = self._settings.min_days - entry.exposed_days
        missing = []
        if missing_sessions > 0:
            missing.append(counted(missing_sessions, "more session"))
        if missing_days > 0:
            missing.append(counted(missing_days, "more day"))
        return listed(missing)

    def _frequency(self, entry: AuditEntry, trigger: RequiredRead, file_topics: Sequence[FileTopic]) -> _Frequency:
        met = self._search.sessions_meeting(trigger, file_topics) & _exposed_ids(entry)
        return _Frequency(met=len(met), exposed=len(entry.exposed_sessions))

    def _is_marked_to_keep(self, facet: Facet) -> bool:
        """Whether the policy's `report.keep` has a facet's name or path, or its own frontmatter says `keep`."""
        keep = self._settings.keep
        if facet.name in keep:
            return True
        at_any_depth = [f"**/{pattern}" for pattern in keep]
        if matches(facet.path, [*at_any_depth, *keep], root="/", home=self._usage.home):
            return True
        return facet.document.flag("keep")

    def _is_live(self, facet: Facet) -> bool:
        """Whether a facet has a place by itself, whoever refers to it."""
        return facet.delivery in _UNASKED_DELIVERIES or self._entries[facet].uses > 0 or self._is_marked_to_keep(facet)

    def _find_dependents(self) -> dict[Facet, Facet]:
        """Map each silent facet that a live one needs, however indirectly, to a facet that names it."""
        staying = {facet for facet in self._entries if self._is_live(facet)}
        needed_by: dict[Facet, Facet] = {}
        while True:
            newly_needed = {}
            for facet, referrers in self._referrers.items():
                if facet in staying:
                    continue
                if dependents := [referrer for referrer in referrers if referrer in staying]:
                    newly_needed[facet] = dependents[-1]
            if not newly_needed:
                return needed_by
            needed_by.update(newly_needed)
            staying.update(newly_needed)

    def _find_originals(self) -> dict[Facet, _Original]:
        """Map each facet that nearly repeats a better one to that one."""
        original_of: dict[Facet, _Original] = {}
        for first, second, likeness in find_near_duplicates(list(self._entries)):
            better, spare = sorted((first, second), key=self._claim_to_stay, reverse=True)
            original_of.setdefault(spare, _Original(better, likeness))
        return original_of

    def _claim_to_stay(self, facet: Facet) -> tuple[bool, int, bool]:
        """Rank a facet against its near duplicate: a live one wins, then the more used, then one from a plugin."""
        return self._is_live(facet), self._entries[facet].uses, bool(facet.plugin)


def _exposed_ids(entry: AuditEntry) -> set[str]:
    return {session.id for session in entry.exposed_sessions}
