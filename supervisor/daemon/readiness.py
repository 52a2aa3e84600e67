"""Keeping the interpreter's own pauses short, and doing early what the first hooks would otherwise wait for."""

import asyncio
import gc
import importlib
import sys
import time

from supervisor.pipeline.engine import Engine
from supervisor.store.queries import sessions_lately_active

SWITCH_INTERVAL = 0.0005  # Seconds that the loop waits for a thread that computes, after each of its system calls.
LATELY = 3600.0  # Seconds.
MAX_RELOADED = 8
OLDEST_GENERATION = 2

# These are loaded only at their first use, for the sake of commands. Their patterns take long to compile.
LAZY_MODULES = (
    "supervisor.evidence.claims.admissions",
    "supervisor.evidence.claims.clauses",
    "supervisor.evidence.claims.deliveries",
    "supervisor.evidence.claims.progress",
    "supervisor.evidence.claims.results",
    "supervisor.text.gitignore",
)


def keep_pauses_short() -> None:
    sys.setswitchinterval(SWITCH_INTERVAL)
    gc.callbacks.append(_freeze_survivors)


def collect_frozen_garbage() -> None:
    """Free the cycles that were frozen while in use. It walks every object, so do it when nobody is at work."""
    gc.unfreeze()
    gc.collect()


async def get_ready(engine: Engine) -> None:
    """Load the sessions that a restart has cut into, and the code that a stop will need."""
    for session in sessions_lately_active(engine.log, since=time.time() - LATELY)[:MAX_RELOADED]:
        await engine.sessions.state(session)
    for module in LAZY_MODULES:
        await asyncio.to_thread(importlib.import_module, module)


def _freeze_survivors(phase: str, collection: dict[str, int]) -> None:
    """A full collection would walk the states of all sessions. This way it walks only what is new since the last."""
    if phase == "stop" and collection["generation"] == OLDEST_GENERATION:
        gc.freeze()
