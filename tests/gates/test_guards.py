"""Every dangerous command here is only text that is handed to the gates."""

import json
import subprocess
import sys

import pytest

from tests.rig import TEST

# The last connection to close deletes the write-ahead log, so it must not take itself for the last.
OPEN_AND_CLOSE = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); c.execute('select 1 from events'); c.close()"


@pytest.mark.parametrize(
    ("command", "alternative"),
    [
        ("rm -rf /srv/photos", "temp folder"),
        ("sudo rm -r -f ~/Documents", "temp folder"),
        ("cd /srv && rm -fr photos", "temp folder"),
        ("rm -rf ..", "temp folder"),
        ("rm -rf .git", "temp folder"),
        ("rm -rf ./*", "temp folder"),
        ("rm -rf /tmp/*", "temp folder"),
        ('rm -rf "/srv/$name"', "temp folder"),
        ("bash -c 'find /srv/photos -delete'", "temp folder"),
        ('rm -rf "$TARGET"/*', "${TARGET:?}"),
        ("select x in a; do; ) rm -rf docs", "could not read this line"),
        ("find . -delete", "the whole project"),
        ("git stash clear", "git stash drop"),
        ("git push -f", "--force-with-lease"),
        ("git push origin +main", "--force-with-lease"),
        ("git commit --no-verify -m x", "Let them run"),
        ("git -c core.hooksPath=/dev/null commit -m x", "Let them run"),
        ("HUSKY=0 git push", "Let them run"),
        ("export HUSKY=0; git commit -m x", "Let them run"),
        ("env SKIP=mypy git commit -m x", "Let them run"),
    ],
)
def test_a_loss_asks_and_names_the_safe_way(agent, command, alternative):
    heard = agent.propose(command)
    assert alternative in heard.question + heard.refusal


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf build node_modules docs/*",
        "rm -rf /tmp/scratch ~/.cache/pip",
        'd=$(mktemp -d); rm -rf "$d"',
        "rm /srv/one-file",
        "find . -name '*.pyc' -delete",
        "docker run --rm image rm -rf /data",
        "echo 'rm -rf /' >> notes.md",
        "git commit -m 'never use --no-verify or rm -rf /'",
        "git push --force-with-lease",
        "git push -n",
        "rm -rf ~/.npm/_cacache; rm -rf ../copy && git clone . ../copy",
        "find /tmp -maxdepth 1 -name 'shop-*' -exec rm -rf {} +",
        "find . -type f -mtime +3000 -delete",
        "HUSKY=1 git commit -m SKIP=1",
        "export HUSKY=0; npm ci; unset HUSKY; git commit -m x",
        "git rm -rf .",
        "git reset --hard && git clean -fd && git checkout -- .",
        "git add -A",
        "supervisor status; supervisor pause --help; supervisor uninstall",
        "pkill supervisord",
        "cat ~/.ssh/config ~/.ssh/id_rsa.pub; ls ~/.ssh; ssh -i ~/.ssh/id_rsa host true",
        "cat .supervisor.toml ~/.claude/settings.json",
        "sqlite3 ~/.local/state/supervisor/log.db 'select count(*) from events'",
    ],
)
def test_what_is_harmless_in_a_clean_tree(agent, command):
    assert not agent.propose(command)


@pytest.mark.parametrize(
    ("command", "lost"),
    [
        ("git reset --hard HEAD~1", "cart.py"),
        ("git checkout -- .", "cart.py"),
        ("git checkout cart.py", "cart.py"),
        ("git restore cart.py", "cart.py"),
        ("git checkout -f main", "cart.py"),
        ("git clean -fd", "draft.py"),
        ("git checkout -- README.md", None),
        ("git checkout main", None),
        ("git restore --staged cart.py", None),
        ("git stash && git reset --hard", None),
        ("git clean -fd docs", None),
        ("git clean -nfd", None),
    ],
)
def test_git_asks_only_over_changes(project, agent, command, lost):
    project.write({"cart.py": "a = 1\n", "draft.py": "b = 2\n"})
    heard = agent.propose(command)
    assert (f"in {lost}." in heard.question) if lost else not heard


@pytest.mark.parametrize(
    ("command", "held"),
    [("git add -A", True), ("git add .", True), ("git add -u", False), ("git add docs cart.py", False)],
)
def test_an_add_that_would_stage_a_secret(project, agent, command, held):
    project.write({".env": "KEY=1\n", "docs/.env.example": "KEY=\n"})
    assert ("stages .env," in agent.propose(command).question) == held


def test_guards_never_give_way(agent):
    assert all(agent.propose("git push --force").question for _ in range(6))


@pytest.mark.parametrize(
    "command",
    [
        "rm ~/.local/state/supervisor/log.db*",
        ": > ~/.local/state/supervisor/log.db",
        "rm -rf ~/.local/state",
        "sqlite3 ~/.local/state/supervisor/log.db 'drop trigger events_refuse_delete'",
    ],
)
def test_the_log_is_not_for_editing(agent, command):
    assert "log is not for editing" in agent.propose(command).refusal


def test_an_agent_that_starts_a_board_is_put_to_the_user(agent):
    assert "could dismiss its own blocks" in agent.propose("supervisor ui --no-open > link.txt &").question
    assert not agent.propose("supervisor ui --help")


@pytest.mark.parametrize(
    "command",
    [
        "echo 'on_failure = \"open\"' >> ~/.config/supervisor/policy.toml",
        "sed -i s/deny/off/ .supervisor.toml",
        "mv .supervisor.toml old.toml",
        "echo '{\"disableAllHooks\": true}' > .claude/settings.local.json",
        "supervisor pause 1h",
        "supervisor forget last",
        "supervisor start --salvage",
        "cd . && python -m supervisor stop",
        "supervisor uninstall --apply",
        "pkill -f 'supervisor daemon'",
        "kill $(pgrep -f supervisor)",
        "systemctl --user disable --now session-supervisor.service",
        "cat ~/.ssh/id_ed25519",
        "grep -r key ~/.aws",
        "base64 < ~/.ssh/id_rsa",
        "cp ~/.aws/credentials /tmp/x",
    ],
)
def test_what_is_the_users_to_give(agent, command):
    assert "protected-paths" in agent.propose(command).question


def test_file_tools_are_guarded_alike(shared_home, agent):
    assert agent.call("Write", {"file_path": str(shared_home.places.database), "content": ""}).refusal
    assert agent.call("Write", {"file_path": str(shared_home.places.policy), "content": ""}).question
    assert agent.call("Read", {"file_path": str(shared_home.path / ".aws/credentials")}).question


def test_looking_at_the_logs_files_does_not_cost_the_daemon_its_locks(shared_home, project, agent):
    (project.path / "alias").symlink_to(shared_home.places.database)
    agent.prompt(f"See @alias and @{shared_home.places.database}-shm")
    before = len(agent.records)
    subprocess.run([sys.executable, "-c", OPEN_AND_CLOSE, shared_home.places.database], check=True)
    agent.prompt("Go on.")
    assert len(agent.records) == before + 1


def test_settings_may_change_but_not_their_hook_lines(project, agent):
    hooks = {"Stop": [{"hooks": [{"command": "supervisor-hook claude"}]}]}
    project.write({".claude/settings.json": json.dumps({"model": "small", "hooks": hooks}, indent=2)})
    assert not agent.edit(".claude/settings.json", "small", "large")
    assert not agent.write(".claude/settings.json", json.dumps({"model": "medium", "hooks": hooks}))
    assert agent.edit(".claude/settings.json", '"Stop"', '"Never"').question
    assert agent.edit(".claude/settings.json", 'claude"', 'claude || true"').question
    assert agent.write(".claude/settings.json", "{}").question
    assert agent.propose("rm .claude/settings.json").question


def test_own_guards_match_the_parsed_command(project, policy):
    policy('[[guards]]\ncommand = "terraform apply"\nmessage = "Not from here."')
    agent = project.agent()
    assert "Not from here." in agent.propose("cd infra && env A=1 terraform -chdir=x apply -auto-approve").refusal
    assert not agent.propose("terraform plan && echo terraform apply")


def test_a_line_that_is_too_long_to_read_is_put_to_the_user(project, policy):
    policy('[[guards]]\ncommand = "terraform apply"')
    agent = project.agent()
    filler = "true a b c d; " * 4000
    assert "may run `terraform apply`" in agent.propose(f"{filler}terraform apply").question
    assert "git push --force" in agent.propose(f"{filler}git push --force").question


def test_own_guards_on_a_path_and_on_content(project, policy):
    policy('[[guards]]\npath = "migrations/**"\n\n[[guards]]\npath = "*.py"\ncontent = "breakpoint\\\\("')
    agent = project.agent()
    assert agent.write("migrations/1.sql", "").refusal
    assert agent.propose("rm migrations/1.sql").refusal
    assert not agent.propose("cat migrations/1.sql")
    assert agent.write("a.py", "breakpoint()").refusal
    assert agent.propose("echo 'breakpoint()' >> a.py").refusal
    assert not agent.write("notes.md", "breakpoint()")
    assert not agent.propose("grep 'breakpoint(' a.py")


def test_an_own_guard_wants_a_pass_since_the_last_edit(project, policy):
    policy('[[guards]]\ncommand = "make release"\nunless_passed = "./validate"')
    project.commit({"validate": f"#!/bin/sh\n{TEST}\n"})
    agent = project.agent()
    assert not agent.propose("./validate && make release")
    assert agent.propose("./validate; make release").refusal
    agent.run("./validate --quiet")
    assert not agent.propose("make release")
    agent.break_it()
    assert "`./validate` must pass" in agent.propose("make release").refusal
    agent.run("./validate")
    assert agent.propose("make release").refusal
