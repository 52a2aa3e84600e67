"""The sessions that the hooks saw gain their costs without an import."""

import time

from supervisor.events import ContextSeen, Record
from supervisor.events.costs import RequestsSent
from supervisor.store.log import Log
from supervisor.store.rows import encode
from tests.billed import Billed
from tests.rig import Project, eventually


def fresh_tokens(home, session):
    return [record.event.fresh for record in home.records(session) if isinstance(record.event, RequestsSent)]


def test_a_report_reads_the_costs_of_watched_sessions_and_of_no_other(home):
    project = Project(home)
    agent = project.agent()
    agent.change()
    twin = Billed(home, project.path, days_ago=0)
    twin.session = agent.session
    twin.request(fresh=500, ends=True).wait(minutes=5).edit("late.py").stop_hooks(lint=2).save()
    Billed(home, project.path).request(fresh=9, ends=True).save()
    before = len(agent.records)

    for _ in range(2):
        assert home.json("report", expect=None)["sessions"] == 1
    assert [record.event.kind for record in agent.records[before:]] == ["hook-ran", "requests-sent"]
    assert fresh_tokens(home, agent.session) == [500]
    assert agent.stop().refusal


def test_a_broken_policy_keeps_transcripts_unread_since_it_may_exclude_some(home):
    agent = Project(home).agent()
    twin = Billed(home, home.path, days_ago=0)
    twin.session = agent.session
    twin.request(fresh=500, ends=True).save()
    home.policy("[log\n")
    assert "Some transcripts were not read" in home.cli("report", expect=None)
    assert fresh_tokens(home, agent.session) == []


def test_the_daemon_reads_those_of_a_session_that_has_gone_quiet(home):
    past = Billed(home, home.path, days_ago=0.1).request(fresh=500)
    past.save()
    home.places.create()
    with Log.open(home.places.database) as log:
        log.append([encode(past.session, Record(1, time.time() - 8600, "live", ContextSeen(client="claude")))])
    home.cli("start")
    assert eventually(lambda: fresh_tokens(home, past.session)) == [500]
