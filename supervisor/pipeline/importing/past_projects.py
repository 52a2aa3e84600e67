"""What an import can tell of a project whose files may be long gone: only what its transcripts show.

That is the contents of the edited files, the names of some tests, and the checks that were seen to run. It is too
little to prove that a run cannot see a file. `benchmarks/checkouts.py` adds a project's own files.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from supervisor.events import CheckRan, Event, FileEdited, FileReach, FileRead, ReachSeen
from supervisor.evidence.debt import owed
from supervisor.evidence.questions import contents_to_parse
from supervisor.observe.fingerprints import remembered_text, syntax_of
from supervisor.observe.reach import MAX_OWN_TESTS
from supervisor.observe.world import TranscriptWorld, World
from supervisor.pipeline.importing.known_checks import KnownChecks
from supervisor.reach.names import is_named_after, is_test_file
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.paths import inside

_MAX_TESTS_KEPT = 5000


@dataclass(slots=True)
class _NamedTests:
    """The tests that are named after one file. Each stop asks for them, so each test is compared only once."""

    paths: list[str] = field(default_factory=list)
    compared: int = 0  # How many of the known tests.


class PastProjects:
    """Stands in for the surveys of a live session, across the sessions of one import."""

    def __init__(self) -> None:
        self._known_checks = KnownChecks()
        self._test_files: dict[str, None] = {}  # In the order in which they were seen.
        self._tests_named_after: dict[str, _NamedTests] = {}  # By the path of a changed file.
        # A world remembers the command lines that it has analysed, so it is kept from one record to the next.
        self._world_of = lru_cache(maxsize=4)(TranscriptWorld)

    def world_of(self, state: Session) -> World:
        return self._world_of(state.context.home, state.context.project)

    def learn_from(self, events: Sequence[Event], state: Session) -> Sequence[Event]:
        """Take note of what was just logged, and return what the session should know because of it."""
        for event in events:
            if isinstance(event, FileRead | FileEdited):
                self._note_files([event.path])
            elif isinstance(event, CheckRan) and event.verdict:
                self._note_files(event.check.targets)
        return self._known_checks.learn_from(events, state)

    def syntax_for(self, state: Session) -> Sequence[Event]:
        """The fingerprints on which a stop or a commit may turn. Parsing is slow, so no others are taken."""
        contents = contents_to_parse(state, owed(state).standings, only_those_checked=True)
        return [syntax_of(content, remembered_text(content.digest)) for content in contents]

    def reach_for(self, state: Session) -> Sequence[Event]:
        """The tests of the changed files, as far as their names tell."""
        files = [self._reach_by_name(change) for change in state.edits.changes.values()]
        news = tuple(file for file in files if file.has_tests and state.reach.get(file.path) != file)
        if not news:
            return []
        return [ReachSeen(files=news)]

    def _note_files(self, paths: Iterable[str]) -> None:
        if len(self._test_files) < _MAX_TESTS_KEPT:
            self._test_files.update((path, None) for path in paths if is_test_file(path))

    def _reach_by_name(self, change: Change) -> FileReach:
        named = self._tests_named_after.setdefault(change.path, _NamedTests())
        new_tests = islice(self._test_files, named.compared, None)
        named.paths += [test for test in new_tests if is_named_after(test, change.path)]
        named.compared = len(self._test_files)
        tests = [test for test in named.paths if inside(test, change.tree)]
        return FileReach(path=change.path, has_tests=bool(tests), own_tests=tuple(sorted(tests)[:MAX_OWN_TESTS]))
