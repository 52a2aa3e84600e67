"""What agents should know of one repository. It lives beside the user's policy, outside the repository."""

import os
from pathlib import Path

from supervisor.files.atomic import write_atomically
from supervisor.files.places import Places
from supervisor.observe import git
from supervisor.text.errors import UserError

OWNER = ".repository"
FOLDERS = ("specs", "adr", "handoff")
MAX_INDEXED = 200
PAGES = {
    "policy.md": "# Policy\n\nHow work is done here, where that differs from the general rules.\n",
    "glossary.md": "# Glossary\n\nOne line a term: the word that this code uses, and what it means.\n",
    "index.md": "# Index\n\nOne line a file: its path, and its job.\n\n",
}
POLICY = """\
# supervisor's policy for this project. After a change, run `supervisor trust`.

# [[reads]]
# files = ["CONTRIBUTING.md"]

# [[checks]]
# command = "./smoke.sh"
# covers = ["deploy/**"]
"""


def knowledge_of(places: Places, project: str) -> Path | None:
    """The worktrees of a repository share it."""
    owners = list(places.repos.glob(f"*/{OWNER}"))
    repository = os.fsencode(git.repository_of(project)) if owners and project else None
    return next((owner.parent for owner in owners if owner.read_bytes().strip() == repository), None)


def briefing(folder: Path) -> str:
    paths = ", ".join(str(folder / name) for name in (*PAGES, *FOLDERS))
    return f"What is known of this repository, to read when you need it: {paths}."


def scaffold(places: Places, project: str, name: str, policy: Path) -> list[Path]:
    """Makes what is missing, and returns it."""
    folder = knowledge_of(places, project) or places.repos / name
    if "/" in name or name.startswith(".") or ((folder / OWNER).exists() and not knowledge_of(places, project)):
        raise UserError(f"{folder} is another repository's, or no usable name. Choose one with `--name`.")
    tracked = git.run_git(project, "ls-files", "-z") if git.is_repository(project) else []
    files = {folder / page: text for page, text in PAGES.items()} | {policy: POLICY}
    files[folder / "index.md"] += "".join(f"- `{path}`:\n" for path in tracked[:MAX_INDEXED])
    files[folder / OWNER] = git.repository_of(project) + "\n"
    made = [path for path in (*files, *(folder / each for each in FOLDERS)) if not os.path.lexists(path)]
    for path in made:
        write_atomically(path, os.fsencode(files[path]), 0o644) if path in files else path.mkdir(parents=True)
    return made
