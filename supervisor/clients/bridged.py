"""The base for clients that take a JavaScript plugin in place of hooks.

Our plugin, the bridge, turns the client's events into the usual payloads and passes them to the shim. It is
`hooks/bridges/shim.js` followed by the file that is named for the client.
"""

import hashlib
import json
from abc import ABC
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from supervisor.clients import facet_files
from supervisor.clients.adapter import Adapter
from supervisor.clients.facet import Facet
from supervisor.clients.replies import Speech
from supervisor.files.drafts import Drafts
from supervisor.files.places import bundled
from supervisor.text.errors import UserError

MARK = b"// Installed by supervisor"  # How shim.js starts. It tells our plugin from a user's file of the same name.
_FACET_FOLDERS = ("rules", "skills", "agents", "output-contracts", "knowledge")


class Bridged(Adapter, ABC):
    """An adapter that installs a bridge. A subclass sets `plugins`, and writes `folder`, `fill` and `result`."""

    plugins: str  # The folder, within the client's own, from which it loads plugins.
    # The SHA-256 of each bridge that an earlier release installed, and that still does all that the present one does.
    earlier_bridges: tuple[str, ...] = ()

    def settings_files(self, project: str) -> list[Path]:
        return [self.folder() / self.plugins / "supervisor.js"]

    def wire(self, drafts: Drafts, hook_line: str | None, status_line: str | None = None) -> None:
        """Plan to write or remove the bridge. It finds the shim by itself, so the text of `hook_line` is not used."""
        [path] = self.settings_files("")
        existing = drafts.read(path)
        if existing and not existing.startswith(MARK):
            if hook_line:
                raise UserError(
                    f"{path} is yours, and in the way. Nothing was changed. Rename it, then run this again."
                )
        elif hook_line:
            drafts.write(path, _bridge_for(self.name))
        else:
            drafts.write(path, None)

    def unwired_files(self, hook_line: str) -> list[Path]:
        [path] = self.settings_files("")
        installed = Drafts().read(path) or b""
        if hashlib.sha256(installed).hexdigest() in self.earlier_bridges:
            return []
        return super().unwired_files(hook_line)

    def render_reply(self, moment: str, speech: Speech) -> bytes:
        """Pass the speech on as it is. The bridge knows how to deliver each part."""
        parts = {name: text for name, text in asdict(speech).items() if text}
        if not parts:
            return b""
        return json.dumps(parts).encode()

    def facets_in(self, root: str) -> Iterator[Facet]:
        for name in _FACET_FOLDERS:
            for facet in facet_files.READERS[name](f"{root}/{name}"):
                facet.unreachable = ""  # The readers know Claude Code's limits, which do not hold here.
                if name == "rules" and facet.document.values("globs"):
                    facet.delivery = "scoped"
                    facet.scope = facet.document.values("globs")
                yield facet


def _bridge_for(client_name: str) -> bytes:
    folder = bundled("hooks/bridges")
    return (folder / "shim.js").read_bytes() + b"\n" + (folder / f"{client_name}.js").read_bytes()
