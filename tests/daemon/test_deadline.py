"""A hook's waits for git and searches end before its shim gives up, since the call would then go through unasked."""

import asyncio
import json
import threading
import time

import pytest

from supervisor.daemon.protocol import Request
from supervisor.observe import git, searches, tracked_files
from supervisor.pipeline import deadline
from tests.daemon.in_process import play_with_a_daemon
from tests.memory import InlineWorker
from tests.rig import RULES, Project

AMPLE_SECONDS = 60
SLOW_SECONDS = 1.5  # Far more than a look gets once the time is up, and less than it gets otherwise.
RESET = ("Bash", {"command": "git reset --hard"})


class SlowWorker(InlineWorker):
    """Takes its time over each job."""

    def __init__(self, seconds):
        self.seconds = seconds

    async def run(self, *args, **kwargs):
        await asyncio.sleep(self.seconds)
        return await super().run(*args, **kwargs)


@pytest.fixture
def shop(home, monkeypatch):
    monkeypatch.setattr(deadline, "MOST_FOR_LOOKS", AMPLE_SECONDS)
    monkeypatch.setattr(deadline, "KEPT_FOR_THE_ANSWER", AMPLE_SECONDS)
    monkeypatch.setattr(deadline, "USUAL_WAIT", 2 * AMPLE_SECONDS)
    monkeypatch.setattr(deadline, "LONG_WAIT", 3 * AMPLE_SECONDS)
    monkeypatch.setenv("HOME", str(home.path))
    return Project(home)


@pytest.fixture
def slowed(monkeypatch):
    """A function that makes another slow, until the test is over."""
    test_is_over = threading.Event()

    def slow_down(module, name):
        real = getattr(module, name)

        def slow(*args):
            test_is_over.wait(SLOW_SECONDS)
            return real(*args)

        monkeypatch.setattr(module, name, slow)

    yield slow_down
    test_is_over.set()


def reply_to_late_call(project, tool, tool_input, *, seconds_per_job=0, **fields):
    """Answer a call whose shim has used up the usual time, as on waiting for a long session to be loaded."""
    hook = {"session_id": "s", "cwd": str(project.path), "hook_event_name": "PreToolUse", "tool_use_id": "toolu_1"}
    body = json.dumps(hook | {"tool_name": tool, "tool_input": tool_input}).encode()
    sent_at = round((time.time() - AMPLE_SECONDS) * 1e6)
    request = Request("hook", len(body), {"client": "claude", "time": str(sent_at), **fields}, body)

    async def answer(daemon):
        daemon.engine.worker.run = SlowWorker(seconds_per_job).run
        return await daemon.operations.handle(request)

    return play_with_a_daemon(project.home.places, answer).decode()


def test_a_look_at_unsaved_work_is_not_granted_the_time_again(shop):
    assert "took too long" in reply_to_late_call(shop, *RESET, seconds_per_job=SLOW_SECONDS)


def test_a_shim_that_had_to_wait_for_the_daemons_start_has_time_left(shop):
    shop.write({"cart.py": "# Mine.\n"})
    reply = reply_to_late_call(shop, *RESET, seconds_per_job=2 * deadline.LEAST_FOR_A_LOOK, starting="1")
    assert "cart.py" in reply


def test_a_search_for_a_pattern_is_not_granted_the_time_again(shop, slowed):
    shop.home.policy("[[guards]]\ncontent = 'debug+er'\n")
    slowed(searches, "search")
    reply = reply_to_late_call(shop, "Write", {"file_path": str(shop.path / "a.txt"), "content": "debugger"})
    assert "could not be checked" in reply


def test_a_question_about_tracked_files_is_not_granted_the_time_again(shop, slowed, monkeypatch):
    shop.commit({".supervisor.toml": RULES})
    monkeypatch.setattr(tracked_files, "MAX_WAIT", AMPLE_SECONDS)
    slowed(git, "tracked_among")
    reply = reply_to_late_call(shop, "Write", {"file_path": str(shop.path / "a.py"), "content": ""})
    assert "git is slow to answer" in reply
