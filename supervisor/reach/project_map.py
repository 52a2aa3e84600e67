"""The answers of this package for one work tree."""

from collections.abc import Sequence, Set

from supervisor.events import Check
from supervisor.reach.files import ProjectFiles, Sight
from supervisor.reach.names import is_named_after, is_test_file
from supervisor.runners.languages import is_for_language_of


class ProjectMap:
    """Which tests and checks can see which files. It is long-lived, and its caller holds a lock."""

    def __init__(self) -> None:
        self._tests: list[str] = []

    def refresh(self, files: ProjectFiles) -> None:
        self._tests = sorted(filter(is_test_file, files.versions()))

    def sight(self, check: Check, path: str) -> Sight:
        if not is_for_language_of(check, path):
            return "no"
        return "maybe"

    def leads_to(self, sources: Sequence[str], path: str) -> Sight:
        if path in sources:
            return "yes"
        return "maybe"

    def tests_that_see(self, path: str) -> list[str]:
        return [test for test in self._tests if test == path or is_named_after(test, path)]

    def own_tests(self, path: str, changed_names: Set[str] = frozenset()) -> list[str]:
        return self.tests_that_see(path)
