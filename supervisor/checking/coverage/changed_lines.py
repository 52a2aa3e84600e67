"""Which lines of which source files a work tree has changed."""

import codecs
import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from supervisor.checking.changes import TreeChanges
from supervisor.checking.coverage.outlines import Outline, outline_of
from supervisor.events import ABSENT
from supervisor.files.text import decode_text
from supervisor.observe.files import content_of
from supervisor.observe.git_process import output_of_git, run_git
from supervisor.runners.file_kinds import kind_of
from supervisor.text.paths import relative

_MAX_BYTES = 64 << 20
# These are code, but have no lines that run.
_NEVER_RUN = (".pyi", ".d.ts", ".d.mts", ".d.cts", ".css", ".scss", ".sass", ".less", ".proto", ".graphql")
_REPORT_FOLDERS = ("/lcov-report/", "/htmlcov/")  # Their pages and scripts, where git does not ignore them.
_DIFF_OPTIONS = ("--patch", "--unified=0", "--find-renames", "--text", "--no-ext-diff", "--no-textconv")
_NEW_NAME = re.compile(rb'^\+\+\+ (?:"b/(?P<quoted>.*)"|b/(?P<plain>.*?))\t?$', re.MULTILINE)
_HUNK = re.compile(rb"^@@ -\S+ \+(?P<first>\d+)(?:,(?P<count>\d+))? @@", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class ChangedSource:
    """A source file as it was before the checks ran."""

    path: str
    digest: str
    text: str
    outline: Outline
    changed: frozenset[int]  # The added or changed lines that hold code.


def changed_sources(changes: TreeChanges, matters: Callable[[str], bool]) -> dict[str, ChangedSource]:
    """The source files in which code was added or changed, staged or not. One that was only moved is not among them."""
    sources = {path: difference for path, difference in changes.files.items() if _is_source(path)}
    # Git pairs the two ends of a move only once the new one is staged.
    gone = {ABSENT, *(before for before, after in sources.values() if after == ABSENT)}
    present = [path for path, (_, after) in sorted(sources.items()) if after not in gone and matters(path)]
    tracked = [path for path in present if changes.base and path not in changes.untracked]
    added = _added_lines(changes, tracked)
    diffed = {path: added.get(path, set()) for path in tracked}
    files = (_read(path, sources[path].after, diffed.get(path)) for path in present)
    return {file.path: file for file in files if file.changed}


def _is_source(path: str) -> bool:
    is_in_report = any(folder in path for folder in _REPORT_FOLDERS)
    return kind_of(path) == "code" and not path.endswith(_NEVER_RUN) and not is_in_report


def _read(path: str, digest: str, diffed: set[int] | None) -> ChangedSource:
    """`diffed` is None for a file that is new as a whole."""
    content = content_of(path, limit=_MAX_BYTES) or b""
    text = decode_text(content, errors="replace")
    outline = outline_of(path, text)
    changed = outline.code
    git_counts_alike = text.count("\n") == content.count(b"\n")  # It takes a lone CR for no line end.
    if diffed is not None and git_counts_alike:
        changed &= diffed
    return ChangedSource(path=path, digest=digest, text=text, outline=outline, changed=changed)


def _added_lines(changes: TreeChanges, paths: list[str]) -> dict[str, set[int]]:
    if not paths:
        return {}
    tree = changes.tree
    # By extension where there is one, since thousands of paths would not fit on a command line.
    pathspecs = set()
    for path in paths:
        if extension := os.path.splitext(path)[1]:
            pathspecs.add(f"*{extension}")
        else:
            pathspecs.add(f":(literal){relative(path, tree)}")
    filters = run_git(tree, "config", "-z", "--name-only", "--get-regexp", r"^filter\.")
    patch = output_of_git(tree, "diff-index", *_DIFF_OPTIONS, changes.base, "--", *pathspecs, emptied_settings=filters)

    lines: dict[str, set[int]] = {}
    for section in patch.split(b"\ndiff --git "):  # A file's own lines all have a sign in front.
        name = _NEW_NAME.search(section.partition(b"\n@@ ")[0])
        if name is None:
            continue
        added = lines.setdefault(f"{tree}/{_unquoted(name)}", set())
        for hunk in _HUNK.finditer(section):
            first = int(hunk["first"])
            added.update(range(first, first + int(hunk["count"] or 1)))
    return lines


def _unquoted(name: re.Match[bytes]) -> str:
    """Git quotes an unusual name as C does, byte by byte."""
    spelled = name["plain"]
    if spelled is None:
        spelled = codecs.decode(name["quoted"], "unicode_escape").encode("latin-1")
    return spelled.decode(errors="replace")
