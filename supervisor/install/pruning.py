"""Choosing facets for the archive, and from it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from supervisor.clients.facet import Facet
from supervisor.files.places import Places, tilde
from supervisor.harness import archive
from supervisor.reports.audit import Audit, Entry
from supervisor.text.errors import UserError
from supervisor.text.wording import counted, listed, nearest


@dataclass
class Pruning:
    verb: str
    done: bool
    moves: dict[str, str] = field(default_factory=dict)  # The reason, by path.
    left: dict[str, str] = field(default_factory=dict)  # What is not ours to move, with the way to remove it.
    references: list[tuple[str, str]] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "applied": self.done,
            "moves": [{"path": path, "reason": reason} for path, reason in self.moves.items()],
            "left": [{"facet": name, "reason": reason} for name, reason in self.left.items()],
            "references": [{"path": path, "to": target} for path, target in self.references],
        }

    def lines(self) -> Iterator[tuple[str, str]]:
        yield from ((tilde(f"{self.verb} {path}  {reason}".strip()), "plain") for path, reason in self.moves.items())
        yield from ((tilde(f"Left {name}: {reason}"), "quiet") for name, reason in self.left.items())
        yield from ((tilde(f"{path} still refers to {target}"), "doubt") for path, target in self.references)
        if not self.moves:
            yield "Nothing to move.", "plain"
        elif not self.done:
            yield f"{counted(len(self.moves), 'move')} planned, none made. Add `--apply` to make them.", "strong"
        elif self.verb == "Archived":
            yield "`supervisor prune --restore` brings them back.", "strong"


def prune(places: Places, audit: Audit, names: Sequence[str], apply: bool) -> Pruning:
    chosen = [named(audit, name) for name in names] or [entry for entry in audit.entries if entry.advice == "prune"]
    plan = Pruning("Archived" if apply else "Archive", apply)
    for entry in chosen:
        if obstacle := obstacle_to_moving(entry.facet):
            plan.left[f"{entry.facet.kind} {entry.facet.name}"] = obstacle
        else:
            plan.moves[entry.facet.root] = entry.evidence
    for facet in (entry.facet for entry in chosen if entry.facet.root in plan.moves):
        users = (user for user in audit.referrers.get(facet, ()) if user.root not in plan.moves)
        plan.references += [(user.path, facet.name) for user in users]
    for path in plan.moves if apply else ():
        archive.put_away(places.archive, Path(path))
    return plan


def obstacle_to_moving(facet: Facet) -> str:
    if facet.plugin:
        return f"it is part of the plugin {facet.plugin}, which can only be disabled as a whole."
    if facet.is_entry:
        return f"it is an entry in {facet.path}. Remove it there."
    return "" if os.access(os.path.dirname(facet.root), os.W_OK) else "its folder is read-only."


def named(audit: Audit, name: str) -> Entry:
    place = os.path.abspath(name)
    found = [entry for entry in audit.entries if place in (entry.facet.path, entry.facet.root)]
    found = found or [e for e in audit.entries if e.facet.name == name or is_at(Path(e.facet.path), name, e.facet.root)]
    if len(found) > 1:
        raise UserError(f"`{name}` could be {listed(entry.facet.path for entry in found)}. Give its path.")
    if not found:
        guess = f" Did you mean `{nearest(name, (e.facet.name for e in audit.entries))}`?" if audit.entries else ""
        raise UserError(f"Your harness has no facet `{name}`.{guess}")
    return found[0]


def is_at(path: Path, name: str, root: str = "") -> bool:
    return any(each.endswith("/" + name.strip("/")) for each in (str(path), root))


def restore(places: Places, names: Sequence[str]) -> Pruning:
    latest = {entry.origin: entry for entry in reversed(archive.archived(places.archive))}

    def meant(name: str) -> list[archive.Archived]:
        wanted = name.removesuffix("/SKILL.md").replace(":", "/")
        found = [entry for path, entry in latest.items() if is_at(path, wanted, str(path.with_suffix("")))]
        if not found:
            raise UserError(
                f"The archive has no `{name}`. It holds {listed(map(tilde, latest), most=20) or 'nothing'}."
            )
        return found

    chosen = dict.fromkeys([entry for name in names for entry in meant(name)] or latest.values())
    for entry in chosen:
        archive.check_free(entry)
    for entry in chosen:
        archive.bring_back(entry)
    return Pruning("Restored", True, {str(entry.origin): "" for entry in chosen})
