"""What files held when a run of `supervisor check` began. It names only those that differed from HEAD."""

from collections.abc import Collection
from typing import NamedTuple

from supervisor.events import ABSENT, UNKNOWN, FileSeen
from supervisor.events.tree_checks import TreeChecked
from supervisor.observe import git, git_digests
from supervisor.observe.files import facts_of
from supervisor.observe.git_process import GitError, run_git
from supervisor.state.calls import CLOCK_SLACK
from supervisor.text.paths import relative

_PATHS_AT_A_TIME = 200  # On one command line.


class ThenAndNow(NamedTuple):
    then: dict[str, str]  # Digests by path: of the files that were asked about, and of all that the check names.
    now: list[FileSeen]


def compare_with_check(checked: TreeChecked, paths: list[str], *, ignored: Collection[str]) -> ThenAndNow:
    """`ignored` are those of the paths that git ignores."""
    then = dict(checked.contents)
    in_head = _digests_in_head(checked, [path for path in paths if path not in then])
    now = []
    for path in paths:
        facts = facts_of(path)
        if facts.digest != UNKNOWN:
            now.append(FileSeen(path=path, digest=facts.digest, lines=facts.lines))
        if path in then:
            continue
        # Git has no digest of an ignored file, and another one of a file that it filters, as for its line ends.
        # An old file that is new to git has come with its folder, which leaves its change time as it was.
        was_there = in_head[path] != ABSENT or path in ignored
        if was_there and 0 < facts.changed < checked.began - CLOCK_SLACK:
            then[path] = facts.digest
        else:
            then[path] = in_head[path]
    return ThenAndNow(then, now)


def is_as_checked(checked: TreeChecked) -> bool:
    """Whether the whole tree holds just what it did then."""
    if not checked.head:
        return False
    status = git.status_of(checked.tree)
    contents = {path: facts_of(path).digest for path in status.committed}
    return status.head == checked.head and contents == dict(checked.contents)


def _digests_in_head(checked: TreeChecked, paths: list[str]) -> dict[str, str]:
    tree = checked.tree
    ids = dict.fromkeys(paths, ABSENT)
    if not checked.head:
        return ids
    try:
        for start in range(0, len(paths), _PATHS_AT_A_TIME):
            names = [f":(literal){relative(path, tree)}" for path in paths[start : start + _PATHS_AT_A_TIME]]
            for entry in run_git(tree, "ls-tree", "-z", "--end-of-options", checked.head, *names):
                details, _, name = entry.partition("\t")  # MODE TYPE ID<tab>NAME
                ids[f"{tree}/{name}"] = details.split()[2]
        return git_digests.of_objects(tree, ids)
    except GitError:  # The commit may be gone. No file has such a content, so the check vouches for none of these.
        return dict.fromkeys(paths, UNKNOWN)
