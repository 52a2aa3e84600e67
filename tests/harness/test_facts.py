import pytest

from tests.rig import eventually

COUNT = '[[facts]]\nname = "count"\ncommand = "cat count.log"\nexpect = { equals = "12" }\n'


def messages(home, project):
    return [each["message"] for each in home.json("drift", cwd=project.path, expect=None)["drift"]]


def test_a_fact_is_told_once_a_session_and_becomes_a_write_back(shared_home, project, policy):
    policy(COUNT)
    project.write({"count.log": "14\n"})
    for _ in range(3):
        agent = project.agent(prompt="")
        eventually(lambda agent=agent: any(each.event.kind == "news" for each in agent.records))
        agent.prompt("Go on.")
        notices = [
            notice.text
            for each in agent.records
            if each.event.kind == "decided"
            for notice in each.event.verdict.notices
        ]
        assert notices == ["The fact `count` no longer holds: the policy says `12`, it is `14`."]
    assert "has lasted 3 sessions" in shared_home.cli("report", expect=None)
    project.write({"count.log": "12\n"})
    assert messages(shared_home, project) == []


@pytest.mark.parametrize(("heal", "runs", "left"), [("true", 2, 1), ("echo 12 > count.log", 1, 0)])
def test_healing_is_bounded_over_sessions(shared_home, project, policy, heal, runs, left):
    policy(f'{COUNT}heal = "echo >> heals.log; {heal}"\n')
    for _ in range(2):
        project.agent()
        assert len(messages(shared_home, project)) == left
    assert (project.path / "heals.log").read_text() == "\n" * runs


@pytest.mark.parametrize(
    ("command", "holds"), [("grep gone cart.py", True), ("no-such-program | cat", False), ("sleep 60", False)]
)
def test_a_command_that_could_not_run_or_hangs_never_holds(shared_home, project, policy, command, holds):
    policy(f'[[facts]]\nname = "quiet"\ncommand = "{command}"\nexpect = {{ empty = true }}\ntimeout = 1\n')
    assert (messages(shared_home, project) == []) == holds
