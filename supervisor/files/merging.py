"""Adding to a user's settings without changing what they have set, and later taking out just what was added."""

import copy
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Addition(NamedTuple):
    """One thing that a merge put in. These are stored with an install, so that it can be undone."""

    keys: Sequence[str]  # The path to it, from the top of the settings.
    value: Any
    is_item: bool = False  # `value` was appended to the list at `keys`.


class MergedSettings(NamedTuple):
    """The result of a merge, and what it added."""

    settings: dict[str, Any]
    additions: list[Addition]


def merge_settings(theirs: dict[str, Any], ours: dict[str, Any], at: Sequence[str] = ()) -> MergedSettings:
    """Add to `theirs` the keys and list items that only `ours` has. Where both set a value, theirs wins.

    Neither argument is changed. `at` is the path to these two tables, where they are nested in larger ones.
    """
    settings = dict(theirs)
    additions = []
    for key, value in ours.items():
        keys = [*at, key]
        if key not in settings:
            # A table or a list starts empty and is filled below, so that each of its entries can be taken out alone.
            settings[key] = type(value)() if isinstance(value, dict | list) else value
            additions.append(Addition(keys, settings[key]))

        current = settings[key]
        if isinstance(value, dict) and isinstance(current, dict):
            nested = merge_settings(current, value, at=keys)
            settings[key] = nested.settings
            additions += nested.additions
        elif isinstance(value, list) and isinstance(current, list):
            new_items = [item for item in value if item not in current]
            settings[key] = current + new_items
            additions += [Addition(keys, item, is_item=True) for item in new_items]
    return MergedSettings(settings, additions)


def remove_additions(settings: dict[str, Any], additions: Sequence[Addition]) -> dict[str, Any]:
    """Return the settings with a merge undone. What the user has changed since is theirs, and stays."""
    result = copy.deepcopy(settings)
    for addition in reversed(additions):  # Entries go first, so that their table is empty when its turn comes.
        *parent_keys, key = addition.keys
        table = _table_at(result, parent_keys)
        if key not in table:
            continue
        if addition.is_item:
            if isinstance(table[key], list) and addition.value in table[key]:
                table[key].remove(addition.value)
        elif table[key] == addition.value:
            del table[key]
    return result


def entries_of(settings: dict[str, Any], at: Sequence[str] = ()) -> list[Addition]:
    """Each value and each item of a list in some settings. A table or a list is an entry itself only if it is empty."""
    entries = []
    for key, value in settings.items():
        keys = [*at, key]
        if isinstance(value, dict) and value:
            entries += entries_of(value, at=keys)
        elif isinstance(value, list) and value:
            entries += [Addition(keys, item, is_item=True) for item in value]
        else:
            entries.append(Addition(keys, value))
    return entries


def settings_of(entries: list[Addition]) -> dict[str, Any]:
    """The settings that hold just these entries. It is the reverse of `entries_of`."""
    settings: dict[str, Any] = {}
    for entry in entries:
        *parent_keys, key = entry.keys
        table = settings
        for parent_key in parent_keys:
            table = table.setdefault(parent_key, {})
        if entry.is_item:
            table.setdefault(key, []).append(entry.value)
        else:
            table[key] = copy.copy(entry.value)
    return settings


def with_texts_changed(settings: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """Return the settings with `change` applied to each string among their values, however deep."""

    def changed(value: Any) -> Any:
        if isinstance(value, str):
            return change(value)
        if isinstance(value, list):
            return [changed(item) for item in value]
        if isinstance(value, dict):
            return with_texts_changed(value, change)
        return value

    return {key: changed(value) for key, value in settings.items()}


def _table_at(settings: dict[str, Any], keys: Sequence[str]) -> dict[str, Any]:
    """Follow the keys to a nested table. If there is none, return an empty one."""
    table = settings
    for key in keys:
        nested = table.get(key)
        if not isinstance(nested, dict):
            return {}
        table = nested
    return table
