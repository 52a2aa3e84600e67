"""Opening the board in the user's browser."""

import os
import subprocess
import sys

# `webbrowser` may wait for the browser, print, or give it our terminal. So it runs in a process of its own, and takes
# the link on its input.
_OPEN_LINK = "import sys, webbrowser; sys.exit(not webbrowser.open(input()))"
_DESKTOP_VARIABLES = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")


def open_in_browser(link: str) -> bool:
    """Return whether a browser took the link. With some browsers, that is only once they have ended."""
    if sys.platform != "darwin" and not any(os.environ.get(name) for name in _DESKTOP_VARIABLES):
        return False  # As over SSH, where all that could be found is a browser for the terminal.
    opener = subprocess.run(
        [sys.executable, "-P", "-c", _OPEN_LINK],
        input=link.encode(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C is for the board, and must not close the user's browser.
    )
    return opener.returncode == 0
