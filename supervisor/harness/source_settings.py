"""Reads the layers' settings for one client: the neutral `settings.toml`, and a `settings.json` in a client's form."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from supervisor.clients import CLIENTS, default_client
from supervisor.clients.adapter import Adapter
from supervisor.clients.fields import Fields
from supervisor.clients.foreign_sources import denials_in
from supervisor.clients.sources import SettingsTemplate, SourceNote
from supervisor.files.json_file import JsonFile
from supervisor.files.merging import merge_settings, with_texts_changed
from supervisor.harness.layers import CLIENT_SETTINGS_FILE, SETTINGS_FILE, Layer, Layers, is_settings_of
from supervisor.harness.manifest import is_among
from supervisor.harness.model_tiers import choose_model
from supervisor.harness.placeholders import filled_in
from supervisor.harness.toml_files import read_toml
from supervisor.text.errors import Faults
from supervisor.text.wording import listed

_MAX_KEYS_NAMED = 8


def home_client(layer: Layer) -> Adapter:
    """The client for which a layer's hooks, scripts and `settings.json` are written."""
    return CLIENTS.get(layer.manifest.client) or default_client()


def read_settings(layers: Layers, client: Adapter, faults: Faults, notes: list[SourceNote]) -> SettingsTemplate:
    """The layers' settings, merged and narrowed to one client. Where both set a value, the private tree wins."""
    settings: dict[str, Any] = {}
    for layer in reversed(layers.each):
        with faults.caught():
            settings, _ = merge_settings(settings, read_toml(layer.folder / SETTINGS_FILE))
        if is_settings_of(client.folder(), layer.folder / CLIENT_SETTINGS_FILE):
            continue  # The client has them already, and they hold our own additions.
        with faults.caught():
            own = _read_client_settings(layer, layers, faults)
            if home_client(layer) is client:
                settings, _ = merge_settings(settings, {client.name: own})
            elif own:
                settings, _ = merge_settings(settings, _passed_on(own, home_client(layer), notes))

    # A table with a client's name is for that client alone, and is passed on as it is.
    for_this_client = {key: value for key, value in settings.items() if key not in CLIENTS}
    for_this_client["own"] = settings.get(client.name, {})
    paths = [folder / SETTINGS_FILE for folder in reversed(layers.folders) if (folder / SETTINGS_FILE).exists()]
    template = _validated(for_this_client, paths, faults)
    if template.model:
        with faults.caught():
            template.model = choose_model(template.model, layers, client, location=str(paths[0]))
    return template


def _read_client_settings(layer: Layer, layers: Layers, faults: Faults) -> dict[str, Any]:
    if is_among(CLIENT_SETTINGS_FILE, layer.manifest.exclude):
        return {}
    file = JsonFile.read(layer.folder / CLIENT_SETTINGS_FILE)
    if is_among(CLIENT_SETTINGS_FILE, layer.manifest.verbatim):
        return file.data
    folder = home_client(layer).folder()
    filled_in(file.saved.text, file.path, layers, folder, faults)  # Only the whole text gives a fault its line.
    return with_texts_changed(file.data, lambda text: filled_in(text, file.path, layers, folder, Faults()))


def _passed_on(own: dict[str, Any], home: Adapter, notes: list[SourceNote]) -> dict[str, Any]:
    """What of one client's settings holds for the others too, in the form of `settings.toml`."""
    denials = denials_in(Fields(own), home.vocabulary)
    keys = listed((f"`{key}`" for key in own if not key.startswith("$")), _MAX_KEYS_NAMED)
    reason = f"{keys}: not passed on"
    if denials.commands or denials.files:
        reason += ", but for the denied commands and reads"
    notes.append(SourceNote(CLIENT_SETTINGS_FILE, f"{reason}. What is in {SETTINGS_FILE} holds for all clients"))
    return {"shell": {"deny": denials.commands}, "unreadable": denials.files}


def _validated(settings: dict[str, Any], paths: list[Path], faults: Faults) -> SettingsTemplate:
    try:
        return SettingsTemplate.model_validate(settings)
    except ValidationError as error:
        files = " or ".join(str(path) for path in paths)
        for fault in error.errors():
            key = ".".join(str(part) for part in fault["loc"])
            faults.add(f"{files}: `{key}`: {fault['msg']}. Mend it.")
        return SettingsTemplate()
