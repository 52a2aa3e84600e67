"""The shell's own commands, which change its state or give a status that we can foresee."""

from collections.abc import Callable
from typing import NamedTuple

from supervisor.shell.parser import DECLARATIONS
from supervisor.shell.scope import Scope, ShellValue
from supervisor.shell.status import NOTHING_KNOWN, UNREACHED, ExitStatus, Facts, any_status, failure, merged, success
from supervisor.shell.syntax import Substitution, Word
from supervisor.shell.words import Expander
from supervisor.text.operands import operand_path
from supervisor.text.options import names, split_options

_MAX_STATUS_DIGITS = 3
_STATUS_RANGE = 256  # `exit 256` ends with status 0.

# How a test compares a status with 0.
_IS_ZERO = names("-eq = ==")
_IS_NONZERO = names("-ne != -gt")


class AssignedValue(NamedTuple):
    """What an assignment comes to."""

    value: ShellValue
    status: ExitStatus | None = None  # That of the command in `name=$(command)`, which the assignment passes on.


class _BuiltinCall(NamedTuple):
    program: str
    args: list[str]
    used: list[ShellValue]  # The variables and substitutions in its words.
    known: Facts
    scope: Scope


def run_builtin(argv: list[str], used: list[ShellValue], known: Facts, scope: Scope) -> ExitStatus | None:
    """Apply a builtin to `scope` and return its status. None where `argv` is no builtin whose outcome we know."""
    builtin = _BUILTINS.get(argv[0])
    if builtin is None:
        return None
    return builtin(_BuiltinCall(program=argv[0], args=argv[1:], used=used, known=known, scope=scope))


def held_status(used: list[ShellValue]) -> ExitStatus | None:
    """The exit status in the one variable that a command uses, as in `exit $code`."""
    if any(value.may_be_empty for value in used):
        return None
    return printed_status(used)


def printed_status(used: list[ShellValue]) -> ExitStatus | None:
    """The exit status that `echo $code` prints. Where the variable may be empty, a number shows that it was not."""
    if len(used) != 1 or used[0].stream:
        return None
    return used[0].status


def evaluate_assignment(word: Word, expander: Expander) -> AssignedValue:
    """What `name=word` stores. The value keeps track of any output or exit status that went into it."""
    used_before = len(expander.used)
    text = expander.expand_to_text(word)
    used = expander.used[used_before:]
    if any(isinstance(part, Substitution) for part in word):
        return AssignedValue(ShellValue(text, stream=used[-1].stream), status=used[-1].status)
    if len(word) == 1 and used:  # A copy of another variable.
        return AssignedValue(used[0])
    return AssignedValue(ShellValue(text, status=_status_of_number(text)))


def set_options(args: list[str], scope: Scope) -> None:
    """Apply the options of `set` or `bash` that bear on statuses. A `-` turns one on, and a `+` turns it off."""
    for index, flags in enumerate(args):
        if not flags.startswith(("-", "+")) or not flags[1:].isalpha():
            continue
        turns_on = flags.startswith("-")
        long_name = ""
        if flags.endswith("o") and index + 1 < len(args):  # As in `-euo pipefail`.
            long_name = args[index + 1]
        if "e" in flags:
            _set_option("errexit", scope, turns_on=turns_on)
        _set_option(long_name, scope, turns_on=turns_on)


def _set_option(name: str, scope: Scope, *, turns_on: bool) -> None:
    if not scope.dialect.may_be_bash:  # zsh also takes `PIPE_FAIL` and `no_err_exit`.
        name = name.lower().replace("_", "")
        if name.startswith("no"):
            name = name.removeprefix("no")
            turns_on = not turns_on
    if name == "errexit":
        scope.errexit = turns_on
        scope.may_errexit = False
    elif name == "pipefail":
        scope.pipefail = turns_on


def _status_of_number(text: str) -> ExitStatus | None:
    if not (text.isascii() and text.isdigit() and len(text) <= _MAX_STATUS_DIGITS):
        return None
    if int(text) % _STATUS_RANGE == 0:
        return success(NOTHING_KNOWN)
    return failure(NOTHING_KNOWN)


def _change_folder(call: _BuiltinCall) -> ExitStatus:
    """Follow `cd`, `pushd` or `popd`. We take it to succeed, since the output tells where it did not."""
    scope = call.scope
    operands = split_options(call.args).operands or [scope.lookup("HOME").text]
    goes_back = call.program == "popd" or operands[0] == "-"
    if not goes_back:
        scope.earlier_folders += (scope.cwd,)
        scope.cwd = operand_path(operands[0], scope.cwd)
    elif scope.earlier_folders:
        scope.cwd = scope.earlier_folders[-1]
        scope.earlier_folders = scope.earlier_folders[:-1]
    else:
        scope.cwd = None
    return success(call.known)


def _set(call: _BuiltinCall) -> ExitStatus:
    set_options(call.args, call.scope)
    return success(call.known)


def _setopt(call: _BuiltinCall) -> ExitStatus | None:
    """Follow zsh's `setopt` or `unsetopt`. If bash may run the line instead, no later status proves anything."""
    scope = call.scope
    if not scope.dialect.may_be_zsh:
        return None
    if scope.dialect.may_be_bash:
        scope.exits.append(any_status(call.known))
        return any_status(call.known)
    for name in call.args:
        _set_option(name, scope, turns_on=call.program == "setopt")
    return success(call.known)


def _forget_variables(call: _BuiltinCall) -> ExitStatus:
    call.scope.variables.update(dict.fromkeys(call.args, ShellValue()))
    return success(call.known)


def _declare(call: _BuiltinCall) -> ExitStatus:
    """Succeed, even in `export name=$(false)`. The flow has already made the assignments."""
    return success(call.known)


def _false(call: _BuiltinCall) -> ExitStatus:
    return failure(call.known)


def _leave_loop(call: _BuiltinCall) -> ExitStatus:
    call.scope.jumps.append(success(call.known))
    return UNREACHED


def _exit(call: _BuiltinCall) -> ExitStatus:
    call.scope.exits.append(_parting_status(call))
    return UNREACHED


def _return(call: _BuiltinCall) -> ExitStatus:
    call.scope.jumps.append(_parting_status(call))
    return UNREACHED


def _parting_status(call: _BuiltinCall) -> ExitStatus:
    """The status with which `exit` or `return` leaves."""
    if not call.args:
        return call.scope.last_status.given(call.known)
    status = printed_status(call.used) or _status_of_number(call.args[0])
    if status is None:
        return any_status(call.known)
    if any(value.may_be_empty for value in call.used):  # An empty word counts as 0, and no word as `$?`.
        status = merged([status, success(call.known), call.scope.last_status])
    return status.given(call.known)


def _trap(call: _BuiltinCall) -> ExitStatus | None:
    """Note a handler that calls `exit`, since it may end the shell with any status from here on."""
    if not call.args or "exit" not in call.args[0]:
        return None
    call.scope.exits.append(any_status(call.known))
    return success(call.known)


def _test(call: _BuiltinCall) -> ExitStatus | None:
    """The status of `[ $code -eq 0 ]` and its like, where the variable holds an exit status."""
    status = held_status(call.used)
    compares_with_zero = len(call.args) in (3, 4) and call.args[2] == "0"  # A fourth argument is the `]`.
    if status is None or not compares_with_zero:
        return None
    operator = call.args[1]
    if operator in _IS_ZERO:
        return status.given(call.known)
    if operator in _IS_NONZERO:
        return status.negated().given(call.known)
    return None


_BUILTINS: dict[str, Callable[[_BuiltinCall], ExitStatus | None]] = {
    **dict.fromkeys(("cd", "pushd", "popd"), _change_folder),
    **dict.fromkeys(("read", "unset"), _forget_variables),
    **dict.fromkeys(DECLARATIONS, _declare),
    **dict.fromkeys(("break", "continue"), _leave_loop),
    **dict.fromkeys(("[", "[[", "test"), _test),
    **dict.fromkeys(("setopt", "unsetopt"), _setopt),
    "set": _set,
    "false": _false,
    "exit": _exit,
    "return": _return,
    "trap": _trap,
}
