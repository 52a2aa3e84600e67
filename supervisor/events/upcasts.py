"""Reading events that an earlier version wrote.

Stored rows are never rewritten. A new field with a default needs nothing here. For any other change, raise the event's
`version` and add an upcast: a function from the fields of the version before to those of the next.
"""

from collections.abc import Callable, Mapping
from typing import Any

StoredFields = dict[str, Any]
Upcast = Callable[[StoredFields], StoredFields]

# By an event's kind and the version that the upcast starts from. Every event is still at version 1.
UPCASTS: Mapping[tuple[str, int], Upcast] = {}


def upcast(fields: StoredFields, *, kind: str, stored_version: int, present_version: int) -> StoredFields:
    """Bring an event's fields up to the present version, one version at a time."""
    for version in range(stored_version, present_version):
        fields = UPCASTS[kind, version](fields)
    return fields
