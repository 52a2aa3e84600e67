import json
import sqlite3
import subprocess

import pytest

from supervisor import __version__
from tests.rig import TEST, Project, eventually


def test_replay_tells_the_story(shared_home, agent):
    agent.read("cart.py", count=1)
    agent.break_it()
    agent.run(f"{TEST} 2>&1 | tail -3")
    agent.stop("Colours \x1b[31mstay text.")
    story = shared_home.cli("replay", agent.session[:13])
    wanted = ["Tidy the cart.", "cart.py, lines 1-1 of 2", "edited", "fail: python -m unittest", "verify-before-stop"]
    places = [story.index(text) for text in wanted]
    assert places == sorted(places)
    assert "\x1b" not in story


def test_replay_at_an_event_shows_the_state_then(shared_home, agent):
    agent.change()
    edited = agent.records[-1].position
    assert shared_home.json("verify", "last", expect=1)["unverified"] == [str(agent.folder / "cart.py")]
    agent.run(TEST)
    assert "Verified." in shared_home.cli("verify", agent.session)
    assert "Unverified: cart.py" in shared_home.cli("replay", agent.session, "--at", edited)
    assert "events run from" in shared_home.cli("replay", agent.session, "--at", 10**9, expect=2)


def test_replay_follows(shared_home, agent, tmp_path):
    with (tmp_path / "printed").open("w") as printed:
        command = [shared_home.programs / "supervisor", "replay", agent.session, "--follow"]
        follower = subprocess.Popen(command, env=shared_home.environment, stdout=printed)
    try:
        eventually(lambda: "Tidy the cart." in (tmp_path / "printed").read_text())
        agent.prompt("And the till.")
        eventually(lambda: "And the till." in (tmp_path / "printed").read_text())
    finally:
        follower.terminate()
        follower.wait()


def test_check_lists_each_difference_and_fails_only_on_one_within_a_version(home):
    agent = Project(home).agent()
    agent.change()
    agent.stop()
    home.cli("stop")
    with sqlite3.connect(home.places.database) as database:
        database.execute("DROP TRIGGER events_refuse_update")
        database.execute("UPDATE events SET body = replace(body, 'has passed', 'went well')")
    assert "1 decision would now be different" in home.cli("replay", "last", "--check", expect=1)
    home.cli("stop")
    with sqlite3.connect(home.places.database) as database:
        database.execute("UPDATE events SET body = replace(body, ?, '\"0.1.0\"')", [f'"{__version__}"'])
    assert "was (0.1.0): deny" in home.cli("replay", "last", "--check", expect=0)


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("replay", "nothing-like-it"), "`supervisor sessions` lists them"),
        (("pause", "soon"), "Write it like 90s"),
        (("pause", "--gate", "shell-gard"), "Did you mean `shell-guard`"),
        (("trust", "/no/such/folder"), "is no folder"),
        (("report", "--month", "May"), "is no date"),
        (("install", "--client", "clause"), "Did you mean `claude`"),
    ],
)
def test_a_mistake_ends_with_2_and_the_mend(shared_home, args, message):
    assert message in shared_home.cli(*args, expect=2)


def test_a_pause_of_one_project_spares_the_others(shared_home, project, agent):
    other = Project(shared_home).agent()
    shared_home.cli("pause", "--project", "1h", cwd=project.path)
    assert not agent.propose("git push --force")
    assert other.propose("git push --force").question
    shared_home.cli("resume")
    assert agent.propose("git push --force").question


def test_explain_judges_a_command_and_logs_nothing(shared_home, project, agent):
    agent.change()
    command, before = f"{TEST} | tail -1 && git commit -am x", len(agent.records)
    told = shared_home.cli("explain", command, "--session", agent.session, expect=1)
    assert "its status is masked, so its output decides" in told
    assert len(agent.records) == before
    [decision] = shared_home.json("explain", command, "--session", agent.session, expect=1)["decisions"]
    assert decision["reason"] in agent.propose(command).refusal
    assert "No gate would hold it" in shared_home.cli("explain", command, cwd=project.path)


def test_the_status_line_shows_unverified_edits(shared_home, agent):
    def line():
        return shared_home.hook(json.dumps({"session_id": agent.session}).encode(), "claude", "--status-line").stdout

    agent.change()
    assert line() == b"supervisor: 1 unverified (cart.py)"
    agent.run(TEST)
    assert line() == b"supervisor: ok"


@pytest.mark.end_to_end
def test_the_demo_leaves_the_users_home_alone(home):
    before = sorted(home.path.rglob("*"))
    assert "stops unhindered" in home.cli("demo")
    assert sorted(home.path.rglob("*")) == before


@pytest.mark.end_to_end
def test_the_shell_completes_commands_and_options(home):
    def completed(words):
        asked = {"_SUPERVISOR_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        home.environment |= asked
        return home.cli().split()

    assert completed("supervisor fo") == ["forget"]
    assert completed("supervisor report --st") == ["--store"]
