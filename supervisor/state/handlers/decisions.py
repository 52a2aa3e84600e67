"""What our own decisions and news, and the dismissals of them, do to a session."""

from __future__ import annotations

from typing import TYPE_CHECKING

from supervisor import events
from supervisor.events import Record
from supervisor.state.looks import Omission

if TYPE_CHECKING:
    from supervisor.state.session import Session

_AGENT_ID_SHOWN = 6  # Characters.


def on_news(state: Session, event: events.News, record: Record) -> None:
    if event.again:
        state.told.discard(event.text)
    if event.text not in state.told:
        state.news.append(event)


def on_decided(state: Session, event: events.Decided, record: Record) -> None:
    state.course.note_decision(event, state.calls, record.time)
    decision = event.decision
    state.refusals.add(event)
    state.consents.note_decision(event)
    if decision.errors:
        state.looks.omissions.append(Omission(record.position, event))
    state.dismissals.note_decision(event)
    state.trees.clear()

    said = {notice.cause for notice in decision.notices}
    state.told.update(said)
    state.told.update(objection.cause for objection in decision.objections if objection.mode == "warn")
    state.news = [news for news in state.news if news.agent != event.agent or news.text not in said]

    contract = state.work.contracts.get(event.agent)
    if contract and _gave_way_on(contract, decision):
        state.news += _news_of_unmet_contract(contract, subagent_kind=state.work.subagent_kinds[event.agent])

    if decision.mode == "deny":
        # A refused call never runs, and a subagent whose stop is refused goes back to work.
        state.calls.open.pop(event.call, None)
        state.delegations.pop(event.call, None)
        if event.agent and not event.call:
            state.busy_subagents.add(event.agent)


def on_dismissed(state: Session, event: events.Dismissed, record: Record) -> None:
    state.dismissals.add(event)


def _gave_way_on(contract: events.ContractSeen, decision: events.Decision) -> bool:
    """Whether a gate has reached its bound on refusals over this contract, and lets the subagent go."""
    return any(override.how == "bound" and contract.name in override.subjects for override in decision.overrides)


def _news_of_unmet_contract(contract: events.ContractSeen, subagent_kind: str) -> list[events.News]:
    """What the main agent and the user are to hear, since nothing can be said at the subagent's own stop."""
    subagent = f"{subagent_kind} ({contract.agent[:_AGENT_ID_SHOWN]})"
    if contract.has_verdict:
        text = f"The subagent {subagent} never met its contract, so its verdict counts as FAIL."
    else:
        text = f"The subagent {subagent} never met its contract."
    return [
        events.News(text=f"{text} Do not build on its answer.", to="agent"),
        events.News(text=text, to="user"),
    ]
