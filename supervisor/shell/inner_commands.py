"""Finding the commands that stand in another command's arguments: `bash -c`, `find -exec` and `$(...)`."""

from itertools import takewhile

from supervisor.events import UNRESOLVED
from supervisor.shell import syntax
from supervisor.shell.commands import ExpandedCommand
from supervisor.shell.effects import find_roots
from supervisor.shell.surroundings import USUAL_TEMP_FOLDER, Surroundings
from supervisor.text.options import names, split_options

_SHELLS = names("bash sh zsh dash ksh")
_FIND_ACTIONS = names("-exec -execdir -ok -okdir")


def shell_script_of(command: ExpandedCommand) -> str | None:
    """The text that a new shell runs, where the command line holds it: behind `-c`, or in a here-document."""
    if command.program not in _SHELLS:
        return None
    options = split_options(command.args, ("-o", "-O"), stop_at_operand=True)
    if options.has("-n"):  # It only checks the syntax.
        return None
    if options.has("-c"):
        return next(iter(options.operands), "")
    if options.operands or command.streams.stdin is None:
        return None
    return command.streams.stdin.text


def find_actions_of(command: ExpandedCommand) -> list[syntax.Node]:
    """The commands that a `find` runs, with some file below its first root in place of `{}`."""
    if command.program != "find":
        return []
    args = command.args
    some_file = f"{find_roots(args)[0]}/{UNRESOLVED}"
    actions: list[syntax.Node] = []
    unread = iter(args)
    for arg in unread:
        if arg in _FIND_ACTIONS:
            argv = takewhile(lambda word: word not in (";", "+"), unread)
            words: list[syntax.Word] = [[syntax.Text(word.replace("{}", some_file), quoted=True)] for word in argv]
            actions.append(syntax.Simple(words=words))
    return actions


def foreseen_output(commands: list[ExpandedCommand], world: Surroundings) -> str:
    """What the commands of a substitution print, in the few cases where that is known without running them."""
    if len(commands) != 1:
        return UNRESOLVED
    command = commands[0]
    argv = command.call.argv
    stdin = command.streams.stdin
    if argv == ["cat"] and stdin and stdin.text is not None:
        return stdin.text.rstrip("\n")
    if argv == ["git", "rev-parse", "--show-toplevel"] and command.cwd:
        return world.tree_of(command.cwd) or UNRESOLVED
    if argv == ["pwd"] and command.cwd:
        return command.cwd
    if command.program == "mktemp" and not any("/" in arg for arg in argv):
        return f"{world.temp_folder or USUAL_TEMP_FOLDER}/tmp.XXXXXXXX"
    return UNRESOLVED
