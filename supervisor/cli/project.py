"""Finding the project that a command is run in."""

from pathlib import Path

from supervisor.text.errors import UserError


def project_of(folder: Path) -> str:
    """Return the root of the work tree that holds a folder. A folder outside any is a project by itself."""
    from supervisor.observe.world import Disk

    if not folder.is_dir():
        raise UserError(f"{folder} is no folder. Name one inside the project.")
    path = str(folder.resolve())
    disk = Disk(str(Path.home().resolve()))
    return disk.tree_of(path) or path


def current_project() -> str:
    return project_of(Path.cwd())
