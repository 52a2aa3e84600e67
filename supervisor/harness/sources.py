"""Prepares a harness's sources for one client, which then renders them in its own format.

Here placeholders are filled in, model tiers are resolved, and agents get the text that they inline.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from supervisor.clients import CLIENTS
from supervisor.clients.adapter import Adapter
from supervisor.clients.sources import Rendering, SettingsTemplate, Source
from supervisor.files.markdown import Document
from supervisor.files.merging import merge_settings
from supervisor.files.text import line_number_at, read_text
from supervisor.harness.inlining import inline_requests, inlined_block
from supervisor.harness.layers import SETTINGS_FILE, Layers
from supervisor.harness.model_tiers import model_for_tier
from supervisor.harness.toml_files import read_toml
from supervisor.text.errors import UserError
from supervisor.text.typos import closest

# `{{ harness }}` stands for the client's folder, and `{{ profile.user.name }}` for a value in the profile.
_PLACEHOLDER = re.compile(r"\{\{ *(harness|profile\.[\w.-]+) *\}\}")


def render_harness(layers: Layers, client: Adapter) -> Rendering:
    """The copies and settings that an install gives a client. Nothing is written. Raises UserError."""
    reader = _SourceReader(layers, client)
    sources = [reader.read_source(name) for name in layers.origins]
    return client.render(sources, _read_settings(layers, client))


@dataclass(frozen=True)
class _SourceReader:
    """Reads sources for one client. A source's `name` is its path within its layer."""

    layers: Layers
    client: Adapter

    def read_source(self, name: str) -> Source:
        origin = self.layers.origins[name]
        if not name.endswith(".md"):
            return Source(name=name, origin=origin, content=origin.read_bytes(), executable=os.access(origin, os.X_OK))
        document = self._read_document(origin)
        if name.startswith("agents/"):
            document = self._with_inlined_text(document, origin)
        location = f"{origin}, line {document.line_of('model')}"
        model = model_for_tier(document.value("model"), self.layers, self.client.name, location)
        return Source(name=name, origin=origin, content=document.text.encode(), document=document, model=model)

    def _read_document(self, origin: Path) -> Document:
        text = read_text(origin)
        filled_text = _PLACEHOLDER.sub(lambda placeholder: self._value_of(placeholder, origin), text)
        document = Document.parse(filled_text)
        if document.problem:
            raise UserError(f"{origin}: {document.problem}. Mend it, then run this again.")
        return document

    def _value_of(self, placeholder: re.Match[str], origin: Path) -> str:
        if placeholder[1] == "harness":
            return str(self.client.folder())
        key = placeholder[1].removeprefix("profile.")
        profile = self.layers.profile
        if key not in profile:
            line = line_number_at(placeholder.string, placeholder.start())
            remedy = "Add it."
            if guess := closest(key, profile):
                remedy = f"Did you mean `{guess}`?"
            raise UserError(f"{origin}, line {line}: {self.layers.places.profile} has no `{key}`. {remedy}")
        value = profile[key]
        if isinstance(value, list):
            return ", ".join(str(item) for item in value)
        return str(value)

    def _with_inlined_text(self, agent: Document, origin: Path) -> Document:
        origins = self.layers.origins
        text = agent.with_keys({"inline": None})
        for key, name in inline_requests(agent):
            if name not in origins:
                remedy = "Add that file, or take its name out."
                if guess := closest(name, origins):
                    remedy = f"Did you mean {guess}?"
                raise UserError(f"{origin}, line {agent.line_of(key)}: no layer has {name}. {remedy}")
            text += inlined_block(name, self._read_document(origins[name]).body)
        return Document.parse(text)


def _read_settings(layers: Layers, client: Adapter) -> SettingsTemplate:
    """The layers' settings, merged and narrowed to one client. Where both set a value, the private tree wins."""
    paths = [layer / SETTINGS_FILE for layer in reversed(layers.folders) if (layer / SETTINGS_FILE).exists()]
    settings: dict[str, Any] = {}
    for path in paths:
        settings, _ = merge_settings(settings, read_toml(path))

    # A table with a client's name is for that client alone, and is passed on as it is.
    for_this_client = {key: value for key, value in settings.items() if key not in CLIENTS}
    for_this_client["own"] = settings.get(client.name, {})
    try:
        template = SettingsTemplate.model_validate(for_this_client)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(str(part) for part in fault["loc"])
        files = " or ".join(str(path) for path in paths)
        raise UserError(f"{files}: `{key}`: {fault['msg']}. Mend it.") from None
    if template.model:
        template.model = model_for_tier(template.model, layers, client.name, location=str(paths[0]))
    return template
