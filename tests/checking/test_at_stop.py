"""`run_checks`, through the real shims, daemon and test runner."""

import json
import os
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from hooks.build import write_python_shim
from supervisor.clients.claude.puppet import shell_result
from supervisor.daemon import control
from supervisor.events import Stopping
from tests.rig import CHECKOUT, FILES, TEST, Project, eventually, put_files

ON = "run_checks = true\n"
ORDINARY_REFUSAL = "cart.py changed, and no test that reaches it has passed since."
# Each run leaves a line in the file that `$RUNS` names, with the process's id.
NOTING = "import os\nwith open(os.environ['RUNS'], 'a') as runs:\n    print(os.getpid(), file=runs)\n"
HANGING = "import time\ntime.sleep(100)\n"


class Shop:
    """A project whose tests note each run, and do `meanwhile` before they test the cart."""

    def __init__(self, home, meanwhile="", *, policy=ON, trusted=True):
        self.home = home
        self.project = Project(home, FILES | {"test_cart.py": NOTING + meanwhile + FILES["test_cart.py"]})
        self.notes = self.project.path.parent / "runs"
        self.notes.touch()
        self.variables = {"RUNS": str(self.notes), "PYTHONDONTWRITEBYTECODE": "1"}
        self.project.environment |= self.variables
        home.policy(policy)
        if trusted:
            home.cli("trust", cwd=self.project.path)

    def agent(self, **variables):
        return self.project.agent(**self.variables | variables)

    @property
    def runs(self):
        return [int(line) for line in self.notes.read_text().split()]

    def stop_payload(self, agent):
        return json.dumps({"session_id": agent.session, "hook_event_name": "Stop", "cwd": str(agent.folder)}).encode()

    def start_stop(self, agent):
        """Return the shim of a stop once its check has begun."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        environment = self.home.environment | self.variables
        shim = subprocess.Popen([self.home.shim, "claude"], env=environment, start_new_session=True, **pipes)
        shim.stdin.write(self.stop_payload(agent))
        shim.stdin.close()
        eventually(lambda: self.runs)
        return shim


@pytest.fixture
def make_shop(shared_home):
    shops = []

    def make(*args, **options):
        shops.append(Shop(shared_home, *args, **options))
        return shops[-1]

    yield make
    shared_home.places.policy.unlink()
    shared_home.end_pauses()
    for shop in shops:
        runs = shop.runs
        shop.project.assert_replays_exactly()
        assert shop.runs == runs


@pytest.fixture(params=["installed", pytest.param("python", marks=pytest.mark.slow)])
def either_shim(request, shared_home, monkeypatch, tmp_path):
    if request.param == "python":
        shutil.copy(CHECKOUT / "hooks/recovery.py", tmp_path / "supervisor-hook-recovery.py")
        write_python_shim(CHECKOUT / "hooks", tmp_path / "supervisor-hook")
        monkeypatch.setattr(shared_home, "shim", tmp_path / "supervisor-hook")


def pass_slowly(agent):
    moment, members = shell_result(0, "Ran 2 tests in 40.0s\n\nOK")
    agent.call("Bash", {"command": TEST}, lambda: (moment, members | {"duration_ms": 40_000}))


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_only_a_real_failure_sends_the_agent_back(make_shop, either_shim):
    shop = make_shop()
    agent = shop.agent()
    agent.break_it()
    refusal = agent.stop().refusal
    assert refusal.count("test_three") == 1
    assert "That check was just run for you." in refusal
    assert "AssertionError: 8 != 15" in refusal
    agent.edit("cart.py", "price + count", "count * price")
    assert not agent.stop()
    assert not agent.stop()
    assert (agent.verdicts, len(shop.runs), agent.unverified) == (["fail", "pass"], 2, [])
    assert sum(isinstance(record.event, Stopping) for record in agent.records) == 3


def test_a_check_has_the_sessions_environment_and_nothing_keeps_that(make_shop, either_shim):
    umask = os.umask(0o022)
    os.umask(umask)
    shop = make_shop(f"assert os.environ['FLAVOUR'][::-1] == 'kcatsyah'\nassert os.umask(0) == {umask}\n")
    agent = shop.agent(FLAVOUR="haystack")
    agent.change()
    assert not agent.stop()
    assert agent.verdicts == ["pass"]
    kept = [file for file in shop.home.places.state.rglob("*") if file.is_file()]
    assert not any(b"haystack" in file.read_bytes() for file in kept)


def test_a_secret_of_the_environment_that_a_failure_prints_is_masked(make_shop):
    agent = make_shop("raise ValueError('refused ' + os.environ['SHOP_TOKEN'])\n").agent(SHOP_TOKEN="q7Zk29xWp4Lm")
    agent.change()
    assert "refused [redacted]" in agent.stop().refusal
    assert "q7Zk29xWp4Lm" not in repr(agent.records)


@pytest.mark.parametrize(
    "policy",
    ["", ON + '[gates.verify-before-stop]\nmode = "off"\n', ON + '[gates.verify-before-stop]\nmode = "watch"\n'],
)
def test_nothing_is_run_by_default_or_for_a_gate_that_is_not_heard(make_shop, policy):
    shop = make_shop(policy=policy)
    agent = shop.agent()
    agent.change()
    assert bool(agent.stop().refusal) == (policy == "")
    assert shop.runs == []


def test_nothing_is_run_where_no_refusal_was_due(make_shop):
    shop = make_shop()
    agent = shop.agent()
    agent.change()
    assert not agent.subagent().stop()
    assert "Still to be checked" in agent.send("Stop", permission_mode="plan").to_user
    shop.home.cli("pause", cwd=shop.project.path)
    assert not agent.stop()
    shop.home.end_pauses()
    assert "no database" in agent.stop("UNVERIFIED: no database").to_user
    assert not agent.stop().refusal
    assert shop.runs == []


@pytest.mark.slow
def test_under_warn_a_failure_is_only_told(make_shop):
    agent = make_shop(policy=ON + '[gates.verify-before-stop]\nmode = "warn"\n').agent()
    agent.break_it()
    heard = agent.stop()
    assert (heard.refusal, heard.to_agent) == ("", "")
    assert "test_three" in heard.to_user


def test_the_loop_is_bounded_and_the_same_content_is_run_once(make_shop):
    shop = make_shop()
    agent = shop.agent()
    agent.break_it()
    assert agent.stop().refusal
    assert agent.stop().refusal
    assert len(shop.runs) == 1
    agent.edit("cart.py", "price + count", "price - count")
    heard = agent.stop()
    assert not heard.refusal
    assert "sent back twice" in heard.to_user
    assert agent.verdicts == ["fail", "fail"]


def test_the_users_own_policy_does_not_stand_in_for_trust(make_shop):
    shop = make_shop(trusted=False)
    agent = shop.agent()
    agent.change()
    heard = agent.stop()
    assert ORDINARY_REFUSAL in heard.refusal
    assert "this project is not trusted. `supervisor trust`" in heard.to_user
    assert "not trusted" not in agent.stop().to_user
    assert shop.runs == []


@pytest.mark.slow
def test_trust_in_the_sessions_project_does_not_reach_another_tree(make_shop):
    trusted, other = make_shop(), make_shop(trusted=False)
    agent = trusted.agent()
    agent.edit(other.project.path / "cart.py", "price * count", "count * price")
    heard = agent.stop()
    assert heard.refusal
    assert f"{other.project.path} is not trusted" in heard.to_user
    assert trusted.runs == []


def test_a_command_that_the_user_guards_is_not_run(make_shop):
    shop = make_shop(policy=f'{ON}[[guards]]\ncommand = "{TEST}"\n')
    agent = shop.agent()
    agent.change()
    assert "the policy has a guard on it" in agent.stop().to_user
    assert shop.runs == []


@pytest.mark.parametrize(
    ("meanwhile", "why"),
    [
        ("open('cart.py', 'a').write('RATE = 2\\n')\n", "cart.py changed while it ran"),
        ("open('tax.py', 'w').write('RATE = 2\\n')\n", "tax.py changed while it ran"),
        ("os.environ['DATABASE_URL']\n", "it asks for a variable or a server"),
    ],
)
def test_a_run_that_proves_nothing_leaves_the_ordinary_refusal(make_shop, meanwhile, why):
    agent = make_shop(meanwhile).agent()
    agent.change()
    heard = agent.stop()
    assert ORDINARY_REFUSAL in heard.refusal
    assert why in heard.to_user
    assert agent.verdicts == []


@pytest.mark.slow
def test_prose_and_a_checks_own_reports_may_change_while_it_runs(make_shop):
    agent = make_shop("open('README.md', 'a').write('More.')\nopen('report.xml', 'w').write('<ok/>')\n").agent()
    agent.edit("README.md", "Cart", "Shop")
    agent.change()
    assert not agent.stop()
    assert agent.verdicts == ["pass"]


@pytest.mark.slow
def test_what_the_agent_has_committed_unchecked_is_run_too(make_shop):
    shop = make_shop(policy=ON + '[gates.verify-before-commit]\nmode = "off"\n')
    agent = shop.agent()
    agent.change()
    agent.run("git commit -qam Reorder")
    assert not agent.stop()
    assert shop.home.json("verify", "--commits", "HEAD~..HEAD", cwd=shop.project.path)["verified"]


@pytest.mark.slow
def test_a_tool_that_only_the_agents_shell_has_is_still_demanded(make_shop):
    shop = make_shop(policy=ON + '[[checks]]\ncommand = "from-my-profile"\n')
    agent = shop.agent()
    agent.edit("README.md", "Cart", "Shop")
    agent.write("deploy.lua", "return 1\n")
    heard = agent.stop()
    assert "Run `from-my-profile`" in heard.refusal
    assert "not found in the environment" in heard.to_user


@pytest.mark.slow
def test_a_check_that_hangs_is_ended_and_not_waited_for_twice(make_shop):
    shop = make_shop(HANGING, policy=ON + "max_check_seconds = 1\n")
    agent = shop.agent()
    agent.change()
    heard = agent.stop()
    assert ORDINARY_REFUSAL in heard.refusal
    assert "it was ended when its time was up. `max_check_seconds` is 1." in heard.to_user
    assert ORDINARY_REFUSAL in agent.stop().refusal
    [pid] = shop.runs
    assert not is_alive(pid)


@pytest.mark.slow
def test_a_test_that_fails_only_because_we_ended_it_is_no_failure(make_shop):
    slow_test = (
        "import signal, time, unittest\nsignal.signal(signal.SIGTERM, lambda *_: 1 / 0)\n"
        "class Slow(unittest.TestCase):\n    def test_slow(self):\n        time.sleep(100)\n"
    )
    agent = make_shop(slow_test, policy=ON + "max_check_seconds = 2\n").agent()
    agent.change()
    assert ORDINARY_REFUSAL in agent.stop().refusal
    assert agent.verdicts == []


@pytest.mark.slow
def test_a_check_that_the_client_would_not_wait_for_is_not_begun(make_shop):
    shop = make_shop(policy=f'{ON}[[checks]]\ncommand = "{TEST}"\n')
    agent = shop.agent()
    pass_slowly(agent)
    agent.change()
    assert "it takes 40 s. The client's timeout leaves" in agent.stop().to_user
    assert shop.runs == []
    assert not shop.home.hook(shop.stop_payload(agent), "claude", "--timeout=600", **shop.variables).stdout
    assert len(shop.runs) == 1


@pytest.mark.slow
def test_where_the_usual_check_is_too_slow_the_closest_tests_are_run(make_shop):
    agent = make_shop().agent()
    pass_slowly(agent)
    agent.change()
    assert not agent.stop()
    assert "test_cart" in agent.outcome.checks[-1].command


@pytest.mark.slow
def test_the_answer_comes_before_the_clients_timeout(make_shop, either_shim):
    shop = make_shop("import signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\n" + HANGING)
    agent = shop.agent()
    agent.change()
    command = [shop.home.shim, "claude", "--timeout=10"]
    environment = shop.home.environment | shop.variables
    done = subprocess.run(command, input=shop.stop_payload(agent), env=environment, capture_output=True, timeout=10)
    assert ORDINARY_REFUSAL in json.loads(done.stdout)["reason"]
    assert "The client's timeout leaves" in json.loads(done.stdout)["systemMessage"]
    assert not is_alive(shop.runs[0])


def test_others_do_not_wait_and_a_killed_hook_leaves_no_process(make_shop, either_shim):
    shop = make_shop(HANGING)
    agent = shop.agent()
    agent.change()
    with shop.start_stop(agent) as shim:
        other = shop.agent()
        assert not other.read("cart.py")
        assert not other.stop()
        assert is_alive(shop.runs[0])
        os.killpg(shim.pid, signal.SIGKILL)
    eventually(lambda: not is_alive(shop.runs[0]))
    assert agent.unverified == ["cart.py"]


@pytest.mark.slow
def test_two_sessions_that_stop_at_once_take_turns(make_shop):
    alone = "import time\nos.mkdir(os.environ['RUNS'] + '.d')\ntime.sleep(0.3)\nos.rmdir(os.environ['RUNS'] + '.d')\n"
    shop = make_shop(alone)
    first, second = shop.agent(), shop.agent()
    first.change()
    second.edit("test_cart.py", "total(0, 0)", "total(0, 9)")
    with ThreadPoolExecutor(2) as pool:
        assert not any(pool.map(lambda agent: agent.stop(), (first, second)))
    assert (first.verdicts, second.verdicts) == (["pass"], ["pass"])


@pytest.mark.slow
def test_a_run_outlasts_the_daemon_and_still_counts(home):
    shop = Shop(home, "import time\nwhile not os.path.exists(os.environ['RUNS'] + '.go'):\n    time.sleep(0.02)\n")
    agent = shop.agent()
    agent.break_it()
    with shop.start_stop(agent) as shim:
        home.kill()
        shop.notes.with_suffix(".go").touch()
        assert "test_three" in json.load(shim.stdout)["reason"]
    assert agent.verdicts == ["fail"]


@pytest.mark.slow
def test_nothing_is_run_for_the_spool_or_for_a_look_at_the_past(home):
    shop = Shop(home)
    home.environment |= shop.variables
    agent = shop.agent()
    agent.change()
    home.cli("stop")
    assert "not answering" in agent.stop().to_user
    home.cli("start")
    assert agent.unverified == ["cart.py"]
    home.cli("replay", agent.session, "--check")
    home.cli("backtest", home.places.policy, expect=None)
    home.cli("explain", "git commit -am work", "--session", agent.session, expect=None)
    assert shop.runs == []


def test_a_shim_that_cannot_run_checks_gets_the_ordinary_refusal(make_shop):
    shop = make_shop()
    agent = shop.agent()
    agent.change()
    payload = shop.stop_payload(agent)
    with socket.socket(socket.AF_UNIX) as link:
        control.connect(shop.home.places, link)
        link.sendall(
            b"supervisor/1 hook %d client=claude id=%b time=1\n%b" % (len(payload), agent.session.encode(), payload)
        )
        header, reply = link.makefile("rb").read().split(b"\n", 1)
    assert header.startswith(b"ok ")
    assert ORDINARY_REFUSAL in json.loads(reply)["reason"]
    assert "needs a newer hook program" in json.loads(reply)["systemMessage"]


@pytest.mark.slow
def test_an_executor_that_does_not_start_leaves_the_ordinary_refusal(make_shop, either_shim, monkeypatch, tmp_path):
    shop = make_shop()
    if shop.home.shim.parent != tmp_path:
        for file in shop.home.programs.glob("supervisor-hook*"):
            shutil.copy(file, tmp_path)
        monkeypatch.setattr(shop.home, "shim", tmp_path / "supervisor-hook")
    put_files(tmp_path, {"supervisor": "#!/bin/sh\nexit 1\n"})
    agent = shop.agent()
    agent.change()
    heard = agent.stop()
    assert ORDINARY_REFUSAL in heard.refusal
    assert "did not finish" in heard.to_user
