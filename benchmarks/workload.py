"""A project to work in, and sessions with the mix of calls and the payload sizes of public transcripts."""

import json
import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchmarks.rig import SHIM, TRUE, Home
from supervisor.clients.claude.puppet import Puppet, shell_result, succeeded
from supervisor.pipeline.logged_sessions import placed_from
from supervisor.store.log import Log, LogReader
from supervisor.store.rows import encode

_MODULES = 40
_FILES_PER_FOLDER = 100
_CALLS_PER_TURN = 12
_CALL_PERCENTAGES = {"read": 27, "edit": 20, "shell": 38, "other": 15}
_FILLED_LOG_SECONDS = 80 * 86400  # Within the 90 days that a report covers.

_FUNCTION = (
    'def step_{0}(cart: list[int]) -> int:\n    """Add up the cart, once more."""\n    return sum(cart) + {0}\n\n\n'
)
_TEST = "\n\ndef test_cart():\n    pass\n"
_TESTS_PASSED = "tests/test_cart.py " + "." * 40 + " [100%]\n\n===== 40 passed in 0.31s ====="


class _ShellCall(NamedTuple):
    command: str  # `{n}` stands for a module's number, and `{root}` for the project.
    output: str


_SHELL_CALLS = (
    _ShellCall("git status --short", " M shop/m1.py"),
    _ShellCall("git diff --stat && git log --oneline -5", " shop/m1.py | 2 +-\n" * 12),
    _ShellCall("rg -n 'def step_{n}' shop | head -20", "shop/m1.py:1:def step_1(cart: list[int]) -> int:\n" * 20),
    _ShellCall("ls -la shop tests", "-rw-r--r-- 1 me me 4012 Jan  1 10:00 m1.py\n" * 30),
    _ShellCall("sed -n 1,{n}p shop/m{n}.py", _FUNCTION.format(0)),
    _ShellCall("uv run pytest tests/test_cart.py -q 2>&1 | tail -20", _TESTS_PASSED),
    _ShellCall("cd {root} && uv run ruff check . && uv run pytest -q", _TESTS_PASSED),
    _ShellCall("python scripts/seed.py --rows {n}", "seeded"),
    _ShellCall("gh pr view {n} --json title,state", '{"state": "OPEN"}'),
)


def new_project(home: Home, extra_files: int = 0) -> Path:
    """Make a Python project in a git repository. `extra_files` small files in `data/` make its tree large."""
    texts = {}
    for number in range(_MODULES):
        function_count = 10 + 3 * number
        texts[f"shop/m{number}.py"] = "".join(_FUNCTION.format(step) for step in range(function_count))
    texts["tests/test_cart.py"] = "".join(f"import shop.m{number}\n" for number in range(_MODULES)) + _TEST
    texts["pyproject.toml"] = "[tool.pytest]\n"
    for number in range(extra_files):
        texts[f"data/{number // _FILES_PER_FOLDER}/{number}.py"] = f"N = {number}\n"
    return commit_project(home, f"project{extra_files}", texts)


def commit_project(home: Home, name_of_folder: str, texts: dict[str, str]) -> Path:
    root = home.root / name_of_folder
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    time.sleep(1.1)  # Else git takes each file for one that may have changed within its index's second.
    home.run_shell("git init -q && git config gc.auto 0 && git add -A && git commit -qm start", root)
    return root


def play_session(agent: Puppet, *, turns: int, seed: int = 0) -> None:
    """Have an agent begin a session and work in it. Its reads and edits are real, and its commands are not run."""
    chance = random.Random(seed)
    agent.begin()
    for _ in range(turns):
        agent.prompt("Tidy the cart's steps, and keep the tests green. " * chance.randint(1, 6))
        for _ in range(_CALLS_PER_TURN):
            _make_random_call(agent, chance)
        pretend_to_run(agent, "uv run pytest -q 2>&1 | tail -5", _TESTS_PASSED)
        agent.stop("The steps are tidied, and all tests pass. " * 10)


def _make_random_call(agent: Puppet, chance: random.Random) -> None:
    number = chance.randrange(1, _MODULES)
    module = f"shop/m{number}.py"
    [kind] = chance.choices(list(_CALL_PERCENTAGES), weights=list(_CALL_PERCENTAGES.values()))
    if kind == "read":
        if chance.choice(["whole", "part"]) == "whole":
            agent.read(module)
        else:
            agent.read(module, first=20, count=40)
    elif kind == "edit":
        _change_behaviour(agent, module)
    elif kind == "shell":
        call = chance.choice(_SHELL_CALLS)
        pretend_to_run(agent, call.command.format(n=number, root=agent.folder), call.output)
    else:
        agent.call("TaskUpdate", {"taskId": "1", "status": "in_progress"}, lambda: succeeded(success=True))


def _change_behaviour(agent: Puppet, module: str) -> None:
    """Turn an addition into a subtraction or, where none is left, one back. So an edit is always possible."""
    if ") + " in (agent.folder / module).read_text():
        agent.edit(module, ") + ", ") - ")
    else:
        agent.edit(module, ") - ", ") + ")


def pretend_to_run(agent: Puppet, command: str, output: str) -> None:
    """Send the hooks of a command that succeeded with this output, without running it."""
    agent.call("Bash", {"command": command, "description": "Look at the cart"}, lambda: shell_result(0, output))


@dataclass
class Race:
    """Times the shim against a yardstick, by giving each of its agents' payloads to both."""

    home: Home
    shim: Sequence[str] = SHIM
    yardstick: Sequence[str] = TRUE
    shim_seconds: list[float] = field(default_factory=list)
    yardstick_seconds: list[float] = field(default_factory=list)
    payloads: list[bytes] = field(default_factory=list)
    _deliveries: Counter[str] = field(default_factory=Counter)  # By moment.

    def new_agent(self, project: Path) -> Puppet:
        return Puppet(self._deliver, project, self.home.environment)

    def play(self, project: Path, *, turns: int) -> None:
        """Time a new session."""
        play_session(self.new_agent(project), turns=turns)

    def _deliver(self, payload: bytes) -> bytes:
        self.payloads.append(payload)
        # Whichever goes second finds the caches warm. So for each kind of hook, they take turns.
        moment = json.loads(payload)["hook_event_name"]
        self._deliveries[moment] += 1
        if self._deliveries[moment] % 2:
            reply = self._run(self.shim, payload, self.shim_seconds)
            self._run(self.yardstick, payload, self.yardstick_seconds)
        else:
            self._run(self.yardstick, payload, self.yardstick_seconds)
            reply = self._run(self.shim, payload, self.shim_seconds)
        if b"not answering" in reply:
            raise RuntimeError("the daemon did not answer")
        return reply

    def _run(self, argv: Sequence[str], payload: bytes, samples: list[float]) -> bytes:
        time.sleep(0.002)  # A client never sends two events back to back.
        timing = self.home.run(argv, payload)
        samples.append(timing.seconds)
        return timing.stdout


def fill_log(home: Home, *, source: Home, session: str, events: int, as_one_session: bool = False) -> None:
    """Fill a home's log with copies of a session from `source`, spread over the last 80 days.

    Each copy is a session called `copyN`, after the position where it begins. With `as_one_session`, all are `copy0`.
    """
    with LogReader.open(source.places.database) as source_log:
        rows = [encode(session, record, took_us=500) for record in source_log.records(session)]
    home.places.create()
    with Log.open(home.places.database) as log:
        while log.position < events:
            filled = log.position
            name = "copy0" if as_one_session else f"copy{filled}"
            timestamp = time.time() - _FILLED_LOG_SECONDS * (1 - filled / events)
            copies = []
            for row in rows:
                body = row.body.replace("toolu_", f"toolu_{filled}")  # Each call needs an id of its own.
                copies.append(row._replace(session=name, time=timestamp, body=body))
            log.append(placed_from(filled + 1, copies))
