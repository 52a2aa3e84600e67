"""The manifest: `harness.toml` in a layer, which says what is particular about that layer. `adopt` writes one."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from supervisor.clients import CLIENTS
from supervisor.harness.toml_files import read_toml
from supervisor.text.errors import UserError
from supervisor.text.typos import typo_hint

MANIFEST_FILE = "harness.toml"


class Manifest(BaseModel):
    """The content of a manifest. Each item of a list is the path of a file or a folder within the layer."""

    model_config = ConfigDict(extra="forbid")

    client: str = ""  # The one that the layer was adopted from. It gets the files as they are saved.
    include: list[str] = []  # Sources beyond the usual ones, such as `scripts` or a hidden file.
    exclude: list[str] = []  # No sources, and not worth a word.
    verbatim: list[str] = []  # Sources in which nothing is filled in, and nothing is an error.

    @classmethod
    def of_layer(cls, layer: Path) -> Self:
        """Read a layer's manifest, which it need not have. Raises UserError."""
        path = layer / MANIFEST_FILE
        table = read_toml(path)
        try:
            manifest = cls.model_validate(table)
        except ValidationError as error:
            fault = error.errors()[0]
            key = str(fault["loc"][0])
            if key not in cls.model_fields:
                raise UserError(f"{path}: unknown key `{key}`. {typo_hint(key, cls.model_fields)}") from None
            raise UserError(f"{path}: `{key}`: {fault['msg']}. Mend it.") from None
        if manifest.client and manifest.client not in CLIENTS:
            raise UserError(f"{path}: unknown client `{manifest.client}`. {typo_hint(manifest.client, CLIENTS)}")
        return manifest


def is_among(name: str, paths: Iterable[str]) -> bool:
    """Whether a path within a layer is one of these, or lies in one of them."""
    return any(f"{name}/".startswith(path.rstrip("/") + "/") for path in paths)
