"""What the changes to a harness have saved in a report's period."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from supervisor.clients.facet import Facet
from supervisor.events import HarnessSeen
from supervisor.harness.savings import Saving
from supervisor.reports.actions.benefit import Benefit
from supervisor.reports.actions.tokens import TokenCut, describe_sent, token_benefit
from supervisor.reports.changes.facets import Deed, FacetChange, FacetHistory
from supervisor.reports.changes.hooks import SpeedUp, speed_ups
from supervisor.reports.costs import Costs
from supervisor.reports.figures import facet_label, time_span
from supervisor.reports.overhead import TimedRuns
from supervisor.reports.period import Period, local_day
from supervisor.reports.usage import Usage, sessions_among
from supervisor.store.queries import SessionSummary
from supervisor.text.wording import counted, listed


class Payoff(NamedTuple):
    """Like changes of one day, with what they have saved since."""

    day: str  # As YYYY-MM-DD.
    deed: Deed
    names: Sequence[str]
    benefit: Benefit
    sessions: int  # Of the period, that began after it and gained from it.
    evidence: str

    def to_json(self) -> dict[str, Any]:
        fields = self._asdict()
        fields["saved"] = asdict(fields.pop("benefit"))
        return fields


class Payoffs:
    """The changes of a period and of the month before it, which are those that the last report can have led to."""

    def __init__(
        self, today: HarnessSeen, prunings: Sequence[Saving], costs: Costs, usage: Usage, *, slow_seconds: float
    ) -> None:
        self._costs = costs
        self._usage = usage
        window = Period(Period.month_before(usage.period.first).first, usage.period.last)
        start, end = window.times
        self._hook_counts = [*usage.counts("hook", window), *usage.counts("hook sum", window)]
        changes = list(FacetHistory(today, prunings, usage, since=start).changes())
        ended = {change.facet.name for change in changes if self._has_ended_a_hook(change)}
        quickened = [each for each in speed_ups(self._hook_counts, slow_seconds) if each.command not in ended]

        # Their past runs call for no action, even if the change came after the period.
        self.settled_hooks = ended | {speed_up.command for speed_up in quickened}

        self._changes = [change for change in changes if start <= change.time < end and change.deed != "replaced"]
        self._cuts = {change: self._cut_by(change) for change in self._changes}
        payoffs = [*self._of_facets(), *(self._of_speed_up(speed_up) for speed_up in quickened)]
        self.all = sorted(payoffs, key=lambda payoff: (-payoff.benefit.weight, -payoff.benefit.tokens))

    @property
    def summary(self) -> str:
        """One sentence on all of them, or nothing if there is none."""
        if not self.all:
            return ""
        tokens = token_benefit(list(self._cuts.values()), self._usage)
        gains = []
        if seconds := sum(payoff.benefit.seconds for payoff in self.all):
            gains.append(f"saved about {time_span(seconds)} of waiting")
        if sent := describe_sent(tokens):
            gains.append(f"saved {sent}")
        elif tokens.tokens:
            gains.append(f"saved {counted(tokens.tokens, 'token')} in each request to come")
        if faults := sum(payoff.benefit.faults for payoff in self.all):
            gains.append(f"mended {counted(faults, 'fault')}")
        since = min(payoff.day for payoff in self.all)
        return f"What you changed since {since} has {listed(gains) or 'saved nothing that the log can measure'}."

    def _has_ended_a_hook(self, change: FacetChange) -> bool:
        """Whether no agent waits for a hook since a change. One that has run since must be in other settings too."""
        if change.facet.kind != "hook" or change.deed == "mended":
            return False
        if change.deed == "made async":
            return True
        day = local_day(change.time)
        return not any(count.name == change.facet.name and count.day > day for count in self._hook_counts)

    def _of_facets(self) -> Iterator[Payoff]:
        groups: dict[tuple[str, Deed], list[FacetChange]] = defaultdict(list)
        for change in self._changes:
            groups[local_day(change.time), change.deed].append(change)
        for (day, deed), changes in groups.items():
            cuts = [self._cuts[change] for change in changes]
            benefit = replace(
                token_benefit(cuts, self._usage),
                seconds=sum(self._waiting_saved(change) for change in changes),
                faults=sum(change.faults for change in changes),
            )
            sessions = len({session.id for cut in cuts for session in cut.sessions})
            names = list(dict.fromkeys(_name_of(change) for change in changes))
            yield Payoff(day, deed, names, benefit, sessions, _describe(benefit, sessions))

    def _cut_by(self, change: FacetChange) -> TokenCut:
        sessions = self._sessions_after(change.facet, change.time)
        if change.deed == "demoted":  # Where its subject came up, it was paid for as before.
            loaded_in = sessions_among(self._usage.uses(change.facet))
            sessions = [session for session in sessions if session.id not in loaded_in]
        tokens = change.tokens
        if change.facet.kind == "mcp" and change.deed != "mended":  # Only transcripts show its size.
            tokens = self._costs.tokens_of(change.facet) or 0
        return TokenCut(change.facet, tokens, sessions)

    def _sessions_after(self, facet: Facet, time: float) -> list[SessionSummary]:
        usage = self._usage
        return [
            session for session in usage.sessions_with_turns if session.first >= time and usage.reaches(facet, session)
        ]

    def _waiting_saved(self, change: FacetChange) -> float:
        """Estimate what a hook that is gone would have taken since, from what it took in a session before."""
        if not self._has_ended_a_hook(change):
            return 0
        since = {session.id for session in self._sessions_after(change.facet, change.time)}
        counts = [
            count for count in self._hook_counts if count.name == change.facet.name and count.session not in since
        ]
        before = TimedRuns.among(counts)
        overlapped = sum(count.amount for count in counts if count.detail == "overlapped seconds")
        seconds_a_session = max(before.seconds - overlapped, 0) / max(len(before.sessions), 1)
        return round(seconds_a_session * len(since), 3)

    def _of_speed_up(self, speed_up: SpeedUp) -> Payoff:
        first_day = self._usage.period.first.isoformat()
        in_period = TimedRuns.among([count for count in speed_up.after if count.day >= first_day])
        seconds = round(speed_up.before.mean_seconds * in_period.runs - in_period.seconds, 3)
        now = time_span(TimedRuns.among(speed_up.after).mean_seconds)
        evidence = (
            f"A run takes {now}, where it took {time_span(speed_up.before.mean_seconds)}: "
            f"{time_span(seconds)} in {counted(in_period.runs, 'run')}."
        )
        names = [f"hook {speed_up.command}"]
        return Payoff(speed_up.day, "made quick", names, Benefit(seconds=seconds), len(in_period.sessions), evidence)


def _name_of(change: FacetChange) -> str:
    if change.deed == "turned off":
        return f"plugin {change.facet.plugin}"
    return facet_label(change.facet)


def _describe(benefit: Benefit, sessions: int) -> str:
    if benefit.faults:
        return f"{counted(benefit.faults, 'fault')}."
    gains = [describe_sent(benefit)] if benefit.fresh_tokens or benefit.cached_tokens else []
    if benefit.seconds:
        gains.append(f"about {time_span(benefit.seconds)}")
    each_request = f"{counted(benefit.tokens, 'token')} a request"
    if gains and benefit.tokens:
        return f"{each_request}: {listed(gains)} in {counted(sessions, 'session')}."
    if gains:
        return f"{listed(gains).capitalize()} in {counted(sessions, 'session')}."
    if benefit.tokens:
        return f"{each_request}. No session of this period came after it."
    return "Nothing that the log can measure."
