"""Whether a repository's own pre-commit hook runs a check, so that a commit needs none from the agent."""

import os
import re

from supervisor.observe import git
from supervisor.observe.files import text_of
from supervisor.observe.world import Disk
from supervisor.shell.analysis import analyse

# Hook managers, by a word in the hook that they install: the files in which they keep its commands.
MANAGER_FILES = {
    "pre-commit.com": (".pre-commit-config.yaml",),
    "pre_commit": (".pre-commit-config.yaml",),
    "lefthook": ("lefthook.yml", ".lefthook.yml", "lefthook.yaml"),
}
# A line of those files that names a command, such as `- id: mypy` or `run: npm test`.
MANAGED_COMMAND = re.compile(r"^[ \t-]*(?:id|entry|run):[ \t]*(.+)", re.MULTILINE)
# pre-commit's ids are mostly commands as they stand. These are not.
COMMAND_BY_ID = {"ruff": "ruff check", "ruff-check": "ruff check"}


def commit_hook_runs_checks(tree: str, home: str) -> bool:
    """Read the hook, and what its manager would run. Nothing of it is run."""
    hook = os.path.join(tree, git.run_git(tree, "rev-parse", "--git-path", "hooks/pre-commit")[0])
    if not os.access(hook, os.X_OK):
        return False
    hook_text = text_of(hook) or ""
    scripts = [hook_text, *_managed_commands(hook_text, tree)]
    if ".husky" in hook:
        scripts.append(text_of(f"{tree}/.husky/pre-commit") or "")

    for script in scripts:
        steps = analyse(script, tree, Disk(home, tree)).steps
        if any(step.check or step.argv[0] == "lint-staged" for step in steps):
            return True
    return False


def _managed_commands(hook_text: str, tree: str) -> list[str]:
    commands = []
    for word, files in MANAGER_FILES.items():
        if word not in hook_text:
            continue
        for file in files:
            for quoted in MANAGED_COMMAND.findall(text_of(f"{tree}/{file}") or ""):
                command = quoted.strip("\"' ")
                commands.append(COMMAND_BY_ID.get(command, command))
    return commands
