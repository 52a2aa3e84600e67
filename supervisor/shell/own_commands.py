"""Which of our own commands, such as `supervisor pause`, a step runs, however it is spelled or wrapped."""

import re
from typing import NamedTuple

from supervisor.events import UNRESOLVED, CallStarted, Step
from supervisor.text.options import names

_PROGRAM = "supervisor"
# These run text that the analysis does not follow: their arguments, or for a shell, what is piped into it.
_LAUNCHERS = names("script tmux screen watch parallel expect su flock osascript python node ruby perl")
_SHELLS = names("sh bash zsh dash at batch")
# `supervisor dismiss` or `['supervisor', 'dismiss']`, but no file such as `supervisor/trust.py`. Not `stop`, as a
# process manager has the same name.
_MENTION = re.compile(rf"\b{_PROGRAM}[^\w/.-]{{1,6}}(dismiss|ui|pause|trust|forget)\b")


class OwnCommand(NamedTuple):
    name: str  # It holds `UNRESOLVED` where only the running shell knows it.
    args: tuple[str, ...] = ()


def own_command_of(step: Step, call: CallStarted) -> OwnCommand | None:
    """None for another program, and for a call that only asks for help."""
    program = step.argv[0]
    args = step.argv[1:]
    may_be_ours = UNRESOLVED in program and _PROGRAM in call.command  # As `$(which supervisor)` is.
    if program.rpartition("/")[2] == _PROGRAM or may_be_ours:
        name = next((arg for arg in args if not arg.startswith("-")), "")
        if not name or (may_be_ours and UNRESOLVED in name) or ("--help" in args and "--" not in args):
            return None
        return OwnCommand(name, args)
    text = ""
    if program in _LAUNCHERS:
        text = " ".join(args)
    elif program in _SHELLS and all(arg.startswith("-") or arg == "now" for arg in args):
        text = call.command
    if mention := _MENTION.search(text):
        return OwnCommand(mention[1])
    return None
