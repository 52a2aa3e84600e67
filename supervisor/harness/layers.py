"""The layers of a harness: a source folder, the user's private tree, their profile and their models."""

import os
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from supervisor.clients import CLIENTS
from supervisor.clients.sources import TIERS, SettingsTemplate, Source
from supervisor.files.markdown import Document
from supervisor.files.merging import merged
from supervisor.files.places import Places, bundled
from supervisor.files.text import decode_text
from supervisor.text.errors import UserError
from supervisor.text.wording import nearest

FOLDERS = ("rules", "agents", "skills", "commands", "output-contracts", "knowledge", "pipelines")
TABLES = ("settings.toml", "models.toml")
TEMPLATE = re.compile(r"\{\{ *(harness|profile\.[\w.-]+) *\}\}")
INLINED = re.compile(r"\n<!-- inlined from \S+ -->\n.*?\n<!-- end -->\n", re.DOTALL)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode_text(path.read_bytes()))
    except FileNotFoundError:
        return {}
    except (UnicodeError, tomllib.TOMLDecodeError) as error:
        raise UserError(f"{path}: not valid TOML: {error}. Mend it, then run this again.") from None


def flattened(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def files_in(layer: Path) -> Iterator[Path]:
    yield from filter(os.path.lexists, [layer / "index.md"])
    for top in (layer / name for name in FOLDERS):
        seen = set()
        for folder, children, names in os.walk(top, followlinks=True):
            seen.add(os.path.realpath(folder))
            fresh = (child for child in children if os.path.realpath(f"{folder}/{child}") not in seen)
            children[:] = sorted(child for child in fresh if not child.startswith((".", "__pycache__")))
            yield from (Path(folder, name) for name in sorted(names) if name[0] != "." and name[-1] != "~")


@dataclass(frozen=True)
class Layers:
    places: Places
    own_source: Path | None  # Else the shipped one.

    @property
    def source(self) -> Path:
        return self.own_source or bundled("facets")

    @property
    def folders(self) -> tuple[Path, Path]:
        return self.source, self.places.private

    @property
    def inputs(self) -> list[Path]:
        """Every file that bears on what is installed."""
        tables = [self.places.profile, self.places.models, *(layer / name for layer in self.folders for name in TABLES)]
        return [*(path for layer in self.folders for path in files_in(layer)), *filter(Path.exists, tables)]

    @cached_property
    def origins(self) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for layer, path in ((each, path) for each in self.folders for path in files_in(each)):
            name = path.relative_to(layer).as_posix()
            twin = found.get(name) or found.get("index.md" if name == "rules/index.md" else "")
            if twin:
                raise UserError(f"{name} is in two layers: {twin} and {path}. Rename or remove one.")
            if not path.is_file():
                raise UserError(f"{path} is no file; it may be a link to nothing. Mend or remove it.")
            found[name] = path
        if not any(path.is_relative_to(self.source) for path in found.values()):
            raise UserError(f"{self.source} holds no facets. A source folder has index.md, rules/, agents/ or skills/.")
        return found

    @cached_property
    def profile(self) -> dict[str, Any]:
        return dict(flattened(read_toml(self.places.profile)))

    def filled(self, text: str, origin: Path, client: str) -> str:
        def value(found: re.Match[str]) -> str:
            key = found[1].removeprefix("profile.")
            if found[1] == "harness":
                return str(CLIENTS[client].folder())
            if key not in self.profile:
                line = text.count("\n", 0, found.start()) + 1
                guess = f" Did you mean `{nearest(key, self.profile)}`?" if self.profile else " Add it."
                raise UserError(f"{origin}, line {line}: {self.places.profile} has no `{key}`.{guess}")
            given = self.profile[key]
            return ", ".join(map(str, given)) if isinstance(given, list) else str(given)

        return TEMPLATE.sub(value, text)

    def model(self, tier: str, client: str, place: str) -> str:
        """Empty where no table names one, so that the client uses its own."""
        if tier and tier not in (*TIERS, "inherit"):
            raise UserError(f"{place}: no tier `{tier}`. Write {', '.join(TIERS)} or inherit.")
        chosen = ""
        for path in (bundled("facets") / "models.toml", self.source / "models.toml", self.places.models):
            named = dict(flattened(read_toml(path)))
            known = [
                f"{table}.{each}" for table in ("models", *CLIENTS, *(f"models.{c}" for c in CLIENTS)) for each in TIERS
            ]
            if unknown := next((key for key in named if key not in known), None):
                raise UserError(f"{path}: unknown key `{unknown}`. Did you mean `{nearest(unknown, known)}`?")
            for table in ("models", client, f"models.{client}"):
                chosen = str(named.get(f"{table}.{tier}", chosen))
        return chosen

    def document(self, name: str, client: str) -> Document:
        origin = self.origins[name]
        try:
            document = Document.parse(self.filled(decode_text(origin.read_bytes()), origin, client))
        except UnicodeError:
            raise UserError(f"{origin}: not UTF-8 text. Save it as UTF-8.") from None
        if document.problem:
            raise UserError(f"{origin}: {document.problem}. Mend it, then run this again.")
        return document

    def sources(self, client: str) -> Iterator[Source]:
        for name, origin in self.origins.items():
            if not name.endswith(".md"):
                yield Source(name, origin, origin.read_bytes(), os.access(origin, os.X_OK))
                continue
            document = self.document(name, client)
            if name.startswith("agents/"):
                document = self.with_inlined(document, origin, client)
            place = f"{origin}, line {document.line_of('model')}"
            model = self.model(document.value("model"), client, place) if document.value("model") else ""
            yield Source(name, origin, document.text.encode(), False, document, model)

    def with_inlined(self, agent: Document, origin: Path, client: str) -> Document:
        text = agent.with_keys({"inline": None})
        for key, name in inlined_by(agent):
            if name not in self.origins:
                guess = nearest(name, self.origins)
                raise UserError(f"{origin}, line {agent.line_of(key)}: no layer has {name}. Did you mean {guess}?")
            text += f"\n<!-- inlined from {name} -->\n{self.document(name, client).body.strip()}\n<!-- end -->\n"
        return Document.parse(text)

    def template(self, client: str) -> SettingsTemplate:
        data: dict[str, Any] = {}
        paths = [path for layer in reversed(self.folders) if (path := layer / "settings.toml").exists()]
        for path in paths:
            data = merged(data, read_toml(path))[0]
        try:
            neutral = {key: value for key, value in data.items() if key not in CLIENTS}
            template = SettingsTemplate.model_validate(neutral | {"own": data.get(client, {})})
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(map(str, fault["loc"]))
            raise UserError(f"{' or '.join(map(str, paths))}: `{key}`: {fault['msg']}. Mend it.") from None
        template.model = self.model(template.model, client, str(paths[0])) if template.model else ""
        return template


def inlined_by(agent: Document) -> Iterator[tuple[str, str]]:
    """Each with the key that names it."""
    yield from (("inline", name) for name in agent.values("inline"))
    yield from (("contract", f"output-contracts/{name}.md") for name in agent.values("contract"))
