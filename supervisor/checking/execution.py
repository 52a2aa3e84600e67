"""Executing one command in the caller's process, and keeping its output. It imports nothing slow."""

import contextlib
import hashlib
import os
import time
from collections.abc import Callable, Iterable, Mapping

from supervisor.checking.environment_secrets import without_secrets_of
from supervisor.checking.messages import Executed, Execution
from supervisor.checking.output_files import OutputFile, output_folder
from supervisor.checking.processes import Launch, run_process
from supervisor.checking.tree_lock import UNDER_WAY
from supervisor.files.text import decode_as_printed
from supervisor.text.options import names

# What `git rev-parse --local-env-vars` lists, and what `git commit` adds of its author and its editor.
_OF_THE_HOOKS_REPOSITORY = names(
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_CONFIG GIT_CONFIG_PARAMETERS GIT_OBJECT_DIRECTORY GIT_DIR GIT_WORK_TREE "
    "GIT_IMPLICIT_WORK_TREE GIT_GRAFT_FILE GIT_INDEX_FILE GIT_NO_REPLACE_OBJECTS GIT_REPLACE_REF_BASE GIT_PREFIX "
    "GIT_INTERNAL_SUPER_PREFIX GIT_SHALLOW_FILE GIT_COMMON_DIR GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE"
)
_READ_BYTES = 256 << 10  # From each end of an output, for its verdict and its messages.
_MAX_HASHED = 4 << 20


class Progress:
    """Hears how an execution goes. This base class does nothing about it."""

    def prints(self, chunk: bytes) -> None:
        """The command has printed something."""

    def ticks(self) -> None:
        """A moment has passed."""


def environment_for_checks(variables: Mapping[str, str]) -> dict[str, str]:
    """The caller's environment, less what git sets for a hook.

    With those variables, a test that runs git in a scratch repository would write to the user's own.
    """
    if "GIT_INDEX_FILE" not in variables and "GIT_DIR" not in variables:
        return dict(variables)
    return {name: value for name, value in variables.items() if name not in _OF_THE_HOOKS_REPOSITORY}


def execute(execution: Execution, progress: Progress, is_cancelled: Callable[[], bool] = lambda: False) -> Executed:
    """Run a command in just the given environment. Raises UserError or OSError where it cannot be started."""
    glances = _Glances(execution.watched)
    environment = {**execution.environment, UNDER_WAY: execution.tree}
    if _has_python_of_this_second(execution.watched):
        environment["PYTHONDONTWRITEBYTECODE"] = "1"
    launch = Launch(execution.command, execution.folder, environment)

    def may_go_on() -> bool:
        glances.take()
        progress.ticks()
        return not is_cancelled()

    with OutputFile(output_folder(execution.tree, execution.environment)) as file:

        def on_output(chunk: bytes) -> None:
            file.add(chunk)
            progress.prints(chunk)

        end = run_process(launch, seconds=execution.seconds, on_output=on_output, may_go_on=may_go_on)
        output = file.content()
    if len(output) > 2 * _READ_BYTES:
        output = output[:_READ_BYTES] + b"\n" + output[-_READ_BYTES:]
    text = without_secrets_of(execution.environment, decode_as_printed(output))
    return Executed(*end, text, output_file=str(file.path), differed=sorted(glances.differed))


def _has_python_of_this_second(paths: Iterable[str]) -> bool:
    """Python knows a source by its size and its time in whole seconds, so its cache could hide one more edit of it."""
    this_second = int(time.time())
    for path in paths:
        with contextlib.suppress(OSError):
            if path.endswith(".py") and os.stat(path).st_mtime >= this_second:
                return True
    return False


class _Glances:
    """Notices a file that changes and is put back before a command ends, as by `git stash` and its pop.

    It goes by content and not by times, since a check that generates code writes the same again at each run.
    """

    def __init__(self, paths: Iterable[str]) -> None:
        self._stamps = {path: _stamp_of(path) for path in paths}
        self._hashes = {path: _hash_of(path) for path in self._stamps}
        self.differed: set[str] = set()

    def take(self) -> None:
        for path, earlier in self._stamps.items():
            stamp = _stamp_of(path)
            is_being_written = stamp is not None and stamp[0] == 0
            if stamp != earlier and not is_being_written:
                self._stamps[path] = stamp
                if _hash_of(path) != self._hashes[path] and _stamp_of(path) == stamp:
                    self.differed.add(path)


def _stamp_of(path: str) -> tuple[int, int] | None:
    """A file's size and change time."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_ctime_ns


def _hash_of(path: str) -> bytes | None:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            return hashlib.sha256(file.read(_MAX_HASHED) or b"").digest()
    except OSError:
        return None
