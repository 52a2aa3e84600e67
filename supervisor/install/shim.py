"""Finds the installed shim, writes the hook line that calls it, and tests that line."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from supervisor.clients.adapter import Adapter
from supervisor.clients.claude import own_plugin
from supervisor.daemon import control
from supervisor.events import PROBE
from supervisor.files.places import SHIM_LINK, SHIM_NAME, Places
from supervisor.store.log import LogReader
from supervisor.text.errors import UserError

_PROBE_TIMEOUT_SECONDS = 30


def find_shim() -> Path:
    """The shim that was installed with this package, or else one on the PATH. Raises UserError."""
    own_folders = [sysconfig.get_path("scripts"), os.path.dirname(os.path.realpath(sys.argv[0]))]
    shim = shutil.which(SHIM_NAME, path=os.pathsep.join(own_folders)) or shutil.which(SHIM_NAME)
    if not shim:
        raise UserError(f"{SHIM_NAME} is not beside the `supervisor` command. Install the package again.")
    return Path(shim).resolve()


def linked_shim() -> Path:
    """The path at which hook lines look for the shim."""
    return Path.home() / SHIM_LINK / SHIM_NAME


def is_compiled(shim: Path) -> bool:
    """Whether this is the fast shim in C, and not the Python script that stands in where there is no compiler."""
    with shim.open("rb") as file:
        return file.read(2) != b"#!"


def hook_line(client: Adapter, *arguments: str) -> str:
    """The shell command that hands a client's payload to the shim.

    People share their settings between machines. On one without us, the line takes the payload and says nothing.
    """
    shim_arguments = " ".join([client.name, *arguments])
    return f'h="$HOME/{SHIM_LINK}/{SHIM_NAME}"; [ -x "$h" ] && exec "$h" {shim_arguments}; cat >/dev/null'


def probe_reaches_log(places: Places, client: Adapter, plugin: own_plugin.OwnPlugin | None = None) -> bool:
    """Send a harmless event through a client's hook line, and return whether the daemon logged it without the spool.

    With a `plugin`, it goes through that one's line.
    """
    position_before = control.start(places).events
    control.ask(places, "settle")  # While there is a spool, the shim hardly waits for a reply.
    line = hook_line(client)
    variables = dict(os.environ)
    if plugin:
        line = own_plugin.HOOK_LINE
        variables |= plugin.hook_variables()
    command = ["/bin/sh", "-c", line]
    payload = client.probe(PROBE)
    subprocess.run(command, input=payload, env=variables, capture_output=True, timeout=_PROBE_TIMEOUT_SECONDS)
    control.status(places)  # The daemon has stored the event by the time that it answers another request.
    with LogReader.open(places.database) as log:
        return any(record.origin == "live" for record in log.records(PROBE, after=position_before))
