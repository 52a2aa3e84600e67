"""Finding out whether the user has told Codex to trust our hooks. It runs none before that.

Codex notes trust in `config.toml`, in a table such as `hooks.state."/path/hooks.json:pre_tool_use:1:0"`. The numbers
are the place of the group among the moment's groups, and that of the hook in its group.
"""

import tomllib
from collections.abc import Iterable
from pathlib import Path

from supervisor.clients.fields import Fields
from supervisor.files.json_file import JsonFile
from supervisor.files.places import SHIM_NAME
from supervisor.files.text import decode_text


def trusts_our_hooks(folder: Path, moments: Iterable[str]) -> bool:
    """Whether our hook at each moment has a record of trust. We cannot tell whether the record's hash still fits."""
    trusted_keys = _trusted_keys(folder / "config.toml")
    hooks = Fields(JsonFile.read(folder / "hooks.json").data).child("hooks")
    for moment in moments:
        our_key_endings = tuple(
            f"hooks.json:{moment.lower()}:{index}:0"
            for index, group in enumerate(hooks.children(moment))
            if SHIM_NAME in str(group.raw)
        )
        if not any(key.endswith(our_key_endings) for key in trusted_keys):
            return False
    return True


def _trusted_keys(config: Path) -> set[str]:
    """Return the keys of the trusted hooks, in lower case and without underscores, so that moments compare equal."""
    try:
        settings = Fields(tomllib.loads(decode_text(config.read_bytes())))
    except (OSError, ValueError):
        return set()
    records = settings.child("hooks").child("state")
    return {key.lower().replace("_", "") for key in records.raw if records.child(key).text("trusted_hash")}
