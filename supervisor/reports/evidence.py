"""What the log says about a period, read from the summaries."""

import datetime
import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from supervisor.clients.facet import Facet
from supervisor.events import HARNESS, HarnessSeen
from supervisor.harness.inventory import main_tree
from supervisor.policy.models import RequiredRead, has_word
from supervisor.reports.period import Period
from supervisor.store import queries
from supervisor.store.log import LogReader
from supervisor.store.queries import Count, SessionSummary
from supervisor.text.paths import inside, matches

TOPICS = {"skill": "skill", "command": "skill", "agent": "agent", "mcp": "mcp", "hook": "hook"}
ALWAYS = Period(datetime.date.min, datetime.date.max)


class Evidence:
    def __init__(self, log: LogReader, period: Period, home: str, client: str = "") -> None:
        self.log, self.period, self.home = log, period, home
        listed = queries.list_sessions(log, *period.times)
        self.sessions = {session.id: session for session in listed if client in ("", session.client)}
        self.left_out = {session.id for session in listed} - self.sessions.keys()
        folders = {session.project for session in self.sessions.values()}
        self.tree_of = {folder: main_tree(folder, home) for folder in folders if os.path.isdir(folder)}
        self._counts: dict[tuple[str, Period], list[Count]] = {}
        self._by_name: dict[str, dict[str, list[Count]]] = {}

    def counts(self, topic: str, period: Period | None = None) -> list[Count]:
        period = period or self.period
        if (topic, period) not in self._counts:
            found = queries.counts(self.log, topic, period.first, period.last)
            self._counts[topic, period] = [count for count in found if count.session not in self.left_out]
        return self._counts[topic, period]

    def total(self, topic: str, name: str | None = None) -> int:
        return sum(count.times for count in self.counts(topic) if name in (None, count.name))

    @cached_property
    def prompts(self) -> list[tuple[str, str]]:
        return [each for each in queries.prompts(self.log, *self.period.times) if each[0] not in self.left_out]

    @cached_property
    def working(self) -> list[SessionSummary]:
        """Not those that were opened and closed without a prompt."""
        active = {count.session for count in self.counts("turn")}
        return [session for session in self.sessions.values() if session.id in active]

    @cached_property
    def snapshots(self) -> list[tuple[float, HarnessSeen]]:
        return [(each.time, each.event) for each in self.log.records(HARNESS) if isinstance(each.event, HarnessSeen)]

    def reaches(self, facet: Facet, session: SessionSummary) -> bool:
        in_project = self.tree_of.get(session.project) == facet.project or inside(session.project, facet.project)
        return facet.client in ("", session.client) and (in_project or not facet.project)

    def uses(self, facet: Facet) -> list[Count]:
        """Of all time. To read a facet's file is to use it, too."""
        paths = {facet.path, os.path.realpath(facet.path)}
        found = [] if facet.is_entry else self.named("rule", paths)
        if facet.kind in TOPICS:
            by_name = self.named(TOPICS[facet.kind], {facet.name, *facet.aliases})
            return found + [count for count in by_name if self.may_mean(facet, count)]
        return found + self.named("read", paths)

    def may_mean(self, facet: Facet, count: Count) -> bool:
        return count.session not in self.sessions or self.reaches(facet, self.sessions[count.session])

    def named(self, topic: str, names: Iterable[str]) -> list[Count]:
        if topic == "read":  # Too many to load them all.
            return queries.counts(self.log, topic, ALWAYS.first, ALWAYS.last, list(names))
        if topic not in self._by_name:
            self._by_name[topic] = defaultdict(list)
            for count in self.counts(topic, ALWAYS):
                self._by_name[topic][count.name].append(count)
        return [count for name in names for count in self._by_name[topic].get(name, ())]

    @cached_property
    def first_seen(self) -> dict[str, float]:
        return {facet.key: time for time, seen in reversed(self.snapshots) for facet in seen.facets}

    @cached_property
    def first_offered(self) -> dict[tuple[str, str], list[Count]]:
        """By topic and name, one listing for each project."""
        listings: dict[tuple[str, str, str], Count] = {}
        for count in sorted(self.counts("offered", ALWAYS), key=lambda count: count.day):
            project = self.sessions[count.session].project if count.session in self.sessions else ""
            listings.setdefault((count.name, count.detail, project), count)
        found = defaultdict(list)
        for count in listings.values():
            for name in count.detail.split("\n"):
                found[count.name, name].append(count)
        return found

    def offers(self, facet: Facet) -> list[Count]:
        names = [facet.name, *facet.aliases] if facet.kind == "mcp" else [facet.name]
        found = (count for name in names for count in self.first_offered.get((TOPICS.get(facet.kind, ""), name), ()))
        return [
            count
            for count in found
            if not facet.project or count.session in self.sessions
            if self.may_mean(facet, count)
        ]

    def exposed(self, facet: Facet, uses: list[Count]) -> list[SessionSummary]:
        """The period's sessions that could have used it."""
        days = [count.day for count in (*self.offers(facet), *uses)]
        listed = datetime.datetime.fromisoformat(min(days)).timestamp() if days else float("inf")
        since = min(facet.date, self.first_seen.get(facet.key, float("inf")), listed)
        return [session for session in self.working if session.last >= since and self.reaches(facet, session)]

    def meeting(self, trigger: RequiredRead, topics: tuple[str, ...] = ("read", "wrote")) -> set[str]:
        """The sessions in which its words, paths or commands occur."""
        found = set()
        if trigger.words:
            candidates = (each for each in self.prompts if any(w.lower() in each[1].lower() for w in trigger.words))
            found |= {session for session, text in candidates if any(has_word(text, word) for word in trigger.words)}
        commands = [command.split() for command in trigger.commands]
        for count in self.counts("ran") if commands else ():
            if any(program == count.name and set(rest[:1]) <= set(count.detail.split()) for program, *rest in commands):
                found.add(count.session)
        for (path, project), sessions in (item for topic in topics for item in self.touched(topic, trigger)):
            if matches(path, trigger.paths, project, self.home):
                found |= sessions
        return found

    def touched(self, topic: str, trigger: RequiredRead) -> Iterable[tuple[tuple[str, str], set[str]]]:
        return self.files[topic].items() if trigger.paths else ()

    @cached_property
    def files(self) -> dict[str, dict[tuple[str, str], set[str]]]:
        """For `read` and `wrote`: the sessions, by path and project."""
        found: dict[str, dict[tuple[str, str], set[str]]] = {"read": defaultdict(set), "wrote": defaultdict(set)}
        for topic, by_file in found.items():
            for count in (count for count in self.counts(topic) if count.session in self.sessions):
                by_file[count.name, self.sessions[count.session].project].add(count.session)
        return found
