"""A scripted stand-in for Claude Code, for the demo, the tests and the benchmarks.

Its calls are real: what no gate stops is read, written or run, and the true result is reported.
"""

import json
import subprocess
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

from supervisor.clients.base import Fields

Result = tuple[str, dict[str, Any]]  # The hook that reports a call's end, and its members.


@dataclass(frozen=True)
class Heard:
    refusal: str = ""
    question: str = ""
    to_agent: str = ""
    to_user: str = ""

    @classmethod
    def of(cls, printed: bytes) -> "Heard":
        reply = Fields(json.loads(printed or b"{}"))
        specific = reply.child("hookSpecificOutput")
        reasons = {specific.text("permissionDecision"): specific.text("permissionDecisionReason")}
        refusal = reply.text("reason") if reply.text("decision") == "block" else reasons.get("deny", "")
        return cls(refusal, reasons.get("ask", ""), specific.text("additionalContext"), reply.text("systemMessage"))

    def __bool__(self) -> bool:
        return self != Heard()


@dataclass
class Puppet:
    client_name: ClassVar[str] = "claude"  # What to tell the shim.

    deliver: Callable[[bytes], bytes]
    folder: Path
    environment: Mapping[str, str]
    session: str = field(default_factory=lambda: str(uuid.uuid4()))
    identity: Mapping[str, str] = field(default_factory=dict)
    output: str = ""  # Of the last command.

    def send(self, moment: str, **members: object) -> Heard:
        common = {"session_id": self.session, "cwd": str(self.folder), "hook_event_name": moment, **self.identity}
        return Heard.of(self.deliver(json.dumps(common | members).encode()))

    def begin(self, source: str = "startup") -> Heard:
        return self.send("SessionStart", source=source)

    def prompt(self, text: str) -> Heard:
        return self.send("UserPromptSubmit", prompt=text)

    def call(self, tool: str, arguments: Mapping[str, object], act: Callable[[], Result] | None = None) -> Heard:
        """Without `act` the call is only proposed, and stays open."""
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}
        before = self.send("PreToolUse", **call)
        if before.refusal or before.question or act is None:
            return before
        began = time.monotonic()
        moment, members = act()
        return self.send(moment, **call, **{"duration_ms": (time.monotonic() - began) * 1000} | members) or before

    def read(self, name: str | Path, first: int = 1, count: int = 2000) -> Heard:
        path = self.folder / name

        def act() -> Result:
            lines = path.read_text().split("\n")
            shown = lines[first - 1 : first - 1 + count]
            file = {"content": "\n".join(shown), "startLine": first, "numLines": len(shown), "totalLines": len(lines)}
            return succeeded(type="text", file=file)

        return self.call("Read", {"file_path": str(path)}, act)

    def edit(self, name: str | Path, old: str, new: str) -> Heard:
        path = self.folder / name

        def act() -> Result:
            original = path.read_text()
            if old not in original:
                raise ValueError(f"{path} lacks {old!r}")
            path.write_text(original.replace(old, new, 1))
            return succeeded(originalFile=original)

        return self.call("Edit", {"file_path": str(path), "old_string": old, "new_string": new}, act)

    def write(self, name: str | Path, content: str) -> Heard:
        path = self.folder / name

        def act() -> Result:
            original = path.read_text() if path.exists() else None
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
            return succeeded(type="create" if original is None else "update", originalFile=original)

        return self.call("Write", {"file_path": str(path), "content": content}, act)

    def run(self, command: str) -> Heard:
        def act() -> Result:
            done = subprocess.run(
                ["bash", "-c", command],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            self.output = done.stdout.decode(errors="replace").rstrip()
            return shell_result(done.returncode, self.output)

        return self.call("Bash", {"command": command}, act)

    def propose(self, command: str) -> Heard:
        """Hand a command to the gates as text. It is never run."""
        return self.call("Bash", {"command": command})

    def subagent(self, kind: str = "general-purpose") -> "Puppet":
        child = replace(self, identity={"agent_id": uuid.uuid4().hex[:17], "agent_type": kind})
        child.send("SubagentStart")
        return child

    def stop(self, message: str = "That is all.", running: Sequence[Mapping[str, str]] = ()) -> Heard:
        moment = "SubagentStop" if self.identity else "Stop"
        return self.send(moment, last_assistant_message=message, background_tasks=running)


def succeeded(**response: object) -> Result:
    return "PostToolUse", {"tool_response": response}


def shell_result(status: int, output: str) -> Result:
    if status:
        return "PostToolUseFailure", {"error": f"Exit code {status}\n{output}"}
    return succeeded(stdout=output, stderr="", interrupted=False)
