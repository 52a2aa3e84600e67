"""What a range of commits is to git: where it starts and ends, and which files it changes."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from supervisor.observe import git
from supervisor.observe.files import text_of
from supervisor.observe.git_process import output_of_git, run_git
from supervisor.text.errors import UserError
from supervisor.text.wording import one_line

FileChange = Literal["added", "modified", "deleted", "moved"]

RECENT_HISTORY = "--max-count=200"  # For work whose start nothing marks, as in a repository's first push.
MAIN_BRANCHES = ("main", "master", "trunk", "develop")
_SHORT_ID_LENGTH = 12
_LINK_MODE = "120000"
_CHANGE_BY_STATUS: dict[str, FileChange] = {"A": "added", "D": "deleted", "R": "moved"}
_DIFF_OPTIONS = ("-r", "-z", "--raw", "--no-abbrev", "--find-renames", "--ignore-submodules=none")


class CommitRange(NamedTuple):
    """Some commits, which together lead from `base` to `head`."""

    tree: str  # The work tree in which git is asked.
    name: str  # As the user wrote it.
    base: str  # A commit's id, or that of the empty tree.
    head: str
    commits: tuple[str, ...]  # The latest first.


class ChangedFile(NamedTuple):
    """One file before and after. A blob is git's id for a content, and is empty where there is no such file."""

    path: str  # Relative to the work tree. Bytes that are not UTF-8 are spelled out, as in `\xff`.
    change: FileChange
    old_path: str
    old_blob: str
    blob: str
    old_mode: str
    mode: str

    @property
    def is_submodule(self) -> bool:
        return git.GITLINK_MODE in (self.old_mode, self.mode)

    @property
    def is_link(self) -> bool:
        return self.mode == _LINK_MODE or (self.old_mode == _LINK_MODE and not self.blob)


def range_named(tree: str, name: str) -> CommitRange:
    """Resolve `A..B`, `A...B` or one revision. Raises UserError, and GitError where git itself fails.

    Both kinds of range mean what B has added since it parted from A, as a pull request does. One revision means that
    commit, against its first parent.
    """
    start, dots, end = name.partition("..")
    if not dots:
        head = _commit_named(tree, name)
        _require_whole_history(tree, name, [head])
        return CommitRange(tree, name, base=_first_parent(tree, head), head=head, commits=(head,))

    start = _commit_named(tree, start or "HEAD")
    head = _commit_named(tree, end.removeprefix(".") or "HEAD")
    found = commits_beyond(tree, head, [start], name=name)
    if not found.commits:
        raise UserError(f"`{name}` holds no commit. A range is written BASE..BRANCH, as in `main..HEAD`.")
    return found


def commits_beyond(tree: str, head: str, known: Sequence[str], *, name: str = "") -> CommitRange:
    """The commits that lead to the commit `head`, less those that `known` has. There may be none.

    `known` holds revisions, or options of `git rev-list` such as `--remotes`. Raises UserError for a shallow clone that
    cuts the commits off, and GitError.
    """
    name = name or head
    listed = run_git(tree, "rev-list", "--boundary", head, "--not", *known, "--")[0].split()
    commits = tuple(commit for commit in listed if not commit.startswith("-"))
    boundary = [commit.removeprefix("-") for commit in listed if commit.startswith("-")]
    _require_whole_history(tree, name, commits)
    if not commits:
        base = head
    elif not boundary:
        base = git.empty_tree(tree)
    elif len(boundary) == 1:
        base = boundary[0]
    else:  # The branch has merged its base, whose changes are not its own.
        base = run_git(tree, "merge-base", head, *boundary)[0]
    return CommitRange(tree, name, base=base, head=head, commits=commits)


def main_branches(tree: str, tip: str) -> list[str]:
    """The commits at which the remotes' main branches stand, or else the local ones that lack `tip`."""
    if on_remotes := refs_matching(tree, *(f"refs/remotes/*/{name}" for name in ("HEAD", *MAIN_BRANCHES))):
        return on_remotes
    return refs_matching(tree, f"--no-contains={tip}", *(f"refs/heads/{name}" for name in MAIN_BRANCHES))


def refs_matching(tree: str, *patterns: str) -> list[str]:
    """The ids at which those refs stand. `patterns` may also hold options of `git for-each-ref`."""
    return run_git(tree, "for-each-ref", "--format=%(objectname)", *patterns)[0].split()


def start_of(commits: CommitRange) -> str:
    """A short name for `supervisor check --since`. That is the first commit where they have no other base."""
    if commits.base == git.empty_tree(commits.tree):
        return short_id(commits.commits[-1])
    return short_id(commits.base)


def short_id(commit: str) -> str:
    return commit[:_SHORT_ID_LENGTH]


def changed_files(commits: CommitRange) -> list[ChangedFile]:
    """The files that differ between the two ends of a range. What was changed and changed back is not among them."""
    return list(_files_in(output_of_git(commits.tree, "diff-tree", *_DIFF_OPTIONS, commits.base, commits.head)))


def steps_within(commits: CommitRange) -> list[ChangedFile]:
    """What each of the commits did to each file, the latest first. Merges are left out."""
    feed = "".join(f"{commit}\n" for commit in commits.commits).encode()
    options = ("--stdin", "--root", "--no-commit-id", *_DIFF_OPTIONS)
    return list(_files_in(output_of_git(commits.tree, "diff-tree", *options, feed=feed)))


def _files_in(raw_diff: bytes) -> Iterator[ChangedFile]:
    """Each file has `:OLD_MODE MODE OLD_ID ID STATUS`, then its name. One that was moved has two names."""
    entries = iter(raw_diff.decode(errors="backslashreplace").split("\0")[:-1])
    for details in entries:
        old_mode, mode, old_id, new_id, status = details.removeprefix(":").split()
        change = _CHANGE_BY_STATUS.get(status[0], "modified")
        old_path = path = next(entries)
        if change == "moved":
            path = next(entries)
        yield ChangedFile(path, change, old_path, _blob(old_id), _blob(new_id), old_mode, mode)


def _blob(object_id: str) -> str:
    """Git gives an id of zeros for a file that does not exist."""
    if object_id.strip("0"):
        return object_id
    return ""


def _commit_named(tree: str, revision: str) -> str:
    # In two steps, since a suffix would become part of a search such as `:/fix`.
    found = revision
    for suffix in ("", "^{commit}"):
        found = git.object_named(tree, found + suffix)
        if not found.isalnum():  # For `^main`, git gives `^` and an id.
            raise _unknown_revision(tree, one_line(revision))
    return found


def _unknown_revision(tree: str, revision: str) -> UserError:
    if revision and git.object_named(tree, f"refs/remotes/origin/{revision}"):
        return UserError(f"`{revision}` is no branch in this clone. Write `origin/{revision}` in its place.")
    if _shallow_commits(tree):
        return UserError(
            f"`{revision}` is no commit in this shallow clone. Run `git fetch --unshallow`, and fetch the base branch."
        )
    return UserError(f"`{revision}` is no commit in this repository. Name a range such as `main..HEAD`, or a commit.")


def _first_parent(tree: str, commit: str) -> str:
    parents = run_git(tree, "rev-parse", f"{commit}^@")[0].split()
    if parents:
        return parents[0]
    return git.empty_tree(tree)


def _require_whole_history(tree: str, name: str, commits: Sequence[str]) -> None:
    """To git, the oldest commit of a shallow clone has added every file."""
    if not _shallow_commits(tree).isdisjoint(commits):
        raise UserError(f"This is a shallow clone, which lacks the start of `{name}`. Run `git fetch --unshallow`.")


def _shallow_commits(tree: str) -> set[str]:
    return set((text_of(f"{git.repository_of(tree)}/shallow") or "").split())
