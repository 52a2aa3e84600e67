"""Running git so that it changes nothing, and starts no program that a repository configures."""

import errno
import os
import re
import subprocess
from collections.abc import Sequence

TIMEOUT = 30  # Seconds.
NO_LOCKS_OR_FETCHES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",  # For a git that is too old to know the above.
}
# These end with status 1, and say nothing, where they find nothing. For any other, that is a failure.
_SEARCHING_VERBS = ("config", "grep", "check-ignore", "rev-parse")
_DENIED_FOLDER = re.compile(r"could not open directory '([^\n]*?)/?': (?:Permission denied|Operation not permitted)")


class GitError(Exception):
    """Git could not be run, took too long, or failed."""

    def __init__(self, verb: str, tree: str, message: str) -> None:
        super().__init__(f"git {verb} in {tree}: {message}")
        self.message = message


class GitTimeout(GitError):
    """Git took too long."""


def run_git(
    tree: str,
    *args: str,
    feed: bytes = b"",
    emptied_settings: Sequence[str] = (),
    must_see_all: bool = False,
    index_file: str = "",
) -> list[str]:
    """Run git, and return its entries where `-z` is among `args`, or else its whole output as the only one."""
    printed = output_of_git(
        tree, *args, feed=feed, emptied_settings=emptied_settings, must_see_all=must_see_all, index_file=index_file
    )
    # A name that is not UTF-8 can't be logged, and then matches no file.
    output = printed.decode(errors="replace")
    if "-z" in args:
        return output.split("\0")[:-1]
    return [output.strip()]


def output_of_git(
    tree: str,
    *args: str,
    feed: bytes = b"",
    emptied_settings: Sequence[str] = (),
    must_see_all: bool = False,
    index_file: str = "",
) -> bytes:
    """With `must_see_all`, a folder that git may not read raises PermissionError. Git itself only warns of it.

    `index_file` stands in for the tree's own index, as it does for the hooks of a commit.
    """
    environment = _harmless_environment(["core.fsmonitor", *emptied_settings])
    if index_file:
        environment["GIT_INDEX_FILE"] = index_file
    try:
        done = subprocess.run(
            ["git", "-C", tree, *args],
            input=feed,
            env=environment,
            capture_output=True,
            timeout=TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        raise GitTimeout(args[0], tree, f"no answer in {TIMEOUT} seconds") from None
    except OSError as error:
        raise GitError(args[0], tree, f"it cannot be run: {error.strerror}") from None
    found_nothing = done.returncode == 1 and args[0] in _SEARCHING_VERBS and not done.stderr
    if done.returncode and not found_nothing:
        message = done.stderr.decode(errors="replace").strip() or f"it ended with status {done.returncode}"
        raise GitError(args[0], tree, message)
    if must_see_all and (denied := _DENIED_FOLDER.search(done.stderr.decode(errors="replace"))):
        raise PermissionError(errno.EACCES, denied[0], f"{tree}/{denied[1]}")
    return done.stdout


def _harmless_environment(emptied_settings: Sequence[str]) -> dict[str, str]:
    """An environment in which git takes no lock, fetches nothing, and finds these settings empty."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment["LANGUAGE"] = "en"  # We read some of its messages.
    environment.update(NO_LOCKS_OR_FETCHES)
    environment["GIT_CONFIG_COUNT"] = str(len(emptied_settings))
    for index, name in enumerate(emptied_settings):
        environment[f"GIT_CONFIG_KEY_{index}"] = name
        environment[f"GIT_CONFIG_VALUE_{index}"] = ""
    return environment
