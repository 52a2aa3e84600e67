# The shim for machines with no C compiler; shim.c is its twin. Python compiles this file on every
# call, so it holds only the path where the daemon answers at once. The rest is in recovery.py.
import _socket
import posix
import sys
import time


def main() -> None:
    env = posix.environ
    if home := env.get(b"SUPERVISOR_HOME"):
        state = home + b"/state"
    else:
        state = (env.get(b"XDG_STATE_HOME") or env.get(b"HOME", b"") + b"/.local/state") + b"/supervisor"
    if len(sys.argv) < 2 or not sys.argv[1].isalnum():
        print("usage: supervisor-hook CLIENT [--status-line] < payload", file=sys.stderr)
        return
    payload = sys.stdin.buffer.read()
    operation = b"status-line" if sys.argv[2:] == ["--status-line"] else b"hook"
    now = time.time_ns() // 1000
    fields = b"client=%b id=%x-%x time=%d" % (sys.argv[1].encode(), now, posix.getpid(), now)
    for name in env:
        if name.endswith(b"ATTENDED") and env[name].isalnum() and len(fields + name + env[name]) < 500:
            fields += b" %b=%b" % (name, env[name])
    link, received = None, b""
    if len(payload) < 65536:
        try:
            link = _socket.socket(_socket.AF_UNIX)
            link.settimeout(0.3)
            link.connect(state + b"/socket")
            link.sendall(b"supervisor/1 %b %d %b\n%b" % (operation, len(payload), fields, payload))
        except OSError:
            link = None
    try:
        received = link.recv(65536) if link else b""
        header, _, reply = received.partition(b"\n")
        if header == b"ok %d" % len(reply):
            posix.write(1, reply)
            return
    except OSError:
        pass
    import os
    import runpy

    folder = os.path.dirname(os.path.realpath(__file__))
    recovery = runpy.run_path(folder + "/supervisor-hook-recovery.py")
    recovery["finish"](folder, os.fsdecode(state), operation, fields, payload, link, received)


try:
    main()
except Exception as error:
    print("supervisor-hook:", error, file=sys.stderr)
sys.stderr.flush()
posix._exit(0)
