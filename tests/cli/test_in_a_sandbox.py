"""Commands that an agent runs inside its client's sandbox, where the socket is out of reach and the state read-only."""

import json
import shutil
import subprocess
from contextlib import closing

import pytest

from supervisor.clients.claude.puppet import shell_result
from supervisor.daemon.checks.waiting_files import has_waiting
from supervisor.store.rows import encode
from supervisor.store.waiting_file import WaitingFile
from tests.clients import real
from tests.rig import TEST, Project, need, write

pytestmark = [pytest.mark.slow, pytest.mark.end_to_end]

PIPELINE = """
name: notes
phases:
  - id: draft
    brief: Write it.
    outputs: [draft.md]
    gates: [{command: "test -f draft.md"}]
"""


@pytest.fixture(autouse=True)
def bubblewrap(request):
    works = shutil.which("bwrap") and subprocess.run(["bwrap", "--ro-bind", "/", "/", "true"]).returncode == 0
    need(request, works, "bubblewrap, and the right to make namespaces")


def install_for_sandboxed_claude(request, home):
    need(request, real.program("claude") and shutil.which("socat"), "Claude Code, and socat for its sandbox")
    sandbox = {"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False}
    write(home.claude, {"settings.json": json.dumps({"sandbox": sandbox})})
    home.cli("install", "--apply", "--no-service")


def test_in_claude_codes_own_sandbox(request, home):
    install_for_sandboxed_claude(request, home)
    project = Project(home)
    commands = {
        "status": "status --json",
        "verify": "verify last --json",
        "report": "report --json",
        "start": "pipeline start notes.yaml --run one",
        "advance": "pipeline advance --json",
        "pause": "pause",
        "demo": "demo",
    }
    lines = [f"supervisor {command} >{name}.log 2>&1" for name, command in commands.items()]
    lines.insert(list(commands).index("advance"), "echo Done. >artifacts/one/draft.md")
    project.commit({"notes.yaml": PIPELINE, "commands.sh": "\n".join(lines)})
    home.cli("trust", cwd=project.path)

    shell_calls = ["sed -i 's/price \\* count/price + count/' cart.py", TEST, "sh commands.sh"]
    turns = [[["Bash", {"command": command}]] for command in shell_calls]
    real.run("claude", project, {"Go on.": [*turns, "UNVERIFIED: only a trial."]})

    said = {name: (project.path / f"{name}.log").read_text() for name in commands}
    status = json.loads(said["status"])
    assert (status["running"], status["reachable"], status["pid"]) == (True, False, home.pid())
    assert json.loads(said["verify"])["failing"]
    assert json.loads(said["report"])["sessions"] == 1
    assert json.loads(said["advance"])["phase_states"] == {"draft": "completed"}
    assert "out of reach" in said["pause"]
    assert "needs a socket" in said["demo"]
    assert not home.json("status")["pauses"]


def sandboxed(home, *arguments, expect):
    """Run a command where only scratch files may be written, and the socket is hidden rather than forbidden."""
    walls = ["--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", "/var/tmp", "--unshare-pid"]
    if home.places.socket.exists():
        walls += ["--ro-bind", "/dev/null", home.places.socket]
    command = ["bwrap", *walls, "supervisor", *arguments]
    done = subprocess.run(command, cwd=home.root, env=home.environment, capture_output=True, text=True)
    assert done.returncode == expect, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_the_lock_tells_whether_the_daemon_runs_and_the_spool_what_the_log_lacks(home):
    home.cli("start")
    agent = Project(home).agent()
    assert f"Running, as pid {home.pid()}" in sandboxed(home, "status", expect=0)
    assert "out of reach" in sandboxed(home, "stop", expect=2)
    assert "Verified" in sandboxed(home, "verify", "last", expect=0)

    home.cli("stop")
    assert "Not running" in sandboxed(home, "status", expect=1)
    agent.break_it()
    assert "not in the log yet" in sandboxed(home, "verify", "last", expect=1)


def test_rows_that_a_kill_has_left_waiting_are_a_gap(home):
    home.cli("start")
    agent = Project(home).agent()
    last = agent.records[-1]
    home.kill()
    with closing(WaitingFile(home.places.database)) as file:
        file.add([encode(agent.session, last._replace(position=last.position + 100))])
    assert "not in the log yet" in sandboxed(home, "verify", "last", expect=1)
    for command in ("sessions", "export"):
        assert "Some events are left out" in sandboxed(home, command, expect=0)


@pytest.mark.parametrize("git_folder", ["writable", "read-only"])
def test_a_check_behind_walls_counts_once_with_its_true_verdict(home, git_folder):
    """Claude Code's sandbox leaves the git folder writable. Codex's does not, and shares `/tmp`."""
    home.cli("start")
    project = Project(home)
    walls = ["--ro-bind", "/", "/", "--dev", "/dev", "--unshare-pid", "--bind", "/tmp", "/tmp"]
    walls += ["--ro-bind", home.path, home.path, "--ro-bind", "/dev/null", home.places.socket]
    if git_folder == "read-only":
        walls += ["--ro-bind", project.path / ".git", project.path / ".git"]
    agent = project.agent()

    def run_behind_walls(line):
        def act():
            command = ["bwrap", *walls, "bash", "-c", f"{line}; ls -d .git/supervisor-checks"]
            done = subprocess.run(command, cwd=project.path, env=project.environment, capture_output=True, text=True)
            assert (done.returncode == 0) == (git_folder == "writable"), done.stdout + done.stderr
            return shell_result(0, "")

        return agent.call("Bash", {"command": line}, act)

    agent.break_it()
    run_behind_walls("supervisor check | tail -1")
    assert "test_three" in agent.stop().refusal
    agent.edit("cart.py", "price + count", "count * price")
    assert not run_behind_walls("supervisor check >/dev/null && supervisor verify >verify.log")
    assert (project.path / "verify.log").read_text().startswith("Verified.")
    assert not agent.stop("All 2 tests pass.")
    assert agent.verdicts == ["fail", "pass"]
    assert not has_waiting(str(project.path))
    project.assert_replays_exactly()


def test_a_check_in_claude_codes_own_sandbox_settles_the_debt(request, home):
    install_for_sandboxed_claude(request, home)
    project = Project(home)

    swap = "sed -i 's/price \\* count/count * price/' cart.py"
    shell_calls = ["cat cart.py", swap, "supervisor check 2>&1 | tee check.log"]
    turns = [[["Bash", {"command": command}]] for command in shell_calls]
    real.run("claude", project, {"Go on.": [*turns, "The tests pass."]})

    replayed = home.json("replay", "last")
    assert [check["verdict"] for check in replayed["checks"]] == ["pass"], (project.path / "check.log").read_text()
    assert replayed["decisions"] == []
