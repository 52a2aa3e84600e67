"""What each agent has read."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from supervisor.events import ABSENT, UNKNOWN, FileEdited, FileRead, LineRange


@dataclass(slots=True)
class Knowledge:
    """The lines that an agent has seen of one content of a file."""

    digest: str
    ranges: list[LineRange] | None  # Sorted, and apart from each other. None for all of it.
    lines: int | None = None  # How many the file has.

    def is_of(self, digest: str) -> bool:
        """Whether this is knowledge of the given content. If either is unknown, the agent gets the benefit of doubt."""
        return self.digest == UNKNOWN or digest in (UNKNOWN, self.digest)

    def unread(self, lines: int | None = None) -> list[LineRange]:
        """The ranges that the agent has not seen, of a file that has so many lines, or as many as when it was read."""
        if lines is None:
            lines = self.lines
        if self.ranges is None or lines is None:
            return []
        gaps = []
        next_line = 1
        for first, last in self.ranges:
            gap_end = min(first - 1, lines)
            if next_line <= gap_end:
                gaps.append((next_line, gap_end))
            next_line = max(next_line, last + 1)
        if next_line <= lines:
            gaps.append((next_line, lines))
        return gaps


@dataclass(slots=True)
class Reads:
    """Each agent's knowledge of files. An agent knows what it has read and what it wrote, until it is compacted."""

    by_agent: dict[str, dict[str, Knowledge]] = field(default_factory=dict)  # By agent, then by path.
    lasting: dict[str, Knowledge] = field(default_factory=dict)  # What the client gives every agent, by path.
    partial: bool = False  # The main agent may have read things that we did not see.

    def of(self, agent: str, path: str) -> Knowledge | None:
        return self.by_agent.get(agent, {}).get(path) or self.lasting.get(path)

    def add_read(self, event: FileRead) -> bool:
        """Record a read, and return whether it told the agent anything new."""
        earlier = self.of(event.agent, event.path)
        knowledge = Knowledge(event.digest, _ranges_after_read(event, earlier), event.lines)
        if event.via == "startup":
            self.lasting[event.path] = knowledge
        self.by_agent.setdefault(event.agent, {})[event.path] = knowledge
        return knowledge != earlier

    def add_edit(self, event: FileEdited) -> None:
        """Carry an agent's knowledge of a file over to the content that its own edit made."""
        earlier = self.of(event.agent, event.path)
        if earlier and event.after != UNKNOWN and earlier.digest == event.after:
            return  # It has read the result already, while the scan was under way.
        self.by_agent.setdefault(event.agent, {})[event.path] = _knowledge_after_edit(event, earlier)

    def forget(self, agent: str) -> None:
        """Empty an agent's knowledge, as its context is gone. So are any reads that we missed."""
        self.by_agent.pop(agent, None)
        if not agent:
            self.partial = False


def _ranges_after_read(event: FileRead, earlier: Knowledge | None) -> list[LineRange] | None:
    if event.ranges is None:
        return None
    if earlier is None or not earlier.is_of(event.digest):
        return _merge_ranges(event.ranges)
    if earlier.ranges is None:
        return None
    return _merge_ranges([*earlier.ranges, *event.ranges])


def _knowledge_after_edit(event: FileEdited, earlier: Knowledge | None) -> Knowledge:
    if earlier is None or not earlier.is_of(event.before):
        # The file's length is not known. Any length will do to leave some of it unread.
        earlier = Knowledge(event.before, ranges=[], lines=1)
    if event.whole or event.before == ABSENT or not earlier.unread():
        return Knowledge(event.after, ranges=None, lines=earlier.lines)
    return Knowledge(event.after, earlier.ranges, earlier.lines)


def _merge_ranges(ranges: Iterable[LineRange]) -> list[LineRange]:
    """Sort ranges, and join those that overlap or touch."""
    merged: list[LineRange] = []
    for first, last in sorted(ranges):
        if merged:
            previous_first, previous_last = merged[-1]
            if first <= previous_last + 1:
                merged[-1] = (previous_first, max(previous_last, last))
                continue
        merged.append((first, last))
    return merged
