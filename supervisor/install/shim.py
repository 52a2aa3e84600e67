"""The installed shim, and the hook line that leads to it."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from supervisor.clients.base import Client
from supervisor.daemon import control
from supervisor.events import PROBE
from supervisor.files.places import SHIM_LINK, Places
from supervisor.store.log import LogReader
from supervisor.text.errors import UserError

NAME = "supervisor-hook"


def find_shim() -> Path:
    folders = [sysconfig.get_path("scripts"), os.path.dirname(os.path.realpath(sys.argv[0]))]
    found = shutil.which(NAME, path=os.pathsep.join(folders)) or shutil.which(NAME)
    if not found:
        raise UserError(f"{NAME} is not beside the `supervisor` command. Install the package again.")
    return Path(found).resolve()


def is_compiled(shim: Path) -> bool:
    with shim.open("rb") as file:
        return file.read(2) != b"#!"


def hook_line(client: Client, *arguments: str) -> str:
    """Where we are not installed it takes the payload and says nothing."""
    call = " ".join([client.name, *arguments])
    return f'h="$HOME/{SHIM_LINK}/{NAME}"; [ -x "$h" ] && exec "$h" {call}; cat >/dev/null'


def prove_the_chain(places: Places, client: Client) -> bool:
    """Whether an event given to the hook line reaches the log, live."""
    before = control.start(places).events
    subprocess.run(["/bin/sh", "-c", hook_line(client)], input=client.probe(PROBE), capture_output=True, timeout=30)
    with LogReader.open(places.database) as log:
        return any(record.origin == "live" for record in log.records(PROBE, after=before))
