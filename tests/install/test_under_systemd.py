"""The service's whole life, under a real user manager."""

import pytest

from supervisor.daemon import control
from supervisor.daemon.lock import is_held
from tests.install import user_manager
from tests.install.user_manager import SERVICE, SOCKET, UserManager
from tests.rig import eventually, need, put_files

pytestmark = [pytest.mark.slow, pytest.mark.end_to_end]


@pytest.fixture
def manager(request, home):
    need(request, user_manager.can_run(), "systemd, and the right to make namespaces")
    manager = UserManager(home)
    yield manager
    manager.power_off()


def test_install_kill_stop_start_log_in_and_uninstall(home, manager):
    manager.log_in()
    assert "under systemd" in manager.run("supervisor", "install", "--apply")
    first_pid = manager.daemon_pid()
    assert first_pid == manager.shows("MainPID")

    manager.run("supervisor", "stop", SUPERVISOR_HOME=str(home.root / "trial"))
    assert manager.shows("MainPID") == first_pid

    manager.run("sh", "-c", f"kill -9 {first_pid}")
    eventually(manager.is_gated)
    assert manager.daemon_pid() == manager.shows("MainPID") != first_pid

    elsewhere = {"CLAUDE_CONFIG_DIR": str(home.root / "work"), "XDG_CONFIG_HOME": str(home.root / "config")}
    assert "Stopped" in manager.run("supervisor", "stop", **elsewhere)
    assert not manager.is_gated()
    assert [manager.state_of(SOCKET), manager.state_of(SERVICE)] == ["inactive", "inactive"]
    assert not is_held(home.places)

    manager.run("supervisor", "start", **elsewhere)
    assert manager.daemon_pid() == manager.shows("MainPID")

    manager.power_off()
    manager.log_in()
    assert manager.state_of(SERVICE) == "active"
    eventually(manager.is_gated)

    manager.run("supervisor", "uninstall", "--apply")
    assert SERVICE not in manager.run("systemctl", "--user", "list-units", "--all")
    assert list(manager.units.rglob("session-supervisor*")) == []
    assert not is_held(home.places)


def test_install_waits_out_a_slow_start(home, manager):
    delay = control.STATUS_TIMEOUT + control.SECOND_TRY_TIMEOUT + 1
    slow_daemon = f"import sys, time\nif sys.orig_argv[-1] == 'daemon':\n    time.sleep({delay})\n"
    put_files(home.root, {"slow/sitecustomize.py": slow_daemon})
    manager.log_in(PYTHONPATH=str(home.root / "slow"))
    assert "An event went through" in manager.run("supervisor", "install", "--apply")
    assert manager.daemon_pid() == manager.shows("MainPID")


def test_the_service_takes_over_from_a_daemon_that_a_hook_started(home, manager):
    """As at a login while such a daemon runs. systemd replaces its socket, so no hook would reach it again."""
    manager.log_in()
    manager.run("supervisor", "install", "--apply")
    manager.run("systemctl", "--user", "stop", SOCKET, SERVICE)
    eventually(manager.is_gated)
    assert manager.shows("MainPID") == 0

    manager.run("systemctl", "--user", "start", SOCKET, SERVICE)
    eventually(manager.is_gated)
    assert manager.daemon_pid() == manager.shows("MainPID")
    assert manager.shows("NRestarts") == 0
