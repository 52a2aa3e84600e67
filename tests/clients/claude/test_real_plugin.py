"""The real Claude Code installs the plugin from a local marketplace, and real pip sets it up."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from supervisor.daemon.lock import is_held
from supervisor.events import Prompted
from tests.clients import real
from tests.clients.claude.terminal import Terminal
from tests.clients.claude.test_real_client import bash, edit, read
from tests.install.packages import copy_checkout, pip_variables
from tests.install.plugin_rig import Plugin, is_setting_up
from tests.rig import BIN, RULES, TEST, Project, eventually, need

pytestmark = pytest.mark.slow

SET_UP_SECONDS = 600


def manage_plugins(home, *args):
    _, variables = real.claude(home, "http://127.0.0.1:9", "")
    command = [*real.isolation(), real.program("claude"), "plugin", *args]
    done = subprocess.run(command, cwd=home.root, env=home.environment | variables, input=b"", capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_installed_gated_and_uninstalled(home, claude):
    ours = (str(BIN), str(home.programs))
    path = [folder for folder in home.environment["PATH"].split(os.pathsep) if folder not in ours]
    # The client has no network here, so the set-up that it starts gets its packages from a folder.
    source = copy_checkout(home.root / "source")
    wheels = home.root / "wheels"
    download = [BIN / "python", "-m", "pip", "wheel", "-w", wheels, "-c", source / "requirements.lock"]
    subprocess.run([*download, source, "hatchling"], env=home.environment | pip_variables(), check=True)
    home.environment |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}
    home.environment["PATH"] = os.pathsep.join([str((BIN / "python").resolve().parent), *path])
    home.policy(RULES)
    shop = Project(home)
    data = home.claude / "plugins/data/supervisor-supervisor"

    manage_plugins(home, "validate", source)
    manage_plugins(home, "marketplace", "add", source)
    manage_plugins(home, "install", "supervisor@supervisor")
    first = claude(shop, {"Look around.": [read(shop, "cart.py"), "Seen."]})
    assert is_setting_up(data), "the session did not wait"
    deadline = time.monotonic() + SET_UP_SECONDS
    while is_setting_up(data) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert (data / "bin/supervisor").exists(), (data / "set-up.log").read_text()
    home.programs = data / "bin"
    assert "the plugin was not set up yet" in home.cli("verify", first.session, expect=1)

    change = edit(shop, "price * count", "count * price")
    turns = [change, read(shop, "docs/rules.md"), change, "Reordered.", bash(TEST), bash("supervisor status"), "Done."]
    run = claude(shop, {"Reorder the factors.": turns})
    told = run.told("Reorder the factors.")
    assert "Read docs/rules.md first" in told[0]
    assert "cart.py changed, and no test" in told[3]
    assert "Installed as a plugin" in told[5]
    assert home.json("replay", run.session, "--check")["differences"] == []
    assert home.json("verify", run.session)["verified"]
    assert "Nothing has drifted" in home.cli("drift")
    assert "scripts/install --apply" in home.cli("install", "--apply", expect=2)
    assert "stops unhindered" in home.cli("demo")
    doctor = home.cli("doctor")
    assert "wired by the plugin" in doctor and "the plugin's hook line into the log" in doctor

    time.sleep(3)  # Until the upkeep after those requests is over, which would notice the loss by itself.
    manage_plugins(home, "uninstall", "supervisor")
    eventually(lambda: not is_held(home.places))
    assert not data.exists()
    home.programs = BIN
    assert home.json("verify", run.session)["verified"], "the log stays"


def test_one_session_lives_through_the_set_up_and_an_ordinary_install(request, home):
    need(request, real.program("claude") and shutil.which("tmux"), "Claude Code and tmux")
    plugin = Plugin(home)
    (home.claude / "plugins/installed_plugins.json").unlink()  # The client is to write its own.
    manage_plugins(home, "marketplace", "add", plugin.root)
    manage_plugins(home, "install", "supervisor@supervisor")
    shop = Project(home)
    shop.environment["PATH"] = "/usr/bin:/bin"
    shop.environment["PYTHON"] = sys.executable

    with Terminal(shop, {"Count on.": ["Said one.", "Said two."]}) as terminal:
        terminal.wait_for("No gate acts yet")
        plugin.let_set_up_end()
        terminal.submit("Count on.")
        terminal.wait_for("its gates act from now on")
        terminal.wait_for("Said one.")
        home.cli("install", "--apply", "--no-service", "--client", "claude")
        terminal.submit("And two.")
        terminal.wait_for("Said two.")
        terminal.press("!")
        terminal.tmux("send-keys", "-l", "supervisor status")
        terminal.wait_for("! supervisor status")
        terminal.press("Enter")
        terminal.wait_for("Running, as pid")
        [session] = home.json("status")["sessions"]

    prompts = [record.event.text for record in home.records(session["id"]) if isinstance(record.event, Prompted)]
    assert prompts == ["Count on.", "And two."]
