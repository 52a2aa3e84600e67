"""Reads a harness's TOML files: the profile, the models and the settings. Each of them is optional."""

import tomllib
from pathlib import Path
from typing import Any

from supervisor.files.text import decode_text
from supervisor.text.errors import UserError


def read_toml(path: Path) -> dict[str, Any]:
    """The table in a file, which is empty if the file is missing. Raises UserError if it is not valid TOML."""
    try:
        return tomllib.loads(decode_text(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (UnicodeError, tomllib.TOMLDecodeError) as error:
        raise UserError(f"{path}: not valid TOML: {error}. Mend it, then run this again.") from None


def read_flat_toml(path: Path) -> dict[str, Any]:
    """Like `read_toml`, with dotted keys such as `user.name` in place of nested tables."""
    return _flatten(read_toml(path), prefix="")


def _flatten(table: dict[str, Any], prefix: str) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            flat.update(_flatten(value, prefix=f"{prefix}{key}."))
        else:
            flat[prefix + key] = value
    return flat
