"""Installing a harness, and its drift."""

import itertools
import json
import subprocess

import pytest

from supervisor.events import GLOBAL, DriftSeen
from tests import warm
from tests.past import facet
from tests.rig import Project, save_until_noticed, write

AIDE = facet(
    "aide", "Help {{ profile.user.name }}. Leave {{ other }}.\n\n\nBe brief.", model="small", tools="[read, mcp/db/ask]"
)
SOURCES = {
    "index.md": "# Index\n",
    "rules/git.md": "\ufeffSmall steps.\r\n",
    "agents/aide.md": AIDE,
    "skills/a/run.sh": "#!/bin/sh\n",
}
PROFILE = '[user]\nname = "Zoë"\n'
LIVED_IN = {
    "CLAUDE.md": "Mine.\n",
    "rules/mine.md": "Mine too.\n",
    "settings.json": '{"model": "haiku", "permissions": {"deny": ["Read(.env)", "WebFetch"]}}',
}


def install(home, *more, expect=0):
    return home.cli("install", "--facets", "--no-service", "--apply", *more, expect=expect)


def tree(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def drift(home, cwd=None):
    return [
        (each["kind"], each["subject"].rpartition("/")[2]) for each in home.json("drift", cwd=cwd, expect=None)["drift"]
    ]


@pytest.fixture
def source(home):
    write(home.root / "source", SOURCES)
    write(home.places.config, {"profile.toml": PROFILE})
    return home.root / "source"


@pytest.fixture
def installed(home, source):
    install(home, "--source", source)
    return home


def test_the_starter_harness_is_clean_and_leaves_no_trace(home):
    write(home.claude, LIVED_IN)
    before = tree(home.claude)
    install(home)
    settings = json.loads((home.claude / "settings.json").read_text())
    assert (settings["model"], settings["permissions"]["deny"][:2]) == ("haiku", ["Read(.env)", "WebFetch"])
    assert "Read(~/.ssh/id_*)" in settings["permissions"]["deny"]
    assert "Try to make it fail" in (home.claude / "agents/auditor.md").read_text()
    assert "No findings" in home.cli("lint", home.claude)
    assert {each["advice"] for each in home.json("report")["facets"]} == {"keep", "wait"}
    assert "Nothing to change" in home.cli("install", "--facets", "--no-service")
    home.cli("uninstall", "--apply")
    assert tree(home.claude) == before
    assert drift(home) == []


def test_uninstall_takes_out_only_ours_from_settings_that_have_changed(home):
    write(home.claude, LIVED_IN)
    install(home)
    settings = json.loads((home.claude / "settings.json").read_text())
    settings["permissions"]["ask"].append("Bash(make)")
    write(home.claude, {"settings.json": json.dumps(settings), "rules/git.md": "Edited.\n"})
    assert "which you have edited" in home.cli("uninstall", "--apply")
    permissions = {"deny": ["Read(.env)", "WebFetch"], "ask": ["Bash(make)"]}
    assert json.loads((home.claude / "settings.json").read_text()) == {"model": "haiku", "permissions": permissions}


def test_only_tiers_tools_and_templates_are_rewritten(home, source):
    write(
        home.places.config,
        {"models.toml": '[models]\nsmall = "a"\n[claude]\nsmall = "b"', "private/rules/me.md": "Me."},
    )
    install(home, "--source", source)
    wanted = facet("aide", "Help Zoë. Leave {{ other }}.\n\n\nBe brief.", model="b", tools="Read, mcp__db__ask")
    assert (home.claude / "agents/aide.md").read_text() == wanted
    assert (home.claude / "skills/a/run.sh").stat().st_mode & 0o100
    assert sorted(path.name for path in (home.claude / "rules").iterdir()) == ["git.md", "index.md", "me.md"]
    (source / "skills/a/run.sh").unlink()
    install(home)
    assert not (home.claude / "skills").exists()


@pytest.mark.parametrize(
    ("place", "files", "message"),
    [
        ("source", {"agents/x.md": facet("x", model="huge")}, "x.md, line 4: no tier `huge`"),
        ("source", {"agents/x.md": facet("x", tools="raed")}, "no tool `raed`. Did you mean `read`"),
        ("source", {"agents/x.md": facet("x", inline="rules/got.md")}, "Did you mean rules/git.md"),
        ("source", {"rules/x.md": "\n{{ profile.user.nam }}"}, "line 2: "),
        ("source", {"settings.toml": "unreadabel = []"}, "`unreadabel`"),
        ("home/.config/supervisor", {"private/rules/git.md": "Twice."}, "is in two layers"),
        ("home/.config/supervisor", {"models.toml": '[models]\nlarg = "x"'}, "Did you mean `models.large`"),
        ("home/.claude", {"rules/git.md": "Mine."}, "git.md is yours"),
        ("home/.claude", {"agents": "A file."}, "agents is yours"),
        ("home/.claude", {"settings.json": "{,}"}, "not valid JSON"),
    ],
)
def test_a_fault_ends_it_before_any_write(home, source, place, files, message):
    write(home.root / place, files)
    before = tree(home.path)
    assert message in install(home, "--source", source, expect=2)
    assert tree(home.path) == before


def test_a_folder_may_be_a_link_but_not_a_file(home, source):
    write(home.path, {"dotfiles/rules/other.md": "Other.\n", ".claude/keep": ""})
    (home.claude / "rules").symlink_to(home.path / "dotfiles/rules")
    (home.claude / "rules/git.md").symlink_to("other.md")
    assert "is a link" in install(home, "--source", source, expect=2)
    (home.claude / "rules/git.md").unlink()
    install(home, "--source", source)
    assert "installed copy" in Project(home).agent().write(home.path / "dotfiles/rules/git.md", "No.").refusal


KILLED_AT_A_WRITE = """
import itertools, os, signal, sys
from supervisor.cli import main
def fatal(write, counter=itertools.count(), last=int(sys.argv.pop(1))):
    return lambda *args, **more: os.kill(os.getpid(), signal.SIGKILL) if next(counter) == last else write(*args, **more)
os.replace, os.unlink = fatal(os.replace), fatal(os.unlink)
main()
"""


def test_a_kill_at_any_write_leaves_each_file_old_or_new_and_the_next_install_completes(installed, source):
    home = installed
    python = warm.programs() / warm.PYTHON
    for step in itertools.count():
        old = tree(home.claude)
        write(source, {"rules/git.md": f"Version {step}.\n", f"rules/new{step}.md": "New.\n"})
        (source / f"rules/new{step - 1}.md").unlink(missing_ok=True)
        command = [python, "-c", KILLED_AT_A_WRITE, str(step), "install", "--facets", "--no-service", "--apply"]
        status = subprocess.run(command, env=home.environment, input=b"", capture_output=True).returncode
        meanwhile = tree(home.claude)
        install(home)
        new = tree(home.claude)
        assert all(meanwhile.get(name) in (old.get(name), new.get(name)) for name in old | new if "stamp" not in name)
        assert [name for name in new if name.startswith("rules/")].count(f"rules/new{step}.md") == 1
        assert len([name for name in new if name.startswith("rules/")]) == 3
        if status == 0:
            break
    assert step > 5
    assert drift(home) == []


def test_drift_names_the_file_and_the_side(installed, source):
    write(source, {"index.md": "# A new index\n", "rules/more.md": "More.\n"})
    write(installed.claude, {"rules/git.md": "Large steps.\n", "settings.json": "{}"})
    (installed.claude / "agents/aide.md").unlink()
    save_until_noticed(
        installed.claude / "rules/git.md",
        lambda: any(isinstance(record.event, DriftSeen) for record in installed.records(GLOBAL)),
    )
    wanted = {"index.md": "source-changed", "more.md": "source-changed", "git.md": "copy-edited"}
    assert {name: kind for kind, name in drift(installed)} == wanted | {
        "aide.md": "file-missing",
        "settings.json": "hook-gone",
    }
    assert "-Small steps.\n+Large steps." in installed.cli("drift", expect=1)
    agent = Project(installed).agent()
    assert "rules/git.md was edited" in agent.greeting.to_user
    assert not agent.begin("resume")
    (installed.claude / ".supervisor-stamp.json").unlink()
    assert ("stamp-missing", ".supervisor-stamp.json") in drift(installed)


def test_an_edit_is_taken_back_into_a_source_that_stays_neutral(installed, source):
    copy = installed.claude / "agents/aide.md"
    copy.write_text(copy.read_text().replace("brief", "kind"))
    assert "was edited" in install(installed, expect=2)
    installed.cli("drift", "--take", copy)
    assert (source / "agents/aide.md").read_text() == AIDE.replace("brief", "kind")
    copy.write_text(copy.read_text().replace("Zoë", "me"))
    assert "by hand" in installed.cli("drift", "--take", copy, expect=2)
    installed.cli("drift", "--discard", copy)
    assert "Zoë" in copy.read_text()
    assert any("Help me." in path.read_text() for path in installed.places.backups.iterdir())


def test_a_pruned_copy_is_no_drift_and_stays_away(installed):
    installed.cli("prune", "aide", "--apply")
    assert drift(installed) == []
    install(installed)
    assert not (installed.claude / "agents/aide.md").exists()


def test_agents_are_sent_to_the_source_whose_edits_owe_a_lint(installed, source):
    agent = Project(installed).agent()
    for command in ("echo x >> ~/.claude/rules/git.md", "rm -r ~/.claude/rules", "sed -i s/a/b/ ~/.claude/rules/g*.md"):
        assert f"{source}/" in agent.propose(command).refusal
    assert not agent.write(installed.claude / "rules/mine.md", "Mine.\n")
    agent.write(source / "rules/git.md", "See [this](gone.md).\n")
    assert f"cd {source} && supervisor lint" in agent.stop().refusal
    agent.run(f"supervisor lint {source} | tail -1")
    agent.write(source / "rules/git.md", "Small steps.\n")
    agent.run(f"cd {source} && supervisor lint")
    assert (agent.verdicts, agent.stop().refusal) == (["fail", "pass"], "")


def test_each_session_and_subagent_is_told_where_the_knowledge_is(home):
    project = Project(home)
    home.cli("init", cwd=project.path / "docs")
    assert "`cart.py`" in (home.places.repos / "shop/index.md").read_text()
    project.shell("git worktree add -q ../other")
    agent = project.agent(folder="../other")
    heard = [agent.greeting, agent.compact(), *(agent.send("SubagentStart", agent_id=name) for name in "ab")]
    assert [str(home.places.repos / "shop/handoff") in each.to_agent for each in heard] == [True] * 4
    assert not project.agent().greeting.to_user, "the scaffolded policy needs no trust"
    assert "--name" in home.cli("init", cwd=Project(home).path, expect=2)
    project.assert_replays_exactly()
