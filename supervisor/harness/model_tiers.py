"""Turns a source's model tier (`large`, `medium` or `small`) into the name of one of a client's models."""

from pathlib import Path
from typing import Any

from supervisor.clients import CLIENTS
from supervisor.clients.sources import TIERS
from supervisor.files.places import bundled
from supervisor.harness.layers import MODELS_FILE, Layers
from supervisor.harness.toml_files import read_flat_toml
from supervisor.text.errors import UserError
from supervisor.text.typos import typo_hint


def model_for_tier(tier: str, layers: Layers, client_name: str, location: str) -> str:
    """The client's model for a tier. Empty if there is no tier or no table names one, so the client uses its own.

    `location` says where the tier is written, for the error if it is unknown.
    """
    if not tier:
        return ""
    if tier not in (*TIERS, "inherit"):
        raise UserError(f"{location}: no tier `{tier}`. Write {', '.join(TIERS)} or inherit.")
    # A later file wins over an earlier one, and within a file a client's own table wins over the general one.
    model = ""
    for path in (bundled("facets") / MODELS_FILE, layers.source / MODELS_FILE, layers.places.models):
        models = _read_models(path)
        for key in (f"models.{tier}", f"{client_name}.{tier}", f"models.{client_name}.{tier}"):
            if key in models:
                model = str(models[key])
    return model


def _read_models(path: Path) -> dict[str, Any]:
    """The models in a file, by dotted key. Raises UserError for a key that would have no effect."""
    models = read_flat_toml(path)
    known_keys = _known_keys()
    unknown_key = next((key for key in models if key not in known_keys), None)
    if unknown_key:
        raise UserError(f"{path}: unknown key `{unknown_key}`. {typo_hint(unknown_key, known_keys)}")
    return models


def _known_keys() -> list[str]:
    tables = ["models", *CLIENTS, *(f"models.{client_name}" for client_name in CLIENTS)]
    keys = []
    for table in tables:
        keys += [f"{table}.{tier}" for tier in TIERS]
    return keys
