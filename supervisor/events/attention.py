"""What tells a person where a session stands: its name, and the moments at which it comes to wait for them."""

from typing import Literal

from supervisor.events.base import Event


class Titled(Event):
    """The client has given the session a name, or the user has."""

    kind = "titled"
    text: str
    by_user: bool = False


class UserAsked(Event):
    """The client has put a dialog before the user, and the agent cannot go on until they answer."""

    kind = "user-asked"
    about: Literal["permission", "input"] = "permission"
    tool: str = ""  # The one that needs permission, where the client says.


class TurnCut(Event):
    """A turn is over, and had no stop."""

    kind = "turn-cut"
    # The user interrupted it, the model's service failed, or the client says only that it waits for a prompt.
    cause: Literal["interrupt", "error", "idle"] = "interrupt"
