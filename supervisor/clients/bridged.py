"""Clients that take a JavaScript plugin in place of hooks. Our bridge passes their events to the shim."""

import json
from abc import ABC
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from supervisor.clients import facet_files
from supervisor.clients.adapter import Adapter
from supervisor.clients.base import Speech
from supervisor.clients.facet import Facet
from supervisor.files.drafts import Drafts
from supervisor.files.places import bundled
from supervisor.text.errors import UserError

MARK = b"// Installed by supervisor"


class Bridged(Adapter, ABC):
    plugins: str  # Its folder for them.

    def settings_files(self, project: str) -> list[Path]:
        return [self.folder() / self.plugins / "supervisor.js"]

    def wire(self, drafts: Drafts, hook_line: str | None, status_line: str | None = None) -> None:
        [path], parts = self.settings_files(""), ("shim.js", f"{self.name}.js")
        if (drafts.read(path) or MARK).startswith(MARK):
            drafts.write(
                path,
                b"\n".join((bundled("hooks/bridges") / part).read_bytes() for part in parts) if hook_line else None,
            )
        elif hook_line:
            raise UserError(f"{path} is yours, and in the way. Nothing was changed. Rename it, then run this again.")

    def render_reply(self, moment: str, speech: Speech) -> bytes:
        said = {listener: text for listener, text in asdict(speech).items() if text}
        return json.dumps(said).encode() if said else b""

    def facets_in(self, root: str) -> Iterator[Facet]:
        for kind in ("rules", "skills", "agents", "output-contracts", "knowledge"):
            for facet in facet_files.READERS[kind](f"{root}/{kind}"):
                facet.unreachable = ""  # Those are Claude Code's limits.
                if kind == "rules" and facet.document.values("globs"):
                    facet.delivery, facet.scope = "scoped", facet.document.values("globs")
                yield facet
