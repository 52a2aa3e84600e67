"""`supervisor policy`, which must tell what the hooks go by."""

import pytest

from supervisor.policy.toml_lines import KeyLines
from supervisor.reports.policy_sources import trace_policy

MINE = """\
max_check_seconds = 60
exempt = "docs/**"

[gates.scatter]
mode = "off"

[[guards]]
command = "git push"
branch = "main"

[[allow]]
project = "/srv/other"
tests = "test_flaky"
"""
THEIRS = """\
exempt = ["examples/**"]
max_check_seconds = 300
on_failure = "closed"

[[reads]]
files = ["cart.py", "/etc/motd"]
"""


@pytest.fixture
def shop(shared_home, project, policy):
    policy(MINE)
    project.commit({".supervisor.toml": THEIRS})
    return project


def stated_in(project):
    settings = project.home.json("policy", cwd=project.path)["settings"]
    rows = [row for row in settings if row["source"] != "default"]
    return [(row["source"], row["line"], row["key"], row["status"]) for row in rows]


def test_each_value_has_its_file_its_line_and_whether_it_holds(shop):
    assert stated_in(shop) == [
        ("user", 1, "max_check_seconds", "in-force"),
        ("user", 2, "exempt", "in-force"),
        ("user", 5, "gates.scatter.mode", "in-force"),
        ("user", 7, "guards", "in-force"),
        ("user", 11, "allow", "elsewhere"),
        ("project", 1, "exempt", "untrusted"),
        ("project", 2, "max_check_seconds", "untrusted"),
        ("project", 3, "on_failure", "misplaced"),
        ("project", 5, "reads", "in-force"),
        ("project", 5, "reads", "untrusted"),
    ]
    shop.home.cli("trust", cwd=shop.path)
    assert [row for row in stated_in(shop) if row[3] != "in-force"] == [
        ("user", 1, "max_check_seconds", "overridden"),
        ("user", 11, "allow", "elsewhere"),
        ("project", 3, "on_failure", "misplaced"),
    ]


def test_it_shows_what_was_set_and_the_defaults_only_on_request(shop):
    shop.home.cli("pause", "--gate", "shell-guard", cwd=shop.path)
    said = shop.home.cli("policy", cwd=shop.path)
    assert "  off    scatter\n" in said
    assert "Paused: shell-guard only watches" in said
    assert '[[guards]] command = "git push", branch = ["main"]\n' in said
    assert '[[reads]] files = ["/etc/motd"]  (ignored: not trusted)\nRead it, then run `supervisor trust`.' in said
    assert "handoff_after_calls" not in said
    everything = shop.home.cli("policy", "--all", cwd=shop.path)
    assert "handoff_after_calls = 400" in everything
    assert "max_check_seconds = 120" not in everything


def test_a_broken_file_shows_its_fault_and_the_version_that_holds(shop, policy):
    shop.agent()
    policy("[gates.scatter]\nmode = 'loud'")
    said = shop.home.cli("policy", cwd=shop.path, expect=1)
    assert said.startswith("~/.config/supervisor/policy.toml, line 2: `mode` cannot be `loud`.")
    assert "in its last good version\n  max_check_seconds = 60\n" in said


def test_a_projects_text_cannot_steer_the_terminal(shared_home, project):
    project.commit({".supervisor.toml": 'exempt = "\\u001bc\\u009b\\u202e\\nline 9"'})
    said = shared_home.cli("policy", cwd=project.path)
    assert r'exempt = ["\u001bc\x9b\u202e\nline 9"]' in said


def test_an_idle_run_checks_is_pointed_out(project, policy):
    policy("run_checks = true")
    home = project.home
    assert trace_policy(home.engine.policies, home.places.policy, str(project.path), now=0).has_idle_run_checks


def test_a_line_is_not_taken_from_a_string_or_another_table():
    lines = KeyLines('[[guards]]\nmessage = """\n[[guards]]\n"""\n[[checks]]\ncommand = "a"\n[[guards]]\ncommand = "b"')
    assert (lines.number_of(("guards", 1)), lines.number_of(("guards", 1, "command"))) == (7, 8)
