"""Finding the shell text behind a task on disk: a script in package.json, a make or just recipe, a mise task."""

from collections.abc import Mapping
from functools import lru_cache

from supervisor.observe.files import facts_of, text_of
from supervisor.runners.registry import LAUNCHERS
from supervisor.runners.vocabulary import TaskFile
from supervisor.shell.surroundings import Script
from supervisor.text.paths import inside, upwards

_MAX_TASK_FILE_BYTES = 256 * 1024


def find_script(start: str, tree: str, launcher: str, task: str) -> Script | None:
    """The script that a launcher runs for a task from the folder `start`. Only the nearest task file counts."""
    task_file = LAUNCHERS[launcher].task_file
    if task_file is None:
        return None
    for folder in upwards(start):
        tasks = tasks_in(folder, task_file)
        if tasks is not None:
            if not tasks.get(task):
                return None
            return Script(body=tasks[task], folder=folder)
        if not task_file.searched_upwards or folder == tree or not inside(folder, tree):
            break
    return None


def tasks_in(folder: str, task_file: TaskFile) -> Mapping[str, str] | None:
    """The shell text of each task that a folder defines, or None where the folder has no such file."""
    for name in task_file.names:
        path = f"{folder}/{name}"
        facts = facts_of(path)
        if facts.changed:  # Only a file that exists has a change time.
            return _parse(path, facts.digest, task_file)
    return None


@lru_cache(maxsize=64)
def _parse(path: str, digest: str, task_file: TaskFile) -> Mapping[str, str]:
    """The tasks in a file, or none where it is broken. `digest` is there to miss the cache once the file changes."""
    try:
        return task_file.parse(text_of(path, _MAX_TASK_FILE_BYTES) or "")
    except (ValueError, AttributeError, TypeError, RecursionError):
        return {}
