"""Which of the files that an untrusted policy names are tracked by git, since only those may be required reading.

The answer holds until git's index changes. The daemon must not wait for git, so there it is asked in a thread, and the
last answer stands in meanwhile.
"""

import asyncio
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple

from supervisor.observe import git
from supervisor.observe.files import Signature, signature_of
from supervisor.observe.git_process import GitError
from supervisor.text.paths import absolute, inside

MAX_PROJECTS = 256
MAX_WAIT = 1.0  # Seconds from the question. Hooks that come later do not wait for it at all.
RETRY_AFTER = 30.0  # Seconds, where git has failed.


class Tracked(NamedTuple):
    """What is known of a policy's files."""

    names: frozenset[str] = frozenset()
    unknown_because: str = ""  # If it is set, `names` is an earlier answer, or empty.


@dataclass
class _Question:
    """One question to git, with what stands in for its answer until that comes."""

    names: Sequence[str]
    index: Signature | None
    asked_at: float
    earlier: frozenset[str]
    answer: Future[Tracked]
    is_heard: bool = False  # The answer was given out. It may come just after a hook had to do without it.
    is_late: bool = False  # A hook has waited for it in vain. One with more time may still wait.

    def so_far(self) -> Tracked:
        if self.answer.done():
            self.is_heard = True
            return self.answer.result()
        if self.is_late or self.seconds_left() <= 0:
            return Tracked(self.earlier, unknown_because="git is slow to answer")
        return Tracked(self.earlier)

    def seconds_left(self) -> float:
        """For how much longer the answer is worth a wait."""
        return self.asked_at + MAX_WAIT - time.monotonic()

    def is_due_again(self, names: Sequence[str], index: Signature | None) -> bool:
        if not self.answer.done():
            return False  # One at a time, however slow git is.
        has_failed = bool(self.answer.result().unknown_because) and time.monotonic() > self.asked_at + RETRY_AFTER
        return has_failed or (names, index) != (self.names, self.index)


class TrackedFiles:
    """Remembers git's answer for each project. Unless it is `in_background`, asking waits for that answer."""

    def __init__(self, *, in_background: bool) -> None:
        self._in_background = in_background
        self._questions: dict[str, _Question] = {}

    def among(self, project: str, names: Sequence[str]) -> Tracked:
        """Those of the names that git tracks and that, with links followed, lie inside the project."""
        if not git.is_repository(project):
            return Tracked()
        index = signature_of(f"{git.git_folder(project)}/index")
        question = self._questions.get(project)
        if question is None or question.is_due_again(names, index):
            earlier: frozenset[str] = frozenset()
            if question:
                earlier = question.so_far().names
            question = _Question(names, index, time.monotonic(), earlier, Future())
            self._ask(project, question)
        return question.so_far()

    def is_on_its_way(self, project: str) -> bool:
        """Whether there is an answer that nobody has heard yet, and that is worth a wait."""
        question = self._questions.get(project)
        return question is not None and not question.is_heard and question.seconds_left() > 0

    async def wait_for(self, project: str, *, at_most: float) -> None:
        """Wait a moment for an answer, just after `is_on_its_way` has told of it."""
        question = self._questions[project]
        await asyncio.wait([asyncio.wrap_future(question.answer)], timeout=min(question.seconds_left(), at_most))
        question.is_late = not question.answer.done()

    def _ask(self, project: str, question: _Question) -> None:
        if len(self._questions) >= MAX_PROJECTS:
            self._questions.clear()
        self._questions[project] = question
        if self._in_background:
            threading.Thread(target=_answer, args=(project, question), daemon=True).start()
        else:
            _answer(project, question)


def _answer(project: str, question: _Question) -> None:
    names = [name for name in question.names if not name.startswith("~")]
    targets = {name: os.path.realpath(absolute(name, project)) for name in names}
    try:
        tracked = git.tracked_among(project, [path for path in targets.values() if inside(path, project)])
    except GitError:
        question.answer.set_result(Tracked(question.earlier, unknown_because="git failed"))
    else:
        question.answer.set_result(Tracked(frozenset(name for name, path in targets.items() if path in tracked)))
