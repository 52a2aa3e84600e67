"""The order of edits and checks within a session."""

from typing import NamedTuple


class Point(NamedTuple):
    """When something happened in a session. An earlier point compares as less than a later one.

    A position alone would not do, since one command line may both edit a file and run a check.
    """

    position: int  # In the log: that of the call, where the call is known.
    step: int = 0  # Within that call's command line.

    def __str__(self) -> str:
        # This spelling is part of the stored causes of some warnings.
        return f"({self.position}, {self.step})"


SESSION_START = Point(position=0)
NEVER = Point(position=1 << 62)  # Later than all that happens.
