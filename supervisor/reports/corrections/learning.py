"""Putting corrections, rules and the log's calls together into lessons."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from supervisor.clients.facet import Facet
from supervisor.observe.policies import policy_file_of, read_policy
from supervisor.policy.models import Guard, Policy
from supervisor.reports.corrections.bans import Ban
from supervisor.reports.corrections.breaches import try_ban
from supervisor.reports.corrections.consent import GivenLeave
from supervisor.reports.corrections.lesson import Breaches, GuardBacktest, GuardOffer, Lesson
from supervisor.reports.corrections.past_calls import PastCalls
from supervisor.reports.corrections.proposals import guards_as_toml, new_rule_for, wording_of
from supervisor.reports.corrections.repeats import Correction, corrections_in
from supervisor.reports.corrections.rule_files import RuleLine, rule_lines
from supervisor.reports.corrections.searched_sessions import sessions_to_search
from supervisor.reports.corrections.typed_texts import typed_texts
from supervisor.reports.usage import Usage, sessions_among
from supervisor.store.queries import SessionSummary
from supervisor.text.errors import UserError
from supervisor.text.paths import inside

_NEVER = float("inf")


@dataclass
class _Draft:
    """A lesson before the log's calls have been searched."""

    lesson: Lesson
    ban: Ban | None
    message: str  # What a guard would tell the agent.


class _Past(NamedTuple):
    """What agents did, and what they were asked to."""

    calls: PastCalls
    consents: GivenLeave


def lessons(facets: Sequence[Facet], usage: Usage, policy: Policy) -> list[Lesson]:
    """Return the repeated corrections, and the bans in rules that agents went against. `policy` is the user's own."""
    lines = rule_lines(facets)
    texts = typed_texts(usage)
    drafts = [_draft_of(correction, lines, facets, usage) for correction in corrections_in(texts, usage)]
    drafts += _drafts_of_rules(lines, drafts)

    reach = [_sessions_for(draft.lesson, usage) if draft.ban else [] for draft in drafts]
    bans = [(draft.ban, sessions) for draft, sessions in zip(drafts, reach, strict=True) if draft.ban]
    searched = sessions_to_search(bans, usage)
    past = _Past(PastCalls(usage.log, list(searched)), GivenLeave(texts))
    found = []
    for draft, sessions in zip(drafts, reach, strict=True):
        lesson = draft.lesson
        if draft.ban:
            tried = [session for session in sessions if session in searched]
            lesson = _with_evidence(draft, draft.ban, tried, len(sessions), past, policy)
        if lesson.sayings or (lesson.breaches and lesson.breaches.found):
            found.append(lesson)
    return sorted(found, key=_rank)


def _rank(lesson: Lesson) -> tuple[bool, int]:
    breached_in = lesson.breaches.sessions if lesson.breaches else 0
    return not lesson.guard, -(len(lesson.sessions) + breached_in)


def _draft_of(correction: Correction, lines: list[RuleLine], facets: Sequence[Facet], usage: Usage) -> _Draft:
    """What was said in one project is that project's, and what was said in several is the user's own."""
    sessions = [usage.sessions[saying.session] for saying in correction.sayings if saying.session in usage.sessions]
    projects = {usage.tree_of.get(session.project, "") for session in sessions}
    project = ""
    if len(projects) == 1 and usage.home not in projects:
        project = projects.pop()
    lesson = Lesson(correction.text, correction.sayings, project)

    for line in lines:
        may_say_it = line.facet.project in ("", project) and line.may_be_about(
            correction.terms, correction.meaning.theme
        )
        if may_say_it and any(correction.is_said_by(meaning) for meaning in line.meanings):
            return _Draft(replace(lesson, rule=line), correction.meaning.ban, wording_of(correction))
    clients = Counter(session.client for session in sessions)
    new_rule = new_rule_for(correction, project, max(clients, key=clients.__getitem__, default=""), facets)
    return _Draft(replace(lesson, new_rule=new_rule), correction.meaning.ban, wording_of(correction))


def _drafts_of_rules(lines: list[RuleLine], corrections: list[_Draft]) -> Iterator[_Draft]:
    """Yield each ban once, though it may stand in a correction and in several files."""
    seen = {(draft.lesson.project, draft.ban.subjects) for draft in corrections if draft.ban}
    for line in sorted(lines, key=lambda line: bool(line.facet.project)):  # The user's own come first.
        project = line.facet.project
        for ban in line.bans:
            if seen.isdisjoint({("", ban.subjects), (project, ban.subjects)}):
                seen.add((project, ban.subjects))
                yield _Draft(Lesson(line.text, project=project, rule=line), ban, message=line.text)


def _sessions_for(lesson: Lesson, usage: Usage) -> list[str]:
    """The sessions in which a lesson holds, the latest first."""

    def is_in_project(session: SessionSummary) -> bool:
        project = lesson.project
        return not project or usage.tree_of.get(session.project) == project or inside(session.project, project)

    sessions = [session for session in usage.sessions.values() if is_in_project(session)]
    if lesson.rule and not lesson.sayings:
        facet = lesson.rule.facet
        sessions = [session for session in sessions if facet.is_for(session.client)]
        if facet.delivery == "scoped":
            loaded_in = sessions_among(usage.uses(facet))
            sessions = [session for session in sessions if session.id in loaded_in]
    return [session.id for session in sessions]


def _with_evidence(
    draft: _Draft, ban: Ban, sessions: list[str], of_sessions: int, past: _Past, policy: Policy
) -> Lesson:
    lesson = draft.lesson
    trial = try_ban(ban, sessions, past.calls)
    if ban.yields_to_consent:
        trial.breaches = [each for each in trial.breaches if not past.consents.may_cover(ban, each.session, each.time)]
    since = _said_at(lesson, first_breach=min((breach.time for breach in trial.breaches), default=_NEVER))
    found = sorted((breach for breach in trial.breaches if breach.time > since), key=lambda breach: breach.time)
    earlier = len(trial.breaches) - len(found)
    lesson = replace(lesson, breaches=Breaches(tuple(found), since, earlier, trial.sessions, of_sessions))
    if not found:
        return lesson
    if trial.holds_an_alternative:
        return replace(lesson, why_no_guard="A guard would also hold what you recommend in its place.")

    policy_file = policy_file_of(lesson.project) if lesson.project else ""
    guarded = {_matched_by(guard) for guard in (*policy.guards, *_guards_in(policy_file))}
    if any(_matched_by(guard) in guarded for guard in ban.guards):
        return replace(lesson, why_no_guard="Your policy has a guard on it.")
    backtest = GuardBacktest(trial.refusals, trial.questions, trial.sessions, of_sessions)
    return replace(lesson, guard=GuardOffer(guards_as_toml(ban.guards, draft.message), policy_file, backtest))


def _said_at(lesson: Lesson, first_breach: float) -> float:
    """When agents were first told. Git is asked about a rule's age only if that can change the count."""
    since = lesson.sayings[0].time if lesson.sayings else _NEVER
    if lesson.rule:
        since = min(since, lesson.rule.facet.date)
        if first_breach <= since:
            since = min(since, lesson.rule.written_at())
    return since


def _matched_by(guard: Guard) -> tuple[str, tuple[str, ...]]:
    return guard.subject, guard.branch


def _guards_in(policy_file: str) -> tuple[Guard, ...]:
    if not policy_file:
        return ()
    try:
        return read_policy(policy_file).policy.guards
    except UserError:  # The user is told of that at each session's start.
        return ()
