"""No change to the log or to installed copies.

The policy, the hook lines, the supervisor itself and credentials are the user's to give.
"""

import re
from collections.abc import Iterator

from supervisor.events import CallStarted, Step, Write
from supervisor.gates.base import Finding, Gate, Violation
from supervisor.policy.models import PROJECT_POLICY, Policy
from supervisor.shell.patterns import touches
from supervisor.shell.surroundings import located
from supervisor.state.session import Session
from supervisor.text.options import names
from supervisor.text.paths import inside, relative
from supervisor.text.wording import listed, one_line

CREDENTIALS = re.compile(
    r"\.ssh(?:/(?!.*\.pub$|config|known_hosts|authorized_keys|allowed_signers).*)?|\.aws(?:/(?:credentials|sso|\*).*)?"
    r"|\.azure(?:/.*(?:[tT]oken|msal|\*).*)?|\.config/gcloud(?:/.*(?:credential|token|\*).*)?|\.kube/config|\.netrc"
    r"|\.gnupg(?:/(?:private|secring|\*).*)?|\.docker/config\.json|\.config/gh/hosts\.yml|\.git-credentials|\.oci/.*\.pem"
)
PRIVATE_KEYS = ("/id_rsa", "/id_dsa", "/id_ecdsa", "/id_ed25519")
# Programs that put the content of their operands somewhere, beyond those whose reading we follow.
REVEALING = names("base64 xxd od hexdump strings jq yq tar zip diff sort cut paste curl dd gzip")
LOOSENING = names("stop pause trust forget")
LOOSENING_OPTIONS = {"uninstall": "--apply", "prune": "--apply", "start": "--salvage"}
KILLERS = names("kill pkill killall")
OUR_PROCESS = re.compile(r"\bsupervisor\b")
CHANGES_ROWS = re.compile(r"\b(?:delete|update|drop|insert|replace|alter|vacuum)\b", re.IGNORECASE)


def judge(policy: Policy, state: Session, call: CallStarted) -> Iterator[Finding]:
    context, writes = state.context, call.writes
    steps = [step for step in call.steps if step.runs != "never"]
    acting = [step for step in steps if step.effect != "looks"]
    if any(touches(write, context.own_state) for write in writes) or any(rewrites_log(state, step) for step in acting):
        yield Violation("The supervisor's log is not for editing. `supervisor replay` reads it.")
    for copy, source in call.copies[:1]:
        yield Violation(
            f"{state.short(copy)} is an installed copy. Change its source, {source}, "
            "then ask the user to run `supervisor install --facets --apply`."
        )
    if writes and (settings := settings_among(state, call, writes)):
        yield Violation(f"This changes {listed(settings)}, which sets what the supervisor enforces.", at_most="ask")
    if loosening := next((step for step in acting if loosens(step, call)), None):
        yield Violation(f"`{one_line(' '.join(loosening.argv), 60)}` stops or loosens the supervisor.", at_most="ask")
    opened = [*(call.paths if call.action != "edit" else ()), *(path for step in steps for path in revealed(step))]
    if secrets := [state.short(path) for path in dict.fromkeys(opened) if is_credential(path, context.home)]:
        yield Violation(f"This reads {listed(secrets)}, which holds private keys or credentials.", at_most="ask")


def rewrites_log(state: Session, step: Step) -> bool:
    folder = state.context.own_state
    if step.argv[0] not in ("sqlite3", "python") or not folder:
        return False
    named = any(folder in arg or inside(located(arg, step.cwd) or "", folder) for arg in step.argv[1:])
    return named and any(map(CHANGES_ROWS.search, step.argv[1:]))


def settings_among(state: Session, call: CallStarted, writes: list[Write]) -> list[str]:
    guarded = state.context.own_settings + (() if call.spares_hooks else state.context.own_hooks)
    policies = [write.path for write in writes if write.path.endswith(f"/{PROJECT_POLICY}")]
    found = [path for path in guarded if any(touches(write, path) for write in writes)] + policies
    return [state.short(path) for path in dict.fromkeys(found)]


def loosens(step: Step, call: CallStarted) -> bool:
    program, *args = step.argv
    if program == "supervisor":
        verb = next((arg for arg in args if not arg.startswith("-")), "")
        return verb in LOOSENING or LOOSENING_OPTIONS.get(verb) in args
    if program in ("systemctl", "launchctl"):
        ends = not names("stop disable mask kill bootout unload remove").isdisjoint(args)
        return ends and any("session-supervisor" in arg for arg in args)
    searches = (
        other for other in call.steps if other is step or other.argv[0] in ("pgrep", "grep", "pidof", "supervisor")
    )
    return program in KILLERS and any(OUR_PROCESS.search(arg) for other in searches for arg in other.argv)


def revealed(step: Step) -> tuple[str, ...]:
    if step.argv[0] not in REVEALING:
        return step.opens
    operands = (arg.rpartition("@")[2].removeprefix("if=") for arg in step.argv[1:])
    return (*step.opens, *(path for operand in operands if (path := located(operand, step.cwd))))


def is_credential(path: str, home: str) -> bool:
    return path.endswith(PRIVATE_KEYS) or (inside(path, home) and bool(CREDENTIALS.fullmatch(relative(path, home))))


GATE = Gate("protected-paths", "deny", "handoff-discipline", (CallStarted,), judge)
