"""Adding to a user's settings without changing what they have set, and taking just that out again."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple


class Addition(NamedTuple):
    keys: Sequence[str]
    value: Any
    is_item: bool = False  # Of the list at `keys`.


def merged(
    theirs: dict[str, Any], ours: dict[str, Any], at: Sequence[str] = ()
) -> tuple[dict[str, Any], list[Addition]]:
    result, added = dict(theirs), []
    for key, value in ours.items():
        keys = [*at, key]
        if key not in result:
            result[key] = type(value)() if isinstance(value, dict | list) else value
            added.append(Addition(keys, result[key]))
        if isinstance(value, dict) and isinstance(result[key], dict):
            result[key], inner = merged(result[key], value, keys)
            added += inner
        elif isinstance(value, list) and isinstance(result[key], list):
            new = [item for item in value if item not in result[key]]
            result[key] = result[key] + new
            added += [Addition(keys, item, is_item=True) for item in new]
    return result, added


def without(settings: dict[str, Any], added: Sequence[Addition]) -> dict[str, Any]:
    """What the user has changed since is theirs, and stays."""
    result = copy.deepcopy(settings)
    for keys, value, is_item in reversed(added):
        holder: Any = result
        for key in keys[:-1]:
            holder = holder.get(key) if isinstance(holder, dict) else None
        if not isinstance(holder, dict) or keys[-1] not in holder:
            continue
        if not is_item and holder[keys[-1]] == value:
            del holder[keys[-1]]
        elif is_item and isinstance(holder[keys[-1]], list) and value in holder[keys[-1]]:
            holder[keys[-1]].remove(value)
    return result
