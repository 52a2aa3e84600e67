"""The files that a session has changed, and what happened while each had each of its contents.

Facts are kept by the digest of a content. So when an edit is taken back, the passes on the earlier content count again.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from supervisor.events import ABSENT, UNKNOWN, Bar, FileEdited, Step
from supervisor.runners.file_kinds import kind_of
from supervisor.state.checks import Run
from supervisor.state.point import SESSION_START, Point
from supervisor.state.selections import CheckScope
from supervisor.text.operands import operand_path

_SHELLS = ("bash", "sh")


class ContentFacts(NamedTuple):
    """What is known of one content of a file. It never changes, so that many files can share one."""

    original: bool = False  # The file had it before the session's first edit.
    waived: bool = False  # The file had it when the user said `supervisor: skip`.
    ran: bool = False  # The file was run as a program, and ended well.
    passes: frozenset[CheckScope] = frozenset()  # All that passed on it, whether or not they can see the file.

    def plus(self, other: "ContentFacts") -> "ContentFacts":
        if other is self or other is _NO_FACTS:
            return self
        if self is _NO_FACTS:
            return other
        return ContentFacts(
            original=self.original or other.original,
            waived=self.waived or other.waived,
            ran=self.ran or other.ran,
            passes=self.passes | other.passes,
        )


_NO_FACTS = ContentFacts()


@dataclass(slots=True, weakref_slot=True, eq=False)
class Change:
    """A file that the session has changed, with all its edits taken together."""

    path: str
    tree: str
    agent: str  # The last one to edit it.
    first_point: Point  # Of its first edit.
    point: Point  # Of its last edit, not counting a formatter's.
    original: str = UNKNOWN  # The digest of its content before the first edit,
    written: str = UNKNOWN  # of the content that the session last gave it,
    on_disk: str = UNKNOWN  # and of the content last seen, which someone else may have changed.
    contents: dict[str, ContentFacts] = field(default_factory=dict)  # By digest.
    bar: Bar = field(default_factory=Bar)  # The tests, skips and suppressions that its edits added or took away.
    created: bool = False
    ignored: bool | None = None  # None until git has been asked.
    # Where only a command's text tells of its latest edits: what was known of the contents that those replaced.
    before_unsure_edits: ContentFacts | None = None

    @property
    def facts(self) -> ContentFacts:
        """What is known of the content that the session wrote, and of that on disk.

        Both count: someone else's change on top of checked content is not the session's, and earlier content that has
        come back needs no new check.
        """
        facts = self.contents.get(self.written, _NO_FACTS)
        if self.on_disk == self.written:
            return facts
        return facts.plus(self.facts_of(self.on_disk))

    @property
    def undone(self) -> bool:
        """Whether the file is back at its original content."""
        return self.facts.original

    def facts_of(self, digest: str) -> ContentFacts:
        return self.contents.get(digest, _NO_FACTS)

    def add_facts(self, digest: str, facts: ContentFacts) -> None:
        if digest != UNKNOWN:
            self.contents[digest] = self.facts_of(digest).plus(facts)


@dataclass(slots=True)
class Edits:
    """The changes of a session, in the order of their first edits."""

    changes: dict[str, Change] = field(default_factory=dict)  # By path.
    last: Point = SESSION_START  # The last edit of anything but prose.

    def add(self, event: FileEdited, point: Point, *, logged_at: int, passes: Iterable[Run]) -> None:
        """Record an edit inside a work tree. Some of the session's `passes` may have followed it, if it is late."""
        change = self.changes.get(event.path)
        if change is None:
            change = self.changes[event.path] = _new_change(event, point)
            replaced = ContentFacts(original=True)
        else:
            replaced = change.facts.plus(change.facts_of(event.before))
        change.add_facts(event.before, replaced)
        if event.unsure:
            change.before_unsure_edits = replaced.plus(change.before_unsure_edits or _NO_FACTS)
        else:
            change.before_unsure_edits = None

        if point < change.point and change.written:
            return  # A late scan, overtaken by a newer edit.
        change.agent = event.agent
        # A content that nobody saw gets a name of its own, so that it is never taken for another.
        change.written = change.on_disk = event.after or f"unknown at {logged_at}"
        if event.bar:
            change.bar = change.bar.plus(event.bar)
        if event.formatted:
            # A formatter changes no behaviour, so what held before it still holds.
            change.add_facts(change.written, replaced._replace(original=False))
        else:
            change.point = point
            if kind_of(event.path) != "prose":
                self.last = max(self.last, point)

        only_formatted = event.formatted and replaced.original
        scopes = frozenset(CheckScope.of(run.check) for run in passes if only_formatted or run.fresh_at > change.point)
        if scopes:
            change.add_facts(change.written, ContentFacts(passes=scopes))

    def note_pass(self, run: Run) -> None:
        """Record a pass on each file that was last edited before its results were made."""
        scope = CheckScope.of(run.check)
        this_pass = ContentFacts(passes=frozenset([scope]))
        # Files with equal facts go on sharing them, which keeps a session with many files small.
        with_this_pass: dict[ContentFacts, ContentFacts] = {}
        for change in self.changes.values():
            facts = change.facts_of(change.written)
            if scope in facts.passes or run.fresh_at <= change.point or change.undone:
                continue
            if facts not in with_this_pass:
                with_this_pass[facts] = facts.plus(this_pass)
            change.contents[change.written] = with_this_pass[facts]

    def note_successful_step(self, step: Step, *, call_position: int) -> None:
        """If a step ran one of the changed files, as `./deploy.sh` and `bash deploy.sh` do, record that it worked."""
        program = step.argv[0]
        if program in _SHELLS and len(step.argv) > 1:
            program = step.argv[1]
        change = self.changes.get(operand_path(program, step.cwd) or "")
        if change and change.point.position < call_position and not step.background:
            change.add_facts(change.written, ContentFacts(ran=True))

    def waive_all(self) -> None:
        for change in self.changes.values():
            change.add_facts(change.written, ContentFacts(waived=True))

    def forget_tree(self, tree: str) -> None:
        self.changes = {path: change for path, change in self.changes.items() if change.tree != tree}

    def has_changed_code(self, tree: str, *, before: Point) -> bool:
        """Whether a tree holds a change that began before a point, and is neither prose nor ignored by git."""
        for change in self.changes.values():
            began_there = change.tree == tree and change.first_point < before
            if began_there and kind_of(change.path) != "prose" and not (change.ignored or change.undone):
                return True
        return False


def _new_change(event: FileEdited, point: Point) -> Change:
    return Change(
        path=event.path,
        tree=event.tree,
        agent=event.agent,
        first_point=point,
        point=point,
        original=event.before,
        created=event.before == ABSENT,
    )
