"""Finding Claude Code's transcripts on the disk, and reading the records in them.

A session is a file `SESSION.jsonl`, with one JSON record a line. Each subagent has a file `agent-ID.jsonl`, which lies
beside it or under `SESSION/subagents/`.
"""

import datetime
import hashlib
import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from supervisor.clients.claude.settings import CLIENT_NAME, user_folder
from supervisor.clients.fields import Fields, load_json
from supervisor.clients.history import ReadingStats, Transcript

_MAX_LINE_BYTES = 64 * 1024 * 1024
_BUFFER_BYTES = 256 * 1024

# The pair (time, record). A record with no time of its own gets that of the one before it. Every line makes such a
# pair, so a named tuple would make an import measurably slower.
TimedRecord = tuple[float, Fields]


class _SessionFile(NamedTuple):
    """A file, and what its first records say. The order of the fields is the order in which files are sorted."""

    began: float
    modified: float  # A fork begins with a copy of its original, so only this tells which came first.
    session: str
    project: str
    path: Path


def find_transcripts(paths: Sequence[Path]) -> list[Transcript]:
    """Find the sessions at these paths, or with none the user's own. An original comes before a fork that copies it."""
    files = sorted(_describe(path) for path in _find_files(paths))
    main_files = [file for file in files if not is_subagent_file(file.path)]
    transcripts = {file.path: Transcript(CLIENT_NAME, file.project, [file.path]) for file in main_files}

    # A session's own file is the one that is named for it, or else the oldest that begins with its id.
    path_by_session = {file.session: file.path for file in reversed(main_files)}
    path_by_session.update({file.path.stem: file.path for file in main_files})

    for file in files:
        if not is_subagent_file(file.path):
            continue
        if file.session not in path_by_session:  # Its session's file is lost, so it opens the transcript itself.
            path_by_session[file.session] = file.path
            transcripts[file.path] = Transcript(CLIENT_NAME, file.project, files=[])
        transcripts[path_by_session[file.session]].files.append(file.path)
    return list(transcripts.values())


def transcripts_of(sessions: Collection[str]) -> list[Transcript]:
    """Find the user's own transcripts of these sessions, by the names of their files."""
    named = [path for path in user_folder().glob("projects/*/*.jsonl") if path.stem in sessions]
    paths = [path for path in named if path.is_file() and os.access(path, os.R_OK)]
    if not paths:
        return []
    return find_transcripts(paths)


def id_of_text(text: str) -> str:
    """Make an id for a record that has none, from its text. It is a part of stored ids."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def is_subagent_file(path: Path) -> bool:
    return path.name.startswith("agent-")


def read_records(path: Path, stats: ReadingStats) -> Iterator[TimedRecord]:
    """Yield a file's records. A line that is no valid record is counted in `stats`, and passed over."""
    time = 0.0
    with path.open("rb", buffering=_BUFFER_BYTES) as file:
        while line := file.readline(_MAX_LINE_BYTES):
            try:
                record = Fields(load_json(line))
                if timestamp := record.text("timestamp"):
                    time = max(datetime.datetime.fromisoformat(timestamp).timestamp(), 0)
            except (ValueError, OverflowError, OSError):
                record = Fields(None)
            if record.raw:
                yield time, record
            elif line.strip():
                stats.skipped_lines += 1


def _find_files(paths: Sequence[Path]) -> list[Path]:
    """Return the files at or under these paths, each once. A session's file brings those of its subagents."""
    if not paths:
        projects = user_folder() / "projects"
        if projects.is_dir():
            paths = [projects]
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            files.extend(_files_under(path))
        else:
            files.append(path)
            files.extend(path.with_suffix("").glob("subagents/**/agent-*.jsonl"))
    return list(dict.fromkeys(files))


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, _, names in os.walk(folder):
        for name in names:
            if name.endswith(".jsonl") and Path(parent, name).is_file():
                yield Path(parent, name)


def _describe(path: Path) -> _SessionFile:
    began, record = _first_record_with_session(path)
    return _SessionFile(
        began=began,
        modified=path.stat().st_mtime,
        session=record.name("sessionId"),
        project=record.path("cwd"),
        path=path,
    )


def _first_record_with_session(path: Path) -> TimedRecord:
    for time, record in read_records(path, ReadingStats()):
        if record.name("sessionId") and record.path("cwd"):
            return time, record
    return 0, Fields(None)
