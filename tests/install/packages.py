"""What the tests need that install the package with pip."""

import os
import shutil
import subprocess
import sys

from tests.rig import CHECKOUT


def copy_checkout(folder):
    """Copy the checkout's files as they are now, without those that git ignores."""
    names = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=CHECKOUT, text=True)
    for name in (name for name in names.splitlines() if (CHECKOUT / name).exists()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, folder / name)
    return folder


def pip_variables():
    """How pip reaches its index on this machine, for an environment that is built from nothing."""
    pip_settings = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    pairs = (line.partition(".")[2].lstrip(".").split("=", 1) for line in pip_settings.splitlines())
    index = {f"PIP_{name.upper().replace('-', '_')}": value.strip("'") for name, value in pairs}
    return index | {
        name: value for name, value in os.environ.items() if name.upper().endswith(("_PROXY", "_CA_BUNDLE"))
    }
