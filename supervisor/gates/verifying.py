"""What the gates that ask for a check share: how they weigh and word a debt."""

import shlex
from collections.abc import Iterable

from supervisor.evidence.debt import Debt, candidates, quickest_seconds
from supervisor.policy.models import Policy, VerifySettings
from supervisor.state.checks import Run
from supervisor.state.edits import Change
from supervisor.state.session import Session
from supervisor.text.wording import listed, one_line


def files(state: Session, changes: Iterable[Change]) -> str:
    return listed(state.short(change.path) for change in changes)


def failure(run: Run) -> str:
    names = f" ({listed((one_line(name, 80) for name in run.event.failing), most=3)})" if run.event.failing else ""
    return f"`{one_line(run.name)}`{names}"


def unchecked(policy: Policy, settings: VerifySettings, debt: Debt) -> list[Change]:
    strict = (settings.on_unknown or policy.on_unknown) == "deny"
    return [*debt.unchecked, *debt.unclear] if strict else debt.unchecked


def too_slow(policy: Policy, settings: VerifySettings, state: Session, changes: list[Change]) -> list[Change]:
    limit = settings.max_check_seconds or policy.max_check_seconds
    return [change for change in changes if (quickest_seconds(state, change) or 0) > limit]


def rests_on_a_gap(state: Session, changes: list[Change], red: list[Run]) -> bool:
    """An event that we missed may have been the passing check."""
    blind = (state.blind_at, 0)
    return all(change.unsure or change.moment < blind for change in changes) and all(run.moment < blind for run in red)


def what_is_missing(state: Session, changes: list[Change], red: list[Run]) -> str:
    parts = [f"{failure(run)} is still failing." for run in red[-3:]]
    if changes:
        parts.append(f"No check has passed since {files(state, changes)} changed.")
    return " ".join(parts)


def what_to_run(state: Session, changes: list[Change], red: list[Run]) -> str:
    wanted = [(run.check.invocation, run.check.root) for run in red[-3:] if run.check.invocation]
    for change in changes:
        if not any(change.is_under(run) and run.check.kind == "test" and run.check.invocation for run in red):
            wanted += [(check.command, check.root) for check in candidates(state, change)[:1]]
    commands = (
        f"`{command}`" if root == state.context.project else f"`cd {shell_path(state, root)} && {command}`"
        for command, root in dict.fromkeys(wanted)
    )
    return f"{'Fix it, then run' if red else 'Run'} {listed(commands) or 'the check again'}"


def shell_path(state: Session, path: str) -> str:
    short = state.short(path)
    return shlex.quote(path if short.startswith("~") else short)
