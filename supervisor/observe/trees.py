"""The slow questions about a work tree, answered as events."""

import os
import re

from supervisor.events import ProjectSeen, TreeSeen
from supervisor.observe import git
from supervisor.observe.discovery import find_checks
from supervisor.observe.files import text_of
from supervisor.observe.world import Disk
from supervisor.shell.analysis import analyse
from supervisor.text.file_kinds import is_secret, kind_of
from supervisor.text.paths import inside

MAX_LISTED = 200
MID_MERGE = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
# Hook managers: a word in the hook that they install, and where they keep its commands.
HOOK_MANAGERS = {
    "pre-commit.com": (".pre-commit-config.yaml",),
    "pre_commit": (".pre-commit-config.yaml",),
    "lefthook": ("lefthook.yml", ".lefthook.yml", "lefthook.yaml"),
}
MANAGED_COMMAND = re.compile(r"^[ \t-]*(?:id|entry|run):[ \t]*(.+)", re.MULTILINE)


def describe_project(tree: str, paths: list[str], home: str) -> ProjectSeen:
    if not os.path.isdir(tree):
        return ProjectSeen(tree=tree, gone=True)
    try:
        ignored = git.ignored_among(tree, paths)
    except git.GitError:
        ignored = []
    checks = find_checks(tree, [path for path in paths if kind_of(path) != "prose"], home)
    return ProjectSeen(tree=tree, paths=tuple(paths), ignored=tuple(ignored), checks=tuple(checks))


def describe_tree(tree: str, of_interest: list[str], home: str) -> TreeSeen:
    """Long lists are cut, keeping secrets and what lies under the paths `of_interest`."""
    status = git.status_of(tree)
    exact = set(of_interest)
    folders = [path for path in of_interest[:MAX_LISTED] if os.path.isdir(path)]

    def cut(paths: list[str]) -> tuple[str, ...]:
        if len(paths) > MAX_LISTED:
            paths.sort(key=lambda p: (not (p in exact or is_secret(p)), not any(inside(p, f) for f in folders)))
        return tuple(paths[: MAX_LISTED + len(exact)])

    folder = git.git_folder(tree)
    return TreeSeen(
        tree=tree,
        staged=cut(status.staged),
        modified=cut(status.modified),
        untracked=cut(status.untracked),
        stashes=status.stashes,
        merging=any(os.path.exists(f"{folder}/{name}") for name in MID_MERGE),
        hook_checks=commit_hook_checks(tree, home),
    )


def commit_hook_checks(tree: str, home: str) -> bool:
    hook = os.path.join(tree, git.run_git(tree, "rev-parse", "--git-path", "hooks/pre-commit")[0])
    if not os.access(hook, os.X_OK):
        return False
    text = text_of(hook) or ""
    scripts = [text, text_of(f"{tree}/.husky/pre-commit") or ""] if ".husky" in hook else [text]
    for word, files in HOOK_MANAGERS.items():
        for file in files if word in text else ():
            commands = MANAGED_COMMAND.findall(text_of(f"{tree}/{file}") or "")
            scripts += [re.sub(r"^ruff(-check)?$", "ruff check", command.strip("\"' ")) for command in commands]
    steps = (step for script in scripts for step in analyse(script, tree, Disk(home, tree)).steps)
    return any(step.check or step.argv[0] == "lint-staged" for step in steps)
