"""`supervisor check` as a user and as git start it."""

import os
import pty
import signal
import subprocess
import sys

import pytest

from tests.checking.runs import declare
from tests.rig import BIN, CHECKOUT, Project, eventually

CHANGED = {"cart.py": "def total(price, count):\n    return count * price\n"}
BROKEN = {"cart.py": "def total(price, count):\n    return price + count\n"}
HOOK = {".git/hooks/pre-commit": "#!/bin/sh\nexec supervisor check\n"}


def shell(project, line):
    """Return the exit status, and all that was printed."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(["bash", "-c", line], cwd=project.path, env=project.environment, **streams)
    return done.returncode, done.stdout


def start(project, **streams):
    return subprocess.Popen([BIN / "supervisor", "check"], cwd=project.path, env=project.environment, **streams)


def test_the_daemon_thinks_and_the_commands_run_in_the_callers_environment(shared_home, project, policy):
    policy(declare("./tests"))
    project.commit({"tests": '#!/bin/sh\ntest "$FLAVOUR" = mint\n'})
    project.write(CHANGED)
    listing = (
        "import sys, atexit; atexit.register(lambda: print(*sys.modules)); from supervisor.cli import main; main()"
    )
    status, printed = shell(project, f"FLAVOUR=mint {sys.executable} -c '{listing}' check")
    assert (status, printed.splitlines()[0]) == (0, "Verified: 1 check passed.")
    assert {"sqlalchemy", "asyncio", "supervisor.events"}.isdisjoint(printed.split())


@pytest.mark.slow
def test_a_trusted_projects_checks_are_run_with_no_daemon(home):
    project = Project(home)
    project.commit({".supervisor.toml": declare("./tests"), "tests": "#!/bin/sh\nexit 1\n"})
    project.write(CHANGED)
    home.cli("trust", cwd=project.path)
    assert home.cli("check", cwd=project.path / "docs", expect=1).startswith("Failed: `cd .. && ./tests`.")


def test_a_reader_that_has_gone_changes_no_exit_status(shared_home, project):
    project.write(CHANGED)
    assert shell(project, "set -o pipefail; supervisor check 2>&1 | true") == (0, "")


def test_outside_a_project_there_is_nothing_to_look_through(shared_home):
    assert "is no project" in shared_home.cli("check", cwd=shared_home.path, expect=2)


def test_as_a_hook_it_judges_what_goes_into_the_commit(shared_home, project):
    project.write({**HOOK, **BROKEN, "README.md": "# Carts\n"})
    assert shell(project, "git commit -qm words README.md")[0] == 0
    status, printed = shell(project, "git commit -qam broken")
    assert status == 1 and "AssertionError: 8 != 15" in printed

    project.shell("git add cart.py")
    project.write(CHANGED)
    status, printed = shell(project, "git commit -qm 'mended, but not staged'")
    assert status == 1 and "only part of cart.py is staged" in printed
    assert shell(project, "git commit -qam mended")[0] == 0


def test_as_a_hook_it_keeps_tests_that_use_git_away_from_the_users_repository(shared_home, project, policy):
    policy(declare("./tests"))
    project.commit(
        {"tests": '#!/bin/sh\ncd "$(mktemp -d "$HOME/XXXXXX")" && git init -q && touch stray && git add stray\n'}
    )
    project.write(HOOK)
    project.shell("git worktree add -q ../other")
    status, printed = shell(project, "cd ../other && echo 'X = 1' >>cart.py && git commit -qam more && git ls-files")
    assert status == 0 and "Verified" in printed and "stray" not in printed


@pytest.mark.slow
def test_as_a_hook_it_lets_through_what_nobody_could_check(shared_home, project):
    project.write({**HOOK, "main.rs": "fn main() {}\n"})
    status, printed = shell(project, "git add main.rs && git commit -qm rust")
    assert status == 0 and printed.startswith("Not verified")


@pytest.mark.slow
def test_under_the_pre_commit_framework_a_file_may_be_partly_staged(shared_home, project):
    hooks = Project(shared_home, {".pre-commit-hooks.yaml": (CHECKOUT / ".pre-commit-hooks.yaml").read_text()})
    revision = shell(hooks, "git rev-parse HEAD")[1].strip()
    config = f"repos: [{{repo: {hooks.path}, rev: {revision}, hooks: [{{id: supervisor-check}}]}}]"
    project.commit({".pre-commit-config.yaml": config})
    project.shell("pre-commit install")
    for staged, in_the_tree, status in ((BROKEN, CHANGED, 1), (CHANGED, BROKEN, 0)):
        project.write(staged)
        project.shell("git add cart.py")
        project.write(in_the_tree)
        assert shell(project, "git commit -qm cart")[0] == status
        assert (project.path / "cart.py").read_text() == in_the_tree["cart.py"]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_checks_and_verifies_nothing(shared_home, project, policy, number):
    policy(declare("./tests"))
    project.commit({"tests": "#!/bin/sh\ntrap 'touch ended.log; exit' TERM\ntouch began.log\nsleep 600 & wait\n"})
    project.write(CHANGED)
    with start(project, stderr=subprocess.PIPE) as process:
        eventually((project.path / "began.log").exists)
        process.send_signal(number)
        assert process.communicate()[1] == b"Interrupted: not verified.\n"
    assert process.returncode == 128 + number and (project.path / "ended.log").exists()


@pytest.mark.slow
def test_a_terminal_sees_the_output_while_the_check_runs(shared_home, project, policy):
    policy(declare("./tests"))
    project.commit({"tests": "#!/bin/sh\necho halfway\nuntil [ -e go.log ]; do sleep 0.05; done\n"})
    project.write(CHANGED)
    ours, theirs = pty.openpty()
    with start(project, stdout=theirs, stderr=theirs) as process:
        shown = b""
        while b"halfway" not in shown:
            shown += os.read(ours, 4096)
        project.write({"go.log": ""})
        while b"Verified" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0 and b"Running `./tests`" in shown


@pytest.mark.slow
def test_a_run_outlives_its_daemon(home):
    home.cli("start")
    home.policy(declare("./tests"))
    project = Project(home)
    project.commit({"tests": "#!/bin/sh\nsupervisor stop\n"})
    project.write(CHANGED)
    printed = home.cli("check", cwd=project.path)
    assert "Verified" in printed and "starts again" in printed
