"""Long work of the daemon leaves other sessions alone. Each test stops that work half way, and then sends a hook."""

import asyncio
import signal
import threading
from functools import partial

import pytest

from supervisor.daemon import backlog, retention, watchdog
from supervisor.daemon.set_aside import KEEPING, payloads_of
from supervisor.events import FileEdited, Gap, Prompted
from supervisor.files.places import Places
from supervisor.observe import turns
from supervisor.observe.files import may_open
from supervisor.pipeline import logged_sessions
from supervisor.pipeline import sessions as session_stores
from supervisor.store import removal
from supervisor.text.errors import UserError
from tests.daemon.in_process import play_with_a_daemon, prompt
from tests.rig import PATIENCE, Project, eventually, write

TOKEN = "ghp_" + "a1B2" * 9


class Turnstile:
    """Stops a thread on its way into a function, until the test lets it through."""

    def __init__(self, function):
        self.function = function
        self.reached = threading.Event()
        self.opened = threading.Event()

    def __call__(self, *args, **kwargs):
        assert threading.current_thread() is not threading.main_thread()
        self.reached.set()
        assert self.opened.wait(PATIENCE)
        return self.function(*args, **kwargs)

    async def wait(self):
        assert await asyncio.to_thread(self.reached.wait, PATIENCE)


@pytest.fixture
def play(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return partial(play_with_a_daemon, Places.under(tmp_path / "supervisor"))


def test_hooks_are_logged_while_a_session_is_forgotten(play, monkeypatch):
    scrub = Turnstile(removal.scrub)
    monkeypatch.setattr(removal, "scrub", scrub)

    async def story(daemon):
        await daemon.say("gone", "A zebra.")
        await daemon.say("kept", "One.")
        forgetting = asyncio.create_task(daemon.operations.retention.forget("gone"))
        await scrub.wait()
        await daemon.say("gone", "Another zebra.")
        await daemon.say("kept", "Two.")
        assert not daemon.operations.retention.admit("private", is_excluded=True)
        scrub.opened.set()
        assert await forgetting == []
        await daemon.say("kept", "Three.")

        assert daemon.story_of("kept") == ["One.", "Two.", "Three."]
        assert removal.tombstones_in(daemon.engine.log) == {"gone": "forgotten", "private": "excluded"}

    play(story)


def test_a_session_that_is_resumed_while_it_is_archived_comes_back_whole(play, monkeypatch):
    archive = Turnstile(removal.archive)
    monkeypatch.setattr(removal, "archive", archive)
    monkeypatch.setattr(retention, "_unarchive", unarchive := Turnstile(retention._unarchive))

    async def story(daemon):
        await daemon.say("old", "One.")
        await daemon.operations.update_summaries()
        daemon.engine.sessions.unload("old")
        archiving = asyncio.create_task(daemon.operations.retention.archive_older_than(days=-1))
        await archive.wait()
        resuming = asyncio.create_task(daemon.say("old", "Two."))
        await daemon.say("other", "Meanwhile.")
        archive.opened.set()
        await unarchive.wait()
        await daemon.say("other", "And again.")
        unarchive.opened.set()
        await asyncio.gather(archiving, resuming)

        assert daemon.story_of("old") == ["One.", "Two."]
        assert daemon.story_of("other") == ["Meanwhile.", "And again."]

    play(story)


def test_the_summaries_give_way_while_a_session_is_loaded(play, monkeypatch):
    monkeypatch.setattr(logged_sessions, "SECONDS_PER_STEP", -1)  # So each event is a step.

    async def story(daemon):
        await daemon.say("long", "One.")
        daemon.engine.sessions.unload("long")
        loading = asyncio.create_task(daemon.engine.sessions.state("long"))
        await asyncio.sleep(0)
        assert not loading.done()

        assert await daemon.operations.summarise_a_step()
        assert loading.done()

    play(story)


def test_a_hook_waits_only_for_what_its_own_session_has_in_the_spool(play):
    async def story(daemon):
        daemon.spool(prompt("slow", "One."), prompt("other", "One."))
        async with daemon.engine.sessions.held("slow"):  # As while a long session is loaded.
            await daemon.say("other", "Two.")
            daemon.spool(prompt("slow", "Two."), prompt("late", "One."))
            await daemon.say("other", "Three.")
            late = asyncio.create_task(daemon.say("late", "Two."))
            await daemon.say("other", "Four.")
            assert daemon.story_of("slow") == []
        await late

        assert daemon.story_of("other") == ["One.", "Two.", "Three.", "Four."]
        assert daemon.story_of("slow") == daemon.story_of("late") == ["One.", "Two."]

    play(story)


def test_a_large_session_is_weighed_in_a_thread_and_stays_as_it_is_meanwhile(play):
    count_changes = Turnstile(lambda state: (len(state.edits.changes), state.turn_started_at))
    count = session_stores.MANY_CHANGES + 1

    async def story(daemon):
        sessions = daemon.engine.sessions
        edits = [FileEdited(path=f"/shop/{number}.py", tree="/shop") for number in range(count)]
        await sessions.append_in_steps("large", edits)
        weighing = asyncio.create_task(sessions.consult("large", count_changes))
        await count_changes.wait()
        own_hook = asyncio.create_task(daemon.say("large", "Later."))
        await daemon.say("other", "Meanwhile.")
        count_changes.opened.set()
        assert await weighing == (count, 0)
        await own_hook
        assert daemon.story_of("large") == ["Later."]

    play(story)


@pytest.mark.parametrize("way", ["live", "spooled"])
def test_a_payload_that_hangs_is_set_aside_once(play, monkeypatch, way):
    hangs = []

    def hang_on_zebras(text):
        if "zebra" in text:
            hangs.append(text)
            monkeypatch.setattr(watchdog, "MAX_TICKS", 1)
            signal.raise_signal(signal.SIGALRM)  # As the timer would, after a while.
        return False

    monkeypatch.setattr(turns, "asks_for_a_lint_fix", hang_on_zebras)

    async def story(daemon):
        poison = prompt("s", f"A zebra with {TOKEN}", user_email="ada@example.invalid")
        if way == "live":
            with pytest.raises(UserError, match="not checked"):
                await daemon.operations.handle(poison)
        daemon.spool(poison)
        await daemon.operations.spool.drain()
        monkeypatch.undo()
        await daemon.say("s", "Next.")
        await daemon.engine.jobs.wait_for(KEEPING)

        assert (daemon.story_of("s"), len(hangs)) == (["gap", "Next."], 1)
        (kept,) = payloads_of(daemon.places, "s")
        assert "zebra" in kept.read_text() and TOKEN not in kept.read_text()
        assert "ada@" not in kept.read_text()
        await daemon.operations.retention.forget("s")
        assert not kept.exists()

    play(story)


POISON = """
import itertools, os, time
from supervisor.daemon import watchdog
from supervisor.observe import turns

def trap(text):
    if text == "kill":
        os._exit(1)
    if text == "block":
        time.sleep(600)
    if text == "spin in native code":
        sum(itertools.repeat(0))
    while text == "spin":
        pass

turns.asks_for_a_lint_fix = trap
watchdog.MAX_TICKS = 8
watchdog.FATAL_CPU_SECONDS = 1 if os.environ["POISON"] == "spin in native code" else 15
"""


@pytest.mark.slow
@pytest.mark.parametrize("poison", ["kill", "block", "spin", "spin in native code"])
def test_the_real_daemon_outlives_a_poisonous_payload(home, poison):
    write(home.root, {"site/sitecustomize.py": POISON})
    home.environment |= {"PYTHONPATH": str(home.root / "site"), "POISON": poison}
    project = Project(home)
    agent, other = project.agent(), project.agent()
    agent.prompt(poison)
    for _ in range(backlog.MAX_DEATHS + 1):
        home.cli("start", expect=None)
        other.prompt("Still there?")
    eventually(lambda: payloads_of(home.places, agent.session))

    assert other.propose("git push --force").question
    assert any(isinstance(record.event, Gap) for record in agent.records)
    assert sum(isinstance(record.event, Prompted) for record in other.records) == backlog.MAX_DEATHS + 2
    assert not list(home.places.state.glob("spool*"))


def test_observers_keep_off_the_log_only_while_it_is_open(play, tmp_path):
    async def story(daemon):
        assert not may_open(str(daemon.places.database))

    play(story)
    assert may_open(str(Places.under(tmp_path / "supervisor").database))
