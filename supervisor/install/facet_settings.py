"""Plans what a harness adds to one file of a client's settings, and keeps that apart from what is the user's.

An entry is one value, or one item of a list, such as a permission or a group of hooks. One that the sources want and
the user has already is *adopted*. It stays at an uninstall, and it is not put back if the user changes it in place.
"""

from typing import Any, NamedTuple

from supervisor.clients.fields import Fields
from supervisor.clients.hook_lines import with_hooks
from supervisor.files.drafts import Drafts
from supervisor.files.env_file import EnvFile
from supervisor.files.json_file import JsonFile
from supervisor.files.merging import Addition, entries_of, merge_settings, remove_additions, settings_of


class SettingsRecord(NamedTuple):
    """What a stamp says of one file of settings."""

    added: list[Addition] | None  # None before the first install.
    adopted: list[Addition]


def plan_settings(
    file: EnvFile | JsonFile, wanted: dict[str, Any], old: SettingsRecord, drafts: Drafts
) -> SettingsRecord:
    """Plan to replace our earlier additions to a file with the wanted ones, and return the new record."""
    users_own = remove_additions(file.data, old.added or [])
    wanted_entries = entries_of(wanted)
    present = entries_of(users_own) + _hooks_beside_ours(users_own, file)
    adopted = [entry for entry in wanted_entries if entry in present or entry in old.adopted]
    new_entries = [entry for entry in wanted_entries if entry not in adopted]

    # An adopted entry that was changed in the sources takes the place of its old form, and is the user's as that was.
    changed_entries = [entry for entry in new_entries if entry not in (old.added or [])]
    changed_keys = [entry.keys for entry in changed_entries]
    unwanted = [entry for entry in old.adopted if entry not in wanted_entries and entry.value not in ([], {})]
    outdated = [entry for entry in unwanted if entry.keys in changed_keys and entry in present]
    replacements = [entry for entry in changed_entries if any(entry.keys == each.keys for each in outdated)]
    if outdated:
        users_own, _ = merge_settings(remove_additions(users_own, outdated), settings_of(replacements))

    to_add = settings_of([entry for entry in new_entries if entry not in replacements])
    data, additions = merge_settings(users_own, to_add)
    # If we want the same as before and it is all still there, the file is left just as the user has it.
    _, lacking = merge_settings(file.data, to_add)
    if additions != old.added or lacking or outdated:
        file.change_to(data, drafts)
    return SettingsRecord(added=additions, adopted=adopted + replacements)


def _hooks_beside_ours(settings: dict[str, Any], file: EnvFile | JsonFile) -> list[Addition]:
    """The user's groups of hooks as they are without our hook line, which may share a group with them."""
    hooks = Fields(settings).child("hooks").raw
    return entries_of(with_hooks({"hooks": hooks}, {}, file.path))
