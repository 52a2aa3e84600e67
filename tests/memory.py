"""A home whose hooks go straight into the pipeline, on a log in memory: no shim, no daemon and no sleeps.

Files, git and the commands that an agent runs are real, since the observers are part of every story. Each hook returns
only when the scans that it started are done, so a story takes the same course every time.
"""

import asyncio
import contextlib

from supervisor.clients import CLIENTS
from supervisor.clients.adapter import Speech
from supervisor.events import SILENCE, Resumed
from supervisor.observe.worker import WorkerError
from supervisor.pipeline import Pipeline
from supervisor.pipeline.arrivals import Arrival
from supervisor.pipeline.engine import Engine
from supervisor.pipeline.hook_observers import LiveObserver
from supervisor.pipeline.scanner import SCAN, SNAPSHOT, SURVEY
from supervisor.state.calls import CLOCK_SLACK
from supervisor.store.log import Log
from supervisor.store.summaries import Summaries
from tests.rig import Home

ROUNDING = 1e-4  # Seconds. It keeps times that are equal on the safe side of a comparison.


class InlineWorker:
    """Runs the slow observations at once, in the test's own process."""

    async def run(self, function, *args, **kwargs):
        try:
            return function(*args, **kwargs)
        except Exception as error:
            raise WorkerError(repr(error)) from error

    async def close(self):
        pass


class FileClock:
    """The file system's own clock, which moves in ticks of a few milliseconds.

    The daemon allows for the lag between its clock and file times, and so takes a change just before a call for that
    call's. Against this clock there is no lag, and one tick is enough to tell the two apart.
    """

    def __init__(self, probe):
        self.probe = probe

    def now(self):
        self.probe.touch()
        return self.probe.stat().st_ctime + CLOCK_SLACK - ROUNDING

    def tick(self):
        start = self.now()
        while self.now() < start + 2 * ROUNDING:
            pass


class MemoryHome(Home):
    """A `Home` for stories about gates and observers. `engine` is there to look into, or to record a pause in."""

    def __init__(self, worker=None, patience=None, *, stores_log=False):
        """With `patience`, in seconds, no hook waits longer for the jobs that it started, as one of them may hang.

        With `stores_log`, the log is a file. Only then does a look at commits find their evidence.
        """
        super().__init__(installed=True)
        self.patience = patience
        self.places.create()
        self.clock = FileClock(self.root / "clock")
        self.loop = asyncio.Runner()
        log = Log.open(self.places.database if stores_log else None)
        self.engine = Engine(self.places, log, worker or InlineWorker(), home=self.path, clock=self.clock.now)
        self.pipeline = Pipeline(LiveObserver(self.engine), self.engine.sessions)
        self.summaries = Summaries(self.engine.log)

    def cli(self, *args, **options):
        raise AssertionError("Commands cannot see a log in memory. Take the fixture `shared_home`.")

    def hook(self, payload, *args, **variables):
        raise AssertionError("A home in memory has no shim. Take the fixture `shared_home`.")

    def deliver(self, payload, **variables):
        return self.loop.run(self._answer(payload, variables))

    def let_time_pass(self):
        self.clock.tick()

    def end_pauses(self):
        if self.engine.global_state.pauses:
            self.engine.record(Resumed())

    def records(self, session):
        self.loop.run(self._with_patience(self.engine.scanner.settle(session, survey_again=False)))
        while self.summaries.step():
            pass
        return self.engine.log.records(session)

    def close(self):
        self.loop.close()
        self.engine.log.close()
        super().close()

    async def _with_patience(self, waiting):
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(waiting, self.patience)

    async def _answer(self, payload, variables):
        client = CLIENTS["claude"]
        activity = client.parse(payload, variables)
        answer = await self.pipeline.run(Arrival(activity, client, time=self.clock.now()))
        await self._with_patience(self.engine.jobs.wait_for(SCAN, SURVEY, SNAPSHOT))
        if answer is None or answer.decision is SILENCE:
            return b""
        reply = client.reply(activity, Speech.of(answer.decision, answer.subject))
        assert b'"allow"' not in reply, "it would skip the user's own permission prompt"
        return reply
