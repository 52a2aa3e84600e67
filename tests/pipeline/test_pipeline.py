"""What holds for every arrival, whichever gates there are."""

import asyncio
import json
import sqlite3

import pytest

from supervisor.clients import CLIENTS
from supervisor.events import SILENCE, CallEnded, CallStarted, Decided, FileSeen
from supervisor.pipeline import Pipeline
from supervisor.pipeline.arrivals import Arrival
from supervisor.pipeline.hook_observers import SpoolObserver


def test_the_evidence_is_logged_before_its_subject_and_the_decision_after(agent, policy):
    policy('[gates.read-before-edit]\nmode = "deny"')
    assert agent.change().refusal
    seen, call, decided = agent.records[-3:]
    assert [type(record.event) for record in (seen, call, decided)] == [FileSeen, CallStarted, Decided]
    assert decided.event.saw == call.position


def test_a_failed_commit_leaves_nothing_in_the_log_or_the_state(agent, memory_home, monkeypatch):
    def fail(rows, let_go):
        raise sqlite3.OperationalError("database or disk is full")

    agent.change()
    logged = agent.records
    with monkeypatch.context() as patch:
        patch.setattr(memory_home.engine.log, "append", fail)
        with pytest.raises(sqlite3.OperationalError):
            agent.prompt("supervisor: skip")
    assert agent.records == logged
    assert agent.stop().refusal


def test_a_spooled_hook_is_logged_and_no_gate_is_asked(agent, memory_home):
    agent.change()
    engine = memory_home.engine
    stop = json.dumps({"session_id": agent.session, "hook_event_name": "Stop", "cwd": str(agent.folder)})
    arrival = Arrival(CLIENTS["claude"].parse(stop.encode(), {}), CLIENTS["claude"], time=engine.clock())
    answer = asyncio.run(Pipeline(SpoolObserver(engine), engine.sessions).run(arrival))
    assert answer.decision is SILENCE
    assert (agent.records[-1].origin, agent.records[-1].event) == ("spool", answer.subject)


def test_a_session_with_a_tombstone_gains_no_row(agent, memory_home, monkeypatch):
    agent.change()
    logged = agent.records
    monkeypatch.setitem(memory_home.engine.sessions.tombstones, agent.session, "forgotten")
    assert not agent.stop()
    assert agent.records == logged


def test_a_slow_look_does_not_move_the_end_of_a_call(agent, memory_home, monkeypatch):
    """A scan goes by that time, and would miss what the call wrote."""
    monkeypatch.setattr(memory_home.engine, "clock", lambda: memory_home.clock.now() + 60)
    agent.run("python -c \"open('more.py', 'w').write('a = 1')\"")
    end = next(record for record in agent.records if isinstance(record.event, CallEnded))
    assert end.time <= memory_home.clock.now()
    assert agent.unverified == ["more.py"]
