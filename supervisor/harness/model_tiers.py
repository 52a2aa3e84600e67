"""Turns the model that a source names, or its tier (`large`, `medium` or `small`), into one of a client's models."""

from pathlib import Path
from typing import Any

from supervisor.clients import CLIENTS
from supervisor.clients.adapter import Adapter
from supervisor.clients.vocabulary import TIERS
from supervisor.files.places import bundled
from supervisor.harness.layers import MODELS_FILE, Layers
from supervisor.harness.toml_files import read_flat_toml
from supervisor.text.errors import UserError
from supervisor.text.typos import typo_hint


def choose_model(written: str, layers: Layers, client: Adapter, location: str) -> str:
    """The client's model for what a source names: a tier, a model of its own, or one of another client.

    Empty if the client is to use its default. `location` says where it is written, for the error if it is unknown.
    """
    if written in ("", "inherit"):
        return ""
    if written in TIERS:
        return _model_for_tier(written, layers, client.name)
    if client.vocabulary.tier_of(written) is not None:
        return written
    for other in CLIENTS.values():
        tier = other.vocabulary.tier_of(written)
        if tier is not None:
            return _model_for_tier(tier, layers, client.name)
    remedy = f"Write {', '.join(TIERS)} or inherit, or a client's own name for a model."
    raise UserError(f"{location}: no tier `{written}`, and no such model. {remedy}")


def _model_for_tier(tier: str, layers: Layers, client_name: str) -> str:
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
