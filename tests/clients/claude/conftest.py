import json
import shutil
import subprocess
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.rig import CHECKOUT, need


@dataclass
class Run:
    session: str
    requests: list

    def told(self, prompt):
        """What came back to the model after each of its turns, in the conversation that began with `prompt`."""
        own = [request for request in self.requests if prompt in json.dumps(request["messages"][0])]
        last_turns = (max(at for at, m in enumerate(r["messages"]) if m["role"] == "assistant") for r in own[1:])
        return [json.dumps(request["messages"][at + 1 :]) for request, at in zip(own[1:], last_turns, strict=True)]


def isolation():
    for prefix in (["unshare", "-n"], ["unshare", "-rn"]):
        if shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
            return prefix
    return []


@pytest.fixture
def claude(request):
    """Runs the real client, headless, in a project's throwaway home."""
    binary = next(CHECKOUT.glob(".cache/clients/node_modules/@anthropic-ai/claude-code-*/claude"), None)
    need(request, binary, "Claude Code, which scripts/test gets with npm")

    def run(project, scripts):
        session, prefix = str(uuid.uuid4()), isolation()
        tools = "Read,Edit,Write,Bash,Agent,Skill"
        command = [str(binary), "-p", next(iter(scripts)), "--session-id", session, "--allowedTools", tools]
        done = subprocess.run(
            [*prefix, sys.executable, Path(__file__).with_name("scripted_model.py")],
            input=json.dumps({"command": command, "scripts": scripts, "isolated": bool(prefix)}),
            cwd=project.path,
            env=project.environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        result = json.loads(done.stdout)
        assert result["status"] == 0, result["output"]
        return Run(session, result["requests"])

    return run
