"""Carries out the demotion of a rule by `paths:`, and undoes it.

It has an entry in the archive, like a pruned facet. The entry's `scope.json` says what was added to which files, and
beside it is a copy of each as it was. An installed copy is changed together with its source and the stamp, so that
there is no drift, and the next install keeps the scope.
"""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from supervisor.files.atomic import write_atomically
from supervisor.harness.archive import new_entry_folder
from supervisor.harness.demotion import NewScope
from supervisor.harness.scoping import has_frontmatter, scope_of, with_scope, without_scope
from supervisor.harness.stamp import Stamp, sha256
from supervisor.text.errors import UserError

_SCOPE_NOTE = "scope.json"


class _ScopeNote(BaseModel):
    """The fields are a stored format."""

    origin: Path  # The rule, as the client finds it.
    patterns: tuple[str, ...]
    files: tuple[Path, ...]  # Real paths: the rule's first.
    stamp: Path


@dataclass(frozen=True, eq=False)
class ScopedRule:
    """One rule that we have given `paths:`."""

    folder: Path  # In the archive.
    note: _ScopeNote

    @property
    def origin(self) -> Path:
        return self.note.origin

    def original_of(self, file: Path) -> Path:
        return self.folder / f"original-{self.note.files.index(file)}"

    def check_restorable(self) -> None:
        """Raise UserError if the scope is no longer ours, or a link now leads elsewhere from a file's place."""
        for file in self.note.files:
            ending = f"Its earlier text is in {self.original_of(file)}. Nothing was changed."
            if os.path.realpath(file) != str(file):
                raise UserError(f"{file} now leads to {os.path.realpath(file)}. {ending}")
            if file.is_file() and scope_of(file.read_bytes()) not in ((), self.note.patterns):
                raise UserError(f"You have changed the `paths:` of {file}. Take that out, then restore. {ending}")

    def restore(self) -> str:
        """Take the scope out, and remove this entry. Returns what the user should know of that, if anything."""
        self.check_restorable()  # The file may only just have come back from the archive.
        remark = ""
        for file in self.note.files:
            original = self.original_of(file).read_bytes()
            if not file.exists() and file != self.note.files[0]:
                continue  # The sources have moved.
            if not file.exists() or file.read_bytes() == with_scope(original, self.note.patterns):
                self.rewrite(file, original)
                shutil.copystat(self.original_of(file), file)
            elif (edited := file.read_bytes()) != original:
                remark = "Your edits since are kept."
                if scope_of(edited):
                    self.rewrite(file, without_scope(edited, keeps_frontmatter=has_frontmatter(original)))
        (self.folder / _SCOPE_NOTE).unlink()
        shutil.rmtree(self.folder)
        return remark

    def rewrite(self, file: Path, content: bytes) -> None:
        """Change a file, and have the stamp expect the new content if it expected the old."""
        old_digest = ""
        if file.is_file():
            old_digest = sha256(file.read_bytes())
        write_atomically(file, content)
        stamp = Stamp.read(self.note.stamp)
        if stamp is None:
            return
        before = stamp.to_bytes()
        for digests in (stamp.files, stamp.adopted, stamp.inputs):
            for name, digest in digests.items():
                if digest == old_digest and os.path.realpath(self.note.stamp.parent / name) == str(file):
                    digests[name] = sha256(content)
        if stamp.to_bytes() != before:
            write_atomically(self.note.stamp, stamp.to_bytes())


def give_scope(archive: Path, origin: Path, scope: NewScope) -> ScopedRule:
    """Add `paths:` to a rule. Its entry is whole before any file changes, so that a kill loses nothing."""
    note = _ScopeNote(origin=origin, patterns=scope.patterns, files=scope.files, stamp=scope.stamp)
    entry = ScopedRule(new_entry_folder(archive), note)
    contents = {}
    for file in scope.files:
        original = file.read_bytes()
        scoped = with_scope(original, scope.patterns)
        if scoped is None:
            raise UserError(f"{file} has changed just now, and was left as it is. Try again.")
        contents[file] = scoped
        write_atomically(entry.original_of(file), original)
        shutil.copystat(file, entry.original_of(file))
    write_atomically(entry.folder / _SCOPE_NOTE, note.model_dump_json(indent=1).encode() + b"\n")
    for file, content in contents.items():
        entry.rewrite(file, content)
    return entry


def list_scoped_rules(archive: Path) -> list[ScopedRule]:
    """The latest first. Raises UserError if an entry is damaged."""
    entries = []
    for path in sorted(archive.glob(f"*/{_SCOPE_NOTE}"), reverse=True):
        try:
            entries.append(ScopedRule(path.parent, _ScopeNote.model_validate_json(path.read_bytes())))
        except ValidationError:
            raise UserError(f"{path} is damaged. Remove it; the rule's earlier text lies beside it.") from None
    return entries
