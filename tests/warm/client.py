"""The process that a caller sees: it has the server fork in its place, waits, and ends as the fork did.

    python -IS client.py SOCKET [-P] (-m MODULE | -c CODE) [ARGUMENT...]

It imports only modules that are written in C, since `socket`, `json` and `os` would treble its time.
"""

import _signal
import _socket
import marshal
import posix
import sys

LOCK_VARIABLE = b"SUPERVISOR_LOCK_FD"


def main():
    descriptors = [0, 1, 2]
    if LOCK_VARIABLE in posix.environ:  # Whoever starts a daemon hands it the lock.
        descriptors.append(int(posix.environ[LOCK_VARIABLE]))
    packed = b"".join(descriptor.to_bytes(4, sys.byteorder) for descriptor in descriptors)
    request = {
        "arguments": sys.argv[2:],
        "environment": posix.environ,
        "folder": posix.getcwd(),
        "umask": posix.umask(0),
    }

    link = _socket.socket(_socket.AF_UNIX)
    link.connect(sys.argv[1])
    link.sendmsg([b"!"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, packed)])
    link.sendall(marshal.dumps(request))
    for descriptor in descriptors:  # A copy kept here would hold the lock, or a pipe, after the fork has let it go.
        posix.close(descriptor)

    status = link.recv(1)
    if not status:  # A signal ended the fork.
        posix.kill(posix.getpid(), _signal.SIGKILL)
    link.recv(1)  # It returns when the fork is gone.
    posix._exit(status[0])


main()
