"""What two fingerprints of a file say about the edit between them."""

from typing import Literal

from supervisor.events import Fingerprint

# The shallowest first. A `suppression` is a change that only a linter or a type checker can see.
Depth = Literal["none", "surface", "suppression", "behaviour"]


def depth_of_change(old: Fingerprint | None, new: Fingerprint | None) -> Depth:
    """How deep an edit went. Without both fingerprints, it may have changed anything."""
    if old is None or new is None:
        return "behaviour"
    # To drop an unused import is harmless, but a new one may fail to load.
    adds_unused_import = not set(new.unused_imports) <= set(old.unused_imports)
    if old.behaviour != new.behaviour or adds_unused_import:
        return "behaviour"
    if old.suppressions != new.suppressions:
        return "suppression"
    if old.syntax != new.syntax:
        return "surface"
    return "none"
