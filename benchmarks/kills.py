"""`kill -9` at random moments under load. Only the shims start the daemon again.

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

SESSIONS = ("first", "second", "third")


def send_until(over: threading.Event, home: Home, session: str) -> int:
    sent = 0
    while not over.is_set():
        payload = {"session_id": session, "hook_event_name": "UserPromptSubmit", "prompt": str(sent)}
        home.timed(SHIM, json.dumps(payload).encode())
        sent += 1
        time.sleep(0.003)
    return sent


def kill_under_load(home: Home, rounds: int) -> Counter[str]:
    chance, over, counts = random.Random(0), threading.Event(), Counter[str]()
    with ThreadPoolExecutor(len(SESSIONS)) as pool:
        senders = {session: pool.submit(send_until, over, home, session) for session in SESSIONS}
        try:
            for _ in range(rounds):
                pid = control.start(home.places, may_spawn=False).pid
                time.sleep(chance.uniform(0, 0.25))
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
                time.sleep(0.02)
        finally:
            over.set()
    home.start()
    with LogReader.open(home.places.database) as log:
        for session, sender in senders.items():
            prompts = [(each.event.text, each.origin) for each in log.records(session) if type(each.event) is Prompted]
            numbers = [int(text) for text, _ in prompts]
            counts["sent"] += sender.result()
            counts["spooled"] += sum(origin == "spool" for _, origin in prompts)
            counts["lost"] += len(set(range(sender.result())) - set(numbers))
            counts["doubled"] += len(numbers) - len(set(numbers))
            counts["out of order"] += sum(left > right for left, right in itertools.pairwise(numbers))
        counts["damaged"] = bool(log.damage())
    return counts


if __name__ == "__main__":
    with new_home() as bench:
        found = kill_under_load(bench, int(sys.argv[1]) if sys.argv[1:] else 200)
    print(", ".join(f"{count:,d} {name}" for name, count in found.items()))
    sys.exit(any(found[name] for name in ("lost", "doubled", "out of order", "damaged")))
