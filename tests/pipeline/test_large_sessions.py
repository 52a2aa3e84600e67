"""A session with many changes is judged off the event loop, and just as any other."""

import threading

from supervisor import pipeline
from supervisor.pipeline import sessions
from tests.rig import TEST


def test_stops_and_commits_are_decided_in_a_thread_and_replay(agent, monkeypatch):
    decided_in_a_thread = []
    decide = pipeline.decide

    def noting_the_thread(policy, state, event):
        if threading.current_thread() is not threading.main_thread():
            decided_in_a_thread.append(event.kind)
        return decide(policy, state, event)

    monkeypatch.setattr(pipeline, "decide", noting_the_thread)
    monkeypatch.setattr(sessions, "MANY_CHANGES", 0)
    agent.change()
    assert agent.propose("git commit -am 'Swap the terms'").refusal
    assert agent.stop().refusal
    agent.run(TEST)
    assert not agent.stop()
    assert decided_in_a_thread == ["call-started", "stopping", "stopping"]
