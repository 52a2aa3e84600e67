"""The checks that a repository's own hooks run, which a commit or a push then does not need from the agent."""

import os
from collections.abc import Iterator

from supervisor.events import Check, Step
from supervisor.observe.files import text_of
from supervisor.observe.git_process import run_git
from supervisor.observe.world import Disk, World
from supervisor.shell.analysis import analyse

MAX_CHECKS = 20


def checks_in_hook(tree: str, home: str, name: str) -> tuple[Step, ...]:
    """Read one of git's hooks, and what its manager would run. Nothing of it is run."""
    hook = os.path.join(tree, run_git(tree, "rev-parse", "--git-path", f"hooks/{name}")[0])
    if not os.access(hook, os.X_OK):
        return ()
    hook_text = text_of(hook) or ""
    from supervisor.observe.hook_managers import managed_commands  # It loads the reader of YAML.

    scripts = [hook_text, *managed_commands(tree, name, hook_text)]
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
