"""What tells a person where a session stands: its name, and the moments at which it comes to wait for them."""

from typing import Literal

from supervisor.events.base import Event


class Titled(Event):
    """The client has given the session a name, or the user has."""

    kind = "titled"
    text: str
    by_user: bool = False


class Remarked(Event):
    """The user has typed something that opens no turn: with the answer to a call, or while the agent worked.

    Only transcripts have it, and no gate hears of it. The report looks for corrections in it.
    """

    kind = "remarked"
    text: str


class PermissionAsked(Event):
    """The client asks the user whether a call may run. It names the tool, but not the call."""

    kind = "permission-asked"
    tool: str = ""


class TurnCut(Event):
    """A turn is over, and had no stop."""

    kind = "turn-cut"
    cause: Literal["interrupt", "error"] = "interrupt"  # By the user, or of the model's service.
