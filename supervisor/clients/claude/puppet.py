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

from supervisor.clients.claude.settings import CLIENT_NAME
from supervisor.clients.fields import Fields

# How a call ended: the moment that reports it, and that payload's own members. `succeeded` and `shell_result` make one.
Result = tuple[str, dict[str, Any]]

_AGENT_ID_LENGTH = 17


@dataclass(frozen=True)
class Heard:
    """What the client makes of a hook's reply. It is false if the hook said nothing."""

    refusal: str = ""
    question: str = ""
    to_agent: str = ""
    to_user: str = ""

    @classmethod
    def of(cls, printed: bytes) -> "Heard":
        """Parse what a hook has printed."""
        reply = Fields(json.loads(printed or b"{}"))
        for_moment = reply.child("hookSpecificOutput")
        refusal = ""
        question = ""
        if for_moment.text("permissionDecision") == "deny":
            refusal = for_moment.text("permissionDecisionReason")
        elif for_moment.text("permissionDecision") == "ask":
            question = for_moment.text("permissionDecisionReason")
        if reply.text("decision") == "block":
            refusal = reply.text("reason")
        return cls(
            refusal=refusal,
            question=question,
            to_agent=for_moment.text("additionalContext"),
            to_user=reply.text("systemMessage"),
        )

    def __bool__(self) -> bool:
        return self != Heard()


@dataclass
class Puppet:
    """One agent of a session. Each method sends the hooks that the client would, and returns what came back.

    The names of files are relative to `folder`.
    """

    client_name: ClassVar[str] = CLIENT_NAME  # The argument for the shim.

    deliver: Callable[[bytes], bytes]  # Takes a payload to supervisor, and returns the reply.
    folder: Path
    environment: Mapping[str, str]  # For the commands that it runs.
    session: str = field(default_factory=lambda: str(uuid.uuid4()))
    identity: Mapping[str, str] = field(default_factory=dict)  # The members that mark a subagent's payloads.
    output: str = ""  # What the last command printed.

    def send(self, moment: str, **members: object) -> Heard:
        """Send one hook's payload."""
        common = {"session_id": self.session, "cwd": str(self.folder), "hook_event_name": moment, **self.identity}
        payload = json.dumps(common | members).encode()
        return Heard.of(self.deliver(payload))

    def begin(self, source: str = "startup") -> Heard:
        """Start the session. Other sources are `resume`, `clear` and `compact`."""
        return self.send("SessionStart", source=source)

    def prompt(self, text: str) -> Heard:
        """Type a prompt, as the user."""
        return self.send("UserPromptSubmit", prompt=text)

    def call(self, tool: str, arguments: Mapping[str, object], act: Callable[[], Result] | None = None) -> Heard:
        """Ask for a call, and unless a gate holds it, carry it out with `act` and report how it ended.

        Without `act` the call is only proposed, and stays open.
        """
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}
        heard_before = self.send("PreToolUse", **call)
        if heard_before.refusal or heard_before.question or act is None:
            return heard_before

        began = time.monotonic()
        moment, members = act()
        measured = {"duration_ms": (time.monotonic() - began) * 1000}
        heard_after = self.send(moment, **call, **(measured | members))  # `act` may claim a duration of its own.
        return heard_after or heard_before

    def read(self, name: str | Path, first: int = 1, count: int = 2000) -> Heard:
        """Read `count` lines of a file, from the line with the number `first`."""
        path = self.folder / name

        def act() -> Result:
            lines = path.read_text().split("\n")
            start = first - 1
            shown = lines[start : start + count]
            file = {"content": "\n".join(shown), "startLine": first, "numLines": len(shown), "totalLines": len(lines)}
            return succeeded(type="text", file=file)

        return self.call("Read", {"file_path": str(path)}, act)

    def edit(self, name: str | Path, old: str, new: str) -> Heard:
        """Replace the first `old` in a file. Raises ValueError if there is none."""
        path = self.folder / name

        def act() -> Result:
            original = path.read_text()
            if old not in original:
                raise ValueError(f"{path} lacks {old!r}")
            path.write_text(original.replace(old, new, 1))
            return succeeded(originalFile=original)

        return self.call("Edit", {"file_path": str(path), "old_string": old, "new_string": new}, act)

    def write(self, name: str | Path, content: str) -> Heard:
        """Create or overwrite a file."""
        path = self.folder / name

        def act() -> Result:
            if path.exists():
                result = succeeded(type="update", originalFile=path.read_text())
            else:
                result = succeeded(type="create", originalFile=None)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
            return result

        return self.call("Write", {"file_path": str(path), "content": content}, act)

    def run(self, command: str) -> Heard:
        """Run a command in bash, and keep what it prints in `output`."""

        def act() -> Result:
            process = subprocess.run(
                ["bash", "-c", command],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            self.output = process.stdout.decode(errors="replace").rstrip()
            return shell_result(process.returncode, self.output)

        return self.call("Bash", {"command": command}, act)

    def propose(self, command: str) -> Heard:
        """Hand a command to the gates as text. It is never run."""
        return self.call("Bash", {"command": command})

    def subagent(self, kind: str = "general-purpose") -> "Puppet":
        """Start a subagent in the same session, and return its puppet."""
        agent_id = uuid.uuid4().hex[:_AGENT_ID_LENGTH]
        child = replace(self, identity={"agent_id": agent_id, "agent_type": kind})
        child.send("SubagentStart")
        return child

    def stop(self, message: str = "That is all.", running: Sequence[Mapping[str, str]] = ()) -> Heard:
        """Try to end the turn with this message, while the background tasks in `running` go on."""
        moment = "SubagentStop" if self.identity else "Stop"
        return self.send(moment, last_assistant_message=message, background_tasks=running)


def succeeded(**response: object) -> Result:
    """Make the result of a call that worked, with these members in its response."""
    return "PostToolUse", {"tool_response": response}


def shell_result(status: int, output: str) -> Result:
    """Make the result of a command that ended with this exit status."""
    if status != 0:
        return "PostToolUseFailure", {"error": f"Exit code {status}\n{output}"}
    return succeeded(stdout=output, stderr="", interrupted=False)
