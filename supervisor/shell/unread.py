"""What a guard should hear of a command line that we could not read to its end."""

import re
from collections.abc import Iterable

from supervisor.events import UNRESOLVED, Step

# `rm -rf`, `git reset --hard`, `git clean -fd`, `git push --force`.
_DESTRUCTIVE_WORDS = re.compile(
    r"\brm -\w{0,3}[rR]\w{0,3}|\bgit (?:reset --hard|clean -\w{1,5}|push (?:-f|--force)(?![\w-]))"
)


def unread_commands(line: str, steps: Iterable[Step], guarded: Iterable[str | None]) -> tuple[str, ...]:
    """The first destructive command and each `guarded` one whose words are in the text, which proves nothing."""
    if all(step.argv != (UNRESOLVED,) for step in steps):
        return ()
    found = [command for command in guarded if command and command in line]
    if destructive := _DESTRUCTIVE_WORDS.search(line):
        found.append(destructive[0])
    return tuple(found)


def is_destructive(command: str) -> bool:
    return _DESTRUCTIVE_WORDS.fullmatch(command) is not None
