"""The folder of what agents should know about one repository.

It lives beside the user's policy, outside the repository. A file in it says which repository it belongs to.
"""

import os
from pathlib import Path

from supervisor.files.atomic import write_atomically
from supervisor.files.places import Places
from supervisor.observe import git
from supervisor.observe.git_process import run_git
from supervisor.policy.template import POLICY_TEMPLATE
from supervisor.text.errors import UserError

OWNER_FILE = ".repository"

_INDEX_PAGE = "index.md"
_PAGE_TEMPLATES = {
    "policy.md": "# Policy\n\nHow work is done here, where that differs from the general rules.\n",
    "glossary.md": "# Glossary\n\nOne line a term: the word that this code uses, and what it means.\n",
    _INDEX_PAGE: "# Index\n\nOne line a file: its path, and its job.\n\n",
}
_SUBFOLDERS = ("specs", "adr", "handoff")
_MAX_INDEXED_FILES = 200


def knowledge_of(places: Places, project: str) -> Path | None:
    """The folder of knowledge about a project, if it has one. All worktrees of a repository share it."""
    owner_files = list(places.repos.glob(f"*/{OWNER_FILE}"))
    if not owner_files or not project:
        return None
    repository = os.fsencode(git.repository_of(project))
    for owner_file in owner_files:
        if owner_file.read_bytes().strip() == repository:
            return owner_file.parent
    return None


def briefing(folder: Path) -> str:
    """The sentence that tells an agent where the knowledge is."""
    paths = ", ".join(str(folder / name) for name in (*_PAGE_TEMPLATES, *_SUBFOLDERS))
    return f"What is known of this repository, to read when you need it: {paths}."


def scaffold(places: Places, project: str, name: str, policy: Path) -> list[Path]:
    """Make what is missing of a project's policy file and its folder of knowledge, and return the new paths.

    `name` is for the folder, unless the project has one already.
    """
    folder = _choose_folder(places, project, name)
    files = {folder / page: template for page, template in _PAGE_TEMPLATES.items()}
    files[folder / _INDEX_PAGE] += _index_lines(project)
    files[policy] = POLICY_TEMPLATE
    files[folder / OWNER_FILE] = git.repository_of(project) + "\n"

    missing_files = [path for path in files if not os.path.lexists(path)]
    missing_folders = [folder / subfolder for subfolder in _SUBFOLDERS if not os.path.lexists(folder / subfolder)]
    for path in missing_files:
        write_atomically(path, os.fsencode(files[path]), mode=0o644)  # The texts hold paths, in any encoding.
    for path in missing_folders:
        path.mkdir(parents=True)
    return missing_files + missing_folders


def _choose_folder(places: Places, project: str, name: str) -> Path:
    existing = knowledge_of(places, project)
    folder = existing or places.repos / name
    is_usable_name = "/" not in name and not name.startswith(".")
    if not is_usable_name or (existing is None and (folder / OWNER_FILE).exists()):
        raise UserError(f"{folder} is another repository's, or no usable name. Choose one with `--name`.")
    return folder


def _index_lines(project: str) -> str:
    """A line for each tracked file, for somebody to complete with the file's job."""
    if not git.is_repository(project):
        return ""
    tracked_files = run_git(project, "ls-files", "-z")
    return "".join(f"- `{path}`:\n" for path in tracked_files[:_MAX_INDEXED_FILES])
