"""Files and work trees: what they held, and what an agent read of them and changed in them.

The log keeps no file's content. It keeps digests, each the start of git's id for that content.
"""

from typing import Literal

from supervisor.events.base import Event, Value
from supervisor.events.steps import Step

# In place of a digest.
ABSENT = "absent"  # There is no such file.
UNKNOWN = ""  # Nobody could look.

LineRange = tuple[int, int]  # The first and the last line, counted from 1.


class Bar(Value):
    """What a text holds that sets how hard checks are to pass, or by how much an edit changed that."""

    tests: int = 0
    skips: int = 0
    suppressions: int = 0  # Such as `# noqa`.

    def plus(self, other: "Bar", sign: int = 1) -> "Bar":
        """The sum of the two, or with a `sign` of -1 their difference."""
        return Bar(
            tests=self.tests + sign * other.tests,
            skips=self.skips + sign * other.skips,
            suppressions=self.suppressions + sign * other.suppressions,
        )


NO_BAR = Bar(tests=0, skips=0, suppressions=0)  # That of most files, and the change of most edits.


class Fingerprint(Value):
    """Hashes of a source text's syntax. Two of them tell how deep an edit went, and neither gives the text away."""

    syntax: str  # Of all but comments, docstrings and layout.
    behaviour: str  # Of that, less prose, styles, class names and unused imports.
    unused_imports: tuple[str, ...] = ()  # A hash of each. To take one out is harmless, but to add one may fail.
    suppressions: str = ""  # Of the comments that only silence a linter, which the other hashes leave out.


class SyntaxSeen(Event):
    """The fingerprint of one content of a changed file."""

    kind = "syntax-seen"
    path: str
    digest: str
    fingerprint: Fingerprint | None = None  # None where it is huge, does not parse, or was not to be had.


class FileSeen(Event):
    """What a file held when we looked at it. The agent has not necessarily read it."""

    kind = "file-seen"
    path: str
    digest: str
    lines: int | None = None
    bar: Bar | None = None
    named: str = ""  # The path by which the policy knows it, where that is a link.
    call: str = ""
    step: int | None = None  # The step of that call since which it has held this, as after `git switch`.


class FileRead(Event):
    """Lines of a file that have reached an agent."""

    kind = "file-read"
    path: str
    digest: str = UNKNOWN
    ranges: tuple[LineRange, ...] | None = None  # None for all of it.
    lines: int | None = None  # How many the file has.
    via: Literal["tool", "shell", "mention", "client", "startup"] = "tool"


class FileEdited(Event):
    """An agent's call has changed a file's content from `before` to `after`."""

    kind = "file-edited"
    path: str
    tree: str = ""  # Empty outside any project.
    before: str = UNKNOWN
    after: str = UNKNOWN
    call: str = ""
    step: int | None = None  # Its place in a command line.
    whole: bool = False  # The agent wrote all of the content.
    formatted: bool = False  # A formatter made the change.
    comments_only: bool = False  # A transcript lacks the contents, but shows that only comments changed.
    unsure: bool = False  # Only the command's text tells of it.
    moved_from: str = ""  # Where the command moved it from, if no digest can show that.
    bar: Bar | None = None


class TreeScanned(Event):
    """The search for files that a call changed without naming them is over. Its edits are logged just before."""

    kind = "tree-scanned"
    call: str
    complete: bool = True


class TreeSeen(Event):
    """What git says of a work tree, taken for the decision that follows."""

    kind = "tree-seen"
    tree: str
    staged: tuple[str, ...] = ()
    modified: tuple[str, ...] = ()
    untracked: tuple[str, ...] = ()
    committed: tuple[tuple[str, str], ...] = ()  # The digests in HEAD of those that were asked about and differ.
    indexed: tuple[tuple[str, str], ...] = ()  # Those in the index, of the ones that changed since they were staged.
    stashes: int = 0
    merging: bool = False  # A merge, rebase, revert or cherry-pick is under way.
    hook_checks: bool = False  # Its pre-commit hook runs a check,
    hook_steps: tuple[Step, ...] = ()  # in these steps. Logs of version 0.1.0 lack them.
