"""YAML files that people and agents write, read into models."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from supervisor.files.text import decode_text
from supervisor.text.errors import UserError

MAX_BYTES = 1 << 20
MAX_NODES = 50_000
Model = TypeVar("Model", bound=BaseModel)


def parse_yaml(text: str, name: Path) -> Any:
    try:
        pending, budget = [yaml.compose(text, yaml.SafeLoader)], MAX_NODES
        while pending and (budget := budget - 1):
            inner = getattr(pending.pop(), "value", None)
            for item in inner if isinstance(inner, list) else ():
                pending += item if isinstance(item, tuple) else [item]
        if not budget:
            raise UserError(f"{name}: its aliases expand to over {MAX_NODES:,} values. Write it without them.")
        return yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or type(error).__name__
        raise UserError(
            f"{name}{f', line {mark.line + 1}' if mark else ''}: not valid YAML: {cause}. Mend it."
        ) from None


def text_at(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is missing, or no file of under 1 MiB.")
    return decode_text(path.read_bytes(), errors="replace")


def parse_model(model: type[Model], text: str, name: Path) -> Model:
    try:
        return model.model_validate(parse_yaml(text, name))
    except ValidationError as error:
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        place = ".".join(map(str, fault["loc"])) or "the file"
        cause = "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"].removeprefix("Value error, ")
        raise UserError(f"{name}: {place}: {cause.rstrip('.')}. Mend it.") from None
