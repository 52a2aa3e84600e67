"""The checks that a repository's own hooks run, which a commit or a push then does not need from the agent."""

import os
import re
from collections.abc import Iterator

from supervisor.events import Check, Step
from supervisor.observe.files import text_of
from supervisor.observe.git_process import run_git
from supervisor.observe.world import Disk, World
from supervisor.shell.analysis import analyse

MAX_CHECKS = 20
# Hook managers, by a word in the hook that they install: the files in which they keep its commands.
MANAGER_FILES = {
    "pre-commit.com": (".pre-commit-config.yaml",),
    "pre_commit": (".pre-commit-config.yaml",),
    "lefthook": ("lefthook.yml", ".lefthook.yml", "lefthook.yaml"),
}
# A line of those files that names a command, such as `- id: mypy` or `run: npm test`.
MANAGED_COMMAND = re.compile(r"^[ \t-]*(?:id|entry|run):[ \t]*(.+)", re.MULTILINE)
# pre-commit's ids are mostly commands as they stand. These are not.
COMMAND_BY_ID = {"ruff": "ruff check", "ruff-check": "ruff check", "supervisor-check": "supervisor check"}


def checks_in_hook(tree: str, home: str, name: str) -> tuple[Step, ...]:
    """Read one of git's hooks, and what its manager would run. Nothing of it is run."""
    hook = os.path.join(tree, run_git(tree, "rev-parse", "--git-path", f"hooks/{name}")[0])
    if not os.access(hook, os.X_OK):
        return ()
    hook_text = text_of(hook) or ""
    scripts = [hook_text, *_managed_commands(hook_text, tree)]
    if ".husky" in hook:
        scripts.append(text_of(f"{tree}/.husky/{name}") or "")

    world = Disk(home, tree)
    checks = [step for script in scripts for step in checks_in_script(script, tree, world)]
    return tuple(checks[:MAX_CHECKS])


def checks_in_script(script: str, tree: str, world: World) -> Iterator[Step]:
    for step in analyse(script, tree, world).steps:
        if step.argv[0] == "lint-staged":
            check = Check(runner="lint-staged", kind="lint", root=tree, tree=tree, targets=(tree,))
            yield step.model_copy(update={"check": check})
        elif step.check or step.runs_owed_checks:
            yield step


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
