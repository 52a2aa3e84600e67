"""What a repository holds that nothing else does: commits that were never pushed, and stashes."""

import os
from collections.abc import Iterator

from supervisor.events import ABSENT, Unsaved
from supervisor.observe import git
from supervisor.observe.files import facts_of
from supervisor.observe.git_process import run_git


def has_unpushed_work(repository: str) -> bool:
    """Whether its `.git` has a commit or a stash that no remote has. A worktree's or submodule's lies elsewhere."""
    if not os.path.isdir(f"{repository}/.git"):
        return False
    # As a pattern, `refs/stash` may be missing without an error. With no wildcard, git would add `/*` to it.
    commit = run_git(repository, "rev-list", "-1", "--branches", "--glob=refs/stas[h]", "--not", "--remotes")[0]
    return bool(commit)


def only_in_stash(repository: str, stash: str) -> Iterator[Unsaved]:
    """The files that a stash changes, and that have that content neither in the work tree nor in HEAD."""
    commit = git.object_named(repository, stash)
    if not commit:
        return
    made_at = _time_of(repository, commit)
    # The first parent of a stash is the commit that it was made on. A third holds its untracked files.
    base = git.changed_between(repository, f"{commit}^1", commit)
    stashed = git.changed_between(repository, commit, f"{commit}^1")
    if untracked := git.object_named(repository, f"{commit}^3"):
        stashed |= git.changed_between(repository, untracked, git.empty_tree(repository))
    unlike_head = git.changed_between(repository, commit, "HEAD")
    for path, digest in stashed.items():
        is_committed = path in base and path not in unlike_head
        if not is_committed and digest not in (ABSENT, facts_of(path).digest):
            in_git = base.get(path, ABSENT)
            yield Unsaved(path=path, exposure="stashed", digest=digest, in_git=in_git, born=made_at, written=made_at)


def _time_of(repository: str, commit: str) -> float:
    """A commit has its time in whole seconds. Until git packs it, its file tells it more finely."""
    seconds = float(run_git(repository, "rev-list", "-1", "--timestamp", commit)[0].split()[0])
    loose_object = facts_of(f"{git.repository_of(repository)}/objects/{commit[:2]}/{commit[2:]}")
    return min(max(loose_object.written, seconds), seconds + 1)
