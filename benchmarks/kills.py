"""Count the events that `kill -9` loses, at random times under load. Only the shims start the daemon again.

python -m benchmarks.kills [ROUNDS]
"""

import contextlib
import itertools
import json
import os
import random
import signal
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.rig import SHIM, Home, new_home
from supervisor.daemon import control
from supervisor.events import Prompted
from supervisor.store.log import LogReader

_SESSIONS = ("first", "second", "third")
_USUAL_ROUNDS = 200
_FAULTS = ("lost", "doubled", "out of order", "damaged")

# In seconds.
_PAUSE_BETWEEN_PROMPTS = 0.003
_LONGEST_DAEMON_LIFE = 0.25
_PAUSE_AFTER_KILL = 0.02


def kill_under_load(home: Home, rounds: int) -> Counter[str]:
    """Kill the daemon `rounds` times while sessions send prompts. Count those `sent` and `spooled`, and each fault."""
    done = threading.Event()
    with ThreadPoolExecutor(len(_SESSIONS)) as pool:
        senders = {session: pool.submit(_send_numbered_prompts, home, session, until=done) for session in _SESSIONS}
        try:
            _kill_repeatedly(home, rounds)
        finally:
            done.set()

    home.start_daemon()  # It drains the spool.
    counts: Counter[str] = Counter()
    with LogReader.open(home.places.database) as log:
        for session, sender in senders.items():
            counts.update(_count_prompts(log, session, sent=sender.result()))
        counts["damaged"] = 1 if log.damage() else 0
    return counts


def _send_numbered_prompts(home: Home, session: str, *, until: threading.Event) -> int:
    """Send the prompts "0", "1" and so on through the shim, and return how many were sent."""
    sent = 0
    while not until.is_set():
        payload = {"session_id": session, "hook_event_name": "UserPromptSubmit", "prompt": str(sent)}
        home.run(SHIM, json.dumps(payload).encode())
        sent += 1
        time.sleep(_PAUSE_BETWEEN_PROMPTS)
    return sent


def _kill_repeatedly(home: Home, rounds: int) -> None:
    chance = random.Random(0)
    for _ in range(rounds):
        daemon = control.start(home.places, may_spawn=False)  # This only waits until a shim has started one.
        time.sleep(chance.uniform(0, _LONGEST_DAEMON_LIFE))
        with contextlib.suppress(ProcessLookupError):
            os.kill(daemon.pid, signal.SIGKILL)
        time.sleep(_PAUSE_AFTER_KILL)


def _count_prompts(log: LogReader, session: str, *, sent: int) -> dict[str, int]:
    """Compare the prompts that a session has in the log with those that it sent."""
    numbers = []
    spooled = 0
    for record in log.records(session):
        if isinstance(record.event, Prompted):
            numbers.append(int(record.event.text))
            if record.origin == "spool":
                spooled += 1
    steps_back = [later for earlier, later in itertools.pairwise(numbers) if earlier > later]
    return {
        "sent": sent,
        "spooled": spooled,
        "lost": len(set(range(sent)) - set(numbers)),
        "doubled": len(numbers) - len(set(numbers)),
        "out of order": len(steps_back),
    }


def main() -> None:
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else _USUAL_ROUNDS
    with new_home() as home:
        counts = kill_under_load(home, rounds)
    print(", ".join(f"{count:,d} {name}" for name, count in counts.items()))
    if any(counts[fault] for fault in _FAULTS):
        sys.exit(1)


if __name__ == "__main__":
    main()
