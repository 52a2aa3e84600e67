"""Keeping the log's account of drift fresh: installed files, the policy's facts, and finished rooms."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from supervisor.events import Drift, DriftSeen, Swept
from supervisor.files.places import tilde
from supervisor.harness.drift import drifted_files
from supervisor.harness.fact_probes import probe_fact
from supervisor.pipeline.engine import Engine
from supervisor.policy.models import Fact
from supervisor.text.paths import inside
from supervisor.text.redact import excerpt

FILES = "files"  # The scope of drift in installed files. Facts and rooms have a scope for each project.
MAX_SUSPECTS = 100
MAX_NOTE = 300  # Characters.


class DriftTracker:
    """Looks for drift, one scope at a time, and logs a scope's drift only when that has changed."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._global_state = engine.global_state
        self._files_lock = asyncio.Lock()
        self._facts_locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)  # By project.

    def watched_files(self) -> list[Path]:
        """The files in which a change may be drift: those with hook lines, installed copies, and their sources."""
        paths: list[str] = []
        for install in self._global_state.installed.values():
            paths += [path for path, _ in install.hook_lines]
        paths += self._global_state.copies.keys()
        paths += self._global_state.copies.values()
        return [Path(path) for path in paths]

    async def check_files(self) -> None:
        """Compare the clients' folders with what was installed there."""
        async with self._files_lock:
            installs = [
                install for install in self._global_state.installed.values() if install.hook_lines or install.stamp
            ]
            drifted = []
            if installs:
                drifted = await self._engine.worker.run(drifted_files, self._engine.places, installs)
            self._log_if_changed(FILES, drifted)

    def check_files_soon(self) -> None:
        self._engine.jobs.start("drift", FILES, self.check_files)

    async def check_facts(self, project: str, facts: Sequence[Fact], *, heal: bool) -> None:
        """Run the commands of a project's facts, side by side. With `heal`, try to mend those that do not hold."""
        scope = f"facts of {project}"
        async with self._facts_locks[project]:
            heals = {drift.subject: drift.heals for drift in self._global_state.drift.get(scope, ())}
            probes = [
                asyncio.to_thread(probe_fact, fact, project, heals_so_far=heals.get(fact.name, 0), may_heal=heal)
                for fact in facts
            ]
            self._log_if_changed(scope, [drift for drift in await asyncio.gather(*probes) if drift])

    def note_sweep(self, project: str, folder: str, suspects: dict[str, str]) -> None:
        """Take the result of `rooms sweep`: what is wrong with each suspect room below `folder`, by its path."""
        scope = f"rooms of {project}"
        drifted = [drift for drift in self._global_state.drift.get(scope, ()) if not inside(drift.subject, folder)]
        for path, note in list(suspects.items())[:MAX_SUSPECTS]:
            message = f"The room {tilde(path)} has a result, but {excerpt(note, MAX_NOTE)}."
            drifted.append(Drift(kind="room", subject=path, message=message, project=project))
        self._log_if_changed(scope, drifted)
        self._engine.record(Swept(folder=folder, suspects=len(suspects)))

    def _log_if_changed(self, scope: str, drifted: Sequence[Drift]) -> None:
        earlier = self._global_state.drift.get(scope, ())
        first_seen = {(drift.subject, drift.message): drift.since for drift in earlier}
        dated = tuple(
            drift.model_copy(update={"since": first_seen.get((drift.subject, drift.message), time.time())})
            for drift in drifted
        )
        if dated != earlier:
            self._engine.record(DriftSeen(scope=scope, drift=dated))
