"""The ways to install, each into a new environment outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.install.packages import copy_checkout, pip_variables
from tests.rig import BIN
from tests.ui.rig import Board

pytestmark = pytest.mark.slow


@pytest.fixture
def source(home):
    """A repository of the checkout's files as they are now."""
    copy_checkout(home.root / "source")
    run(home, "sh", "-c", "cd source && git init -q && git add -A && git commit -qm source")
    return home.root / "source"


def run(home, *command, **variables):
    index = pip_variables()
    path = os.pathsep.join(folder for folder in os.environ["PATH"].split(os.pathsep) if folder != str(BIN))
    environment = home.environment | index | {"PATH": path, "PYTHON": os.path.realpath(sys.executable)} | variables
    done = subprocess.run(command, cwd=home.root, env=environment, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_install_script_on_a_machine_with_no_client(home, source):
    assert "supervisor demo" in run(home, source / "scripts/install", "--no-service")
    assert not home.claude.exists()
    assert "An event went through" in run(home, source / "scripts/install", "--apply", "--no-service", SHELL="/bin/sh")
    shutil.rmtree(source)
    assert "All is well" in run(home, "sh", "-c", ". ~/.profile && supervisor doctor")


@pytest.mark.parametrize(("way", "compiler"), [("wheel", "cc"), ("git", "/no/compiler")])
def test_a_package_works_with_or_without_a_compiler(home, source, way, compiler):
    run(home, sys.executable, "-m", "venv", "env")
    package = f"git+file://{source}"
    if way == "wheel":
        run(home, "env/bin/pip", "wheel", "--no-deps", source, CC=compiler)
        [package] = home.root.glob("*.whl")
        assert "-linux_" not in package.name, "PyPI refuses such a tag"
    run(home, "env/bin/pip", "install", package, CC=compiler)
    shutil.rmtree(source)
    is_script = (home.root / "env/bin/supervisor-hook").read_bytes().startswith(b"#!")
    assert is_script == (shutil.which(compiler) is None)
    assert "stops unhindered" in run(home, "env/bin/supervisor", "demo")
    home.programs = home.root / "env/bin"
    with Board(home) as board:
        assert "No sessions yet" in board.get("/").text
        assert "--paper" in board.get("/static/style.css").text
        assert [board.get(f"/static/{name}").status for name in ("main.js", "icon.svg")] == [200, 200]
