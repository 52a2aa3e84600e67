"""What `install` says and asks before it changes anything."""

import json

from tests.install.terminal import answering
from tests.rig import write

OWN_STATUS_LINE = {"statusLine": {"type": "command", "command": "my-line"}}


def settings_of(home):
    return json.loads((home.claude / "settings.json").read_text())


def test_the_plan_is_a_few_lines_that_name_each_file(home):
    write(home.path, {".claude/settings.json": "{}", ".codex/config.toml": ""})
    plan = home.cli("install", "--facets", "--no-service", expect=1)
    assert len(plan.splitlines()) <= 10
    assert "harness settings and hooks into ~/.claude/settings.json (Claude Code)" in plan
    assert "hooks into ~/.codex/hooks.json (Codex)" in plan
    assert "With --status-line, Claude Code" in plan
    assert "`supervisor install --facets --no-service --apply`" in plan


def test_a_first_install_asks_about_the_status_line(home):
    assert "in the status line of Claude Code? [Y/n]" in answering(home, "y", "install", "--apply", "--no-service")
    assert "--status-line" in settings_of(home)["statusLine"]["command"]


def test_a_no_is_not_asked_about_again(home):
    answering(home, "n", "install", "--apply", "--no-service")
    assert "status" not in answering(home, "y", "install", "--apply", "--no-service")
    assert "statusLine" not in settings_of(home)


def test_the_users_own_status_line_stays(home):
    write(home.claude, {"settings.json": json.dumps(OWN_STATUS_LINE)})
    said = answering(home, "y", "install", "--apply", "--no-service")
    assert "have it call `supervisor-hook claude --status-line`" in said
    assert "has a status line of yours" in home.cli("install", "--apply", "--no-service", "--status-line", expect=2)
    assert settings_of(home)["statusLine"] == OWN_STATUS_LINE["statusLine"]
