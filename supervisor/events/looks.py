"""What a guard's look found at stake, and the looks that failed."""

from typing import Literal

from supervisor.events.base import Event, Value
from supervisor.events.files import UNKNOWN

# What a step may do to work that exists only once.
Harm = Literal[
    "delete",  # It removes files.
    "discard",  # It has git put back what is committed or staged.
    "replace",  # It writes over a file without regard to what that held.
    "drop",  # It drops a stash.
    "stage",  # It stages files that may not belong in a commit.
]

# Why git has no lasting copy of something.
Exposure = Literal[
    "modified",
    "staged",
    "untracked",
    "ignored",
    "unversioned",  # It lies in no repository.
    "unpushed",  # It is a repository with commits or stashes that no remote has.
    "stashed",  # It is in a stash, and neither in the work tree nor in HEAD.
]

# What a look was to find out.
Sought = Literal[
    "edits",  # Which files a call changed, and how. No later look can make up for this one.
    "answers",  # What the scans and surveys that are under way would tell. That may still come in.
    "status",  # What git says of a work tree.
    "unsaved",  # What a call would destroy.
    "commits",  # The evidence on what a call would publish.
]

# Why a look failed.
Obstacle = Literal[
    "slow",  # It missed the deadline of a decision.
    "git",  # Git could not be run, or failed.
    "denied",  # The daemon may not read the place.
    "crowded",  # There were too many files or repositories.
    "restart",  # What the files held before went with an earlier daemon.
    "fault",  # Our own code failed.
]


class Unsaved(Value):
    """A file whose present content git could not bring back."""

    path: str
    exposure: Exposure
    digest: str = UNKNOWN
    in_git: str = UNKNOWN  # The digest of what git would still have of it.
    born: float = 0  # When it was created, or else last written. For a stashed file, when the stash was made.
    written: float = 0
    session: str = ""  # Another session that is still at work on it.


class UnsavedSeen(Event):
    """What one step of a call would take that is kept nowhere else. It is good for the decision that follows."""

    kind = "unsaved-seen"
    step: int
    harm: Harm
    files: tuple[Unsaved, ...] = ()  # The oldest, where there are many.
    unlisted: int = 0  # How many more there are.
    missing: bool = False  # One of the places that the step names does not exist.


class LookFailed(Event):
    """We tried to find something out, and could not. It is no evidence either way."""

    kind = "look-failed"
    sought: Sought
    place: str
    obstacle: Obstacle
    detail: str = ""  # Such as git's own message.
