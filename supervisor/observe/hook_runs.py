"""The checks that git's hooks ran during a commit or a push.

Only their passes are logged. A hook that fails stops the commit by itself, and has often mended the fault as well.
"""

from collections.abc import Iterator

from supervisor.events import CallStarted, Check, CheckRan
from supervisor.events.activity import ToolResult
from supervisor.evidence.staging import git_steps, skips_hooks
from supervisor.observe.vantage import Vantage
from supervisor.runners.hook_output import checks_in_hook_output
from supervisor.state.calls import may_check


def runs_in_hooks(call: CallStarted, result: ToolResult, vantage: Vantage) -> Iterator[CheckRan]:
    """Go by what a commit hook's script runs, which tells the packages too, and else by what the hooks printed."""
    for index, git in git_steps(call):
        tree = vantage.world.tree_of(git.cwd or "")
        if git.verb not in ("commit", "push") or not tree or skips_hooks(git, call.steps[index]):
            continue
        runs = []
        # `supervisor check` reports its runs itself, and what it prints of them is not to be counted again.
        if not any(step.runs_owed_checks for step in vantage.state.checks.hook_steps.get(tree, ())):
            runs = list(_runs_in_output(call, index, tree, result))
        was_committed = result.status == 0 and call.steps[index].success_shows
        if git.verb == "commit" and vantage.world.live and (runs or was_committed):
            runs = list(_runs_in_script(call, index, tree, vantage, printed=runs)) or runs
        for part, run in enumerate(runs, start=1):
            yield run.model_copy(update={"part": part, "in_hook": True})
        if runs:
            return


def _runs_in_output(call: CallStarted, index: int, tree: str, result: ToolResult) -> Iterator[CheckRan]:
    if may_check(call) or any(step.shows for step in call.steps):
        return  # A summary in the output may then be another step's.
    seen_runs = checks_in_hook_output(result.output)
    failed_kinds = {seen.kind for seen in seen_runs if seen.verdict == "fail"}
    for seen in seen_runs:
        if seen.kind not in failed_kinds:
            check = Check(runner=seen.runner, kind=seen.kind, root=tree, tree=tree, targets=(tree,))
            run = _pass_of(check, call, index)
            yield run.model_copy(update={"passed": seen.reading.passed, "cached": seen.reading.cached})


def _runs_in_script(
    call: CallStarted, index: int, tree: str, vantage: Vantage, *, printed: list[CheckRan]
) -> Iterator[CheckRan]:
    """A hook may skip a check, or hide its failure. So it must be seen to pass, or be one that stops a commit."""
    kinds_seen = {run.check.kind for run in printed}
    for step in vantage.state.checks.hook_steps.get(tree, ()):
        if step.check and (step.check.kind in kinds_seen or (step.success_shows and not printed)):
            yield _pass_of(step.check, call, index)


def _pass_of(check: Check, call: CallStarted, index: int) -> CheckRan:
    return CheckRan(agent=call.agent, call=call.call, step=index, command=call.command, check=check, verdict="pass")
