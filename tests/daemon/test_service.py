import datetime
import json
import socket
import stat
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from supervisor.daemon import control
from supervisor.events import GLOBAL, ContextSeen, FileRead, Prompted, Record, ReportWritten
from supervisor.reports.period import Period
from supervisor.store.log import Log
from supervisor.store.rows import encode
from tests.rig import BIN, RULES, TEST, Project, eventually


def exchange(home, frame):
    with socket.socket(socket.AF_UNIX) as link:
        link.connect(str(home.places.socket))
        link.sendall(frame)
        link.shutdown(socket.SHUT_WR)
        return link.makefile("rb").read()


@pytest.mark.usefixtures("shared_home")
def test_sixteen_sessions_with_parallel_calls_lose_and_mix_nothing(project):
    project.commit({f"notes/{session}/{call}.md": "A note.\n" for session in range(16) for call in range(6)})
    agents = [project.agent() for _ in range(16)]
    with ThreadPoolExecutor(48) as pool:
        calls = [(session, call) for call in range(6) for session in range(16)]
        assert not any(pool.map(lambda each: agents[each[0]].read(f"notes/{each[0]}/{each[1]}.md"), calls))
    for session, agent in enumerate(agents):
        read = sorted(record.event.path for record in agent.records if isinstance(record.event, FileRead))
        assert read == [str(project.path / f"notes/{session}/{call}.md") for call in range(6)]


def test_a_kill_between_any_two_steps_changes_no_decision(home):
    def story(between):
        project = Project(home)
        agent = project.agent()
        steps = (agent.change, lambda: agent.read("docs/rules.md"), agent.change, agent.stop, lambda: agent.run(TEST))
        heard = []
        for step in (*steps, agent.stop):
            heard.append(step())
            between()
        project.assert_replays_exactly()
        return heard

    home.policy(RULES)
    undisturbed = story(lambda: None)
    assert [bool(heard.refusal) for heard in undisturbed] == [True, False, False, True, False, False]
    assert story(lambda: (home.kill(), home.cli("start"))) == undisturbed


def test_one_instance_private_files_and_a_clean_end(home):
    home.cli("start")
    assert f"running already, as pid {home.pid()}" in home.cli("daemon", expect=2)
    Project(home).agent()
    assert stat.S_IMODE(home.places.state.stat().st_mode) == 0o700
    assert {stat.S_IMODE(path.stat().st_mode) for path in home.places.state.iterdir() if not path.is_dir()} == {0o600}
    events = home.json("status")["events"]
    home.cli("stop")
    assert not home.places.socket.exists()
    assert home.json("status", expect=1) == {"running": False, "pid": None, "events": events}


def test_a_stale_socket_is_replaced(home):
    home.cli("start")
    home.kill()
    assert home.places.socket.exists()
    assert not Project(home).agent().greeting
    assert home.json("status")["running"]


def test_clients_that_send_nothing_hold_nobody(project, shared_home):
    links = [socket.socket(socket.AF_UNIX) for _ in range(250)]
    for link in links:
        link.connect(str(shared_home.places.socket))
    agent = project.agent()
    assert {record.origin for record in agent.records} == {"live"}
    for link in links:
        link.close()


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (b"supervisor/2 hook 0\n", b"speaks supervisor/1"),
        (b"supervisor/1 dance 0\n", b"unknown operation"),
        (b"supervisor/1 hook many\n", b"lacks an operation or a length"),
        (b"supervisor/1 hook 10 client=claude\n{}", b"cut short"),
        (b"supervisor/1 hook 99999999999\n", b"over 32 MiB"),
        (b"supervisor/1 record 10\ndecided\n{}", b"cannot be recorded"),
    ],
)
def test_a_bad_frame_is_answered(shared_home, frame, cause):
    reply = exchange(shared_home, frame)
    assert reply.startswith(b"invalid ")
    assert cause in reply


def test_a_request_that_comes_twice_is_logged_once(shared_home):
    body = json.dumps({"session_id": "twice", "hook_event_name": "UserPromptSubmit", "prompt": "Hello."}).encode()
    for _ in range(2):
        assert exchange(shared_home, b"supervisor/1 hook %d client=claude id=a1\n%b" % (len(body), body)) == b"ok 0\n"
    assert sum(isinstance(record.event, Prompted) for record in shared_home.records("twice")) == 1


@pytest.mark.usefixtures("shared_home")
def test_unknown_events_and_fields_are_no_error(agent):
    assert not agent.send("FromTheFuture", colour="teal")
    assert not agent.send("PreToolUse", tool_name=7, tool_input=[None], tool_use_id={})
    assert "FromTheFuture" in [getattr(record.event, "name", "") for record in agent.records]


@pytest.mark.end_to_end
def test_socket_activation(home):
    home.places.create()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(home.places.socket))
        listener.listen()
        activate = 'exec 3<&0 </dev/null; LISTEN_PID=$$ LISTEN_FDS=1 exec "$0" daemon'
        daemon = subprocess.Popen(["sh", "-c", activate, BIN / "supervisor"], stdin=listener, env=home.environment)
    assert json.loads(control.ask(home.places, "status"))["pid"] == daemon.pid
    daemon.terminate()
    assert daemon.wait(timeout=30) == 0
    assert home.places.socket.exists(), "it is systemd's"


def test_what_happened_during_an_outage_only_warns(home):
    agent = Project(home).agent()
    agent.change()
    home.cli("stop")
    agent.run("python -c \"open('new.py', 'w')\"")
    home.cli("start")
    assert "daemon was down" in home.cli("verify", "last", expect=1)


def test_last_months_report_is_written_at_start_and_only_once(home):
    home.places.create()
    (home.claude / "skills/torn").mkdir(parents=True)
    (home.claude / "skills/torn/SKILL.md").write_text("---\nname: torn\n")
    period = Period.month_before(datetime.date.today())
    with Log.open(home.places.database) as log:
        log.append([encode("old", Record(1, period.times[0] + 60, "live", ContextSeen(client="claude")))])

    def written():
        return [record.event for record in home.records(GLOBAL) if isinstance(record.event, ReportWritten)]

    home.cli("start")
    [report] = eventually(written)
    assert report.month == period.month
    assert str(period) in (home.places.reports / f"{period.month}.md").read_text()
    project = Project(home)
    notice = project.agent().greeting.to_user
    assert f"{period.month}.html" in notice
    assert "1 thing to do: 1 fault." in notice
    assert "1 thing to do: 1 fault." in (home.places.reports / f"{period.month}.html").read_text()
    assert not project.agent().greeting
    home.cli("stop")
    home.cli("start")
    time.sleep(0.5)  # Nothing shows that a report is not being written, so give it the time.
    assert written() == [report]
