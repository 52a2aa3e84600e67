"""No change to the log or to installed copies.

The policy, the hook lines, the supervisor itself and credentials are the user's to give, so for those it only asks.
"""

import re
from collections.abc import Iterator

from supervisor.events import ABSENT, CallStarted, Step, Write
from supervisor.gates.base import Finding, Gate, Violation
from supervisor.gates.shared.phrases import name_paths
from supervisor.policy.models import PROJECT_POLICY, Policy
from supervisor.shell.patterns import touches
from supervisor.state.session import Session
from supervisor.text.operands import operand_path
from supervisor.text.options import names
from supervisor.text.paths import inside, is_pattern, relative
from supervisor.text.wording import one_line

# Paths from the home folder. A whole folder such as `.aws` counts, and so does a glob in it, such as `.aws/*`.
_CREDENTIALS = re.compile(
    r"\.ssh(?:/(?!.*\.pub$|config|known_hosts|authorized_keys|allowed_signers).*)?"  # All but its public files.
    r"|\.aws(?:/(?:credentials|sso|\*).*)?"
    r"|\.azure(?:/.*(?:[tT]oken|msal|\*).*)?"
    r"|\.config/gcloud(?:/.*(?:credential|token|\*).*)?"
    r"|\.kube/config"
    r"|\.netrc"
    r"|\.gnupg(?:/(?:private|secring|\*).*)?"
    r"|\.docker/config\.json"
    r"|\.config/gh/hosts\.yml"
    r"|\.git-credentials"
    r"|\.oci/.*\.pem"
)
_PRIVATE_KEYS = ("/id_rsa", "/id_dsa", "/id_ecdsa", "/id_ed25519")  # In any folder.
# Programs that put the content of their operands somewhere, beyond those whose reading we follow.
_REVEALING_PROGRAMS = names("base64 xxd od hexdump strings jq yq tar zip diff sort cut paste curl dd gzip")

# Our own commands that loosen the supervisor: always, or only with a certain option.
_LOOSENING_COMMANDS = names("stop pause trust forget")
_LOOSENING_OPTIONS = {"uninstall": "--apply", "prune": "--apply", "start": "--salvage"}
_SERVICE_MANAGERS = names("systemctl launchctl")
_SERVICE_ENDING_VERBS = names("stop disable mask kill bootout unload remove")
_KILLERS = names("kill pkill killall")
_PID_FINDERS = names("pgrep grep pidof supervisor")
_OUR_PROCESS = re.compile(r"\bsupervisor\b")
_MAX_COMMAND_SHOWN = 60

_SQL_CLIENTS = names("sqlite3 python")
_SQL_THAT_WRITES = re.compile(r"\b(?:delete|update|drop|insert|replace|alter|vacuum)\b", re.IGNORECASE)


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    context = state.context
    writes = call.writes
    steps = [step for step in call.steps if step.runs != "never"]
    acting_steps = [step for step in steps if step.effect != "looks"]

    if _changes_log(context.own_state, writes, acting_steps):
        yield Violation("The supervisor's log is not for editing. `supervisor replay` reads it.")

    if call.copies:
        copy, source = call.copies[0]
        yield Violation(
            f"{state.short(copy)} is an installed copy. Change its source, {source}, "
            "then ask the user to run `supervisor install --facets --apply`."
        )

    if writes and (settings := _settings_among(writes, state, spares_hooks=call.spares_hooks)):
        reason = f"This changes {name_paths(state, settings)}, which sets what the supervisor enforces."
        yield Violation(reason, at_most="ask")

    for step in acting_steps:
        if _loosens_supervisor(step, call):
            command = one_line(" ".join(step.argv), _MAX_COMMAND_SHOWN)
            yield Violation(f"`{command}` stops or loosens the supervisor.", at_most="ask")
            break

    credentials = [path for path in _opened_paths(call, steps) if _is_credential(path, context.home)]
    if credentials:
        reason = f"This reads {name_paths(state, credentials)}, which holds private keys or credentials."
        yield Violation(reason, at_most="ask")


def _changes_log(log_folder: str, writes: list[Write], steps: list[Step]) -> bool:
    if any(touches(write, log_folder) for write in writes):
        return True
    return bool(log_folder) and any(_writes_by_sql(step, log_folder) for step in steps)


def _writes_by_sql(step: Step, folder: str) -> bool:
    """Whether a step names a database in a folder, along with SQL that changes rows."""
    if step.argv[0] not in _SQL_CLIENTS:
        return False
    args = step.argv[1:]
    names_folder = any(folder in arg or inside(operand_path(arg, step.cwd) or "", folder) for arg in args)
    return names_folder and any(_SQL_THAT_WRITES.search(arg) for arg in args)


def _settings_among(writes: list[Write], state: Session, *, spares_hooks: bool) -> list[str]:
    """The files that set what the supervisor enforces, of those that some writes touch."""
    context = state.context
    guarded = context.own_settings
    if not spares_hooks:
        guarded += context.own_hooks
    # Nearly every write is of one plain file, and then a comparison of names tells.
    suspects = [
        write for write in writes if write.how == "delete" or is_pattern(write.path) or write.path.startswith(guarded)
    ]
    touched = []
    if suspects:
        touched = [path for path in guarded if any(_changes(state, write, path) for write in suspects)]
    project_policies = [write.path for write in writes if write.path.endswith(f"/{PROJECT_POLICY}")]
    return list(dict.fromkeys(touched + project_policies))


def _changes(state: Session, write: Write, path: str) -> bool:
    """To delete the folder of a file that is not there changes nothing."""
    seen = state.files.get(path)
    is_idle = write.how == "delete" and write.path != path and seen is not None and seen.digest == ABSENT
    return touches(write, path) and not is_idle


def _loosens_supervisor(step: Step, call: CallStarted) -> bool:
    program, *args = step.argv
    if program == "supervisor":
        command = next((arg for arg in args if not arg.startswith("-")), "")
        return command in _LOOSENING_COMMANDS or _LOOSENING_OPTIONS.get(command) in args
    if program in _SERVICE_MANAGERS:
        ends_a_service = not _SERVICE_ENDING_VERBS.isdisjoint(args)
        return ends_a_service and any("session-supervisor" in arg for arg in args)
    if program in _KILLERS:
        # Another step may find the process, as in `kill $(pgrep supervisor)`.
        finders = [other for other in call.steps if other.argv[0] in _PID_FINDERS]
        return any(_names_our_process(candidate) for candidate in (step, *finders))
    return False


def _names_our_process(step: Step) -> bool:
    return any(_OUR_PROCESS.search(arg) for arg in step.argv)


def _opened_paths(call: CallStarted, steps: list[Step]) -> list[str]:
    """The files whose content a call takes in, each once."""
    paths: list[str] = []
    if call.action != "edit":
        paths += call.paths
    for step in steps:
        paths += step.opens
        if step.argv[0] not in _REVEALING_PROGRAMS:
            continue
        for arg in step.argv[1:]:
            operand = arg.rpartition("@")[2].removeprefix("if=")  # As in `curl -d @file` and `dd if=file`.
            if path := operand_path(operand, step.cwd):
                paths.append(path)
    return list(dict.fromkeys(paths))


def _is_credential(path: str, home: str) -> bool:
    if path.endswith(_PRIVATE_KEYS):
        return True
    return inside(path, home) and bool(_CREDENTIALS.fullmatch(relative(path, home)))


GATE = Gate(
    name="protected-paths",
    default="deny",
    rule="handoff-discipline",
    hears=(CallStarted,),
    judge=judge,
)
