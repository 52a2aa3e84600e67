"""How results of `supervisor check` reach the log, and what the log's commands make of them."""

import json
import os
import time
from pathlib import Path

import pytest

from supervisor.daemon import control
from supervisor.daemon.checks import waiting_files
from supervisor.daemon.checks.vetting import vet_waiting_files
from supervisor.events import Check, CheckRan, ContextSeen, FileEdited, PolicyInForce, Prompted, Record, Trusted
from supervisor.observe.files import facts_of
from supervisor.store.check_rows import rows_of_check, sum_up
from supervisor.store.log import LogReader
from supervisor.store.queries import checks_that_passed, list_sessions
from supervisor.store.tree_checks import latest_checks
from tests.rig import Project, eventually

SESSION = "check-0123456789abcdef"
TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def passing_rows(tree, *more_events, session=SESSION, ago=0, command="python -m unittest"):
    """The rows of a check that has passed on the cart as it is now."""
    tree = str(tree)
    check = Check(runner="unittest", kind="test", root=tree, tree=tree, targets=(tree,), invocation=command)
    events = [
        ContextSeen(client="check", project=tree),
        FileEdited(path=f"{tree}/cart.py", tree=tree, after=facts_of(f"{tree}/cart.py").digest),
        CheckRan(call="1", step=0, command=command, check=check, verdict="pass"),
        *more_events,
    ]
    records = [Record(number, time.time() - ago, "live", event) for number, event in enumerate(events, start=1)]
    return rows_of_check(session, records, sum_up(records, head=""))


def stored_checks(home):
    home.cli("sessions")  # The summaries catch up.
    with LogReader.open(home.places.database) as log:
        return [session.id for session in list_sessions(log, with_checks=True) if session.client == "check"]


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    return str(tmp_path.resolve() / "shop")


@pytest.fixture
def folder(tree):
    return Path(waiting_files.folders_of(tree)[0])


# The files in which results wait


def test_a_file_is_redacted_and_keeps_only_its_events(tree, folder):
    rows = passing_rows(tree, command=f"TOKEN={TOKEN} python -m unittest")
    waiting_files.leave(tree, [rows[0], *(row._replace(session="", id="taken", origin="import") for row in rows[1:])])
    [vetted] = vet_waiting_files(tree)
    assert {(row.session, row.origin) for row in vetted.rows} == {(SESSION, "live")}
    assert "taken" not in {row.id for row in vetted.rows}
    assert TOKEN not in str(vetted.rows)
    waiting_files.remove(vetted.file)
    assert not folder.exists()


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda tree: passing_rows(f"{tree}-other"), "another work tree"),
        (lambda tree: passing_rows(tree, FileEdited(path="/elsewhere/cart.py", tree=tree)), "another work tree"),
        (lambda tree: passing_rows(tree, ago=3600), "not written when"),
        (lambda tree: [row._replace(time=1e18) for row in passing_rows(tree)[:1]] + passing_rows(tree), "times"),
        (lambda tree: passing_rows(tree)[:-1], "does not end"),
        (lambda tree: passing_rows(tree, Prompted(skip=True)), "no check logs"),
        (lambda tree: passing_rows(tree, PolicyInForce(policy="[")), "Invalid JSON"),
        (lambda tree: [row._replace(version=99) for row in passing_rows(tree)], "newer supervisor"),
    ],
)
def test_a_file_that_is_no_check_of_this_tree_is_turned_down(tree, spoil, fault):
    waiting_files.leave(tree, spoil(tree))
    [vetted] = vet_waiting_files(tree)
    assert not vetted.rows
    assert fault in vetted.fault


@pytest.mark.parametrize("kind", ["cut short", "huge", "link", "hard link", "pipe", "folder"])
def test_only_a_whole_plain_file_is_read(tree, folder, tmp_path, kind):
    waiting_files.leave(tree, passing_rows(tree))
    file = folder / f"{SESSION}.json"
    original = file.rename(tmp_path / "original")
    content = original.read_bytes()
    make = {
        "cut short": lambda: file.write_bytes(content[:-20]),
        "huge": lambda: file.write_bytes(content + b" " * waiting_files.MAX_BYTES),
        "link": lambda: file.symlink_to(original),
        "hard link": lambda: file.hardlink_to(original),
        "pipe": lambda: os.mkfifo(file),
        "folder": file.mkdir,
    }
    make[kind]()
    [vetted] = vet_waiting_files(tree)
    assert vetted.fault
    waiting_files.remove(vetted.file)
    assert original.read_bytes() == content


def test_a_link_in_place_of_the_folder_is_neither_read_nor_written_through(tree, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(waiting_files, "_SHARED_TEMP_FOLDER", str(tmp_path))
    waiting_files.leave(tree, passing_rows(tree))
    elsewhere = folder.rename(tmp_path / "elsewhere")
    folder.symlink_to(elsewhere)
    assert vet_waiting_files(tree) == []

    waiting_files.leave(tree, passing_rows(tree, session="check-00000000"))
    assert [file.name for file in elsewhere.iterdir()] == [f"{SESSION}.json"]
    assert [vetted.file.session for vetted in vet_waiting_files(tree)] == ["check-00000000"]


def test_files_that_nobody_collects_do_not_pile_up(tree, folder):
    for number in range(waiting_files.MAX_FILES + 3):
        waiting_files.leave(tree, passing_rows(tree, session=f"check-{number:08}"))
    assert len(list(folder.iterdir())) == waiting_files.MAX_FILES


def test_a_waiting_file_counts_once_and_grants_nothing(home):
    project = Project(home)
    tree = str(project.path)
    agent = project.agent()
    agent.change()
    rows = passing_rows(tree, Trusted(repository=f"{tree}/.git", digest="x"), command="python -m unittest -f")
    for _ in range(2):  # As after a kill between storing the file and deleting it.
        waiting_files.leave(tree, rows)
        assert not agent.stop()
        assert not waiting_files.has_waiting(tree)
    assert agent.verdicts == ["pass"]
    assert control.ask(home.places, "trusted", tree.encode()) == b""
    with LogReader.open(home.places.database) as log:
        assert checks_that_passed(log, [tree]) == []

    home.policy(f'[log]\nexclude = ["{tree}"]\n')
    waiting_files.leave(tree, passing_rows(tree, session="check-00000000"))
    home.cli("sessions", cwd=tree)
    assert not waiting_files.has_waiting(tree)
    assert stored_checks(home) == [SESSION]
    with pytest.raises(control.RequestRefused, match="not the rows of a check"):
        control.ask(home.places, "checked", json.dumps([row._replace(session="") for row in rows]).encode())


# The command itself


def test_a_check_counts_with_the_daemon_stopped_and_is_no_session_to_the_user(home):
    project = Project(home)
    agent = project.agent()
    agent.change()
    home.cli("stop")
    home.cli("check", "--dry-run", cwd=project.path)
    assert stored_checks(home) == []
    home.cli("check", cwd=project.path)

    verified = home.json("verify", "last", cwd=project.path)
    assert (verified["session"], verified["verified"]) == (agent.session, True)
    assert "by `supervisor check`" in home.cli("replay", "last", "--check") + home.cli("replay", "last")
    [check] = stored_checks(home)
    assert check not in home.cli("sessions", "--json")
    assert home.json("report")["sessions"] == 1
    assert {json.loads(line)["session"] for line in home.cli("export").splitlines()} == {agent.session, check}

    home.cli("forget", check)
    assert stored_checks(home) == []
    assert home.json("verify", "last", cwd=project.path)["verified"]


@pytest.mark.slow
def test_to_forget_a_session_is_to_forget_the_checks_that_it_ran(home):
    project = Project(home)
    agent = project.agent()
    agent.change()
    home.cli("check", cwd=project.path)
    users = stored_checks(home)
    agent.edit("cart.py", "count * price", "'Zanzibar'")
    agent.run("supervisor check >/dev/null")
    assert agent.verdicts == ["pass", "fail"]
    assert b"Zanzibar" in b"".join(file.read_bytes() for file in home.places.state.glob("log.db*"))

    home.cli("forget", "last")
    assert stored_checks(home) == users
    assert not [file for file in home.places.state.rglob("*") if file.is_file() and b"Zanzibar" in file.read_bytes()]


@pytest.mark.slow
def test_an_old_check_is_archived_and_comes_back_by_an_import(home):
    tree = str(Project(home).path)
    home.cli("start")
    control.ask(home.places, "checked", json.dumps(passing_rows(tree, ago=40 * 86400)).encode())
    exported = home.cli("export")
    home.cli("stop")
    home.policy("[log]\nkeep_days = 30\n")
    home.cli("start")
    eventually(lambda: list(home.places.old_sessions.glob("*.jsonl.gz")))
    assert home.cli("export") == exported

    home.cli("import", home.places.old_sessions)
    with LogReader.open(home.places.database) as log:
        assert [stored.session for stored in latest_checks(log, tree)] == [SESSION]


@pytest.mark.slow
def test_an_excluded_projects_check_is_kept_nowhere(home):
    project = Project(home)
    home.policy(f'[log]\nexclude = ["{project.path}"]\n')
    project.write({"cart.py": "def total(price, count):\n    return count * price\n"})
    assert "Verified" in home.cli("check", cwd=project.path)
    assert stored_checks(home) == []
    assert not waiting_files.has_waiting(str(project.path))


@pytest.mark.slow
def test_a_real_commit_hook_counts_once_with_its_true_verdict(home):
    project = Project(home)
    project.write({".git/hooks/pre-commit": "#!/bin/sh\nexec supervisor check\n"})
    agent = project.agent()
    agent.break_it()
    assert not agent.run("git commit -am Sum").refusal
    assert "test_three" in agent.stop().refusal
    agent.edit("cart.py", "price + count", "count * price")
    assert not agent.run("git commit -am Swap")
    assert not agent.stop("The tests pass, and I have committed it.")
    assert agent.verdicts == ["fail", "pass"]
    project.assert_replays_exactly()


@pytest.mark.slow
def test_a_check_whose_reader_has_gone_still_counts(home):
    agent = Project(home).agent()
    agent.break_it()
    agent.run("supervisor check 2>&1 | true")
    assert agent.verdicts == ["fail"]
