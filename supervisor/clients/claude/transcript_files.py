"""Finding Claude Code's transcripts, and reading their records."""

import datetime
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from supervisor.clients.base import Fields, load_json
from supervisor.clients.claude.settings import folder
from supervisor.clients.history import ReadingStats, Transcript

MAX_LINE = 64 << 20


class Opening(NamedTuple):
    time: float
    changed: float
    session: str
    project: str
    path: Path


def sessions_in(paths: Sequence[Path]) -> list[Transcript]:
    """An original comes before the fork that copies it."""
    places = paths or [place for place in [folder() / "projects"] if place.is_dir()]
    files = dict.fromkeys(file for place in places for file in files_at(place))
    openings = sorted(map(opening_of, files))
    groups = {opening.path: [opening.path] for opening in openings if not is_subagents(opening.path)}
    owners = {opening.session: opening.path for opening in reversed(openings) if opening.path in groups}
    owners |= {path.stem: path for path in groups}
    for opening in (opening for opening in openings if is_subagents(opening.path)):
        groups.setdefault(owners.setdefault(opening.session, opening.path), []).append(opening.path)
    projects = {opening.path: opening.project for opening in openings}
    return [Transcript("claude", projects[first], files) for first, files in groups.items()]


def files_at(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place, *place.with_suffix("").glob("subagents/**/agent-*.jsonl")]
    found = (Path(root, name) for root, _, names in os.walk(place) for name in names if name.endswith(".jsonl"))
    return [file for file in found if file.is_file()]


def is_subagents(path: Path) -> bool:
    return path.name.startswith("agent-")


def opening_of(path: Path) -> Opening:
    first = next(
        (each for each in records_of(path, ReadingStats()) if each[1].name("sessionId") and each[1].path("cwd")), None
    )
    time, record = first or (0, Fields(None))
    return Opening(time, path.stat().st_mtime, record.name("sessionId"), record.path("cwd"), path)


def records_of(path: Path, stats: ReadingStats) -> Iterator[tuple[float, Fields]]:
    """Each with its time, or else that of the one before."""
    time = 0.0
    with path.open("rb", buffering=1 << 18) as file:
        while line := file.readline(MAX_LINE):
            try:
                record = Fields(load_json(line))
                if stamp := record.text("timestamp"):
                    time = max(datetime.datetime.fromisoformat(stamp).timestamp(), 0)
            except (ValueError, OverflowError, OSError):
                record = Fields(None)
            if record.raw:
                yield time, record
            else:
                stats.skipped_lines += bool(line.strip())
