"""A session with the mix of calls and the payload sizes of public transcripts."""

import datetime
import json
import random
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.rig import SHIM, TRUE, Home
from supervisor.clients.claude.puppet import Puppet, shell_result, succeeded
from supervisor.store.log import Log, LogReader
from supervisor.store.rows import encode

MODULES = 40
FUNCTION = (
    'def step_{0}(cart: list[int]) -> int:\n    """Add up the cart, once more."""\n    return sum(cart) + {0}\n\n\n'
)
PASSED = "tests/test_cart.py " + "." * 40 + " [100%]\n\n===== 40 passed in 0.31s ====="
COMMANDS = (
    ("git status --short", " M shop/m1.py"),
    ("git diff --stat && git log --oneline -5", " shop/m1.py | 2 +-\n" * 12),
    ("rg -n 'def step_{n}' shop | head -20", "shop/m1.py:1:def step_1(cart: list[int]) -> int:\n" * 20),
    ("ls -la shop tests", "-rw-r--r-- 1 me me 4012 Jan  1 10:00 m1.py\n" * 30),
    ("sed -n 1,{n}p shop/m{n}.py", FUNCTION.format(0)),
    ("uv run pytest tests/test_cart.py -q 2>&1 | tail -20", PASSED),
    ("cd {root} && uv run ruff check . && uv run pytest -q", PASSED),
    ("python scripts/seed.py --rows {n}", "seeded"),
    ("gh pr view {n} --json title,state", '{"state": "OPEN"}'),
)


def new_project(home: Home, files: int = 0) -> Path:
    root = home.root / f"project{files}"
    texts = {f"shop/m{n}.py": "".join(map(FUNCTION.format, range(10 + 3 * n))) for n in range(MODULES)}
    texts |= {"tests/test_cart.py": "def test_cart():\n    pass\n", "pyproject.toml": "[tool.pytest]\n"}
    texts |= {f"data/{n // 100}/{n}.py": f"N = {n}\n" for n in range(files)}
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    time.sleep(1.1)  # Else git takes each file for one that may have changed within its index's second.
    home.shell("git init -q && git config gc.auto 0 && git add -A && git commit -qm start", root)
    return root


def work(agent: Puppet, turns: int, seed: int = 0) -> None:
    """Reads and edits are real. Commands are answered with usual output, and not run."""
    chance = random.Random(seed)
    agent.begin()
    for _ in range(turns):
        agent.prompt("Tidy the cart's steps, and keep the tests green. " * chance.randint(1, 6))
        for _ in range(12):
            number = chance.randrange(1, MODULES)
            kind = chance.choices(["read", "edit", "shell", "other"], [27, 20, 38, 15])[0]
            if kind == "read":
                agent.read(f"shop/m{number}.py", *chance.choice([(), (20, 40)]))
            elif kind == "edit":
                old, new = ("once more", "once  more") if chance.random() < 0.5 else ("Add up", "Add  up")
                name = f"shop/m{number}.py"
                agent.edit(name, *((old, new) if old in (agent.folder / name).read_text() else (new, old)))
            elif kind == "shell":
                command, output = chance.choice(COMMANDS)
                answered(agent, command.format(n=number, root=agent.folder), output)
            else:
                agent.call("TaskUpdate", {"taskId": "1", "status": "in_progress"}, lambda: succeeded(success=True))
        answered(agent, "uv run pytest -q 2>&1 | tail -5", PASSED)
        agent.stop("The steps are tidied, and all tests pass. " * 10)


def answered(agent: Puppet, command: str, output: str) -> None:
    agent.call("Bash", {"command": command, "description": "Look at the cart"}, lambda: shell_result(0, output))


@dataclass
class Race:
    """Gives each payload to the shim and to a yardstick, in changing order."""

    home: Home
    shim: Sequence[str] = SHIM
    yardstick: Sequence[str] = TRUE
    ours: list[float] = field(default_factory=list)
    theirs: list[float] = field(default_factory=list)
    payloads: list[bytes] = field(default_factory=list)

    def deliver(self, payload: bytes) -> bytes:
        self.payloads.append(payload)
        reply = b""
        for is_ours in random.sample((True, False), 2):
            time.sleep(0.002)  # A client never sends two events back to back.
            took, printed = self.home.timed(self.shim if is_ours else self.yardstick, payload)
            (self.ours if is_ours else self.theirs).append(took)
            reply += printed * is_ours
        if b"not answering" in reply:
            raise RuntimeError("the daemon did not answer")
        return reply

    def agent(self, project: Path) -> Puppet:
        return Puppet(self.deliver, project, self.home.environment)

    def run(self, project: Path, turns: int, goes_on: Callable[[], bool] = lambda: False) -> "Race":
        work(self.agent(project), turns)
        while goes_on():
            work(self.agent(project), 1)
        return self


def fill_log(home: Home, model: Home, session: str, events: int, per_session: int = 0) -> None:
    """Copies of a recorded session, spread over the last 80 days."""
    with LogReader.open(model.places.database) as source:
        records = source.records(session)
    rows = [encode(session, record, took_us=500) for record in records]
    home.places.create()
    with Log.open(home.places.database) as log:
        while (first := log.position) < events:
            then, name = time.time() - 80 * 86400 * (1 - first / events), f"copy{first // (per_session or 1)}"
            copies = (row._replace(body=row.body.replace("toolu_", f"toolu_{first}")) for row in rows)
            log.append([row._replace(position=at, session=name, time=then) for at, row in enumerate(copies, first + 1)])


def transcript_lines(payloads: Sequence[bytes]) -> Iterator[str]:
    """The session as Claude Code would have written it down."""
    session, now = str(uuid.uuid4()), datetime.datetime.now(datetime.UTC).isoformat()
    usage = dict.fromkeys(
        ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"), 9
    )
    for hook in map(json.loads, payloads):
        call, result = f"{hook.get('tool_use_id')}{session}", hook.get("tool_response")
        blocks: dict[str, dict[str, Any]] = {
            "UserPromptSubmit": {"type": "text", "text": hook.get("prompt")},
            "PreToolUse": {
                "type": "tool_use",
                "id": call,
                "name": hook.get("tool_name"),
                "input": hook.get("tool_input"),
            },
            "PostToolUse": {"type": "tool_result", "tool_use_id": call, "content": json.dumps(result)},
            "Stop": {"type": "text", "text": hook.get("last_assistant_message")},
        }
        if (moment := hook["hook_event_name"]) in blocks:
            role = "assistant" if moment in ("PreToolUse", "Stop") else "user"
            message = {"role": role, "content": [blocks[moment]], "usage": usage}
            ids = {"uuid": str(uuid.uuid4()), "parentUuid": session, "sessionId": session, "timestamp": now}
            yield (
                json.dumps(ids | {"type": role, "cwd": hook["cwd"], "message": message, "toolUseResult": result}) + "\n"
            )


def write_transcripts(folder: Path, payloads: Sequence[bytes], sessions: int) -> Path:
    folder.mkdir()
    for number in range(sessions):
        (folder / f"{number}.jsonl").write_text(
            "".join(transcript_lines(payloads)).replace("project0", f"project{number % 5}")
        )
    return folder
