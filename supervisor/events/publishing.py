"""What is known of the commits that a call is about to publish."""

from supervisor.events.base import Event


class CommitsSeen(Event):
    """The evidence on the commits that one step would publish. It is good for the decision that follows."""

    kind = "commits-seen"
    step: int
    failing: tuple[str, ...] = ()  # The paths of the changed files on whose content a check failed,
    unchecked: tuple[str, ...] = ()  # and of those that nothing vouches for.
