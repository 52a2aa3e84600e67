"""Silence goes out once its event is safe, ahead of the database's commit. Any other answer waits for that."""

import json
import socket
import sqlite3
from contextlib import closing

import pytest

from supervisor import pipeline
from supervisor.cli import settling
from supervisor.daemon import control
from supervisor.daemon.protocol import Request
from supervisor.daemon.watchdog import LoopHeld
from supervisor.events import Prompted
from supervisor.store.log import Log, LogReader
from supervisor.store.rows import encode
from supervisor.store.waiting_file import WaitingFile
from supervisor.text.errors import UserError
from tests.daemon.in_process import play_with_a_daemon, prompt
from tests.rig import PATIENCE, Project


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home.path))


def shell_call(project, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "toolu_1"}
    body = json.dumps({"session_id": "s", "cwd": str(project.path), "hook_event_name": "PreToolUse", **call})
    return Request("hook", len(body), {"client": "claude", "id": "call"}, body.encode())


@pytest.mark.parametrize(
    ("command", "is_slow_to_weigh", "goes_ahead"),
    [("ls", False, True), ("git push --force", False, False), ("git push --force", True, False)],
)
def test_only_silence_goes_ahead_of_the_commit(home, monkeypatch, command, is_slow_to_weigh, goes_ahead):
    monkeypatch.setattr(pipeline, "is_slow_to_weigh", lambda state, subject: is_slow_to_weigh)
    request = shell_call(Project(home), command)
    was_answered_by_id = {}
    append = Log.append

    def noting_append(log, rows):
        was_answered_by_id.update((row.id, request.is_answered) for row in rows)
        append(log, rows)

    monkeypatch.setattr(Log, "append", noting_append)
    request.connection, shim = socket.socketpair()
    with request.connection, shim:
        reply = play_with_a_daemon(home.places, lambda daemon: daemon.operations.handle(request))
    assert (was_answered_by_id["call"], reply == b"") == (goes_ahead, goes_ahead)


def test_an_event_that_a_full_disk_kept_waiting_is_stored_before_a_command_reads(home):
    async def story(daemon):
        await daemon.say("s", "One.")
        daemon.engine.log.connection.exec_driver_sql("PRAGMA query_only = ON")
        await daemon.say("s", "Two.")
        with pytest.raises(sqlite3.OperationalError):
            await daemon.operations.update_summaries()
        daemon.engine.log.connection.exec_driver_sql("PRAGMA query_only = OFF")
        await daemon.operations.update_summaries()
        assert daemon.story_of("s") == ["One.", "Two."]

    play_with_a_daemon(home.places, story)


def test_an_event_whose_commit_is_broken_off_is_stored_once(home, monkeypatch):
    append = Log.append

    def append_and_break_off(log, rows):
        append(log, rows)
        monkeypatch.setattr(Log, "append", append)
        raise LoopHeld

    async def story(daemon):
        await daemon.say("s", "One.")
        monkeypatch.setattr(Log, "append", append_and_break_off)
        with pytest.raises(UserError):
            await daemon.say("s", "Two.")
        assert daemon.story_of("s") == ["One.", "Two."]
        with LogReader.open(home.places.database) as stored:
            assert daemon.engine.log.records("s") == stored.records("s")

    play_with_a_daemon(home.places, story)


def test_a_reader_gives_the_daemon_a_moment_to_store_its_rows(home, monkeypatch):
    home.places.create()
    home.places.waiting_rows.write_text("[[1]]")
    monkeypatch.setattr(settling, "_SECONDS_TO_STORE_ROWS", PATIENCE)
    monkeypatch.setattr(settling.time, "sleep", lambda seconds: home.places.waiting_rows.write_text(""))
    assert not settling.has_stuck_rows(home.places)


def test_there_is_just_one_reply(home):
    home.cli("start")
    body = prompt("s", "One.").body
    with socket.socket(socket.AF_UNIX) as connection:
        control.connect(home.places, connection)
        connection.sendall(b"supervisor/1 hook %d client=claude\n%b" % (len(body), body))
        with connection.makefile("rb") as replies:
            assert replies.read() == b"ok 0\n"
    with LogReader.open(home.places.database) as log:
        assert log.records("s")[-1].event.text == "One."


def test_a_command_stores_what_a_kill_has_left_waiting(home):
    project = Project(home)
    agent = project.agent()
    last = agent.records[-1]
    home.kill()
    answered = last._replace(position=last.position + 100, event=Prompted(text="Answered."))
    with closing(WaitingFile(home.places.database)) as file:
        file.add([encode(agent.session, answered)])

    home.cli("verify", "--commits", "HEAD", cwd=project.path, expect=None)
    with LogReader.open(home.places.database) as log:
        assert log.records(agent.session)[-1] == answered
