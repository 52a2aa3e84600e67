"""Running a command at a terminal, where it may ask questions."""

import contextlib
import os
import pty
import subprocess


def answering(home, answer, *args):
    """Type one answer ahead, run `supervisor`, and return all that the terminal showed."""
    screen, terminal = pty.openpty()
    os.write(screen, f"{answer}\n".encode())
    command = [home.programs / "supervisor", *args]
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    with subprocess.Popen(command, cwd=home.root, env=home.environment, **streams):
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # That is how Linux says that the other side has closed.
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return shown.decode()
