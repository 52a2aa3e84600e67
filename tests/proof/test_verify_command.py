"""`supervisor verify`, and the stored projection behind it, through a real daemon and log."""

import asyncio
import shutil
import sqlite3
import subprocess
from contextlib import closing
from types import SimpleNamespace

import pytest

from supervisor.daemon.scheduler import ProjectionUpdater
from supervisor.proof.commits import prove
from supervisor.proof.ranges import range_named
from tests.past import Past
from tests.rig import FILES, TEST, Home, Project, need

RANGE = ("verify", "--commits", "main..work")
NOTES = "refs/notes/supervisor"
CHANGED_CART = FILES["cart.py"].replace("price * count", "count * price")


def a_tested_branch(project):
    project.shell("git switch -qc work")
    agent = project.agent()
    agent.change()
    agent.run(f"{TEST} && git commit -qam swap")
    return agent


def test_a_branch_is_verified_until_a_file_is_edited_by_hand_and_again_after_a_check(project, shared_home):
    a_tested_branch(project)
    said = shared_home.cli(*RANGE, cwd=project.path / "docs")
    assert said.splitlines() == [
        "Verified: 1 changed file in main..work (1 commit).",
        f"  tested     cart.py  {TEST}, just now: 2 passed",
    ]
    project.commit({"cart.py": CHANGED_CART.replace("count * price", "count * price + 0")})
    said = shared_home.cli(*RANGE, cwd=project.path, expect=1)
    assert "unchecked  cart.py  changed since any session saw it" in said
    assert "`supervisor check --since main` runs what they owe" in said
    shared_home.cli("check", "--since", "main", cwd=project.path)
    [file] = shared_home.json(*RANGE, cwd=project.path)["files"]
    assert (file["evidence"], file["run"]["session"][:6]) == ("tested", "check-")


def test_a_session_is_named_with_its_project_and_unchecked_configuration(project, shared_home, agent):
    agent.write("shop.toml", "rate = 2\n")
    said = shared_home.cli("verify", cwd=project.path)
    assert f"Session {agent.session}, in {project.path}" in said
    assert "Configuration that nothing has checked: shop.toml" in said
    assert "nothing unverified" not in said


def test_with_no_log_nothing_is_verified_or_made_and_names_stay_text(home):
    project = Project(home)
    project.shell("git switch -qc work")
    project.commit({"@team_#1.toml": "a = 1\n", "`<img src=x>\n# [a](b)\x1b[2J.toml": "a = 2\n"})
    said = home.cli(*RANGE, "--markdown", cwd=project.path, expect=1)
    assert said.startswith("**Not verified: 2 of 2 changed files in `main..work` (1 commit).**")
    assert "`@team_#1.toml`" in said
    assert "<code>&#96;&#60;img src&#61;x&#62; &#35; &#91;a&#93;&#40;b&#41;&#92;x1b&#91;2J.toml</code>" in said
    assert "has no log" in said
    assert not home.places.state.exists()


@pytest.mark.slow
def test_bad_input_is_an_error(project, shared_home):
    project.shell("git commit -q --allow-empty -m nothing")
    assert "no git repository" in shared_home.cli(*RANGE, expect=2)
    for arguments, message in (
        (RANGE, "`work` is no commit"),
        (("verify", "--commits", "HEAD"), "change no file"),
        (("verify", "last", "--commits", "HEAD"), "either a session or --commits"),
        (("verify", "last", "--markdown"), "--markdown is for a range"),
        (("verify",), "has no session in"),
    ):
        assert message in shared_home.cli(*arguments, cwd=project.path, expect=2)


@pytest.mark.slow
def test_the_projection_is_only_a_cache_and_forgets_with_the_log(home):
    home.cli("start")
    project = Project(home)
    agent = a_tested_branch(project)
    home.records(agent.session)  # It waits for the scans.

    def evidence():
        [file] = prove(range_named(str(project.path), "main..work"), home.places).files
        return file.evidence

    assert evidence() == "tested"
    assert home.places.projection.stat().st_mode & 0o777 == 0o600
    home.places.projection.write_bytes(b"damaged" * 1000)
    assert evidence() == evidence() == "tested"
    with closing(sqlite3.connect(home.places.projection)) as other_version:
        other_version.executescript(
            "CREATE TABLE others AS SELECT * FROM accounts; UPDATE accounts SET body = 'other'; PRAGMA user_version = 1"
        )
    assert evidence() == "tested"

    agent.report(TEST, "Ran 2 tests in 0.001s\n\nFAILED (failures=1)", status=1)
    assert evidence() == "failing"
    home.cli("forget", agent.session)
    stored = home.places.projection.read_bytes()
    assert b"cart.py" not in stored
    assert agent.session.encode() not in stored
    assert evidence() == "unchecked"


@pytest.mark.slow
def test_an_imported_session_counts_with_the_daemon_down(home):
    project = Project(home)
    project.shell("git switch -qc work")
    project.commit({"cart.py": CHANGED_CART})
    past = Past(home, project.path, days_ago=2.5).edit("cart.py", FILES["cart.py"], CHANGED_CART)
    past.run(TEST, "Ran 2 tests in 0.001s\n\nOK").stop().save()
    home.cli("import")
    assert f"{TEST}, 2 days ago: 2 passed" in home.cli(*RANGE, cwd=project.path)


@pytest.mark.slow
def test_a_clone_with_no_log_goes_by_receipts_and_says_which_it_cannot_read(project, shared_home, home):
    a_tested_branch(project)
    assert "git fetch origin refs/notes/supervisor" in home.cli(*RANGE, cwd=project.path, expect=1)
    shared_home.cli("receipt", cwd=project.path)
    said = home.cli(*RANGE, cwd=project.path)
    assert f"tested     cart.py  {TEST}, just now: 2 passed; by a receipt" in said
    assert "no signature" in said
    project.shell("git notes --ref supervisor add -f -m '{' 'HEAD^{tree}'")
    [problem] = home.json(*RANGE, cwd=project.path, expect=1)["problems"]
    assert problem in home.cli(*RANGE, "--markdown", cwd=project.path, expect=1)


@pytest.mark.slow
def test_the_daemon_has_sessions_judged_before_anyone_asks(home, monkeypatch):
    home.cli("start")
    agent = a_tested_branch(Project(home))
    last_position = home.records(agent.session)[-1].position
    monkeypatch.setenv("XDG_STATE_HOME", str(home.places.state.parent))
    monkeypatch.delenv("SUPERVISOR_HOME", raising=False)
    updater = ProjectionUpdater(SimpleNamespace(position=last_position))
    asyncio.run(updater.run())
    with closing(sqlite3.connect(home.places.projection)) as projection:
        assert projection.execute("SELECT session FROM accounts").fetchall() == [(agent.session,)]
    with closing(sqlite3.connect(home.places.overviews)) as cache:
        assert set(cache.execute("SELECT session, topic FROM entries")) == {
            (agent.session, "overview"),
            (agent.session, "catches"),
        }

    home.places.projection.unlink()
    asyncio.run(updater.run())  # Nothing was logged since.
    assert not home.places.projection.exists()


@pytest.mark.slow
@pytest.mark.end_to_end
def test_commits_are_verified_in_a_sandbox_where_nothing_can_be_stored(request, home):
    walls = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev"]
    works = shutil.which("bwrap") and subprocess.run([*walls, "true"]).returncode == 0
    need(request, works, "bubblewrap, and the right to make namespaces")
    home.cli("start")
    project = Project(home)
    home.cli("verify", "--commits", "HEAD", cwd=project.path, expect=1)  # What it stores will be out of date.
    agent = a_tested_branch(project)
    home.records(agent.session)  # It waits for the scans.

    def verify(*more_walls):
        command = [*walls, *more_walls, "supervisor", *RANGE]
        done = subprocess.run(command, cwd=project.path, env=home.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    assert "tested" in verify("--ro-bind", "/dev/null", home.places.socket)
    home.cli("stop")
    home.places.projection.unlink()
    assert "tested" in verify()
    agent.prompt("Go on.")
    assert "are left out" in verify()


@pytest.mark.slow
def test_a_block_for_a_pull_request_has_no_variable_or_absolute_path(project, shared_home):
    project.shell("git switch -qc work")
    agent = project.agent()
    agent.change()
    agent.run(f"cd {project.path} && DB=db.internal {TEST} discover -s {project.path} && git commit -qam swap")
    said = shared_home.cli(*RANGE, "--markdown", cwd=project.path)
    assert "`unittest discover -s .`" in said


@pytest.mark.slow
def test_a_clone_judges_configuration_as_its_author_does_and_explains_what_it_lacks(project, shared_home):
    project.shell("git switch -qc work")
    project.commit({"shop.toml": "rate = 2\n"})
    project.agent()
    shared_home.cli("receipt", cwd=project.path)
    project.shell(f"git clone -q . ../ci && git -C ../ci fetch -q origin '{NOTES}:{NOTES}'")
    with Home() as ci:
        clone = project.path.parent / "ci"
        assert "Write `origin/main` in its place" in ci.cli(*RANGE, cwd=clone, expect=2)
        assert "Verified, but for 1 configuration file" in ci.cli("verify", "--commits", "origin/main..", cwd=clone)
        assert "in the one commit work." in ci.cli("verify", "--commits", "work", cwd=clone)
        assert "verify --commits main..work" in ci.cli("verify", "main..work", cwd=clone, expect=2)

        project.commit({"cart.py": CHANGED_CART})
        project.shell("git config uploadpack.allowFilter true && git clone -q --filter=tree:0 file://$PWD ../partial")
        for command in (("verify", "--commits", "origin/main.."), ("receipt",)):
            assert "Clone without `--filter`" in ci.cli(*command, cwd=clone.with_name("partial"), expect=2)


@pytest.mark.slow
def test_a_file_that_no_check_reaches_is_not_sent_to_be_checked_again(project, shared_home):
    project.shell("git switch -qc work")
    agent = project.agent()
    agent.write("tax.py", "RATE = 5\n")
    agent.run(f"{TEST} && git add -A && git commit -qm tax")
    said = shared_home.cli(*RANGE, cwd=project.path, expect=1)
    assert "No known check reaches tax.py" in said
    assert "--since" not in said
