"""Stand-ins for our programs that start in milliseconds, where the installed ones take most of a second.

Nearly all of that second goes into imports. So a server imports the package once, and forks for each program:

    test -> supervisor (a shell script) -> client.py -> socket -> server.py -> fork -> supervisor.cli.main

The fork is a real process that runs the real code, with the caller's arguments, environment, folder and streams. Its
`sys.executable` is a stand-in too, so the daemon that a command starts is a fork, and so is the daemon's worker.

A fork cannot show what happens while Python starts or imports: `PYTHONPATH`, a missing import, an upgrade on disk. Nor
does it inherit its caller's limits or namespaces. Tests of such things use `installed_home`.
"""

import atexit
import functools
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
INSTALLED_SHIM = Path(sys.executable).with_name("supervisor-hook")
FOLDER_VARIABLE = "SUPERVISOR_TEST_STAND_INS"  # Through it, all of xdist's workers share one server.
PYTHON = "warm-python"  # Not `python`, which on an agent's PATH must stay the real one.


def start_server():
    """Start a server that lasts as long as this process, unless it or its parent has one. Does not wait for it."""
    if FOLDER_VARIABLE in os.environ:
        return
    folder = Path(tempfile.mkdtemp(prefix="warm")).resolve()
    _write_stand_ins(folder)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(folder / "socket"))
        listener.listen(128)
        server = subprocess.Popen(
            [sys.executable, "-P", HERE / "server.py", str(listener.fileno()), folder / PYTHON],
            cwd=folder,
            env={"HOME": str(folder), "LANG": "C.UTF-8"},
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            start_new_session=True,  # Ctrl-C is for pytest, whose clean-up may still need the server.
        )
    atexit.register(_stop_server, server, folder)
    os.environ[FOLDER_VARIABLE] = str(folder)


@functools.cache
def programs():
    """Return the folder of the stand-ins, once they are ready: a shim would not wait long for the server's imports."""
    start_server()
    folder = Path(os.environ[FOLDER_VARIABLE])
    subprocess.run([folder / PYTHON, "-c", "pass"], env={}, stdin=subprocess.DEVNULL, check=True)
    return folder


def _write_stand_ins(folder):
    client = shlex.join([sys.executable, "-IS", str(HERE / "client.py"), str(folder / "socket")])
    for name, command in {PYTHON: client, "supervisor": f"{client} -m supervisor"}.items():
        (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / name).chmod(0o755)
    # The shim is the real one. It starts the `supervisor` that is beside it, so it has to be copied here.
    for file in INSTALLED_SHIM.parent.glob("supervisor-hook*"):
        shutil.copy(file, folder)


def _stop_server(server, folder):
    server.kill()
    server.communicate()
    shutil.rmtree(folder)
