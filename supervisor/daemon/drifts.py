"""Keeping the log's account of drift fresh. Only a change is logged."""

import asyncio
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from supervisor.daemon.surveyor import Surveyor
from supervisor.events import Drift, DriftSeen, Event, Swept
from supervisor.files.places import Places, tilde
from supervisor.harness.drift import drifted_files
from supervisor.observe import processes
from supervisor.policy.models import Fact
from supervisor.runners.formats import NOT_RUN
from supervisor.state.settings import Settings
from supervisor.text.paths import inside
from supervisor.text.redact import excerpt
from supervisor.text.wording import one_line

FILES = "files"
MAX_HEALS = 2
MAX_SUSPECTS = 100


class Drifts:
    def __init__(self, places: Places, settings: Settings, record: Callable[[Event], None], surveyor: Surveyor) -> None:
        self.places, self.settings, self.record, self.surveyor = places, settings, record, surveyor
        self.looking, self.probing = asyncio.Lock(), dict[str, asyncio.Lock]()

    @property
    def watched(self) -> list[Path]:
        installs = self.settings.installed.values()
        hook_files = (path for install in installs for path, _ in install.hook_lines)
        return list(map(Path, (*hook_files, *self.settings.copies, *self.settings.copies.values())))

    def note(self, scope: str, found: Sequence[Drift]) -> None:
        earlier = self.settings.drift.get(scope, ())
        since = {(each.subject, each.message): each.since for each in earlier}
        dated = (
            each.model_copy(update={"since": since.get((each.subject, each.message), time.time())}) for each in found
        )
        if (drift := tuple(dated)) != earlier:
            self.record(DriftSeen(scope=scope, drift=drift))

    def swept(self, project: str, folder: str, suspects: dict[str, str]) -> None:
        scope = f"rooms of {project}"
        found = [each for each in self.settings.drift.get(scope, ()) if not inside(each.subject, folder)]
        for path, note in list(suspects.items())[:MAX_SUSPECTS]:
            message = f"The room {tilde(path)} has a result, but {excerpt(note, 300)}."
            found.append(Drift(kind="room", subject=path, message=message, project=project))
        self.note(scope, found)
        self.record(Swept(folder=folder, suspects=len(suspects)))

    async def look_at_files(self, _: str = "") -> None:
        async with self.looking:
            installs = [each for each in self.settings.installed.values() if each.hook_lines or each.stamp]
            self.note(FILES, await self.surveyor.worker.run(drifted_files, self.places, installs) if installs else [])

    def look_at_files_soon(self) -> None:
        self.surveyor.job("drift", FILES, self.look_at_files)

    async def probe(self, project: str, facts: Sequence[Fact], heal: bool) -> None:
        scope = f"facts of {project}"
        async with self.probing.setdefault(project, asyncio.Lock()):
            heals = {each.subject: each.heals for each in self.settings.drift.get(scope, ())}
            runs = (asyncio.to_thread(probed, fact, project, heals.get(fact.name, 0), heal) for fact in facts)
            self.note(scope, list(filter(None, await asyncio.gather(*runs))))


def holds(fact: Fact, ran: processes.Ran) -> bool:
    """Status 1 with no complaint is `grep` finding nothing."""
    worked = ran.status == 0 or (ran.status == 1 and not ran.errors.strip())
    return worked and not NOT_RUN.search(ran.errors) and fact.expect.holds(ran.output)


def probed(fact: Fact, project: str, heals: int, may_heal: bool) -> Drift | None:
    """`heal` gets its two passes once, until the fact has held again."""
    while not holds(fact, ran := processes.shell(fact.command, project or "/", fact.timeout)):
        if not (may_heal and fact.heal and heals < MAX_HEALS):
            said = one_line(excerpt(ran.output.strip() or ran.errors, 300), 80)
            found = f"it is `{said}`" if ran.status is not None else f"its command took over {fact.timeout:g} s"
            message = f"The fact `{fact.name}` no longer holds: the policy says {fact.expect}, {found}."
            return Drift(kind="fact", subject=fact.name, message=message, project=project, heals=heals)
        processes.shell(fact.heal, project or "/", fact.timeout)
        heals += 1
    return None
