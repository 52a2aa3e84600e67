"""Keeps a run out of git by a `.gitignore` in its own folder, so that no file of the project is edited or hidden."""

import os
from pathlib import Path

from supervisor.files.atomic import replace_atomically
from supervisor.observe import git
from supervisor.observe.git_process import GitError
from supervisor.work.definitions import PipelineDefinition
from supervisor.work.run_files import files_matching_any
from supervisor.work.runs import DEFINITION_FILE, STATE_FILE

_IGNORE_FILE = ".gitignore"
_IGNORE_ALL = b"# This folder is a run of `supervisor pipeline`. Delete this file to commit it.\n*\n"


def keep_out_of_git(folder: Path, pipeline: PipelineDefinition) -> str:
    """Have git ignore a run, unless its folder is also the project's own. Then return the reason."""
    if os.path.lexists(folder / _IGNORE_FILE):
        return ""
    if _has_tracked_files(folder):
        return "it has tracked files"
    patterns = [DEFINITION_FILE, STATE_FILE, *pipeline.config]
    for phase in pipeline.phases:
        patterns += [*phase.inputs, *phase.outputs]
    if others := set(files_matching_any(folder, ["**"])).difference(files_matching_any(folder, patterns)):
        return f"{min(others)} in it is no file of the run"
    replace_atomically(folder / _IGNORE_FILE, _IGNORE_ALL, mode=0o644)
    return ""


def _has_tracked_files(folder: Path) -> bool:
    tree = git.enclosing_repository(str(folder))
    try:
        return bool(tree and git.tracked_among(tree, [str(folder)]))
    except GitError:  # Git does not know the folder, as behind a link. Then it tracks nothing there.
        return False
