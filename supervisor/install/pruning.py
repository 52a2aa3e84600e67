"""Works out which facets `prune` moves to the archive or back from it, and moves them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from supervisor.clients.facet import Facet
from supervisor.files.links import leads_out_of
from supervisor.files.places import Places, tilde
from supervisor.harness.archive import ArchiveEntry, list_archive, move_to_archive
from supervisor.reports.audit import Audit
from supervisor.reports.audit_entry import AuditEntry
from supervisor.text.errors import UserError
from supervisor.text.typos import closest
from supervisor.text.wording import counted, listed

_MAX_LISTED_ENTRIES = 20


class DanglingReference(NamedTuple):
    """A facet that stays, and refers to one that goes."""

    path: str
    target_name: str


@dataclass
class Pruning:
    """What one `prune` command has moved or would move, for showing to the user."""

    verb: Literal["Archive", "Archived", "Restored"]
    done: bool  # False if the moves are only planned.
    moves: dict[str, str] = field(default_factory=dict)  # The reason for each, by path.
    left: dict[str, str] = field(default_factory=dict)  # The facets that we cannot move, each with the reason.
    references: list[DanglingReference] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "applied": self.done,
            "moves": [{"path": path, "reason": reason} for path, reason in self.moves.items()],
            "left": [{"facet": name, "reason": reason} for name, reason in self.left.items()],
            "references": [{"path": path, "to": target_name} for path, target_name in self.references],
        }

    def lines(self) -> Iterator[tuple[str, str]]:
        """The lines to print, each with its tone."""
        for path, reason in self.moves.items():
            yield tilde(f"{self.verb} {path}  {reason}".strip()), "plain"
        for name, reason in self.left.items():
            yield tilde(f"Left {name}: {reason}"), "quiet"
        for path, target_name in self.references:
            yield tilde(f"{path} still refers to {target_name}"), "doubt"
        if not self.moves:
            yield "Nothing to move.", "plain"
        elif not self.done:
            yield f"{counted(len(self.moves), 'move')} planned, none made. Add `--apply` to make them.", "strong"
        elif self.verb == "Archived":
            yield "`supervisor prune --restore` brings them back.", "strong"


def prune(places: Places, audit: Audit, names: Sequence[str], apply: bool) -> Pruning:
    """Archive the named facets, or with no names those that the audit advises to. Without `apply`, only plan it."""
    if names:
        chosen = [_find_in_audit(audit, name) for name in names]
    else:
        chosen = [entry for entry in audit.entries if entry.advice == "prune"]

    pruning = Pruning(verb="Archived" if apply else "Archive", done=apply)
    for entry in chosen:
        facet = entry.facet
        if obstacle := _obstacle_to_moving(facet):
            pruning.left[f"{facet.kind} {facet.name}"] = obstacle
        else:
            pruning.moves[facet.root] = entry.reason
    for entry in chosen:
        if entry.facet.root in pruning.moves:
            referrers = audit.referrers.get(entry.facet, ())
            staying = [referrer for referrer in referrers if referrer.root not in pruning.moves]
            pruning.references += [DanglingReference(referrer.path, entry.facet.name) for referrer in staying]

    if apply:
        for path in pruning.moves:
            move_to_archive(places.archive, Path(path))
    return pruning


def _obstacle_to_moving(facet: Facet) -> str:
    """Why we cannot move a facet, and what the user can do. Empty if we can move it."""
    if facet.plugin:
        return f"it is part of the plugin {facet.plugin}, which can only be disabled as a whole."
    if facet.is_entry:
        return f"it is an entry in {facet.path}. Remove it there."
    if facet.project and _lies_behind_a_link(Path(facet.root), Path(facet.project)):
        return f"a link leads out of its project, to {os.path.realpath(facet.root)}. Remove it there."
    if not os.access(os.path.dirname(facet.root), os.W_OK):
        return "its folder is read-only."
    return ""


def _lies_behind_a_link(path: Path, project: Path) -> bool:
    """Whether a file only seems to be in a project. A link that is the facet itself is moved as a link."""
    return path.is_relative_to(project) and leads_out_of(path.parent, project)


def _find_in_audit(audit: Audit, name: str) -> AuditEntry:
    """The one facet that a user means by its path, or else by its name or the end of its path. Raises UserError."""
    path = os.path.abspath(name)
    matches = [entry for entry in audit.entries if path in (entry.facet.path, entry.facet.root)]
    if not matches:
        matches = [entry for entry in audit.entries if _is_called(entry.facet, name)]
    if len(matches) > 1:
        raise UserError(f"`{name}` could be {listed(entry.facet.path for entry in matches)}. Give its path.")
    if not matches:
        message = f"Your harness has no facet `{name}`."
        if guess := closest(name, [entry.facet.name for entry in audit.entries]):
            message += f" Did you mean `{guess}`?"
        raise UserError(message)
    return matches[0]


def _is_called(facet: Facet, name: str) -> bool:
    return facet.name == name or _path_ends_with(Path(facet.path), name) or _path_ends_with(facet.root, name)


def _path_ends_with(path: Path | str, ending: str) -> bool:
    """Like `endswith`, for whole parts of a path."""
    return str(path).endswith("/" + ending.strip("/"))


def restore(places: Places, names: Sequence[str]) -> Pruning:
    """Bring the named facets back from the archive, or with no names all of them. Raises UserError."""
    # If a path was pruned more than once, its latest entry wins.
    entries_by_origin = {entry.origin: entry for entry in reversed(list_archive(places.archive))}
    available = list(entries_by_origin.values())
    chosen = available
    if names:
        named = []
        for name in names:
            named += _find_in_archive(available, name)
        chosen = list(dict.fromkeys(named))

    for entry in chosen:
        entry.check_restorable()
    for entry in chosen:
        entry.restore()
    return Pruning(verb="Restored", done=True, moves={str(entry.origin): "" for entry in chosen})


def _find_in_archive(entries: Sequence[ArchiveEntry], name: str) -> list[ArchiveEntry]:
    """The entries that a user may mean by a facet's name or by the end of its path. Raises UserError for none."""
    # A skill is archived as its folder, and the command `git:sync` is the file `git/sync.md`.
    ending = name.removesuffix("/SKILL.md").replace(":", "/")
    matches = []
    for entry in entries:
        if _path_ends_with(entry.origin, ending) or _path_ends_with(entry.origin.with_suffix(""), ending):
            matches.append(entry)
    if not matches:
        held = listed([tilde(entry.origin) for entry in entries], _MAX_LISTED_ENTRIES)
        raise UserError(f"The archive has no `{name}`. It holds {held or 'nothing'}.")
    return matches
