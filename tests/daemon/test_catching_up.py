"""The sessions that the hooks saw gain their costs without an import."""

import time

import pytest

from supervisor.events import WITHHELD, ContextSeen, Record
from supervisor.events.attention import Remarked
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


def watched_with_a_remark(project):
    """Return the agent of a watched session, in whose transcript the user has typed something in mid-turn."""
    agent = project.agent()
    twin = Billed(project.home, project.path, days_ago=0)
    twin.session = agent.session
    twin.add("queue-operation", operation="enqueue", content="Leave the prices alone.")
    twin.add("queue-operation", operation="remove").request(fresh=500, ends=True).save()
    return agent


def remarks(agent):
    return [record.event.text for record in agent.records if isinstance(record.event, Remarked)]


def test_a_watched_session_gains_its_remarks_and_the_report_still_suggests_an_import(home):
    agent = watched_with_a_remark(Project(home))
    assert "`supervisor import` adds your past sessions" in home.cli("report", expect=None)
    assert remarks(agent) == ["Leave the prices alone."]


@pytest.mark.parametrize(("then", "now"), [("false", "true"), ("true", "false")])
def test_remarks_are_withheld_if_prompts_were_kept_out_then_or_are_now(home, then, now):
    home.policy(f"[log]\nprompts = {then}\n")
    agent = watched_with_a_remark(Project(home))
    home.policy(f"[log]\nprompts = {now}\n")
    home.cli("report", expect=None)
    assert remarks(agent) == [WITHHELD]


def test_nothing_is_added_to_a_session_in_a_folder_that_has_been_excluded_since(home):
    project = Project(home)
    agent = watched_with_a_remark(project)
    before = agent.records
    home.policy(f'[log]\nexclude = ["{project.path}"]\n')
    home.cli("report", expect=None)
    assert agent.records == before


def test_a_forgotten_session_stays_forgotten(home):
    agent = watched_with_a_remark(Project(home))
    home.cli("forget", agent.session)
    assert home.json("report", expect=None)["sessions"] == 0
    assert agent.records == []
