"""Silence goes out once its event is safe, ahead of the database's commit. Any other answer waits for that."""

import json
import socket
from contextlib import closing

import pytest

from supervisor.daemon import control
from supervisor.daemon.protocol import Request
from supervisor.events import Prompted
from supervisor.store.log import Log, LogReader
from supervisor.store.rows import encode
from supervisor.store.waiting_file import WaitingFile
from tests.daemon.in_process import play_with_a_daemon, prompt
from tests.rig import Project


def shell_call(project, command):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "toolu_1"}
    body = json.dumps({"session_id": "s", "cwd": str(project.path), "hook_event_name": "PreToolUse", **call})
    return Request("hook", len(body), {"client": "claude", "id": "call"}, body.encode())


@pytest.mark.parametrize(("command", "goes_ahead"), [("ls", True), ("git push --force", False)])
def test_only_silence_goes_ahead_of_the_commit(home, monkeypatch, command, goes_ahead):
    monkeypatch.setenv("HOME", str(home.path))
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


def test_an_event_that_a_full_disk_kept_waiting_is_stored_for_the_next_reader(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home.path))

    async def story(daemon):
        await daemon.say("s", "One.")
        daemon.engine.log.connection.exec_driver_sql("PRAGMA query_only = ON")
        await daemon.say("s", "Two.")
        daemon.engine.log.connection.exec_driver_sql("PRAGMA query_only = OFF")
        await daemon.operations.update_summaries()
        assert daemon.story_of("s") == ["One.", "Two."]

    play_with_a_daemon(home.places, story)


def test_there_is_one_reply_and_the_connection_closes_after_the_commit(home):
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
