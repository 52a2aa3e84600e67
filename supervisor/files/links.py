"""Telling where a write would really land. A clone may bring links that lead anywhere."""

import os
from pathlib import Path


def leads_out_of(path: Path, project: Path) -> bool:
    """Whether a path, with its links followed, lies outside a project or among git's own files, which git may run."""
    target = Path(os.path.realpath(path))
    root = os.path.realpath(project)
    if not target.is_relative_to(root):
        return True
    return any(part.lower() == ".git" for part in target.relative_to(root).parts)  # A volume may fold case.
