"""The status line never says "ok" of what we do not know."""

from supervisor.reports.status_line import status_line
from supervisor.state.session import Session


def test_a_session_whose_hooks_never_came_is_not_ok():
    assert status_line(Session()) == "supervisor: nothing seen yet"


def test_a_broken_policy_shows_until_it_is_mended(agent, policy):
    policy("run_checks = tru")
    agent.prompt("Go on.")
    assert status_line(agent.outcome.state) == "supervisor: policy partly ignored"
    policy("")
    agent.prompt("Go on.")
    assert status_line(agent.outcome.state) == "supervisor: ok"


def test_a_tree_that_git_cannot_read_is_not_ok(agent, project):
    project.write({".git/index": "damaged"})
    agent.run("python -c \"open('ca' + 'rt.py', 'a').write('x = 1')\"")
    agent.stop()
    assert status_line(agent.outcome.state) == "supervisor: may have missed changes"
