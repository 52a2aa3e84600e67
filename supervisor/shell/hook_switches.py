"""The environment variables that turn git's hooks off."""

import re
from collections.abc import Sequence

from supervisor.shell.commands import ExpandedCommand

# An assignment that has husky, lefthook, pre-commit or their like skip hooks, or that sends git elsewhere for them:
# `HUSKY=0`, `SKIP=mypy`, `GIT_CONFIG_KEY_0=core.hooksPath`.
_SWITCH = re.compile(
    r"(?:HUSKY|LEFTHOOK|VITE_GIT_HOOKS|HK)=(?:0|false)"
    r"|(?:HUSKY_SKIP_HOOKS|SKIP_SIMPLE_GIT_HOOKS|OVERCOMMIT_DISABLE)=(?:1|true)"
    r"|(?:SKIP|PREK_SKIP|LEFTHOOK_EXCLUDE)=.+"
    r"|GIT_CONFIG_(?:KEY_\d+|PARAMETERS)=.*(?i:core\.hookspath).*"
)
_EXPORTERS = ("export", "declare", "typeset")


def hook_switch_of(commands: Sequence[ExpandedCommand], index: int) -> str:
    """The name of a variable that turns the hooks off for one of a line's commands, or ""."""
    assignments = {}
    for earlier in commands[:index]:
        if earlier.known is None:
            continue
        if earlier.program in _EXPORTERS:
            assignments.update(_assignments_in(earlier.typed))
        elif earlier.program == "unset":
            assignments.update(dict.fromkeys(earlier.args, ""))
    command = commands[index]
    words_in_front = command.typed[: len(command.typed) - len(command.call.argv)]
    assignments.update(_assignments_in(words_in_front))
    return next((name for name, assignment in assignments.items() if _SWITCH.fullmatch(assignment)), "")


def _assignments_in(words: list[str]) -> dict[str, str]:
    return {word.partition("=")[0]: word for word in words if "=" in word}
