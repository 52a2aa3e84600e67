"""An installed copy that somebody has edited: showing the edit, and taking it back into the source."""

import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from supervisor.clients import CLIENTS
from supervisor.clients.adapter import Adapter
from supervisor.clients.sources import Rendered
from supervisor.files.atomic import write_atomically
from supervisor.files.drafts import FileChange
from supervisor.files.places import Places, bundled
from supervisor.files.text import decode_text
from supervisor.harness.sources import render_harness
from supervisor.harness.stamp import Stamp, sha256
from supervisor.install.facets import layers_for
from supervisor.text.errors import UserError


@dataclass(frozen=True)
class InstalledCopy:
    """A file that an install has put into a client's folder, with the source that it was made from."""

    client: Adapter
    path: Path
    rendered: Rendered  # What an install would write there today.
    source_unchanged: bool  # Whether that is also what the last install wrote.

    @classmethod
    def at(cls, places: Places, path: Path) -> Self:
        """The copy that a path leads to. Raises UserError if it is none, or if its source is gone."""
        real_path = os.path.realpath(path)
        for client in CLIENTS.values():
            for name, installed_digest in Stamp.in_folder(client.folder()).copies.items():
                copy_path = client.folder() / name
                if os.path.realpath(copy_path) != real_path:
                    continue
                rendered = render_harness(layers_for(places, client), client).files.get(name)
                if rendered:
                    source_unchanged = sha256(rendered.content) == installed_digest
                    return cls(client=client, path=copy_path, rendered=rendered, source_unchanged=source_unchanged)
        raise UserError(f"{path} is no installed copy that has a source. `supervisor drift` lists the edited ones.")

    @property
    def edit(self) -> FileChange:
        """How the copy differs from what an install would write."""
        return FileChange(self.path, before=self.rendered.content, after=self.path.read_bytes())

    def take_back(self) -> None:
        """Make the same edit in the source. Raises UserError where that has to be done by hand.

        This is a three-way merge and no plain copy, so that the source keeps its tiers, tools and placeholders.
        """
        origin = self.rendered.origin
        if origin.is_relative_to(bundled("facets")):
            raise UserError(
                f"{origin} is shipped, and an upgrade would lose the edit. "
                "Run `supervisor init --harness DIR` for sources of your own, then this again."
            )
        by_hand = f"Make it in {origin} by hand, then run `supervisor drift --discard {self.path}`."
        if not self.source_unchanged:
            raise UserError(f"The source has changed too, so we cannot tell which lines are the edit. {by_hand}")
        source = origin.read_bytes()
        if source == self.rendered.content:  # With nothing rewritten, there is nothing to merge.
            write_atomically(origin, self.path.read_bytes())
            return
        new_source = _merge(source=source, installed=self.rendered.content, edited=self.path.read_bytes())
        if new_source is None:
            raise UserError(f"The edit touches lines that the install rewrites or inlines. {by_hand}")
        if b"\r\n" in source:
            new_source = new_source.replace(b"\n", b"\r\n")
        write_atomically(origin, new_source)


def _merge(*, source: bytes, installed: bytes, edited: bytes) -> bytes | None:
    """Apply the difference between `installed` and `edited` to `source`. None if there is a conflict."""
    versions = {"source": source, "installed": installed, "edited": edited}
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in versions.items():
            Path(scratch, name).write_bytes(_as_plain_utf8(content))
        command = ["git", "merge-file", "--stdout", "source", "installed", "edited"]
        result = subprocess.run(command, cwd=scratch, capture_output=True)
    if result.returncode != 0:
        return None
    return result.stdout


def _as_plain_utf8(content: bytes) -> bytes:
    """The content without a byte order mark and with `\\n` for line ends, so that only real edits differ."""
    return decode_text(content, errors="surrogateescape").encode(errors="surrogateescape")
