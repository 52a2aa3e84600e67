"""Files whose tests passed only together with changes that the commits lack.

The usual cause is a forgotten `git add`. The work tree passes, and the commit cannot even be imported. A change that
was left out counts against a file only if the two are tied, as where one imports the other. So other work in progress
takes nothing from a commit's evidence.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from supervisor.events import ABSENT
from supervisor.evidence.levels import Level
from supervisor.observe import git
from supervisor.observe.files import facts_of
from supervisor.observe.git_process import run_git
from supervisor.observe.moves import import_pattern
from supervisor.proof.accounts import Account, HeldContent
from supervisor.proof.blobs import Blobs
from supervisor.proof.projection import Projection
from supervisor.proof.ranges import CommitRange, steps_within
from supervisor.proof.results import FileProof
from supervisor.proof.weighing import Weighed
from supervisor.reach.names import is_named_after, is_test_file
from supervisor.runners.languages import language_of

_REMARK = "it passed only with changes that these commits lack"
_SEE_THEIR_FOLDER = (".go", ".java", ".kt", ".swift", ".cs")  # Such files use one another with no import.


def minding_left_out(
    commits: CommitRange, weighed: Mapping[str, Weighed], projection: Projection
) -> dict[str, Weighed]:
    """The new answers for those of a range's files, by path, whose evidence rests on changes that were left out."""
    tested = [each for each in weighed.values() if each.proof.evidence == "tested" and each.proof.blob]
    sessions = {account.session for file in tested for account in file.accounts if account.tested_at}
    if not sessions:
        return {}
    finder = _Finder(commits, {path: each.proof.blob for path, each in weighed.items()}, projection.contents(sessions))
    doubted = {}
    for proof, accounts in tested:
        if paths := finder.left_out_for(proof, accounts):
            update = {"evidence": "unknown", "is_enough": False, "remark": _REMARK, "left_out": paths}
            doubted[proof.path] = Weighed(proof.model_copy(update=update), accounts)
    return doubted


class _Finder:
    """`changed_blobs` has what the commits leave at each path that they change."""

    def __init__(self, commits: CommitRange, changed_blobs: Mapping[str, str], contents: Sequence[HeldContent]) -> None:
        self._commits = commits
        self._blobs = Blobs(commits.tree)
        paths = {content.path for content in contents if language_of(content.path) and "\n" not in content.path}
        self._blob_by_path = self._look_up(sorted(paths.difference(changed_blobs))) | dict(changed_blobs)
        self._digests = {"": ABSENT} | self._blobs.digests([self._blob_by_path[path] for path in paths])

        by_file = defaultdict(list)
        for content in contents:
            if content.path in paths:
                by_file[content.session, content.tree, content.path].append(content)
        self._left_out: dict[tuple[str, str], list[HeldContent]] = defaultdict(list)  # By session and work tree.
        for (session, tree, _), held in by_file.items():
            self._left_out[session, tree] += [content for content in held if self._is_left_out(content, held)]

    def left_out_for(self, file: FileProof, accounts: Sequence[Account]) -> tuple[str, ...]:
        """The paths that its tests depended on, and the fewest of any run. There are none if one run did without."""
        by_run = []
        for account in accounts:
            if account.level == Level.TESTED and not account.tested_at:
                return ()  # Nobody knows what else its run saw.
            candidates = self._left_out.get((account.session, account.tree), ())
            for point in account.tested_at:
                seen = {each.path for each in candidates if any(span.holds(point) for span in each.spans)}
                tied = sorted(path for path in seen if path != account.path and self._are_tied(file.path, path))
                if not tied:
                    return ()
                by_run.append(tuple(tied))
        return min(by_run, key=len, default=())

    def _is_left_out(self, content: HeldContent, all_held: Sequence[HeldContent]) -> bool:
        """Whether the commits have stayed behind a content. They may also have gone on from it, as by a rebase."""
        committed = self._digests.get(self._blob_by_path[content.path])
        as_committed = next((each for each in all_held if each.digest == committed), None)
        if as_committed and as_committed.spans == content.spans:
            return False  # It is that content, or has the same syntax.
        if committed == content.original_digest:
            is_behind = not content.is_like_original
        elif as_committed:
            is_behind = min(as_committed.spans) < min(content.spans)
        else:
            is_behind = self._is_uncommitted(content)
        return is_behind and content.digest not in self._digests_on_the_way

    def _is_uncommitted(self, content: HeldContent) -> bool:
        path = f"{self._commits.tree}/{content.path}"
        return facts_of(path).digest == content.digest and path in self._uncommitted_paths

    def _are_tied(self, path: str, left_out: str) -> bool:
        if language_of(path) != language_of(left_out):
            return False
        if self._imports(path, left_out):
            return True
        is_in_same_folder = posixpath.dirname(path) == posixpath.dirname(left_out)
        if is_in_same_folder and left_out.endswith(_SEE_THEIR_FOLDER) and not is_test_file(left_out):
            return True
        # What the commits still have of a test or a caller has never met this content. A new one breaks nothing.
        return bool(self._blob_by_path[left_out]) and (is_named_after(left_out, path) or self._imports(left_out, path))

    def _imports(self, importer: str, path: str) -> bool:
        pattern = import_pattern(path)
        text = self._blobs.text(self._blob_by_path[importer]) or ""
        return bool(pattern) and any(re.search(pattern, line) for line in text.splitlines())

    def _look_up(self, paths: Iterable[str]) -> dict[str, str]:
        """The blob at each path at the end of the commits, which is empty where they have no such file."""
        blobs = dict.fromkeys(paths, "")
        if not blobs:
            return blobs
        feed = "".join(f"{self._commits.head}:{path}\n" for path in blobs).encode(errors="replace")
        answers = run_git(self._commits.tree, "cat-file", "--batch-check=%(objecttype) %(objectname)", feed=feed)[0]
        for path, answer in zip(list(blobs), answers.split("\n"), strict=True):
            kind, _, blob = answer.partition(" ")
            if kind == "blob":
                blobs[path] = blob
        return blobs

    @cached_property
    def _digests_on_the_way(self) -> set[str]:
        """Those of each content that any of the commits had, at any path. It was committed, and then moved on from."""
        return set(self._blobs.digests([step.blob for step in steps_within(self._commits)]).values())

    @cached_property
    def _uncommitted_paths(self) -> set[str]:
        return set(git.status_of(self._commits.tree).committed)
