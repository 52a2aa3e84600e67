"""Searching a text for one of a policy's regular expressions, within a time limit.

A search has three results: found, not found, and None where it ran out of time. The limit is on processor time, so a
busy machine does not make a harmless pattern fail.

`search` waits for its result, which suits an import or a thread. The event loop must not wait, so a hook has a
`DeferredSearches`: its observers ask that, the questions are answered elsewhere, and the observers look again.
"""

import contextlib
import marshal
import re
import subprocess
import sys
import time

from supervisor.observe import search_process

CPU_SECONDS = 0.5  # For one pattern on one text.
MAX_IDLE_PROCESSES = 2
MAX_STEPS_IN_PLACE = 200_000  # A pattern's length times its text's. That many take about a millisecond.

# The flags and a `.*` or `.*?` behind them, as in `(?i).*todo`. Not a possessive `.*+`, which gives nothing back.
_LEADING_WILDCARD = re.compile(r"(?P<flags>\(\?[aims]+\))?\.\*\??+(?!\+)")
# A pattern with no repetition and no group, such as `(?i)console\.log|debugger`. It cannot backtrack.
_PLAIN = re.compile(r"(?:\(\?[aims]+\))?(?>(?:\\.|[^\\*+?{(])*)")

_idle_processes: list[subprocess.Popen[bytes]] = []


def search(pattern: str, text: str, cpu_seconds: float = CPU_SECONDS) -> bool | None:
    """Whether a text has a match, with `^` and `$` at each line. None if that could not be found out in time."""
    pattern = _without_leading_wildcard(pattern)
    if _is_surely_quick(pattern, text):
        return re.search(pattern, text, re.MULTILINE) is not None
    try:
        return _search_in_a_process(pattern, text, cpu_seconds)
    except OSError:
        return None


class DeferredSearches:
    """The searches of one hook. One that may take long counts as out of time until it is answered."""

    def __init__(self) -> None:
        self.pending: list[tuple[str, str]] = []  # Each is a pattern and a text.
        self._results: dict[tuple[str, str], bool | None] = {}

    def search(self, pattern: str, text: str) -> bool | None:
        if _is_surely_quick(_without_leading_wildcard(pattern), text):
            return search(pattern, text)
        question = (pattern, text)
        if question not in self._results:
            self._results[question] = None
            self.pending.append(question)
        return self._results[question]

    def answer(self, questions: list[tuple[str, str]], cpu_seconds: float, until: float) -> None:
        """Answer these searches, one by one. None is begun after `until`, by `time.monotonic`."""
        for pattern, text in questions:
            if time.monotonic() < until:
                self._results[pattern, text] = search(pattern, text, cpu_seconds)


def _without_leading_wildcard(pattern: str) -> str:
    """A search finds `.*x` just where it finds `x`, but in the square of the time. People often write it so."""
    wildcard = _LEADING_WILDCARD.match(pattern)
    if wildcard is None:
        return pattern
    return (wildcard["flags"] or "") + pattern[wildcard.end() :]


def _is_surely_quick(pattern: str, text: str) -> bool:
    return len(pattern) * len(text) <= MAX_STEPS_IN_PLACE and _PLAIN.fullmatch(pattern) is not None


def _search_in_a_process(pattern: str, text: str, cpu_seconds: float) -> bool | None:
    process = _take_a_process()
    assert process.stdin and process.stdout
    answer = b""
    with contextlib.suppress(BrokenPipeError):
        marshal.dump((pattern, text, cpu_seconds), process.stdin)
        process.stdin.flush()
        answer = process.stdout.read(1)
    if answer and len(_idle_processes) < MAX_IDLE_PROCESSES:
        _idle_processes.append(process)
    else:
        process.kill()
        process.communicate()
    if not answer:
        return None
    return answer == search_process.FOUND


def _take_a_process() -> subprocess.Popen[bytes]:
    with contextlib.suppress(IndexError):  # No lock is needed, since `pop` is atomic.
        while True:
            process = _idle_processes.pop()
            if process.poll() is None:
                return process
    command = [sys.executable, "-IS", search_process.__file__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
