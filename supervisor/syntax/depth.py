"""What two fingerprints of a file say about the edit between them."""

from typing import Literal

from supervisor.events import Fingerprint

Depth = Literal["none", "surface", "behaviour"]


def depth_of_change(old: Fingerprint | None, new: Fingerprint | None) -> Depth:
    """How deep an edit went. Without both fingerprints, it may have changed anything."""
    if old is None or new is None:
        return "behaviour"
    if old.syntax == new.syntax:
        return "none"
    if old.behaviour == new.behaviour and set(new.unused_imports) <= set(old.unused_imports):
        return "surface"
    return "behaviour"
