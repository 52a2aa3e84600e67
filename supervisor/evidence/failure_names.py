"""What the names in a failed run's output stand for: tests, or files in which a tool found fault."""

from supervisor.events import CheckRan
from supervisor.reach.names import is_test_file
from supervisor.runners.failures import file_of_failure, without_file
from supervisor.runners.outputs import MAX_FAILING_NAMES
from supervisor.runners.traits import names_only_unbuilt_packages


def group_of(test: str) -> str:
    """The file or the module that holds a test, as in `cart::tests::sums`. Empty if its name does not tell."""
    return file_of_failure(test) or test.rpartition("::")[0]


def is_same_test(first: str, second: str) -> bool:
    """A filter may have cut the file off a name. Only then does the test's own name decide."""
    first_file = file_of_failure(first)
    second_file = file_of_failure(second)
    are_in_one_file = not (first_file and second_file) or is_spelling_of(*sorted((first_file, second_file), key=len))
    return are_in_one_file and without_file(first) == without_file(second)


def is_spelling_of(spelled: str, path: str) -> bool:
    """Whether a tool may mean this absolute path. We do not know the folder from which it gives its own."""
    return f"/{path}".endswith(f"/{spelled.rpartition('../')[2]}")


def files_named_by(run: CheckRan) -> list[str]:
    """The files of all of a run's failures. Empty unless each has one, and the list was not cut."""
    files = [file_of_failure(name) for name in run.failing]
    if not all(files) or len(files) >= MAX_FAILING_NAMES:
        return []
    return list(dict.fromkeys(files))


def tests_named_by(run: CheckRan) -> list[str]:
    """The tests that failed in a run. None did where they could not even be compiled."""
    if run.check.kind != "test" or names_only_unbuilt_packages(run.check.runner, run.failing):
        return []
    return [name for name in run.failing if name.removeprefix("./") != file_of_failure(name) or is_test_file(name)]
