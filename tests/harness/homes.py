"""A home folder in which a harness is adopted and installed within the test's own process, with no daemon."""

import json
import os
from pathlib import Path

from supervisor.clients import CLIENTS, folder_variables
from supervisor.files.places import Places
from supervisor.harness.stamp import STAMP_FILE
from supervisor.install.adoption.plan import Adoption
from supervisor.install.plan import InstallOptions, Plan
from tests.rig import put_files


class LocalHome:
    """The home of this process, from when it is made."""

    def __init__(self, path, monkeypatch):
        path.mkdir()
        monkeypatch.setenv("HOME", str(path))
        for variable in (*folder_variables(), "SUPERVISOR_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
            monkeypatch.delenv(variable, raising=False)
        self.path = path
        self.claude = path / ".claude"
        self.sources = path.parent / "sources"
        self.places = Places.from_environment()

    def has(self, files, **settings):
        put_files(self.claude, files)
        if settings:
            put_files(self.claude, {"settings.json": json.dumps(settings)})

    def adopt(self, *anyway):
        adoption = Adoption.plan(self.places, CLIENTS["claude"], self.sources, anyway)
        adoption.write()
        return adoption

    def install(self, client="claude", *, starter=False, overwrite=None):
        source = None if starter else self.sources
        options = InstallOptions(hooks=False, service=False, facets=True, source=source, overwrite=overwrite)
        plan = Plan.to_install(self.places, [CLIENTS[client]], options)
        plan.write()
        return plan

    def uninstall(self):
        Plan.to_uninstall(self.places, list(CLIENTS.values()), wholly=False).write()

    def settings(self):
        return json.loads((self.claude / "settings.json").read_text())


def state_of(folder):
    """The mode of all that is in a folder, but for the stamp, with each file's bytes and each link's target."""
    state = {}
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in folders + files if name != STAMP_FILE):
            content = path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
            state[path.relative_to(folder).as_posix()] = (path.lstat().st_mode, content)
    return state
