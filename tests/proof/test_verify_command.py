"""`supervisor verify`, and the stored projection behind it, through a real daemon and log."""

import sqlite3

import pytest

from supervisor.proof.commits import prove
from supervisor.proof.ranges import range_named
from tests.past import Past
from tests.rig import FILES, TEST, Project

RANGE = ("verify", "--commits", "main..work")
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
    with sqlite3.connect(home.places.projection) as other_version:
        other_version.executescript("UPDATE accounts SET body = 'other'; PRAGMA user_version = 1")
    other_version.close()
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
