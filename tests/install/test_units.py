"""Which units are ours, and what the daemon does under launchd. A script stands in for `launchctl`."""

import os
import plistlib
import sys

import pytest

from supervisor.files.places import SERVICE_NAME, Places
from supervisor.install.launchd import Launchd
from supervisor.install.systemd import Systemd
from tests.rig import put_files

RELEASED_PLIST = """<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
  <key>Label</key><string>session-supervisor</string>
  <key>ProgramArguments</key>
  <array><string>/old/bin/python</string><string>-P</string><string>-m</string><string>supervisor</string>
  <string>daemon</string></array>
  <key>EnvironmentVariables</key><dict><key>CLAUDE_CONFIG_DIR</key><string>/work/claude</string></dict>
</dict></plist>
"""
PLIST = f"Library/LaunchAgents/{SERVICE_NAME}.plist"


@pytest.fixture
def variables(tmp_path, monkeypatch):
    """The environment of this process, with a home of its own and nothing else."""
    for name in list(os.environ):
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    return monkeypatch


def put_units(manager):
    for path, content in manager.units().items():
        put_files(path.parent, {path.name: content})


@pytest.mark.parametrize("kind", [Launchd, Systemd])
def test_a_unit_is_known_by_its_state_folder_alone(kind, variables, tmp_path):
    variables.setenv("SUPERVISOR_HOME", str(tmp_path / '50% "<&>" \\ = more'))
    variables.setenv("CLAUDE_CONFIG_DIR", "/one")
    places = Places.from_environment()
    put_units(kind(places))

    variables.setenv("CLAUDE_CONFIG_DIR", "/two")
    variables.setenv("XDG_CONFIG_HOME", "/three")
    variables.setattr(sys, "executable", f"{sys.executable}-alias")
    service = kind(places).installed()
    assert service.serves(places)
    assert service.runs_this_program()
    assert not service.serves(Places.under(tmp_path))
    variables.setattr(sys, "executable", "/another/bin/python")
    assert not service.runs_this_program()


@pytest.mark.parametrize("kind", [Launchd, Systemd])
@pytest.mark.parametrize("content", [b"", b"\xff", b'<?xml version="1.0"?><plist><dict', b'ExecStart="python\n'])
def test_a_unit_that_cannot_be_read_is_nobodys(kind, content, variables):
    manager = kind(Places.from_environment())
    for path in manager.units():
        put_files(path.parent, {path.name: content})
    assert manager.installed() is None


def test_stop_boots_out_the_agent_that_the_first_release_installed(home):
    put_files(home.path, {PLIST: RELEASED_PLIST, "bin/launchctl": '#!/bin/sh\necho "$@" >>"$HOME/calls"\n'})
    home.environment["PATH"] = f"{home.path}/bin:{home.environment['PATH']}"
    home.cli("stop")
    assert f"bootout gui/{os.getuid()}/{SERVICE_NAME}" in (home.path / "calls").read_text().splitlines()


def test_a_launch_agent_that_loses_the_lock_ends_so_that_launchd_lets_it_rest(shared_home, monkeypatch):
    [job] = map(plistlib.loads, Launchd(shared_home.places).units().values())
    assert job["KeepAlive"] == {"SuccessfulExit": False}
    from_our_unit = {"SUPERVISOR_SERVICE": job["EnvironmentVariables"]["SUPERVISOR_SERVICE"]}
    from_launchd = {"XPC_SERVICE_NAME": job["Label"]}
    in_a_terminal = {"XPC_SERVICE_NAME": "0"}
    usual = shared_home.environment
    for variables, status in ((from_our_unit, 0), (from_launchd, 0), (in_a_terminal, 2)):
        monkeypatch.setattr(shared_home, "environment", usual | variables)
        assert "running already" in shared_home.cli("daemon", expect=status)
