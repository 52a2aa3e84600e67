"""The records of Claude Code's transcripts, as what its hooks would have said."""

import heapq
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from supervisor import events
from supervisor.clients.base import Fields
from supervisor.clients.claude import tools
from supervisor.clients.claude.transcript_files import is_subagents, records_of
from supervisor.clients.claude.transcript_results import result_of, text_of
from supervisor.clients.history import ReadingStats
from supervisor.events.activity import Activity, Happening, InstructionsLoaded, Passage, Stop, TaskResult, ToolUse
from supervisor.text.redact import excerpt

MAX_OPEN_CALLS = 1000
SURELY_OVER = 3600.0  # Seconds after which a last message is no longer taken for a turn in progress.
ADDED_BY_TOOLS = re.compile(r"<(system[_-]\w+|ide_\w+)>.*?</\1>\s*", re.DOTALL)
NOT_THE_USER = ("<local-command-", "<bash-", "<teammate-message", "Caveat: The messages below")
COMMAND = re.compile(r"<command-name>/?([^<]{1,200})</command-name>(?:.*?<command-args>(.*?)</command-args>)?", re.S)
LISTED = re.compile(r"^- ([\w:.-]+?)(?:: |$)", re.MULTILINE)
HOOK_FAILED = {"hook_success": False, "hook_blocking_error": False, "hook_non_blocking_error": True}
END_OF_AGENT = "end of a subagent's file"


def passages(files: Sequence[Path], stats: ReadingStats) -> Iterator[Passage]:
    reader = Reader()
    for moment, record in heapq.merge(*(records(file, stats) for file in files), key=lambda each: each[0]):
        yield from reader.read(moment, record)
    yield from reader.finish()


def records(file: Path, stats: ReadingStats) -> Iterator[tuple[float, Fields]]:
    last = None
    for each in records_of(file, stats):
        last = each if "uuid" in each[1].raw else last
        yield each
    if last and is_subagents(file):
        yield last[0], Fields(last[1].raw | {"type": END_OF_AGENT})


class Reader:
    def __init__(self) -> None:
        self.open: dict[str, tuple[ToolUse, Fields]] = {}
        self.agents: set[str] = set()
        self.worker_of: dict[str, str] = {}  # A subagent, by the call that started it.
        self.last_words: dict[str, tuple[Passage, bool]] = {}  # By agent: a stop, unless a call follows; if it is sure.
        self.session = self.cwd = self.agent = self.id = ""
        self.time, self.unattended = 0.0, False

    def passage(self, *happenings: Happening, id: str = "") -> Passage:
        activity = Activity(self.session, list(happenings), self.cwd, self.agent, self.unattended)
        return Passage(id or self.id, self.time, activity)

    def read(self, moment: float, record: Fields) -> Iterator[Passage]:
        kind, outer = record.text("type"), record
        if kind == "progress":
            if (data := record.child("data")).text("type") != "agent_progress":
                return
            record, self.agent = data.child("message"), data.name("agentId")
            kind, self.worker_of[outer.name("parentToolUseID")] = record.text("type"), self.agent
        else:
            self.agent = (record.name("agentId") or "sidechain") if record.flag("isSidechain") else ""
        self.session, self.time = outer.name("sessionId") or self.session, moment
        if kind not in ("user", "assistant", "attachment", "system", END_OF_AGENT) or not (self.session and moment):
            return
        self.id = record.name("uuid") or f"{self.session} {kind} {moment}"
        self.cwd = cwd if (cwd := outer.path("cwd")).startswith("/") else self.cwd
        self.unattended = outer.text("entrypoint") == "sdk-cli"
        if self.agent and self.agent not in self.agents:
            yield self.agent_starts(text_of(record.child("message")))
        if kind == "assistant":
            yield from self.assistant(record.child("message"))
        elif kind == "user":
            yield from self.user(record)
        elif kind == "attachment":
            yield from filter(lambda each: each.activity.happenings, [self.passage(*self.attached(record))])
        elif kind == "system":
            yield from self.system(record)
        else:
            yield from self.stop() or [self.passage(TaskResult(self.agent), id=f"{self.id} end")]

    def agent_starts(self, prompt: str) -> Passage:
        self.agents.add(self.agent)
        brief = next((use for use, _ in self.open.values() if use.prompt and use.prompt == prompt), None)
        if brief:
            self.worker_of[brief.call] = self.agent
        started = events.AgentStarted(agent=self.agent, name=brief.subject if brief else "")
        return self.passage(started, id=f"{self.id} start")

    def stop(self) -> list[Passage]:
        return [self.last_words.pop(self.agent)[0]] if self.agent in self.last_words else []

    def finish(self) -> Iterator[Passage]:
        yield from (stop for stop, sure in self.last_words.values() if sure or stop.time < time.time() - SURELY_OVER)

    def assistant(self, message: Fields) -> Iterator[Passage]:
        if message.text("model") == "<synthetic>":  # The client's own words: an API error, a limit.
            self.last_words.pop(self.agent, None)
        elif (text := text_of(message)) and message.text("stop_reason") != "tool_use":
            self.last_words[self.agent] = (self.passage(Stop(text)), message.text("stop_reason") == "end_turn")
        for block in message.children("content"):
            if block.text("type") == "tool_use" and block.name("id"):
                self.last_words.pop(self.agent, None)
                use = tools.tool_use(block.name("id"), block.name("name"), block.child("input"))
                self.open[use.call] = (use, block.child("input"))
                if len(self.open) > MAX_OPEN_CALLS:
                    del self.open[next(iter(self.open))]
                yield self.passage(use, id=use.call)

    def user(self, record: Fields) -> Iterator[Passage]:
        message = record.child("message")
        results = [block for block in message.children("content") if block.text("type") == "tool_result"]
        for block in (block for block in results if block.name("tool_use_id") in self.open):
            use, arguments = self.open.pop(block.name("tool_use_id"))
            result = result_of(use, arguments, block, record)
            if use.action == "delegate" and result.outcome == "ok":
                result.facet = events.FacetUsed(facet="agent", name=use.subject or "general-purpose")
            if (worker := self.worker_of.pop(use.call, "")) and not record.child("toolUseResult").flag("isAsync"):
                result.finished = TaskResult(worker)
                self.agents.discard(worker if worker == "sidechain" else "")
            yield self.passage(result, id=f"{use.call} end")
        text = "" if results else text_of(message).strip()
        if text.startswith("[Request interrupted"):
            self.last_words.pop(self.agent, None)
        elif text and not self.agent and not record.flag("isCompactSummary"):
            yield from self.stop()
            if happenings := [] if record.flag("isMeta") else said(text):
                yield self.passage(*happenings)

    def system(self, record: Fields) -> Iterator[Passage]:
        subtype = record.text("subtype")
        if subtype in ("turn_duration", "stop_hook_summary"):
            yield from self.stop()
        if subtype == "compact_boundary":
            yield self.passage(events.Compacted(agent=self.agent))
        elif timed := [hook for hook in record.children("hookInfos") if hook.number("durationMs") is not None]:
            yield self.passage(*(hook_ran(hook, failed=False) for hook in timed))

    def attached(self, record: Fields) -> Iterator[Happening]:
        attachment = record.child("attachment")
        match attachment.text("type"):
            case "skill_listing":
                names = attachment.names("names") or tuple(LISTED.findall(attachment.text("content")))
                yield events.FacetsOffered(facet="skill", names=names)
            case "agent_listing_delta":
                yield events.FacetsOffered(facet="agent", names=attachment.names("addedTypes"))
            case "deferred_tools_delta":
                servers = {name.split("__")[1] for name in attachment.names("addedNames") if name.startswith("mcp__")}
                yield from [events.FacetsOffered(facet="mcp", names=tuple(sorted(servers)))] * bool(servers)
            case "instructions":
                yield from (
                    InstructionsLoaded(file.path("path"), lasting=True) for file in attachment.children("files")
                )
            case "nested_memory":
                yield InstructionsLoaded(attachment.path("path"), lasting=False)
            case "file":
                use = ToolUse("", "", "read")
                ranges = tools.tool_success(use, Fields(None), attachment.child("content")).ranges
                yield events.FileRead(agent=self.agent, path=attachment.path("filename"), ranges=ranges, via="mention")
            case "queued_command" if not self.agent:
                yield from said(attachment.text("prompt"))
            case kind if kind in HOOK_FAILED and attachment.text("command"):
                if attachment.text("hookEvent") != "Stop":
                    yield hook_ran(attachment, HOOK_FAILED[kind])
                elif HOOK_FAILED[kind]:  # The summary that follows has its time.
                    yield hook_ran(attachment, failed=True).model_copy(update={"seconds": 0})


def said(text: str) -> list[Happening]:
    if tools.is_notification(text):
        return [*tools.task_results(text)]
    if text.startswith("<command-") and (command := COMMAND.search(text)):
        used = events.FacetUsed(facet="skill", name=command[1])
        # A command of the client's own, such as /model, starts no turn.
        is_turn = text.startswith("<command-message>")
        return [used, tools.prompt(f"/{command[1]} {command[2] or ''}".strip())] if is_turn else [used]
    own = ADDED_BY_TOOLS.sub("", text) if "</" in text and len(text) < 100_000 else text
    return [tools.prompt(own)] if own and not own.startswith(NOT_THE_USER) else []


def hook_ran(hook: Fields, failed: bool) -> events.HookRan:
    seconds = (hook.number("durationMs") or 0) / 1000
    return events.HookRan(command=excerpt(hook.text("command"), 300), seconds=seconds, failed=failed)
