"""The speed table's rows for the longest wait of another session, during the worst inputs, a restart and upkeep.

A bystander sends one hook after another. Its wait is the processor time that the daemon's event loop uses between the
start of its shim and the end, so other load on the machine does not count. It gives rows only on Linux.
"""

import json
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.rig import SHIM, Home, Result, cpu_seconds, new_home, supervisor
from benchmarks.workload import fill_log, new_project, pretend_to_run
from supervisor.clients.claude.puppet import Puppet
from supervisor.daemon import control

_BAR_SECONDS = 0.05
_PAUSE_BETWEEN_HOOKS = 0.002
_PAYLOAD_BYTES = 600_000  # The largest in public transcripts.
_FILES_PER_SCRIPT = 1000
_SCRIPTS = 3
_LONG_SESSION_EVENTS = 20_000
_LOG_EVENTS = 100_000
_GUARDS = "[[guards]]\ncontent = '.*console\\.log'\n[[guards]]\ncontent = '(\\S+,)+$'\n"


class _Bystander:
    """A session in a project of its own, which notes its longest wait."""

    def __init__(self, home: Home, project: Path) -> None:
        self._home = home
        self._project = project
        self.longest_wait = 0.0

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Send hooks while the block runs, and until the daemon has finished what that has started."""
        self._home.run(supervisor("start"))
        pid = control.start(self._home.places, may_spawn=False).pid
        done = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            sending = pool.submit(self._send_hooks, Path(f"/proc/{pid}/task/{pid}/schedstat"), done)
            try:
                yield
                self._home.settle()
            finally:
                done.set()
            sending.result()

    def _send_hooks(self, loop_statistics: Path, done: threading.Event) -> None:
        call = {"tool_name": "Bash", "tool_input": {"command": "ls"}}
        hook = {"session_id": "bystander", "cwd": str(self._project), "hook_event_name": "PreToolUse"}
        while not done.wait(_PAUSE_BETWEEN_HOOKS):
            payload = json.dumps(hook | call | {"tool_use_id": uuid.uuid4().hex}).encode()
            before = cpu_seconds([loop_statistics])
            reply = self._home.run(SHIM, payload).stdout
            self.longest_wait = max(self.longest_wait, cpu_seconds([loop_statistics]) - before)
            if b"not answering" in reply:
                raise RuntimeError("the daemon did not answer the bystander")


def _new_agent(home: Home, project: Path) -> Puppet:
    return Puppet(lambda payload: home.run(SHIM, payload).stdout, project, home.environment)


def _long_lines(bench: Bench, home: Home, bystander: _Bystander) -> None:
    home.places.create()
    home.places.policy.write_text(_GUARDS)
    home.start_daemon()
    agent = _new_agent(home, new_project(home))
    agent.begin()
    line = '{"a":12345},' * (_PAYLOAD_BYTES // 12) + "x"
    with bystander.at_work():
        if not agent.write("data.json", line).question:
            raise RuntimeError("the guard that ran out of time did not ask")
        pretend_to_run(agent, f"cat > data.json <<'END'\n{line}\nEND", "")
        pretend_to_run(agent, "pytest", line)
        agent.prompt(line)


def _large_commit(bench: Bench, home: Home, bystander: _Bystander) -> None:
    home.start_daemon()
    agent = _new_agent(home, new_project(home))
    script = 'for n in $(seq "$2"); do echo "N = $1$n" >"shop/made$1_$n.py"; done\n'
    (home.root / "make-files").write_text(script)
    agent.begin()
    agent.prompt("Generate the modules.")
    with bystander.at_work():
        for number in range(1, _SCRIPTS + 1):
            agent.run(f"sh ../make-files {number} {bench.scaled(_FILES_PER_SCRIPT)}")
            home.settle()
        agent.edit("shop/m1.py", ") + ", ") - ")
        if not agent.propose("git add -A && git commit -m 'Generate the modules'"):
            raise RuntimeError("the commit went through in silence")
        agent.stop()


def _restart(bench: Bench, home: Home, bystander: _Bystander) -> None:
    events = bench.scaled(_LONG_SESSION_EVENTS)
    fill_log(home, source=bench.home, session=bench.idle_session, events=events, as_one_session=True)
    agent = _new_agent(home, bench.project)
    agent.session = "copy0"
    with bystander.at_work():
        if not agent.propose("git push --force").question:
            raise RuntimeError("the long session was not gated")
        agent.stop("All tests pass.")


def _upkeep(bench: Bench, home: Home, bystander: _Bystander) -> None:
    fill_log(home, source=bench.home, session=bench.idle_session, events=bench.scaled(_LOG_EVENTS))
    home.places.policy.write_text("[log]\nkeep_days = 60\n")  # The log reaches back for 80.
    with bystander.at_work():
        home.settle()
        while not any(home.places.old_sessions.glob("*.gz")):
            time.sleep(0.1)
        home.run(supervisor("forget", "copy0"))


_TRIALS: dict[str, Callable[[Bench, Home, _Bystander], None]] = {
    "slow patterns and the largest payloads": _long_lines,
    "a commit of thousands of files": _large_commit,
    "a restart with a long session": _restart,
    "summing up, archiving and `forget`": _upkeep,
}


def measure_longest_wait(bench: Bench) -> Iterator[Result]:
    if sys.platform == "linux":
        for what, trial in _TRIALS.items():
            with new_home() as home:
                bystander = _Bystander(home, bench.project)
                trial(bench, home, bystander)
            yield Result(
                what=f"another session's longest wait: {what}",
                ours=bystander.longest_wait,
                yardstick="the bar",
                theirs=_BAR_SECONDS,
                bar=1,
            )
