import pytest

from supervisor.work.rooms import scaffold
from tests.rig import eventually


def room(name, check="#!/bin/sh\ngrep -q 42 answer.txt\n", **more):
    files = {"TASK.md": "Find it.\n", "CHECK.md": "It is 42.\n", "check.sh": check, "answer.txt": "42"} | more
    return {f"tasks/{name}/{file}": text for file, text in files.items() if text is not None}


def closed(name, result="Found.\n", **more):
    return room(name, **more) | {f"tasks/{name}/RESULT.md": result}


def test_the_sweep_sorts_rooms_and_goes_on_past_bad_ones(shared_home, project):
    rooms = (
        closed("green") | room("begun") | closed("blocked", "\ufeffSTATUS: BLOCKED\r\n") | closed("words", check=None)
    )
    rooms |= closed("parent") | room("parent/deep/child") | closed("hangs", check="#!/bin/sh\nsleep 60 & sleep 60\n")
    project.write(
        rooms | closed("crlf", check="#!/bin/sh\r\ntrue\r\n") | closed("bit", check="true\n") | closed("vendor")
    )
    project.shell("ln -s . tasks/loop && git init -q tasks/vendor")
    shared_home.cli("rooms", "new", project.path / "tasks/new")
    project.write({"tasks/new/RESULT.md": "Done.\n"})
    assert "supervisor trust" in shared_home.cli("rooms", "sweep", project.path, expect=1)
    shared_home.cli("trust", project.path)
    printed = shared_home.cli("rooms", "sweep", project.path / "tasks", "--timeout", 1, expect=1)
    for line in (
        "2 of 11 rooms done",
        "done     green\n",
        "open     begun\n",
        "open     blocked  (blocked)",
        "done     words  (taken on trust",
        "suspect  parent  (child is not done)\nopen       child",
        "suspect  hangs  (check.sh was ended after 1 s",
        "suspect  crlf  (check.sh has CRLF",
        "suspect  bit  (check.sh lacks its run bit",
        "suspect  new  (check.sh ended with 1: check.sh tests nothing yet)",
        "suspect  vendor  (not checked",
        "loop is a link",
    ):
        assert line in printed


def test_a_room_that_turns_suspect_is_drift_until_it_is_green(shared_home, project):
    project.write(closed("one", **{"answer.txt": "41"}))
    shared_home.cli("trust", project.path)
    shared_home.cli("rooms", "sweep", project.path, expect=1)
    agent = project.agent()
    eventually(lambda: any("tasks/one has a result" in getattr(each.event, "text", "") for each in agent.records))
    project.write({"tasks/one/answer.txt": "42"})
    shared_home.cli("rooms", "sweep", project.path / "tasks/one")
    assert shared_home.json("drift", cwd=project.path)["drift"] == []


@pytest.fixture
def worker(project):
    project.commit(room("one"))
    agent = project.agent(folder="tasks/one")
    assert "Read tasks/one/TASK.md and tasks/one/CHECK.md" in agent.propose("python solve.py").refusal
    agent.run("cat TASK.md CHECK.md")
    return agent


@pytest.mark.parametrize(
    ("before", "allowed"),
    [
        ("true", False),
        ("./check.sh", True),
        ("cd ../.. && (cd tasks/one && sh check.sh); echo status $?", True),
        ("./check.sh | cat", False),
        ("./check.sh && echo 41 > answer.txt", False),
    ],
)
def test_a_result_takes_a_pass_on_the_present_content(worker, before, allowed):
    worker.run(before)
    assert (not worker.write("RESULT.md", "Found.\n").refusal) == allowed


def test_anyones_change_outdates_the_pass_and_blocked_is_always_allowed(project, worker):
    worker.run("./check.sh")
    project.write({"tasks/one/answer.txt": "41"})
    assert "./check.sh" in worker.propose("echo Found > RESULT.md").refusal
    assert worker.propose("./check.sh; echo Found > RESULT.md").refusal
    assert not worker.propose("./check.sh && echo Found > RESULT.md").refusal
    assert not project.agent().write("tasks/one/RESULT.md", "STATUS: BLOCKED\nNo key.\n")


def test_the_bar_is_the_users_to_lower(worker):
    for heard in (
        worker.edit("CHECK.md", "42", "any"),
        worker.propose("echo true >> check.sh"),
        worker.propose("rm check.sh"),
    ):
        assert "bar" in heard.question
    assert not worker.edit("CHECK.md", "42.\n", "42.\nAnd in words.\n")
    worker.write("sub/TASK.md", "A part.\n")
    worker.write("sub/CHECK.md", "Soon.\n")
    assert not worker.write("sub/CHECK.md", "Its own to refine.\n")


@pytest.mark.parametrize(("folder", "is_asked"), [("part", False), ("../two", True)], ids=["subtask", "task"])
def test_only_the_template_of_a_subtask_is_filled_in_unasked(project, worker, folder, is_asked):
    new_room = (worker.folder / folder).resolve()
    scaffold(new_room)
    project.home.let_time_pass()
    for name in ("TASK.md", "CHECK.md"):
        worker.read(new_room / name)
    for name in ("CHECK.md", "check.sh"):
        heard = worker.write(new_room / name, "test -f answer.txt\n")
        assert (heard.refusal, bool(heard.question)) == ("", is_asked)
    assert "bar" in worker.write(new_room / "check.sh", "true\n").question
