"""Fills in `{{ harness }}`, the client's folder, and `{{ profile.user.name }}`, a value of the profile."""

import re
from pathlib import Path

from supervisor.files.text import line_number_at
from supervisor.harness.layers import Layers
from supervisor.text.errors import Faults
from supervisor.text.typos import closest

HARNESS_PLACEHOLDER = "{{ harness }}"

_PLACEHOLDER = re.compile(r"\{\{ *(harness|profile\.[\w.-]+) *\}\}")


def has_placeholder(text: str) -> bool:
    return _PLACEHOLDER.search(text) is not None


def filled_in(text: str, origin: Path, layers: Layers, client_folder: Path, faults: Faults) -> str:
    """Some text of the file `origin`, with its placeholders replaced. One that the profile lacks is a fault."""

    def value_of(placeholder: re.Match[str]) -> str:
        if placeholder[1] == "harness":
            return str(client_folder)
        key = placeholder[1].removeprefix("profile.")
        if key not in layers.profile:
            remedy = "Add it."
            if guess := closest(key, layers.profile):
                remedy = f"Did you mean `{guess}`?"
            line = line_number_at(text, placeholder.start())
            faults.add(f"{origin}, line {line}: {layers.places.profile} has no `{key}`. {remedy}")
            return key
        value = layers.profile[key]
        if isinstance(value, list):
            return ", ".join(str(item) for item in value)
        return str(value)

    return _PLACEHOLDER.sub(value_of, text)
