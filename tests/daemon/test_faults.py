"""What the daemon does when things break: one test for each fault in docs/architecture.md."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys

import pytest

from benchmarks.kills import kill_under_load
from benchmarks.rig import new_home
from supervisor.daemon import control
from supervisor.events import FacetUsed, Gap, Prompted, Record
from supervisor.store.database import connect, upgrade
from supervisor.store.log import Log, LogReader
from supervisor.store.rows import encode
from tests.rig import CHECKOUT, RULES, TEST, Project, eventually, need, write


def test_kills_under_load_lose_and_double_nothing(request):
    rounds = 4 if request.config.getoption("--all") else 2
    with new_home() as home:
        counts = kill_under_load(home, rounds=rounds)
    assert counts["sent"] > 0
    assert [counts[fault] for fault in ("lost", "doubled", "out of order", "damaged")] == [0] * 4


@pytest.mark.parametrize("spool_has_room", [True, False])
def test_a_full_disk_blocks_nothing_then_or_later(home, request, spool_has_room):
    need(request, hasattr(resource, "prlimit"), "Linux")
    home.policy(RULES)
    first, agent = Project(home).agent(), Project(home).agent()
    resource.prlimit(home.pid(), resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    assert not first.prompt("It fills the spool, which then cannot be drained.").refusal
    assert not agent.read("docs/rules.md").refusal
    assert not agent.prompt("Said while it was full.").refusal
    if not spool_has_room:
        for file in home.places.state.glob("spool*"):
            file.write_bytes(b"")
    resource.prlimit(home.pid(), resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert not agent.change().refusal
    texts = [each.event.text for each in agent.records if isinstance(each.event, Prompted)]
    if spool_has_room:
        assert texts == ["Tidy the cart.", "Said while it was full."]
    else:
        assert texts == ["Tidy the cart."]
        assert any(isinstance(record.event, Gap) for record in agent.records)


@pytest.mark.end_to_end
def test_a_read_only_home_blocks_nothing_and_changes_nothing(home, request):
    home.policy(RULES)
    home.cli("start", stand_in=True)
    control.stop(home.places)
    before = home.places.database.read_bytes()
    script = 'mount --bind "$HOME" "$HOME" && mount -o remount,bind,ro "$HOME" && exec "$@"'

    def read_only(*command, payload=""):
        argv = ["unshare", "-rm", "sh", "-c", script, "sh", *command]
        return subprocess.run(argv, env=home.environment, input=payload, capture_output=True, text=True, timeout=60)

    if not shutil.which("unshare") or read_only("true").returncode:
        pytest.skip("needs mount namespaces")
    call = {"session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}}
    hook = read_only(home.shim, "claude", payload=json.dumps(call))
    assert (hook.returncode, "deny" in hook.stdout) == (0, False)
    listing = read_only("supervisor", "sessions")
    assert (listing.returncode, "No sessions yet" in listing.stdout) == (0, True)
    assert home.places.database.read_bytes() == before


def test_a_deleted_home_ends_the_daemon_and_the_next_call_starts_anew(home):
    home.policy(RULES)
    project = Project(home)
    agent, first = project.agent(), home.pid()
    while home.places.state.exists():  # The daemon may put a file there meanwhile.
        shutil.rmtree(home.places.state, ignore_errors=True)
    assert not agent.prompt("Still there?").refusal
    assert project.agent().change().refusal
    eventually(lambda: subprocess.getoutput(f"ps -o stat= -p {first}").strip()[:1] in ("", "Z"))
    assert home.pid() != first


@pytest.fixture(scope="session")
def log_of_5000(tmp_path_factory):
    path = tmp_path_factory.mktemp("sound") / "log.db"
    with Log.open(path) as log:
        uses = {position: FacetUsed(facet="skill", name=f"skill-{position}") for position in range(1, 5001)}
        log.append([encode("s", Record(position, 2e9, "live", use)) for position, use in uses.items()])
    return path


def overwrite(path, at, length=4096):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(b"\xa5" * length)


@pytest.mark.parametrize(
    ("damage", "least"),
    [
        (lambda path: overwrite(path, path.read_bytes().index(b"skill-2500") // 4096 * 4096), 4900),
        (lambda path: os.truncate(path, path.read_bytes().index(b"skill-2500")), 2000),
        (lambda path: overwrite(path, 0, 100), 5000),
        (lambda path: path.write_bytes(b"no database at all" * 500), 0),
    ],
    ids=["a page", "cut short", "the header", "everything"],
)
def test_a_damaged_log_is_set_aside_and_salvaged(home, log_of_5000, damage, least):
    home.policy(RULES)
    home.places.create()
    shutil.copy(log_of_5000, home.places.database)
    damage(home.places.database)
    damaged = home.places.database.read_bytes()
    home.cli("start")
    eventually(lambda: home.cli("sessions", expect=None) and list(home.places.backups.glob("damaged-*")))
    assert Project(home).agent().change().refusal
    (aside,) = home.places.backups.glob("damaged-*/log.db")
    assert aside.read_bytes().count(b"skill-") >= damaged.count(b"skill-")
    records = home.records("s")
    assert sum(isinstance(each.event, FacetUsed) for each in records) >= least
    assert not least or isinstance(records[-1].event, Gap)
    with LogReader.open(home.places.database) as log:
        assert not log.damage()


def test_a_log_can_be_salvaged_on_request(home):
    agent = Project(home).agent()
    home.cli("start", "--salvage")
    assert [type(each.event) for each in agent.records if isinstance(each.event, Prompted | Gap)] == [Prompted, Gap]
    assert "salvaged" in home.cli("doctor", expect=None)


@pytest.mark.end_to_end
@pytest.mark.parametrize("jump", [-86400, 86400])
def test_a_clock_that_jumps_changes_no_decision(home, jump):
    offset = home.root / "offset"
    clock = f"import time\nreal = time.time\ntime.time = lambda: real() + float(open({str(offset)!r}).read() or 0)\n"
    write(home.root, {"clock/sitecustomize.py": clock, "offset": "0"})
    home.environment["PYTHONPATH"] = str(home.root / "clock")
    project = Project(home)
    agent = project.agent()
    agent.run(TEST)
    offset.write_text(str(jump))
    agent.change()
    assert agent.stop().refusal
    offset.write_text("0")
    agent.run(TEST)
    assert not agent.stop()
    times = [each.time for each in agent.records]
    assert max(times) - min(times) > 86000
    project.assert_replays_exactly()


def installed_copy(home):
    site = home.root / "site"
    for name in ("supervisor", "migrations", "hooks", "facets"):
        shutil.copytree(CHECKOUT / name, site / name)
    home.environment["PYTHONPATH"] = str(site)
    return site


@pytest.mark.end_to_end
def test_an_upgrade_under_a_running_daemon_takes_over_and_keeps_the_session(home):
    site = installed_copy(home)
    agent = Project(home).agent()
    agent.change()
    with (site / "supervisor/__init__.py").open("a") as file:
        file.write('__version__ = "99.0"\n')
    agent.read("cart.py")
    eventually(lambda: not home.places.socket.exists())
    assert agent.stop().refusal
    assert control.status(home.places).version == "99.0"


@pytest.mark.end_to_end
def test_a_migration_that_is_killed_half_way_is_undone_and_has_a_backup(home):
    home.places.create()
    home.places.database.touch()
    with connect(home.places.database, "rw") as connection:
        upgrade(connection, "0001")
        connection.exec_driver_sql("INSERT INTO events VALUES (1, 's', 2e9, 'live', 'prompted', 1, '{}', NULL, NULL)")
    second = next(installed_copy(home).glob("migrations/versions/0002*.py"))
    sound = second.read_text()
    second.write_text(
        sound.replace("    op.create_table(", "    import os; os.kill(os.getpid(), 9)\n    op.create_table(")
    )
    killed = subprocess.run([sys.executable, "-P", "-m", "supervisor", "daemon"], env=home.environment, timeout=60)
    assert killed.returncode == -signal.SIGKILL
    for path in (home.places.database, home.places.backups / "log-0001.db"):
        database = sqlite3.connect(path)
        assert database.execute("SELECT version_num, kind FROM alembic_version, events").fetchall() == [
            ("0001", "prompted")
        ]
        database.close()
    second.write_text(sound)
    assert [session["id"] for session in home.json("sessions")["sessions"]] == ["s"]


def test_a_log_from_a_newer_version_is_refused_and_left_alone(home):
    home.cli("sessions")
    database = sqlite3.connect(home.places.database, isolation_level=None)
    database.execute("UPDATE alembic_version SET version_num = '9999'")
    database.close()
    before = home.places.database.read_bytes()
    assert "newer supervisor" in home.cli("start", expect=2)
    assert home.places.database.read_bytes() == before
