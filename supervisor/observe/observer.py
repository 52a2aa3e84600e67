"""Turning what a client says into events, with what a quick look at the world adds.

Live hooks, the spool and imported transcripts all come through here. It changes no state.
"""

import re
from collections.abc import Iterator

from supervisor import events
from supervisor.events import ABSENT, UNKNOWN, CallStarted, Event, FileRead, FileSeen
from supervisor.events.activity import Activity, InstructionsLoaded, Prompt, Stop, TaskResult, ToolResult, ToolUse
from supervisor.evidence.required_reads import required_files
from supervisor.observe.bar import bar_change, bar_of
from supervisor.observe.commands import CommandWitness
from supervisor.observe.files import digest_of
from supervisor.observe.hook_files import spares_hooks
from supervisor.observe.world import World
from supervisor.shell.patterns import touches
from supervisor.state.session import Session
from supervisor.text.paths import absolute
from supervisor.text.redact import ending, excerpt

MAX_PROMPT = 2000
MAX_MESSAGE = 3000
MAX_SEARCHED = 1 << 20
MAX_REFRESHED = 500
MAX_COPIES = 5
SKIP = re.compile(r"(?<![`\"'\w])supervisor: ?skip\b(?![`\"'])", re.IGNORECASE)
EXCUSE = re.compile(r"^[ \t>*_`-]*UNVERIFIED[*_`]*:[*_` \t]*(?!<why>)([^\s*_`].*)", re.MULTILINE)
CODE_BLOCK = re.compile(r"^ *```.*?(?:^ *```|\Z)", re.MULTILINE | re.DOTALL)


class Witness:
    def __init__(self, world: World, state: Session, activity: Activity, now: float) -> None:
        self.world, self.state, self.activity, self.agent = world, state, activity, activity.agent
        self.cwd = world.canonical(activity.cwd) if activity.cwd else state.context.project
        self.commands = CommandWitness(world, state, self.agent, now)

    def observe(self) -> list[Event]:
        """The event to decide on, if any, comes last."""
        found: list[Event] = []
        for happening in self.activity.happenings:
            match happening:
                case ToolUse():
                    found += self.call_started(happening)
                case ToolResult():
                    found += self.call_ended(happening)
                case TaskResult():
                    found += self.commands.task_ended(happening)
                case Prompt():
                    found += self.prompted(happening)
                case Stop():
                    found += self.stopping(happening)
                case InstructionsLoaded():
                    found += self.instructions_loaded(happening)
                case _:
                    found.append(happening)
        return found

    def path(self, named: str) -> str:
        return self.world.canonical(absolute(named, self.cwd, self.world.home))

    def look_at(self, named: str, with_bar: bool = False) -> Iterator[FileSeen]:
        """Nothing where the state knows already."""
        path = self.world.canonical(named)
        facts, seen = self.world.file(path), self.state.files.get(path)
        change = self.state.edits.changes.get(path)
        is_news = seen is None or seen.digest != facts.digest or (change and change.on_disk != facts.digest)
        if (is_news or with_bar or self.state.aliases.get(named, named) != path) and (self.world.live or facts.digest):
            bar = bar_of(path, self.world.text(path)) if with_bar else None
            yield FileSeen(path=path, digest=facts.digest, lines=facts.lines, bar=bar, named=named * (named != path))
        elif is_news and seen and seen.digest:
            yield FileSeen(path=path, digest=UNKNOWN)

    def look_at_changes(self) -> Iterator[FileSeen]:
        """A stash, a checkout or the user may have put the earlier content back."""
        changes = self.state.edits.changes.values()
        unsettled = [change.path for change in changes if "test" not in change.vouchers.get(change.written, ())]
        for path in unsettled[-MAX_REFRESHED:] if self.world.live else ():
            yield from self.look_at(path)

    def describe(self, use: ToolUse) -> CallStarted:
        policy = self.state.policy
        line = self.commands.analyse(use.command, self.cwd) if use.action == "shell" else None
        text = (use.new_text or use.command)[:MAX_SEARCHED]
        return CallStarted(
            agent=self.agent,
            call=use.call,
            tool=use.tool,
            action=use.action,
            cwd=self.cwd if line else "",
            paths=tuple(map(self.path, use.paths)),
            command=line.text if line else "",
            steps=line.steps if line else (),
            subject=use.subject,
            words=policy.trigger_words_in(use.prompt) if use.prompt else (),
            matched=tuple(
                guard.content for guard in policy.guards if guard.content and re.search(guard.content, text, re.M)
            ),
        )

    def call_started(self, use: ToolUse) -> Iterator[Event]:
        use.call += f"@{self.state.position}" * use.anonymous
        call = self.describe(use)
        hook_files = [write.path for write in call.writes if write.path in self.state.context.own_hooks]
        if hook_files and all(spares_hooks(use, self.world.text(path)) for path in hook_files):
            call = call.model_copy(update={"spares_hooks": True})
        if (self.world.copies or self.state.policy.homes) and (writes := call.writes):
            copies = [pair for pair in self.world.copies.items() if any(touches(write, pair[0]) for write in writes)]
            call = call.model_copy(update={"copies": tuple(copies[:MAX_COPIES]), "topics": self.topics_of(use)})
        for path in call.paths if call.action == "edit" else ():
            yield from self.look_at(path)
            if use.old_text and not self.world.live and path not in self.state.files:
                yield FileSeen(path=path, digest=UNKNOWN)  # It has text to replace, so it exists.
        for path in self.commands.named_files(call):
            yield from self.look_at(path, with_bar=True)
        if required := required_files(self.state.policy, self.state, call):
            named = {path: name for name, path in self.state.aliases.items()}
            for path in required:
                yield from self.look_at(named.get(path, path))
        if any(step.check or step.argv[0] == "git" for step in call.steps if step.effect != "looks"):
            yield from self.look_at_changes()
        yield call

    def topics_of(self, use: ToolUse) -> tuple[str, ...]:
        """A text that links to the home, or an edit of words that were there already, starts no second one."""
        text, project = (use.new_text or use.command)[:MAX_SEARCHED], self.state.context.project
        homes = (
            home for home in self.state.policy.homes if home.is_topic_of(text) and not home.is_topic_of(use.old_text)
        )
        named = (home.file for home in homes if use.command or home.file not in text)
        paths = (self.world.canonical(absolute(file, project, self.world.home)) for file in named)
        return tuple(path for path in paths if self.world.file(path).digest != ABSENT)

    def call_ended(self, result: ToolResult) -> Iterator[Event]:
        if result.use.anonymous:
            alike = (call for call in reversed(self.state.calls.open) if call.startswith(f"{result.use.call}@"))
            result.use.call = next(alike, f"{result.use.call}@{self.state.position}")
        opened = self.state.calls.open.get(result.use.call)
        self.cwd = self.world.canonical(result.ran_in) if result.ran_in else self.cwd
        misplaced = bool(result.ran_in and opened and opened.event.cwd != self.cwd)
        call = opened.event if opened and not misplaced else self.describe(result.use)
        if not opened or misplaced:
            yield call.model_copy(update={"late": True})
        if result.finished:
            yield from self.commands.task_ended(result.finished)
        if result.facet:
            yield result.facet.model_copy(update={"agent": self.agent})
        if call.action == "shell":
            yield from self.commands.ended(call, opened, result)
            return
        for path in call.paths if result.outcome == "ok" else ():
            if call.action == "read":
                yield self.read(path, result)
                yield from self.commands.output_file_read(path, result)
            elif call.action == "edit":
                yield self.edited(path, call, result, was_seen=opened is not None)
        yield events.CallEnded(agent=self.agent, call=call.call, outcome=result.outcome)

    def read(self, path: str, result: ToolResult) -> FileRead:
        facts = self.world.file(path)
        lines = result.lines if facts.lines is None else facts.lines
        return FileRead(agent=self.agent, path=path, digest=facts.digest, ranges=result.ranges, lines=lines)

    def edited(self, path: str, call: CallStarted, result: ToolResult, was_seen: bool) -> events.FileEdited:
        use, seen = result.use, self.state.files.get(path)
        old_text = result.old_content if use.whole else use.old_text
        before, after = seen.digest if seen and was_seen else UNKNOWN, self.world.file(path).digest
        if result.new_content is not None:
            before = digest_of(result.old_content.encode()) if result.old_content else UNKNOWN
            after = digest_of(result.new_content.encode())
        return events.FileEdited(
            agent=self.agent,
            path=path,
            tree=self.world.tree_of(path),
            before=ABSENT if result.created else before,
            after=after,
            call=call.call,
            whole=use.whole,
            bar=bar_change(bar_of(path, old_text), bar_of(path, use.new_text)),
        )

    def prompted(self, prompt: Prompt) -> Iterator[Event]:
        for mention in prompt.mentions:
            path = self.path(mention.path)
            if (facts := self.world.file(path)).lines is not None or (not facts.digest and "." in mention.path):
                yield FileRead(path=path, digest=facts.digest, ranges=mention.ranges, lines=facts.lines, via="mention")
        text = prompt.text[:MAX_SEARCHED]
        words = self.state.policy.trigger_words_in(text)
        yield events.Prompted(
            agent=self.agent, text=excerpt(text, MAX_PROMPT), words=words, skip=bool(SKIP.search(text))
        )

    def stopping(self, stop: Stop) -> Iterator[Event]:
        if not self.agent:
            yield from self.look_at_changes()
        prose = CODE_BLOCK.sub("", stop.message[-MAX_SEARCHED:])
        excuse = EXCUSE.search(prose)
        lines = (self.commands.analyse(command, self.cwd) for command in stop.commands)
        if len(prose) > MAX_MESSAGE:  # Claims stand at a message's start as often as at its end.
            prose = f"{excerpt(prose, MAX_MESSAGE // 2)}\n{ending(prose, MAX_MESSAGE // 2 - 1)}"
        yield events.Stopping(
            agent=self.agent,
            message=excerpt(prose.strip(), MAX_MESSAGE),
            excuse=excerpt(excuse[1].strip("*_` \r"), 300) if excuse else "",
            tasks=stop.tasks,
            commands=tuple(line.text for line in lines if any(step.check for step in line.steps)),
        )

    def instructions_loaded(self, loaded: InstructionsLoaded) -> Iterator[Event]:
        path = self.path(loaded.path)
        facts = self.world.file(path)
        yield events.FacetUsed(agent=self.agent, facet="rule", name=path)
        yield FileRead(agent=self.agent, path=path, digest=facts.digest, via="startup" if loaded.lasting else "client")
