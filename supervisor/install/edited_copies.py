"""An installed copy that somebody has edited: showing the edit, and taking it back into the source."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from supervisor.clients import CLIENTS
from supervisor.clients.base import Client
from supervisor.clients.sources import Rendered
from supervisor.files.atomic import write_atomically
from supervisor.files.drafts import FileChange
from supervisor.files.places import Places, bundled
from supervisor.files.text import decode_text
from supervisor.harness import stamp as stamps
from supervisor.install.facets import layers_for, rendering_of
from supervisor.text.errors import UserError


@dataclass(frozen=True)
class Copy:
    client: Client
    path: Path
    rendered: Rendered
    source_unchanged: bool

    @classmethod
    def at(cls, places: Places, named: Path) -> "Copy":
        for client in CLIENTS.values():
            stamp = stamps.Stamp.read(client.folder() / stamps.NAME) or stamps.Stamp()
            for name in (
                name for name in stamp.files if os.path.realpath(client.folder() / name) == os.path.realpath(named)
            ):
                if file := rendering_of(layers_for(places, client, None), client).files.get(name):
                    return cls(client, client.folder() / name, file, stamps.sha256(file.content) == stamp.files[name])
        raise UserError(f"{named} is no installed copy that has a source. `supervisor drift` lists the edited ones.")

    @property
    def edit(self) -> FileChange:
        return FileChange(self.path, self.rendered.content, self.path.read_bytes())

    def take_back(self) -> None:
        """A three-way merge, so that tiers, tools and templates stay neutral in the source."""
        origin = self.rendered.origin
        if origin.is_relative_to(bundled("facets")):
            raise UserError(
                f"{origin} is shipped, and an upgrade would lose the edit. "
                "Run `supervisor init --harness DIR` for sources of your own, then this again."
            )
        by_hand = f"Make it in {origin} by hand, then run `supervisor drift --discard {self.path}`."
        if not self.source_unchanged:
            raise UserError(f"The source has changed too, so we cannot tell which lines are the edit. {by_hand}")
        original = origin.read_bytes()
        with tempfile.TemporaryDirectory() as scratch:
            sides = {"source": original, "installed": self.rendered.content, "edited": self.path.read_bytes()}
            for name, content in sides.items():
                Path(scratch, name).write_bytes(
                    decode_text(content, "surrogateescape").encode(errors="surrogateescape")
                )
            merge = subprocess.run(["git", "merge-file", "-p", *sides], cwd=scratch, capture_output=True)
        if merge.returncode:
            raise UserError(f"The edit touches lines that the install rewrites or inlines. {by_hand}")
        write_atomically(origin, merge.stdout.replace(b"\n", b"\r\n") if b"\r\n" in original else merge.stdout)
