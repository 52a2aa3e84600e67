"""Choosing the sessions whose calls are searched, where a period has too many for a quick report."""

from collections.abc import Iterator, Sequence

from supervisor.reports.corrections.bans import Ban
from supervisor.reports.usage import Usage
from supervisor.shell.patterns import steps_of
from supervisor.store import queries
from supervisor.store.queries import Count

_MAX_EVENTS = 50_000  # About 200 real sessions.
_SHARE_FOR_RARE_COMMANDS = 0.5


def sessions_to_search(bans: Sequence[tuple[Ban, list[str]]], usage: Usage) -> set[str]:
    """Each ban comes with the sessions in which it holds.

    The latest sessions alone would miss a command that was run once, months ago. So those come first in which the log's
    counts have a banned command, the rarest command first.
    """
    wanted = {session for _, sessions in bans for session in sessions}
    if sum(usage.sessions[session].events for session in wanted) <= _MAX_EVENTS:
        return wanted

    programs = {words[0] for ban, _ in bans for words in _commands_of(ban)}
    ran = queries.counts(usage.log, "ran", usage.period.first, usage.period.last, list(programs)) if programs else []
    suspects = sorted((_suspects_of(ban, sessions, ran) for ban, sessions in bans), key=len)
    turns = (
        ([session for sessions in suspects for session in sessions], _SHARE_FOR_RARE_COMMANDS * _MAX_EVENTS),
        ([session for session in usage.sessions if session in wanted], _MAX_EVENTS),
    )
    chosen: set[str] = set()
    events = 0
    for sessions, limit in turns:
        for session in sessions:
            if events < limit and session not in chosen:
                chosen.add(session)
                events += usage.sessions[session].events
    return chosen


def _commands_of(ban: Ban) -> Iterator[tuple[str, str]]:
    """Yield the program and the subcommand of each of a ban's commands, as far as the counts keep them."""
    for guard in ban.guards:
        if guard.command:
            program, *args = steps_of(guard.command)[0].argv
            yield program, next((word for word in args[:1] if word.isalpha()), "")


def _suspects_of(ban: Ban, sessions: list[str], ran: list[Count]) -> list[str]:
    suspects: set[str] = set()
    for program, subcommand in set(_commands_of(ban)):
        suspects.update(count.session for count in ran if count.name == program and subcommand in count.detail)
    return [session for session in sessions if session in suspects]
