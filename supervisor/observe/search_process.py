"""The program that tries users' regular expressions, where one that never ends can be killed.

Python's `re` has no time limit, and holds the interpreter while it runs. So `searches` starts this file with a bare
interpreter. It reads one question after another on stdin, and answers each with a byte.
"""

import marshal
import re
import signal
import sys

FOUND = b"1"
NOT_FOUND = b"0"


def _serve() -> None:
    signal.signal(signal.SIGPROF, signal.SIG_DFL)  # The timer's signal ends the process, whatever it is doing.
    while True:
        try:
            pattern, text, cpu_seconds = marshal.load(sys.stdin.buffer)
        except EOFError:
            return
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        match = re.search(pattern, text, re.MULTILINE)
        signal.setitimer(signal.ITIMER_PROF, 0)
        sys.stdout.buffer.write(FOUND if match else NOT_FOUND)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
