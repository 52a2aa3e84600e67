"""Keeping a command from writing through a link that an untrusted project has brought along."""

import os
from pathlib import Path

from supervisor.files.links import leads_out_of
from supervisor.files.places import Places, tilde
from supervisor.text.errors import UserError


def require_safe_to_write(path: Path, project: Path | None = None) -> None:
    """Raise UserError if a link on the way to `path` leads out of an untrusted project.

    A link belongs to the work tree that holds it. `project` is for a path that we chose ourselves, and counts even
    where it is a plain folder.
    """
    path = path.absolute()
    for step in (*reversed(path.parents), path):
        if not step.is_symlink():
            continue
        holder = _project_holding(step, project)
        if holder and leads_out_of(step, holder) and not is_trusted(holder):
            raise UserError(
                f"{tilde(step)} is a link to {tilde(os.path.realpath(step))}, so nothing was written. "
                f"If that is meant, run `supervisor trust {tilde(holder)}`."
            )


def is_trusted(folder: Path) -> bool:
    """Whether the user trusts the project that holds a folder."""
    from supervisor.daemon import control

    with control.log_writer(Places.from_environment()) as ask:
        return bool(ask("trusted", os.fsencode(folder)))


def _project_holding(link: Path, project: Path | None) -> Path | None:
    from supervisor.observe.world import Disk

    folder = link.parent.resolve()
    if tree := Disk(str(Path.home().resolve())).tree_of(str(folder)):
        return Path(tree)
    if project and folder.is_relative_to(project):
        return project
    return None
