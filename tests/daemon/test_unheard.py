"""Answers for which no shim waits any more."""

import asyncio
import json
import socket

from supervisor.daemon.hooks import HookHandler
from supervisor.daemon.protocol import Request
from supervisor.events import CallStarted, Decided, Gap


class KeepsEverySession:
    def admit(self, session, is_excluded):
        return True


async def no_briefing(session, state, event):
    return []


def forced_push(agent):
    call = {"tool_name": "Bash", "tool_input": {"command": "git push --force"}, "tool_use_id": "push"}
    body = json.dumps({"session_id": agent.session, "cwd": str(agent.folder), "hook_event_name": "PreToolUse", **call})
    return Request("hook", len(body), {"client": "claude", "id": agent.session}, body.encode())


def play(project, request, *, shim):
    """Answer a request after `shim` has acted on its end of the socket, and then read its copy in the spool twice."""
    hooks = HookHandler(project.home.engine, KeepsEverySession(), no_briefing)

    async def story():
        reply = await hooks.answer(request)
        await asyncio.gather(hooks.log_spooled(request), hooks.log_spooled(request))
        return reply

    request.connection, other_end = socket.socketpair()
    with request.connection, other_end:
        shim(other_end)
        return project.home.loop.run(story())


def logged(agent, kind):
    return [record for record in agent.records if isinstance(record.event, kind)]


def test_nothing_is_decided_for_a_shim_that_has_given_up(project, agent):
    assert play(project, forced_push(agent), shim=socket.socket.close) == b""
    assert [record.origin for record in logged(agent, CallStarted)] == ["spool"]
    assert (len(logged(agent, Gap)), logged(agent, Decided)) == (1, [])


def test_a_decision_that_the_shim_just_missed_is_taken_back_once(project, agent):
    assert b'"ask"' in play(project, forced_push(agent), shim=lambda end: end.shutdown(socket.SHUT_WR))
    [decided] = logged(agent, Decided)
    assert [record.event.unheard for record in logged(agent, Gap)] == [decided.event]
