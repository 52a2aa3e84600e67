"""The shell's own commands, which change its state or its status."""

from itertools import takewhile

from supervisor.events import UNRESOLVED
from supervisor.shell import syntax
from supervisor.shell.effects import find_roots
from supervisor.shell.parser import DECLARATIONS
from supervisor.shell.scope import Scope, Value
from supervisor.shell.status import NOTHING_KNOWN, UNREACHED, Facts, Status
from supervisor.shell.streams import Stream
from supervisor.shell.surroundings import located
from supervisor.shell.words import Expansion
from supervisor.text.options import names, split_options

__all__ = ["DECLARATIONS", "assigned", "find_actions", "run", "set_options", "shell_script"]

TESTS = names("[ [[ test")
EQUAL, UNEQUAL = names("-eq = =="), names("-ne != -gt")


def status_of_number(text: str) -> Status | None:
    if not (text.isascii() and text.isdigit() and len(text) < 4):
        return None
    return Status(None, NOTHING_KNOWN) if int(text) % 256 else Status(NOTHING_KNOWN, None)


def held_status(used: list[Value]) -> Status | None:
    """The exit status in the one variable that a command uses."""
    return used[0].status if len(used) == 1 and not used[0].stream else None


def assigned(word: syntax.Word, expansion: Expansion) -> tuple[Value, Status | None]:
    """The value of an assignment, and the status of the command that it substitutes."""
    first = len(expansion.used)
    text = expansion.text(word)
    used = expansion.used[first:]
    if any(isinstance(part, syntax.Substitution) for part in word):
        return Value(text, stream=used[-1].stream), used[-1].status
    if len(word) == 1 and used:
        return used[0], None
    return Value(text, status_of_number(text)), None


def run(argv: list[str], used: list[Value], known: Facts, scope: Scope) -> Status | None:
    """None where `argv` is no builtin whose outcome we know."""
    program, args = argv[0], argv[1:]
    if program in ("cd", "pushd", "popd"):
        change_folder(program, args, scope)
    elif program == "set":
        set_options(args, scope)
    elif program in ("read", "unset"):
        scope.variables.update(dict.fromkeys(args, Value()))
    elif program == "false":
        return Status(None, known)
    elif program in ("break", "continue"):
        scope.jumps.append(Status(known, None))
        return UNREACHED
    elif program in ("exit", "return"):
        status = (held_status(used) or status_of_number(args[0])) if args else scope.last
        (scope.exits if program == "exit" else scope.jumps).append((status or Status(known, known)).given(known))
        return UNREACHED
    elif program == "trap" and any("exit" in arg for arg in args[:1]):
        scope.exits.append(Status(known, known))
    elif program in TESTS and (status := held_status(used)) and args[2:3] == ["0"] and len(args) <= 4:
        return (
            status.given(known) if args[1] in EQUAL else status.negated().given(known) if args[1] in UNEQUAL else None
        )
    elif program not in DECLARATIONS:
        return None
    return Status(known, None)


def change_folder(program: str, args: list[str], scope: Scope) -> None:
    """Taken to succeed: the output tells where it did not."""
    operand = (split_options(args).operands or [scope.lookup("HOME").text])[0]
    if program == "popd" or operand == "-":
        *earlier, scope.cwd = scope.earlier_folders or (None,)
        scope.earlier_folders = tuple(earlier)
    else:
        scope.earlier_folders += (scope.cwd,)
        scope.cwd = located(operand, scope.cwd)


def set_options(args: list[str], scope: Scope) -> None:
    for flags, following in zip(args, [*args[1:], ""], strict=False):
        if flags[:1] not in ("-", "+") or not flags[1:].isalpha():
            continue
        long_name = following if flags.endswith("o") else ""
        if "e" in flags or long_name == "errexit":
            scope.errexit = flags[0] == "-"
        if long_name == "pipefail":
            scope.pipefail = flags[0] == "-"


def shell_script(args: list[str], stdin: Stream | None) -> str | None:
    """The text that `bash ARGS` runs, where the command line holds it."""
    options = split_options(args, ("-o", "-O"), stop_at_operand=True)
    if options.has("-n"):
        return None
    if options.has("-c"):
        return (options.operands or [""])[0]
    return stdin.text if stdin and not options.operands else None


def find_actions(args: list[str]) -> list[syntax.Simple]:
    found = f"{find_roots(args)[0]}/{UNRESOLVED}"
    actions = []
    for index, arg in enumerate(args):
        if arg in ("-exec", "-execdir", "-ok", "-okdir"):
            argv = takewhile(lambda word: word not in (";", "+"), args[index + 1 :])
            actions.append(syntax.Simple([], [[syntax.Text(word.replace("{}", found), True)] for word in argv], []))
    return actions
