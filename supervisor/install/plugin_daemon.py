"""The last step of the plugin's set-up, which runs this module in the environment that it has just built."""

import sys

from supervisor.daemon import control
from supervisor.files.places import Places
from supervisor.install import lifecycle
from supervisor.install.shim import linked_shim
from supervisor.text.errors import UserError


def take_charge(places: Places, *, is_update: bool) -> None:
    """See that a daemon runs, after an update one of the new version. Raises UserError."""
    if linked_shim().exists():  # An ordinary install has come meanwhile, and the daemon is its own.
        return
    if not is_update:
        lifecycle.start(places)
    elif not places.stopped.exists():
        places.create()
        control.stop(places)
        control.start(places)


if __name__ == "__main__":
    try:
        take_charge(Places.from_environment(), is_update=sys.argv[1] == "replace")
    except UserError as error:
        sys.exit(str(error))
