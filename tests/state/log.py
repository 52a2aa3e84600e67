"""A session that a test writes event by event, straight into the fold."""

from supervisor.events import (
    Check,
    CheckRan,
    ContextSeen,
    FileEdited,
    Fingerprint,
    FoundCheck,
    ProjectSeen,
    Record,
    SyntaxSeen,
)
from supervisor.state.session import Session, fold

TREE = "/shop"


def check(runner="pytest", kind="test", root=TREE, **fields):
    """A check of a whole package, unless `fields` narrow it."""
    return Check(**{"runner": runner, "kind": kind, "root": root, "tree": TREE, "targets": (root,), **fields})


class SessionLog:
    """A session in a project that has pytest. Paths are given from the project."""

    def __init__(self):
        self.state = Session()
        self.add(ContextSeen(client="test", project=TREE))
        self.add(ProjectSeen(tree=TREE, checks=(FoundCheck(command="pytest", kind="test", root=TREE),)))

    def add(self, event, origin="live"):
        fold(self.state, Record(self.state.position + 1, 0, origin, event))

    def edit(self, name, before, after, **fields):
        self.add(FileEdited(path=f"{TREE}/{name}", tree=TREE, before=before, after=after, **fields))

    def run(self, check, verdict, **fields):
        call = f"call-{self.state.position}"
        self.add(CheckRan(**{"call": call, "step": 0, "command": check.runner, **fields}, check=check, verdict=verdict))

    def parse(self, name, digest, **hashes):
        self.add(SyntaxSeen(path=f"{TREE}/{name}", digest=digest, fingerprint=Fingerprint(**hashes)))

    def change(self, name):
        return self.state.edits.changes[f"{TREE}/{name}"]
