"""What became of a file on the way through some commits: its earlier paths and contents, and who still imports them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from supervisor.observe.git_process import output_of_git
from supervisor.observe.moves import import_pattern
from supervisor.proof.ranges import ChangedFile, CommitRange, steps_within
from supervisor.runners.languages import language_of

_MAX_EARLIER = 20


class EarlierContent(NamedTuple):
    path: str
    blob: str


class FileHistory:
    """What each commit of a range did to its files. Git is asked for that only when a file needs it."""

    def __init__(self, commits: CommitRange) -> None:
        self._commits = commits

    def earlier_contents(self, file: ChangedFile) -> list[EarlierContent]:
        """The latest contents that a file had within the commits, under the paths that it then had."""
        paths = list(dict.fromkeys([file.path, file.old_path]))
        contents = []
        for path in paths:  # It grows meanwhile.
            for step in self._steps_by_path.get(path, ()):
                if step.blob:
                    contents.append(EarlierContent(path, step.blob))
                if step.old_path not in paths and language_of(step.old_path) == language_of(path):
                    paths.append(step.old_path)
        moved_as_it_is = [EarlierContent(path, file.blob) for path in paths if file.blob]
        return list(dict.fromkeys([*moved_as_it_is, *contents]))[:_MAX_EARLIER]

    @cached_property
    def _steps_by_path(self) -> dict[str, list[ChangedFile]]:
        steps = defaultdict(list)
        if len(self._commits.commits) > 1:
            for step in steps_within(self._commits):
                steps[step.path].append(step)
        return steps


def still_imported(commits: CommitRange, moved: Sequence[ChangedFile], changed_paths: Collection[str]) -> set[str]:
    """The old paths of those moved files that another file, which the commits leave alone, still seems to import."""
    patterns = {file.old_path: pattern for file in moved if (pattern := import_pattern(file.old_path))}
    if not patterns:
        return set()
    extensions = {path: posixpath.splitext(path)[1] for path in patterns}
    pathspecs = {f"*{extension}*" for extension in extensions.values()}  # So `.ts` takes in `.tsx`.
    feed = "\n".join(set(patterns.values())).encode()
    options = ("-z", "-I", "-E", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "-f", "-")
    found = output_of_git(commits.tree, "grep", *options, commits.head, "--", *pathspecs, feed=feed)
    left_behind: set[str] = set()
    for entry in found.decode(errors="backslashreplace").split("\n"):  # `COMMIT:PATH`, a zero and the line
        name, _, line = entry.removeprefix(f"{commits.head}:").partition("\0")
        if name not in changed_paths:
            left_behind.update(
                path for path, pattern in patterns.items() if extensions[path] in name and re.search(pattern, line)
            )
    return left_behind
