import json
import uuid
from dataclasses import dataclass

import pytest

from tests.clients import real
from tests.rig import need


@dataclass
class Run:
    session: str
    requests: list

    def told(self, prompt):
        """What came back to the model after each of its turns, in the conversation that began with `prompt`."""
        own = [request for request in self.requests if prompt in json.dumps(request["messages"][0])]
        last_turns = (max(at for at, m in enumerate(r["messages"]) if m["role"] == "assistant") for r in own[1:])
        return [json.dumps(request["messages"][at + 1 :]) for request, at in zip(own[1:], last_turns, strict=True)]


@pytest.fixture
def claude(request):
    need(request, real.program("claude"), "Claude Code, which scripts/test gets with npm")

    def run(project, scripts):
        session = str(uuid.uuid4())
        return Run(session, real.run("claude", project, scripts, lambda command: [*command, "--session-id", session]))

    return run
