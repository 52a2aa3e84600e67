"""The files that a session has changed, and which content each had when.

A run is a fact about the contents that it saw. So all that is kept here is the order of each file's contents, and
`evidence/` finds out from the points of the runs what each of them saw.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, NamedTuple

from supervisor.events import ABSENT, UNKNOWN, Bar, FileEdited, Fingerprint
from supervisor.events.files import NO_BAR
from supervisor.runners.file_kinds import is_scratch, kind_of
from supervisor.state.point import SESSION_START, Point
from supervisor.state.unplaced_edits import UnplacedEdits
from supervisor.text.paths import relative

# A content that nobody saw gets a name of its own in place of a digest, so that it is never taken for another.
NOT_KNOWN = "unknown at "
_SINCE = attrgetter("since")

# How a file came to have a content.
Cause = Literal[
    "edit",  # The agent wrote it.
    "format",  # A formatter that the agent ran wrote it.
    "comment",  # The agent wrote it, and changed only comments.
    "move",  # The agent moved the file here.
    "outside",  # Someone else wrote it, such as the user or `git pull`.
    "return",  # It is one that the file had before, put back by no edit that we saw, as by `git stash`.
]


class Version(NamedTuple):
    """One content of a file. It lasts until the next version's `since`."""

    since: Point
    digest: str
    cause: Cause

    @property
    def is_unknown(self) -> bool:
        return self.digest.startswith(NOT_KNOWN)


@dataclass(slots=True, weakref_slot=True, eq=False)
class Change:
    """A file that the session has changed, with all its edits taken together."""

    path: str
    tree: str
    agent: str  # The last one to edit it.
    point: Point  # Of its last edit, not counting a formatter's.
    versions: list[Version]  # In order. The first is what it held before the session's first edit.
    fingerprints: dict[str, Fingerprint | None] = field(default_factory=dict)  # By digest, where one was asked for.
    bar: Bar = NO_BAR  # The tests, skips and suppressions that this turn added or took away.
    tests_added: int = 0  # By all its edits. Negative where tests were taken away.
    created: bool = False
    ignored: bool | None = None  # None until git has been asked.
    is_unsure: bool = False  # Only commands' texts tell of its edits, and they may have changed nothing.
    moved_from: str = ""  # Its earlier versions are those of that path.
    was_moved_away: bool = False  # It is gone, and its versions go on under another path.

    @property
    def original(self) -> Version:
        return self.versions[0]

    @property
    def present(self) -> Version:
        return self.versions[-1]

    @property
    def written(self) -> str:
        """The digest of the content that the session last gave it."""
        own_versions = (version for version in reversed(self.versions) if version.cause not in ("outside", "return"))
        return next(own_versions, self.present).digest

    @property
    def undone(self) -> bool:
        """Whether the file is back at its original content, whatever others have made of that since."""
        if self.moved_from:
            return False
        for version in reversed(self.versions):
            if version.digest == self.original.digest:
                return True
            if version.cause != "outside":
                break
        return False

    def version_at(self, point: Point) -> Version:
        """What a run at this point saw."""
        return self.versions[max(bisect_left(self.versions, point, key=_SINCE) - 1, 0)]

    def may_have_differed_at(self, point: Point) -> bool:
        """Whether a later edit found another content than we knew of, which may have been there by then."""
        later = self.versions[bisect_left(self.versions, point, key=_SINCE) :]
        return len(later) > 1 and later[0].cause in ("outside", "return") and later[0].since == later[1].since

    def note_content(self, digest: str, point: Point) -> None:
        """Record what the file was found to hold at a point, if that is news."""
        index = bisect_right(self.versions, point, key=_SINCE)
        last = self.versions[index - 1]
        if last.digest == digest:
            return
        if last.is_unknown:
            self.versions[index - 1] = last._replace(digest=digest)
        elif any(version.digest == digest for version in self.versions):
            self.versions.insert(index, Version(point, digest, cause="return"))
        else:
            self.versions.insert(index, Version(point, digest, cause="outside"))


@dataclass(slots=True)
class Edits:
    """The changes of a session, in the order of their first edits."""

    changes: dict[str, Change] = field(default_factory=dict)  # By path.
    last: Point = SESSION_START  # The last edit of anything but prose.
    last_formatted: Point = SESSION_START  # When a formatter last ran, whether or not it changed anything.
    created_elsewhere: set[str] = field(default_factory=set)  # The files that it made outside any project.
    unplaced: UnplacedEdits = field(default_factory=UnplacedEdits)  # Only an import has them.
    # The two halves of a move arrive in either order. These wait for their other half, by the content's digest.
    _created: dict[str, Change] = field(default_factory=dict)
    _deleted: dict[str, Change] = field(default_factory=dict)

    def add(self, event: FileEdited, point: Point, *, logged_at: int) -> None:
        """Record an edit inside a work tree. One that a scan found may arrive after later ones."""
        change = self.changes.get(event.path)
        if change is None:
            change = self.changes[event.path] = new_change(event, point)
        elif event.before != UNKNOWN and point < change.versions[1].since:
            change.versions[0] = change.original._replace(digest=event.before)  # This edit was the first, after all.
        elif event.before != UNKNOWN:
            change.note_content(event.before, point)

        version = Version(point, event.after or f"{NOT_KNOWN}{logged_at}", cause="edit")
        if event.formatted:
            version = version._replace(cause="format")
        elif event.comments_only:
            version = version._replace(cause="comment")
        index = bisect_right(change.versions, point, key=_SINCE)
        change.versions.insert(index, version)
        if event.bar:
            change.bar = change.bar.plus(event.bar)
            change.tests_added += event.bar.tests
        if point >= change.point:
            self._note_latest_edit(change, event, point)
        self._pair_halves_of_a_move(change, event, index)

    def add_outside_projects(self, event: FileEdited) -> None:
        if event.before == ABSENT:
            self.created_elsewhere.add(event.path)

    def start_turn(self) -> None:
        for change in self.changes.values():
            change.bar = NO_BAR

    def forget_tree(self, tree: str) -> None:
        self.changes = {path: change for path, change in self.changes.items() if change.tree != tree}

    def _note_latest_edit(self, change: Change, event: FileEdited, point: Point) -> None:
        change.agent = event.agent
        change.is_unsure = event.unsure and (change.is_unsure or change.point == point)
        change.was_moved_away = False
        if not event.formatted:
            change.point = point
            if kind_of(event.path) != "prose":
                self.last = max(self.last, point)

    def _pair_halves_of_a_move(self, change: Change, event: FileEdited, index: int) -> None:
        """A content that one file has lost and a new one has gained was moved. `index` is that of the new version."""
        replaced = change.versions[index - 1].digest
        if event.moved_from in self.changes:
            _carry_over(self.changes[event.moved_from], change)
        elif event.after == ABSENT:
            if target := self._created.pop(replaced, None):
                _carry_over(change, target)
            else:
                self._deleted[replaced] = change
        elif replaced == ABSENT and event.after != UNKNOWN:
            if source := self._deleted.pop(event.after, None):
                _carry_over(source, change)
            else:
                self._created[event.after] = change


def new_change(event: FileEdited, point: Point) -> Change:
    """A file as it was just before its first edit."""
    original = Version(SESSION_START, event.before or f"{NOT_KNOWN}the start", cause="outside")
    return Change(
        path=event.path,
        tree=event.tree,
        agent=event.agent,
        point=point,
        versions=[original],
        created=event.before == ABSENT,
    )


def _carry_over(source: Change, target: Change) -> None:
    """Give a moved file the past that it had under its old path."""
    is_still_a_move = source is not target and source.present.digest == ABSENT and source.tree == target.tree
    # To move code to `cart.py.bak` or under `tmp/` is to delete it.
    is_put_away = kind_of(target.path) != kind_of(source.path) or is_scratch(relative(target.path, target.tree))
    if is_put_away or not is_still_a_move:
        return
    arrival = 1  # The index of the version with which the file arrived.
    for index, version in enumerate(target.versions[:-1]):
        if version.digest == ABSENT:
            arrival = index + 1
    first, *later = target.versions[arrival:]
    past = [version for version in source.versions[:-1] if version.since <= first.since]
    target.versions = [*past, first._replace(cause="move"), *later]
    target.fingerprints.update(source.fingerprints)
    target.moved_from = source.path
    source.was_moved_away = True
