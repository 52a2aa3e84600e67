"""Observing a tool call, or a background task, that has ended: what it really read, edited and checked."""

from collections.abc import Iterator

from supervisor.events import (
    ABSENT,
    UNKNOWN,
    CallEnded,
    CallStarted,
    Event,
    FileEdited,
    FileRead,
    LintReported,
    TaskEnded,
)
from supervisor.events.activity import TaskResult, ToolResult, ToolUse
from supervisor.observe import shell_checks
from supervisor.observe.bar import bar_change, bar_of
from supervisor.observe.call_starts import describe_call
from supervisor.observe.hook_runs import runs_in_hooks
from supervisor.observe.lint_reports import shows_lint_findings_of_ci
from supervisor.observe.observation import Observation
from supervisor.observe.programs import programs_run_by
from supervisor.observe.shell_edits import shell_edits, trees_to_scan
from supervisor.observe.shell_reads import shell_reads
from supervisor.observe.switches import look_after_switch
from supervisor.observe.vantage import Vantage
from supervisor.observe.world import TranscriptWorld
from supervisor.state.calls import Call
from supervisor.state.session import Session
from supervisor.syntax import can_fingerprint
from supervisor.syntax.fragments import changes_only_comments


def observe_call_end(result: ToolResult, vantage: Vantage) -> Observation:
    """The subject is the call's end, and the evidence is all that the call did."""
    if result.use.anonymous:
        result.use.call = _id_of_anonymous_call(result.use, vantage.state)
        result.use.anonymous = False  # A hook may be looked at twice.
    if result.ran_in:
        vantage.cwd = vantage.world.canonical(result.ran_in)

    evidence: list[Event] = []
    opened = vantage.state.calls.open.get(result.use.call)
    if opened is None or (result.ran_in and opened.event.cwd != vantage.cwd):
        # We missed its start, or took it for a command in another folder. Describe it now.
        call = describe_call(result.use, vantage)
        evidence.append(call.model_copy(update={"late": True}))
    else:
        call = opened.event

    if result.finished:
        evidence += observe_task_end(result.finished, vantage).events
    if result.facet:
        evidence.append(result.facet.model_copy(update={"agent": vantage.agent}))

    if call.action == "shell" or call.steps:
        seconds = _duration(result, opened, vantage.now)
        if result.outcome in ("ok", "failed"):
            evidence += look_after_switch(call, vantage)
        # A line that rewrites a file and then shows it has shown the new content, so edits come first.
        evidence += shell_edits(call, result, vantage, start_was_seen=opened is not None)
        evidence += shell_reads(call, result, vantage)
        evidence += shell_checks.checks_of_call(call, result, vantage, seconds)
        evidence += runs_in_hooks(call, result, vantage)
        evidence += programs_run_by(call, result, vantage)
        if shows_lint_findings_of_ci(call, result.output):
            evidence.append(LintReported(agent=vantage.agent))
        return Observation(_end_of_shell_call(call, result, opened, vantage, seconds), evidence)

    if result.outcome == "ok":
        evidence += _work_of_file_tool(call, result, vantage, start_was_seen=opened is not None)
    return Observation(CallEnded(agent=vantage.agent, call=call.call, outcome=result.outcome), evidence)


def observe_task_end(task: TaskResult, vantage: Vantage) -> Observation:
    """The checks that ran in the background get their verdicts now."""
    ended = TaskEnded(agent=vantage.agent, task=task.task, status=task.status)
    return Observation(ended, evidence=list(shell_checks.checks_of_task(task, vantage)))


def _id_of_anonymous_call(use: ToolUse, state: Session) -> str:
    """Take a result with no id of its own for that of the latest open call that is like it."""
    for call in reversed(state.calls.open):
        if call.startswith(f"{use.call}@"):
            return call
    return f"{use.call}@{state.position}"


def _duration(result: ToolResult, opened: Call | None, now: float) -> float | None:
    """The client's own figure is better than ours, which includes any wait for the user's consent."""
    if result.seconds is not None:
        return round(result.seconds, 3)
    if opened:
        return round(now - opened.began, 3)
    return None


def _end_of_shell_call(
    call: CallStarted, result: ToolResult, opened: Call | None, vantage: Vantage, seconds: float | None
) -> CallEnded:
    output_file = ""
    if result.outcome == "background" and call.has_check:
        output_file = result.output_file
    trees: tuple[str, ...] = ()
    if vantage.world.live and opened:  # A scan goes by the time in which the call ran, so it needs its start.
        trees = trees_to_scan(call, vantage)
    return CallEnded(
        agent=vantage.agent,
        call=call.call,
        outcome=result.outcome,
        status=result.status,
        task=result.task,
        output_file=output_file,
        seconds=seconds,
        scan=trees,
    )


def _work_of_file_tool(
    call: CallStarted, result: ToolResult, vantage: Vantage, *, start_was_seen: bool
) -> Iterator[Event]:
    for path in call.paths:
        if call.action == "read":
            yield _tool_read(path, result, vantage)
            yield from shell_checks.checks_settled_by_read(path, result, vantage)
        elif call.action == "edit":
            yield _tool_edit(path, call, result, vantage, start_was_seen=start_was_seen)


def _tool_read(path: str, result: ToolResult, vantage: Vantage) -> FileRead:
    facts = vantage.world.file(path)
    lines = result.lines if facts.lines is None else facts.lines
    if result.output and result.ranges == ((1, lines),) and can_fingerprint(path):
        vantage.world.note_text(path, result.output.removesuffix("\n") + "\n")
    return FileRead(agent=vantage.agent, path=path, digest=facts.digest, ranges=result.ranges, lines=lines)


def _tool_edit(
    path: str, call: CallStarted, result: ToolResult, vantage: Vantage, *, start_was_seen: bool
) -> FileEdited:
    world = vantage.world
    before = UNKNOWN
    if isinstance(world, TranscriptWorld):
        old_text = result.old_content or world.last_text(path)
        new_text = result.new_content
        if new_text is None:
            new_text = _text_after_edit(result.use, old_text)
        if new_text is not None:
            before = world.note_text(path, old_text)
        after = world.note_text(path, new_text)
        if path in map(vantage.resolve, result.deleted):
            world.note_text(path, None)
            after = ABSENT
    else:
        after = world.file(path).digest
        if start_was_seen and path in vantage.state.files:
            before = vantage.state.files[path].digest
    if result.created:
        before = ABSENT

    use = result.use
    replaced_text = result.old_content if use.whole else use.old_text
    return FileEdited(
        agent=vantage.agent,
        path=path,
        tree=vantage.world.tree_of(path),
        before=before,
        after=after,
        call=call.call,
        whole=use.whole,
        comments_only=after == UNKNOWN and not use.whole and changes_only_comments(path, use.old_text, use.new_text),
        bar=bar_change(bar_of(path, replaced_text), bar_of(path, use.new_text)),
    )


def _text_after_edit(use: ToolUse, before: str | None) -> str | None:
    """Work out an edit's result from an earlier content, where the transcript does not give it."""
    if before is None or not use.old_text or before.count(use.old_text) != 1:
        return None
    return before.replace(use.old_text, use.new_text)
