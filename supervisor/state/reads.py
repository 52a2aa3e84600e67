"""What each agent has read."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from supervisor.events import ABSENT, FileEdited, FileRead, LineRange


@dataclass(slots=True)
class Knowledge:
    """The lines that an agent has seen of one content of a file."""

    digest: str
    ranges: list[LineRange] | None  # None for all of it.
    lines: int | None = None

    def is_of(self, digest: str) -> bool:
        """Where either content is unknown, the agent gets the benefit of the doubt."""
        return not self.digest or not digest or self.digest == digest

    def unread(self, lines: int | None) -> list[LineRange]:
        total = lines if lines is not None else self.lines
        if self.ranges is None or total is None:
            return []
        gaps, next_line = [], 1
        for first, last in [*self.ranges, (total + 1, total + 1)]:
            if next_line < min(first, total + 1):
                gaps.append((next_line, min(first - 1, total)))
            next_line = max(next_line, last + 1)
        return gaps


def joined(ranges: Iterable[LineRange]) -> list[LineRange]:
    result: list[LineRange] = []
    for first, last in sorted(ranges):
        if result and first <= result[-1][1] + 1:
            result[-1] = (result[-1][0], max(result[-1][1], last))
        else:
            result.append((first, last))
    return result


@dataclass(slots=True)
class Reads:
    by_agent: dict[str, dict[str, Knowledge]] = field(default_factory=dict)
    lasting: dict[str, Knowledge] = field(default_factory=dict)  # What the client gives every agent.
    partial: bool = False  # The main agent may have read things that we did not see.

    def of(self, agent: str, path: str) -> Knowledge | None:
        return self.by_agent.get(agent, {}).get(path) or self.lasting.get(path)

    def read(self, event: FileRead) -> bool:
        """Whether it told the agent anything new."""
        earlier = self.of(event.agent, event.path)
        ranges = None if event.ranges is None else joined(event.ranges)
        if earlier and earlier.is_of(event.digest):
            ranges = None if ranges is None or earlier.ranges is None else joined(earlier.ranges + ranges)
        knowledge = Knowledge(event.digest, ranges, event.lines)
        if event.via == "startup":
            self.lasting[event.path] = knowledge
        self.by_agent.setdefault(event.agent, {})[event.path] = knowledge
        return knowledge != earlier

    def wrote(self, event: FileEdited) -> None:
        earlier = self.of(event.agent, event.path)
        if earlier and earlier.digest == event.after and event.after:
            return  # It has read the result already, while the scan was under way.
        knew = earlier if earlier and earlier.is_of(event.before) else None
        knows_all = event.whole or event.before == ABSENT or (knew is not None and not knew.unread(None))
        ranges = None if knows_all else knew.ranges if knew else []
        self.by_agent.setdefault(event.agent, {})[event.path] = Knowledge(
            event.after, ranges, knew.lines if knew else 1
        )

    def forget(self, agent: str) -> None:
        self.by_agent.pop(agent, None)
        self.partial &= bool(agent)
