"""The process that has imported everything, and forks for each client.

python -P server.py LISTENING-DESCRIPTOR STAND-IN-FOR-PYTHON
"""

import atexit
import gc
import importlib
import marshal
import os
import pkgutil
import runpy
import select
import signal
import socket
import sys
import threading
import traceback

import supervisor
from supervisor.events import EVENT_TYPES
from supervisor.store.log import Log

LOCK_VARIABLE = "SUPERVISOR_LOCK_FD"
# What our libraries, or we, import only on first use.
LATE_IMPORTS = (
    "anyio._backends._asyncio",
    "apscheduler.triggers.interval",
    "concurrent.futures.process",
    "psycopg",
    "sqlalchemy.dialects.postgresql",
)


def warm_up():
    """Do the work that every process would repeat. None of it may read the environment or start a thread."""
    for module in pkgutil.walk_packages(supervisor.__path__, "supervisor."):
        if module.name != "supervisor.__main__":
            importlib.import_module(module.name)
    for name in LATE_IMPORTS:
        importlib.import_module(name)
    for event_type in EVENT_TYPES.values():
        event_type.model_rebuild()
    with Log.open(None):  # A log in memory, for the sake of what SQLAlchemy and Alembic load.
        pass
    gc.freeze()  # Else a fork's first collection would touch, and so copy, every page.


def serve(listener):
    """Fork for each client, until the tests' process has ended and so closed our standard input."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Leaves no zombies.
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        link, _ = listener.accept()
        if os.fork() == 0:
            try:
                listener.close()
                # As a daemon does. Linux shares the cores out by session, so the tests cannot starve its worker.
                os.setsid()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                stand_in_for(link)
            finally:
                os._exit(0)
        link.close()


def stand_in_for(link):
    """Take over the client's surroundings, run its program, and tell it the exit status."""
    _, descriptors, _, _ = socket.recv_fds(link, 1, 4)
    with link.makefile("rb") as stream:
        request = marshal.load(stream)
    os.chdir(request["folder"])
    os.umask(request["umask"])
    os.environb.clear()
    os.environb.update(request["environment"])
    adopt_streams(descriptors[:3])
    if LOCK_VARIABLE in os.environ:
        os.environ[LOCK_VARIABLE] = str(descriptors[3])
    threading.Thread(target=end_with_client, args=[link], daemon=True).start()

    status = exit_status_of(request["arguments"])
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    link.sendall(bytes([status]))


def adopt_streams(descriptors):
    for number, descriptor in enumerate(descriptors):
        os.dup2(descriptor, number)
        os.close(descriptor)
    # The old objects remember whether their files were terminals, and whether they could seek.
    sys.stdin = os.fdopen(0, errors=sys.stdin.errors, closefd=False)
    sys.stdout = os.fdopen(1, "w", errors=sys.stdout.errors, closefd=False)
    sys.stderr = os.fdopen(2, "w", errors=sys.stderr.errors, buffering=1, closefd=False)


def end_with_client(link):
    """End this process when the client is gone, since a signal that is meant for us goes to the client."""
    link.recv(1)
    os._exit(1)


def exit_status_of(arguments):
    """Run what `python` would run with these arguments."""
    if arguments[0] == "-P":
        arguments = arguments[1:]
    option, program, *rest = arguments
    sys.argv = [option, *rest]
    try:
        if option == "-c":
            exec(program, {"__name__": "__main__"})
        else:
            sys.modules.pop(program, None)  # Else runpy warns that it has been imported already.
            runpy.run_module(program, run_name="__main__", alter_sys=True)
    except SystemExit as end:
        return int(end.code or 0)
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


if __name__ == "__main__":
    warm_up()
    sys.executable = sys.argv[2]
    serve(socket.socket(fileno=int(sys.argv[1])))
