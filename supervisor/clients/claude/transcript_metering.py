"""Handing each record of a Claude Code session that tells of a cost to the meter for it."""

from operator import attrgetter

from supervisor.clients.claude.transcript_costs import HookMeter, RecordPlace, RequestMeter
from supervisor.clients.claude.transcript_sizes import read_sizes
from supervisor.clients.fields import Fields
from supervisor.events.activity import Passage


class SessionMeter:
    """Gathers what one session cost: its requests, the runs of its hooks, and the sizes of its facets."""

    def __init__(self) -> None:
        self._requests = RequestMeter()
        self._hooks = HookMeter()
        self._sizes: list[Passage] = []

    def note_agent(self, agent: str, agent_type: str) -> None:
        self._requests.note_agent(agent, agent_type)

    def note_answer(self, message: Fields, place: RecordPlace) -> None:
        """Take in an assistant's message, which tells what the request for it sent."""
        self._requests.add(message, place)
        if message.text("stop_reason") == "end_turn":
            self._requests.end_turn(place.agent)

    def note_attachment(self, attachment: Fields, place: RecordPlace) -> None:
        if place.agent:
            self._requests.note_attachment(place.agent, attachment)
        elif sized := read_sizes(attachment):
            self._sizes.append(place.passage(sized))
        moment = attachment.text("hookEvent")
        if moment not in ("", "Stop") and (call := attachment.text("toolUseID")):  # A stop's are in its summary.
            self._hooks.add_run(attachment, firing=f"{moment} {call}", place=place)

    def note_hook_start(self, record: Fields, time: float, cwd: str) -> None:
        """Take in a `progress` record about a hook."""
        session = record.name("sessionId")
        if session and time and "uuid" in record.raw:
            place = RecordPlace(record.name("uuid"), time, session, cwd, agent=record.name("agentId"))
            self._hooks.add_start(record.child("data"), firing=record.text("toolUseID"), place=place)

    def note_stop_hooks(self, summary: Fields, place: RecordPlace) -> None:
        self._hooks.add_summary(summary, place)

    def end_turn(self, agent: str) -> None:
        self._requests.end_turn(agent)
        self._hooks.end_turn(agent)

    def finish(self) -> list[Passage]:
        """Return all of it in the order of time, once the records have ended."""
        return sorted([*self._sizes, *self._requests.finish(), *self._hooks.finish()], key=attrgetter("time"))
