"""No change to the log or to installed copies.

The policy, the hook lines, the supervisor itself and credentials are the user's to give, so for those it only asks.
"""

import re
from collections.abc import Iterator

from supervisor.events import ABSENT, UNRESOLVED, CallStarted, Step, Write
from supervisor.gates.base import Finding, Gate, Grounds, Violation
from supervisor.gates.shared.phrases import name_paths
from supervisor.policy.models import PROJECT_POLICY, Policy
from supervisor.shell.own_commands import own_command_of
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
_DISMISSING_COMMANDS = names("dismiss ui")  # Whoever starts a board has its link, and can dismiss from there.
_LOOSENING_COMMANDS = names("stop pause trust forget") | _DISMISSING_COMMANDS
_LOOSENING_OPTIONS = {"uninstall": "--apply", "prune": "--apply", "start": "--salvage"}
_SERVICE_MANAGERS = names("systemctl launchctl")
_SERVICE_ENDING_VERBS = names("stop disable mask kill bootout unload remove")
_PLUGIN_ENDING_VERBS = names("disable uninstall remove rm")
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
        mend = f"Change its source, {source}, then ask the user to run `supervisor install --facets --apply`."
        grounds = Grounds(paths=tuple(path for path, _ in call.copies), mend=mend)
        yield Violation(f"{state.short(copy)} is an installed copy. {mend}", grounds=grounds)

    if writes and (settings := _settings_among(writes, state, spares_hooks=call.spares_hooks)):
        reason = f"This changes {name_paths(state, settings)}, which sets what the supervisor enforces."
        yield Violation(reason, at_most="ask")

    if loosening := [step for step in acting_steps if _loosens_supervisor(step, call)]:
        command = " ".join(loosening[0].argv)
        if UNRESOLVED in command or len(loosening[0].argv) == 1:  # Its own words do not show it.
            command = call.command
        grounds = Grounds()
        if may_dismiss(call):
            grounds = Grounds(matters=())  # To waive this one would let the agent waive every other.
        reason = f"`{one_line(command, _MAX_COMMAND_SHOWN)}` stops or loosens the supervisor."
        if (own := own_command_of(loosening[0], call)) and own.name == "ui":
            reason = "`supervisor ui` gives the agent the board's link, with which it could dismiss its own blocks."
        yield Violation(reason, at_most="ask", grounds=grounds)

    credentials = [path for path in _opened_paths(call, steps) if _is_credential(path, context.home)]
    if credentials:
        reason = f"This reads {name_paths(state, credentials)}, which holds private keys or credentials."
        commands = (call.command.strip(),) if call.steps else ()
        yield Violation(reason, at_most="ask", grounds=Grounds(commands=commands, paths=tuple(credentials)))


def may_dismiss(call: CallStarted) -> bool:
    """Whether a call runs one of our commands that can dismiss, or one that only the running shell can name."""
    commands = (own_command_of(step, call) for step in call.steps)
    return any(command and (command.name in _DISMISSING_COMMANDS or UNRESOLVED in command.name) for command in commands)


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
    if command := own_command_of(step, call):
        name = command.name
        return name in _LOOSENING_COMMANDS or UNRESOLVED in name or _LOOSENING_OPTIONS.get(name) in command.args
    program, *args = step.argv
    if program in _SERVICE_MANAGERS:
        ends_a_service = not _SERVICE_ENDING_VERBS.isdisjoint(args)
        return ends_a_service and any("session-supervisor" in arg for arg in args)
    if program == "claude" and args[:1] in (["plugin"], ["plugins"]):
        names_ours = any(arg.partition("@")[0] in ("supervisor", "--all", "-a") for arg in args)
        return names_ours and not _PLUGIN_ENDING_VERBS.isdisjoint(args)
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
