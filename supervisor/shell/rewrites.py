"""What a file holds after a plain command has written it, for a transcript, where no disk can be asked.

Only what is sure from the command's text is worked out: a here-document, an `echo`, and a `sed` of literal text.
"""

import re

from supervisor.events import UNRESOLVED
from supervisor.shell.budget import WorkBudget
from supervisor.shell.commands import ExpandedCommand
from supervisor.shell.dialects import BASH, Dialect
from supervisor.shell.flow import follow
from supervisor.shell.parser import parse
from supervisor.shell.surroundings import Surroundings

# Text that means itself to sed: no character with a special meaning, unless a backslash takes that away. A dot is let
# through, since it all but always stands for a dot.
_LITERAL = r"(?:(?!\1)[^\\*\[^$&\n]|\\[/.*\[\]^$&])*"
_SUBSTITUTION = re.compile(rf"s([/|#])({_LITERAL})\1({_LITERAL})\1(g?)")  # `s/cart/basket/g`
_IN_PLACE = re.compile(r"-i\S*")


def text_after(
    line: str, cwd: str, world: Surroundings, *, dialect: Dialect = BASH, step: int, before: str | None
) -> str | None:
    """The text that one step of a command line leaves in its target, or None where we cannot tell."""
    flow = follow(parse(line, dialect).tree, cwd, world, dialect, WorkBudget.for_line(line))
    if flow.is_cut_short:
        return None
    command = flow.commands[step]
    if any(UNRESOLVED in word for word in command.args):
        return None
    if command.program == "sed" and before is not None:
        return _substituted(command.args, before)

    printed = _printed_by(command)
    if printed is None or len(command.outputs) != 1:
        return None
    if not command.outputs[0].appends:
        return printed
    if before is None:
        return None
    return before + printed


def _printed_by(command: ExpandedCommand) -> str | None:
    stdin = command.streams.stdin
    if command.program == "cat" and not command.args and stdin and stdin.text and UNRESOLVED not in stdin.text:
        return stdin.text.removesuffix("\n") + "\n"
    # Shells differ in what their `echo` makes of options and backslashes.
    if command.program == "echo" and not any(word.startswith("-") or "\\" in word for word in command.args):
        return " ".join(command.args) + "\n"
    return None


def _substituted(args: list[str], text: str) -> str | None:
    script, *files = [word for word in args if word and not _IN_PLACE.fullmatch(word)] or [""]
    substitution = _SUBSTITUTION.fullmatch(script)
    if substitution is None or any(word.startswith("-") for word in files):
        return None
    old, new = (re.sub(r"\\(.)", r"\1", part) for part in substitution.group(2, 3))
    if not old or old not in text:
        return None
    if substitution[4]:
        return text.replace(old, new)
    return "\n".join(line.replace(old, new, 1) for line in text.split("\n"))
