"""For the gates that ask for a read: what an agent has yet to read of a file, and the bound on their refusals."""

from collections.abc import Iterator

from supervisor.events import UNKNOWN, FileSeen, LineRange, Override
from supervisor.gates.base import Finding, Grounds, Overlap, Violation, tell_user
from supervisor.gates.shared.let_off import is_allowed, is_dismissed
from supervisor.state.session import Session
from supervisor.text.wording import listed

_MAX_REFUSALS = 3
_MAX_FILES_NAMED = 20


def ask_for_reads(state: Session, to_read: dict[str, str], *, gate: str, agent: str, when: str) -> Iterator[Finding]:
    """Object until an agent has read some files, or has been refused too often with no progress.

    `to_read` has what to read of each path, and `when` ends the sentence: "Read {the rest of a.py} {before you go on}."
    """
    if not to_read:
        return
    given_up = state.refusals.subjects_given_up(gate, agent)
    paths = tuple(path for path in to_read if path not in given_up and not _is_spared(state, gate, path))
    if not paths:
        return
    files = listed((to_read[path] for path in paths), _MAX_FILES_NAMED)
    overlap = Overlap(facts=tuple(f"Read {files} {word}" for word in ("first,", "before ")))
    if state.refusals.count(gate, agent) >= _MAX_REFUSALS:
        yield Override(gate=gate, how="bound", subjects=paths)
        yield tell_user(f"The agent was refused {_MAX_REFUSALS} times, and now goes on without reading {files}.")
    elif _may_have_missed_reads(state, agent):
        reason = f"Read {files} {when}, unless you did while we were not listening."
        yield Violation(reason, subjects=paths, at_most="warn", overlap=overlap, grounds=Grounds(paths=paths))
    else:
        yield Violation(f"Read {files} {when}.", subjects=paths, overlap=overlap, grounds=Grounds(paths=paths))


def _is_spared(state: Session, gate: str, path: str) -> bool:
    """Whether the user has said that this file need not be read. The others are still asked for."""
    return is_dismissed(state, gate, path) or is_allowed(state, gate, Grounds(paths=(path,)))


def _may_have_missed_reads(state: Session, agent: str) -> bool:
    """Whether an agent may have read what we did not see. A subagent has no past, so only a gap can hide its reads."""
    return state.reads.partial and (not agent or bool(state.last_gap_at))


def describe_unread(state: Session, agent: str, file: FileSeen) -> str:
    """Say what an agent has yet to read of a file, such as "the rest of a.py (lines 41-90)". Empty if nothing."""
    if file.lines == 0 or _has_read_a_copy(state, agent, file):
        return ""
    name = state.short(file.path)
    knowledge = state.reads.of(agent, file.path)
    if knowledge is None:
        return name
    if not knowledge.is_of(file.digest):
        return f"{name} again (it has changed)"
    unread = knowledge.unread(file.lines)
    if not unread:
        return ""
    return f"the rest of {name} (lines {listed(_describe_range(lines) for lines in unread)})"


def _describe_range(lines: LineRange) -> str:
    first, last = lines
    if first == last:
        return str(first)
    return f"{first}-{last}"


def _has_read_a_copy(state: Session, agent: str, file: FileSeen) -> bool:
    """Whether an agent has read all of the same file in another tree, as one that moves to a worktree has."""
    if file.digest == UNKNOWN:
        return False
    knowledge = state.reads.of(agent, file.path)
    if knowledge and knowledge.digest == file.digest:
        return False
    path_ending = "/" + state.short(file.path)
    for path, copy in state.reads.by_agent.get(agent, {}).items():
        if copy.digest == file.digest and path.endswith(path_ending) and not copy.unread(file.lines):
            return True
    return False
