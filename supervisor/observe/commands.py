"""What a shell call read, edited and checked."""

from collections.abc import Iterator

from supervisor.events import (
    ABSENT,
    UNKNOWN,
    Bar,
    CallEnded,
    CallStarted,
    CheckRan,
    Cut,
    Event,
    FileEdited,
    FileRead,
    LineRange,
    Shown,
    Step,
    TaskEnded,
    View,
    Write,
)
from supervisor.events.activity import TaskResult, ToolResult
from supervisor.observe.bar import bar_change, bar_of
from supervisor.observe.world import World
from supervisor.runners.outputs import plain
from supervisor.shell.analysis import Line
from supervisor.shell.filters import lines_shown
from supervisor.shell.git import git_of
from supervisor.shell.verdicts import judge
from supervisor.state.calls import Call
from supervisor.state.session import Session
from supervisor.text.paths import inside, is_pattern
from supervisor.text.redact import ending, excerpt

MAX_NAMED = 100
MAX_TAIL = 600
MAX_OUTPUT_FILE = 100_000
MAY_WRITE_ANYTHING = ("unknown", "formats")


class CommandWitness:
    def __init__(self, world: World, state: Session, agent: str, now: float) -> None:
        self.world, self.state, self.agent, self.now = world, state, agent, now

    def analyse(self, command: str, cwd: str) -> Line:
        policy = self.state.policy
        commands = [check.command for check in policy.checks]
        commands += [guard.unless_passed for guard in policy.guards if guard.unless_passed]
        return self.world.analyse(command, cwd, tuple(commands), self.state.context.project)

    def named_files(self, call: CallStarted) -> dict[str, tuple[int, Write]]:
        """Each file that the command line names as a target, with the last step that does."""
        named = {
            path: (index, write)
            for index, step in enumerate(call.steps)
            for write in step.writes
            if step.runs != "never"
            for path in self.world.expand(write.path)
            if not self.world.is_folder(path)
        }
        return dict(list(named.items())[:MAX_NAMED])

    def ended(self, call: CallStarted, opened: Call | None, result: ToolResult) -> Iterator[Event]:
        seconds = result.seconds if result.seconds is not None or not opened else self.now - opened.began
        in_background = result.outcome == "background"
        finished = result.outcome in ("ok", "failed")
        # A line that rewrites a file and then shows it has shown the new content, so edits come first.
        yield from self.edits(call, result, was_seen=opened is not None)
        if finished:
            yield from self.reads(call, result)
            yield from self.checks(call, result.status, *self.whole_output(call, result), seconds)
            for shown in (shown for step in call.steps for shown in step.shows):
                yield from self.late_verdicts(shown, result.output, result.cut_short)
        elif in_background:
            yield from (run.model_copy(update={"running": True}) for run in self.checks(call, None, "", True, None))
        has_checks = any(step.check for step in call.steps)
        yield CallEnded(
            agent=self.agent,
            call=call.call,
            outcome=result.outcome,
            status=result.status,
            task=result.task,
            output_file=result.output_file if in_background and has_checks else "",
            seconds=None if seconds is None else round(seconds, 3),
            scan=self.trees_to_scan(call) if self.world.live and opened else (),
        )

    def whole_output(self, call: CallStarted, result: ToolResult) -> tuple[str, bool]:
        """The output, with its end from the file where the client put it, and whether that is still missing."""
        if result.cut_short and result.output_file and any(step.check for step in call.steps):
            rest = self.world.text(result.output_file, MAX_OUTPUT_FILE)
            return (rest, False) if rest else (result.output, True)
        return result.output, result.cut_short

    def trees_to_scan(self, call: CallStarted) -> tuple[str, ...]:
        places = []
        named = self.named_files(call).keys() & self.state.files.keys()
        for step in call.steps:
            if step.runs != "never":
                places += [write.path for write in step.writes if write.path not in named or write.recursive]
            if step.runs != "never" and step.effect in MAY_WRITE_ANYTHING:
                places += [step.cwd or call.cwd, self.state.context.project]
        return tuple(filter(None, dict.fromkeys(map(self.world.tree_of, dict.fromkeys(places)))))

    def edits(self, call: CallStarted, result: ToolResult, was_seen: bool) -> Iterator[FileEdited]:
        for path, (index, write) in self.named_files(call).items():
            seen = self.state.files.get(path) if was_seen else None
            before, after = seen.digest if seen else UNKNOWN, self.world.file(path).digest
            if not seen and self.world.live and (was_seen or is_pattern(write.path)):
                continue  # It was a folder, or a pattern matches more than it did. The scan knows what was there.
            step = call.steps[index]
            if not after:  # No disk to ask: the command is taken at its word, where it surely ran.
                ran = result.outcome == "ok" or (result.outcome == "failed" and index < len(call.steps) - 1)
                change, git = self.state.edits.changes.get(path), git_of(step)
                original = change.original if change and git and git.restored else UNKNOWN
                if not ran or not (step.effect == "writes" or original):
                    continue
                after = original or (ABSENT if write.how == "delete" else UNKNOWN)
            if before == after and after:
                continue
            bar = bar_change(seen.bar or Bar(), bar_of(path, self.world.text(path))) if seen and after else None
            yield FileEdited(
                agent=self.agent,
                path=path,
                tree=self.world.tree_of(path),
                before=before,
                after=after,
                call=call.call,
                step=index,
                whole=write.how == "replace" and step.argv[0] in ("cat", "echo", "printf", "tee"),
                unsure=not (before and after) and self.world.doubts_commands,
                bar=bar,
            )
        if not self.world.live:
            yield from self.deleted_folders(call, result)

    def deleted_folders(self, call: CallStarted, result: ToolResult) -> Iterator[FileEdited]:
        """With no scan to find it out, a folder's removal takes the session's files in it along."""
        for index, step in enumerate(call.steps if result.outcome == "ok" else ()):
            for folder in (write.path for write in step.writes if write.how == "delete" and write.recursive):
                for path, change in self.state.edits.changes.items():
                    if inside(path, folder) and path != folder:
                        yield FileEdited(
                            agent=self.agent, path=path, tree=change.tree, after=ABSENT, call=call.call, step=index
                        )

    def reads(self, call: CallStarted, result: ToolResult) -> Iterator[FileRead]:
        output = result.output[: result.shown]
        for step in call.steps:
            for shown in step.shows if step.runs != "never" and not step.background else ():
                if any(cut.kind != "lines" for cut in shown.view):
                    continue
                for path in self.world.expand(shown.path):
                    facts, text = self.world.file(path), self.world.text(path)
                    if text is not None and facts.lines is not None:
                        ranges = lines_in(output, text.split("\n"), lines_shown(shown.view, facts.lines))
                        if ranges:
                            yield FileRead(
                                agent=self.agent,
                                path=path,
                                digest=facts.digest,
                                ranges=ranges,
                                lines=facts.lines,
                                via="shell",
                            )
                    elif not facts.digest and result.outcome == "ok" and output and result.shown is None:
                        yield FileRead(agent=self.agent, path=path, ranges=asked_for(shown.view), via="shell")

    def checks(
        self, call: CallStarted, status: int | None, output: str, cut_short: bool, seconds: float | None
    ) -> Iterator[CheckRan]:
        if not any(step.check for step in call.steps):
            return
        expectations = {check.command: check.expect for check in self.state.policy.checks if check.expect}
        for judgement in judge(call.steps, status, output, cut_short=cut_short, expectations=expectations):
            step, reading = call.steps[judgement.step], judgement.reading
            if judgement.verdict is None and (call.call, judgement.step) not in self.state.checks.runs:
                continue
            assert step.check
            # Of a line that also shows a file, the output may be that file's body.
            shows_files = any(shown.path != step.output_file for other in call.steps for shown in other.shows)
            keeps_tail = judgement.verdict in ("fail", "unknown") and not shows_files
            yield CheckRan(
                agent=call.agent,
                call=call.call,
                step=judgement.step,
                command=call.command,
                check=step.check,
                verdict=judgement.verdict,
                masked=judgement.masked,
                cached=reading.cached
                and judgement.verdict == "pass"
                and (step.view == () or step.check.runner != "go"),
                stashed=is_stashed(call.steps[: judgement.step]),
                passed=reading.passed,
                failed=reading.failed,
                skipped=reading.skipped,
                failing=tuple(excerpt(name, 200) for name in reading.failing) if judgement.verdict == "fail" else (),
                tail=ending(plain(output[-8192:]).strip(), MAX_TAIL) if keeps_tail else "",
                seconds=None if seconds is None else round(seconds, 3),
                output_file=step.output_file if judgement.verdict == "unknown" else "",
            )

    def task_ended(self, task: TaskResult) -> Iterator[Event]:
        if call := self.state.calls.tasks.get(task.task):
            output_file = task.output_file or (call.end.output_file if call.end else "")
            output = task.output if task.output is not None else self.world.text(output_file, MAX_OUTPUT_FILE)
            status = 143 if task.cancelled else task.status
            runs = self.checks(
                call.event, status, "" if task.cancelled else output or "", output is None, self.now - call.began
            )
            for run in runs:
                yield (
                    run.model_copy(update={"output_file": run.output_file or output_file})
                    if run.verdict == "unknown"
                    else run
                )
        yield TaskEnded(agent=self.agent, task=task.task, status=task.status)

    def output_file_read(self, path: str, result: ToolResult) -> Iterator[CheckRan]:
        first, last = (result.ranges or [(1, 0)])[0]
        to_the_end = not result.ranges or last >= (result.lines or 0)
        view = (Cut(kind="lines", slices=((first - 1, None),)),) if first > 1 else ()
        yield from self.late_verdicts(Shown(path=path, view=view), result.output, cut_short=not to_the_end)

    def late_verdicts(self, shown: Shown, output: str, cut_short: bool) -> Iterator[CheckRan]:
        """A run that sent its output to a file gets its verdict when the agent reads that."""
        for run in self.state.checks.unknown.values():
            call = self.state.calls.find(run.event.call)
            if call is None or call.end is None or run.event.verdict != "unknown":
                continue
            own_file = call.event.steps[run.event.step].output_file
            if shown.path not in map(self.world.canonical, filter(None, (own_file, call.end.output_file))):
                continue
            edit = self.state.edits.changes.get(shown.path)
            if edit and edit.moment[0] > call.position:
                continue  # What it holds now is the agent's own writing.
            steps = tuple(seen_through(step, shown.view, own_file) for step in call.event.steps)
            unfinished = run.event.running or steps[run.event.step].background
            again = call.event.model_copy(update={"steps": steps})
            for late in self.checks(again, call.end.status, output, cut_short or unfinished, run.event.seconds):
                if late.step == run.event.step and late.verdict != "unknown" and (late.verdict or not unfinished):
                    yield late


def seen_through(step: Step, view: View, own_file: str) -> Step:
    if own_file:
        return step.model_copy(update={"view": view if step.output_file == own_file else None, "errors_hidden": False})
    return step if step.view is None else step.model_copy(update={"view": step.view + view})


def is_stashed(earlier: tuple[Step, ...]) -> bool:
    verbs = [(git.options.operands or ["push"])[0] for git in map(git_of, earlier) if git and git.verb == "stash"]
    return bool(verbs) and verbs[-1] in ("push", "save")


def asked_for(view: View) -> tuple[LineRange, ...] | None:
    """The lines that a view names, for a file of unknown length."""
    far = 10**9
    return tuple(span for span in lines_shown(view, far) if span[0] < far // 2) if view else None


def lines_in(output: str, lines: list[str], spans: list[LineRange]) -> tuple[LineRange, ...]:
    """The part of `spans` that really came back: each from its start, up to the first line that is missing."""
    found = []
    for first, last in spans:
        at, reached, any_text = 0, first - 1, False
        for line in lines[first - 1 : last]:
            text = line.strip()
            at = output.find(text, at)
            if at < 0:
                break
            at, reached, any_text = at + len(text), reached + 1, any_text or bool(text)
        if reached == last or (any_text and reached >= first):
            found.append((first, reached))
    return tuple(found)
