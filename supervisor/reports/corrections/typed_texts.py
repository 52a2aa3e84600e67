"""Fetching all that a person typed in a period's sessions."""

from collections.abc import Collection
from typing import cast

from supervisor.events import ContextSeen
from supervisor.events.attention import Remarked
from supervisor.reports.usage import Usage, sessions_among
from supervisor.store.queries import LoggedPrompt, rows_of_sessions
from supervisor.store.rows import decode

_MAX_SESSIONS_WITH_REMARKS = 500  # The latest.


def typed_texts(usage: Usage) -> list[LoggedPrompt]:
    """Return the prompts, and the remarks that were made in mid-turn."""
    with_remarks = sessions_among(usage.counts("remark"))
    sessions = [session for session in usage.sessions if session in with_remarks][:_MAX_SESSIONS_WITH_REMARKS]
    first, last = usage.period.times
    texts = [prompt for prompt in usage.prompts if not prompt.by_agent]
    for row in rows_of_sessions(usage.log, sessions, [Remarked.kind]):
        if first <= row.time <= last:
            remark = cast(Remarked, decode(row.kind, row.version, row.body))
            texts.append(LoggedPrompt(row.session, remark.text, row.time))
    return texts


def unattended_among(sessions: Collection[str], usage: Usage) -> set[str]:
    """Return those of the sessions that a script ran, whose prompts nobody typed."""
    rows = rows_of_sessions(usage.log, list(sessions), [ContextSeen.kind])
    return {row.session for row in rows if cast(ContextSeen, decode(row.kind, row.version, row.body)).unattended}
