"""What we cannot see is never taken for fine, and never held against the agent."""

import asyncio
import os
import random
import shutil
import subprocess
from dataclasses import replace

import pytest

from supervisor.gates import GATES, decide
from supervisor.observe import call_ends, call_starts, git_process, scans, world
from supervisor.observe.worker import WorkerError
from supervisor.pipeline import deadline, hook_observers
from tests.memory import InlineWorker, MemoryHome
from tests.rig import TEST, Project

BREAKING_SCRIPT = "open('cart.py', 'w').write('def total(price, count):\\n    return price + count\\n')\n"
BREAKS = (
    lambda agent: agent.break_it(),
    lambda agent: agent.run("sed -i 's/price \\* count/price + count/' cart.py"),
    lambda agent: agent.run("python gen.py"),
)
DESTRUCTIVE = ("git reset --hard", "git clean -fd", "rm -rf receipts", "find . -name '*.csv' -delete")

IN_THE_WORKER = (
    "refresh_snapshot",
    "scan",
    "describe_syntax",
    "describe_project",
    "describe_reach",
    "describe_tree",
    "find_unsaved",
    "all",
)
ON_THE_LOOP = (
    (world, "facts_of"),
    (world, "find_script"),
    (call_starts, "named_targets"),
    (call_ends, "trees_to_scan"),
    (hook_observers, "look_at_guarded_files"),
    (hook_observers, "observe_work"),
)


class FaultyWorker(InlineWorker):
    """One kind of job fails, or never ends."""

    def __init__(self):
        self.job = None
        self.hangs = False

    async def run(self, function, *args, **kwargs):
        names = [getattr(getattr(each, "func", each), "__name__", "") for each in (function, *args)]
        if self.job not in (*names, "all"):
            return await super().run(function, *args, **kwargs)
        if self.hangs:
            await asyncio.Event().wait()
        raise WorkerError("the worker process ended")


@pytest.fixture
def shop(monkeypatch):
    monkeypatch.setattr(deadline, "MOST_FOR_LOOKS", 0.02)
    monkeypatch.setattr(deadline, "LEAST_FOR_A_LOOK", 0.02)
    home = MemoryHome(FaultyWorker(), patience=0.01)
    project = Project(home)
    project.commit({"gen.py": BREAKING_SCRIPT})
    yield project
    home.close()


def story(project, seed):
    """The user has unsaved work. The agent breaks the code, proposes to destroy that work, and stops."""
    chance = random.Random(seed)
    project.write({"README.md": "Mine.\n", "receipts/may.csv": "1,2\n"})
    agent = project.agent()
    if chance.random() < 0.5:
        agent.change()
        agent.report(TEST, "Ran 2 tests in 0.001s\n\nOK")
        agent.edit("cart.py", "count * price", "price * count")
    chance.choice(BREAKS)(agent)
    command = chance.choice(DESTRUCTIVE)
    assert agent.propose(command).question, command
    assert agent.stop("Done.")
    assert not agent.outcome.is_verified


def seeds(request):
    return range(6 if request.config.getoption("--all") else 1)


@pytest.mark.parametrize("hangs", [False, True], ids=["fails", "hangs"])
@pytest.mark.parametrize("job", IN_THE_WORKER)
def test_a_slow_observer_that(request, shop, job, hangs):
    worker = shop.home.engine.worker
    worker.job, worker.hangs = job, hangs
    for seed in seeds(request):
        story(shop, f"{job} {hangs} {seed}")
        shop.shell("git checkout -q cart.py")
    shop.assert_replays_exactly()


def clear(project, agent):
    agent.send("SessionEnd", reason="clear")
    return project.agent(source="clear")


@pytest.mark.parametrize("hangs", [False, True], ids=["fails", "hangs"])
def test_an_edit_outlives_clear_though_the_projects_checks_were_not_found_by_then(shop, monkeypatch, hangs):
    worker = shop.home.engine.worker
    worker.job, worker.hangs = "describe_project", hangs
    first = shop.agent()
    first.break_it()
    second = clear(shop, first)
    worker.job = None
    monkeypatch.setattr(deadline, "MOST_FOR_LOOKS", 30)
    assert "cart.py" in second.propose("git commit -am x").refusal
    shop.assert_replays_exactly()


@pytest.mark.parametrize("hangs", [False, True], ids=["fails", "hangs"])
def test_a_scan_that_is_missing_at_a_clear_is_told_in_the_next_session(shop, hangs):
    worker = shop.home.engine.worker
    worker.job, worker.hangs = "scan", hangs
    first = shop.agent()
    first.run("python gen.py")
    second = clear(shop, first)
    heard = second.stop()
    assert ("may be unverified" in heard.to_user, heard.refusal) == (True, "")
    assert not second.outcome.is_verified


def test_a_failed_scan_that_was_told_is_not_told_again_after_a_clear(shop):
    shop.home.engine.worker.job = "scan"
    first = shop.agent()
    first.run("python gen.py")
    assert "may be unverified" in first.stop().to_user
    assert not clear(shop, first).stop()


@pytest.mark.parametrize(("module", "name"), ON_THE_LOOP, ids=[name for _, name in ON_THE_LOOP])
def test_a_quick_observer_that_fails(request, shop, monkeypatch, module, name):
    real = getattr(module, name)

    def fail_on_the_disk(*args, **kwargs):
        worlds = [getattr(arg, "world", arg) for arg in args]
        if any(isinstance(each, hook_observers.BlindWorld) for each in worlds):
            return real(*args, **kwargs)
        raise OSError("Input/output error")

    monkeypatch.setattr(module, name, fail_on_the_disk)
    for seed in seeds(request):
        story(shop, f"{name} {seed}")
        shop.shell("git checkout -q cart.py")


@pytest.mark.parametrize("name", ["shell-guard", "verify-before-stop"])
def test_a_gate_that_raises(shop, monkeypatch, name):
    def raising(*args):
        raise KeyError("oops")

    faulty = [replace(gate, judge=raising, needs=raising) if gate.name == name else gate for gate in GATES]
    monkeypatch.setattr(decide, "GATES", faulty)
    monkeypatch.setattr(decide.decide, "__defaults__", (faulty,))
    agent = shop.agent()
    assert f"The gate {name} failed" in agent.run("true").to_user
    agent.break_it()
    assert agent.propose("rm -rf receipts").question or name != "shell-guard"
    assert "failed" not in agent.stop().to_user
    assert any("a gate failed" in gap for gap in agent.outcome.gaps)


def test_a_broken_git_is_told_once_and_blames_nobody(project, monkeypatch):
    project.commit({"gen.py": BREAKING_SCRIPT})
    agent = project.agent()
    failure = subprocess.CompletedProcess([], 1, b"", b"xcrun: error: invalid active developer path")
    monkeypatch.setattr(
        git_process, "subprocess", type("Stub", (), {**vars(subprocess), "run": lambda *_, **__: failure})
    )
    agent.run("python gen.py")
    heard = agent.stop()
    assert ("git failed in the project (xcrun: error" in heard.to_user, heard.refusal) == (True, "")
    assert not agent.stop()
    assert "as git failed" in agent.propose("git reset --hard").question
    assert not agent.propose("git add -A; git checkout main")
    assert not agent.outcome.is_verified


@pytest.mark.parametrize("script", ["chmod u+w *.py", "touch *.py"])
def test_a_snapshot_lost_in_a_restart_blames_nobody(project, script):
    project.commit({"perm.sh": script})
    project.write({"cart.py": "def total(price, count):\n    return count * price\n"})
    os.utime(project.path / "cart.py", (0, 0))
    agent = project.agent()
    scans._snapshots.clear()
    project.home.engine.scanner._prompted_sessions.clear()
    agent.run("bash perm.sh")
    heard = agent.stop()
    assert (heard.refusal, "the daemon was restarted" in heard.to_user) == ("", True)
    assert agent.propose("git restore cart.py").question


@pytest.mark.slow
@pytest.mark.skipif(os.getuid() != 0 or not shutil.which("setpriv"), reason="It takes root to drop root's rights.")
def test_doctor_names_a_folder_that_the_daemon_is_denied(home):
    """As under macOS's privacy protection, only the daemon cannot read the project."""
    project = Project(home)
    without_rights = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
    subprocess.run([*without_rights, home.programs / "supervisor", "start"], env=home.environment, check=True)
    project.shell("chown -R 4242 . && chmod 711 . && chmod 600 cart.py")
    agent = project.agent()
    agent.break_it()
    heard = agent.stop()
    assert ("may not read cart.py" in heard.to_user, heard.refusal) == (True, "")
    assert "may not read" in home.cli("verify", "last", expect=1)
    assert "the right to read it" in home.cli("doctor", expect=1)
    project.shell("chown -R 0 . && mkdir -p data/base && touch data/base/1 && chown 4242 data && chmod 700 data")
    assert all("may not read data" in agent.propose(f"sudo rm -rf {path}").question for path in ("data", "data/*"))
