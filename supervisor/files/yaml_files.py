"""Reads the YAML files that people and agents write, within limits and with errors that say what to mend."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from supervisor.files.text import decode_text
from supervisor.text.errors import UserError

_MAX_BYTES = 1 << 20
_MAX_NODES = 50_000

_Model = TypeVar("_Model", bound=BaseModel)


def read_small_file(path: Path) -> str:
    """The text of a regular file of at most 1 MiB, with bad bytes replaced. Raises UserError for any other path."""
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        raise UserError(f"{path} is missing, or no file of under 1 MiB.")
    return decode_text(path.read_bytes(), errors="replace")


def parse_model(model: type[_Model], text: str, path: Path) -> _Model:
    """Parse YAML text into a model. Raises UserError, which names `path` and one thing that is wrong."""
    try:
        return model.model_validate(parse_yaml(text, path))
    except ValidationError as error:
        raise UserError(f"{path}: {_describe_invalid_data(error)}. Mend it.") from None


def parse_yaml(text: str, path: Path) -> Any:
    """Parse YAML text into plain values. Raises UserError, which names `path` and, if it is known, the line."""
    try:
        if _expands_too_far(text):
            raise UserError(f"{path}: its aliases expand to over {_MAX_NODES:,} values. Write it without them.")
        return yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        location = str(path)
        if mark := getattr(error, "problem_mark", None):
            location += f", line {mark.line + 1}"
        cause = getattr(error, "problem", None) or type(error).__name__
        raise UserError(f"{location}: not valid YAML: {cause}. Mend it.") from None


def _expands_too_far(text: str) -> bool:
    """Whether the document has too many values once each alias is followed. A few lines can stand for billions."""
    pending = [yaml.compose(text, yaml.SafeLoader)]
    visited = 0
    while pending:
        visited += 1
        if visited >= _MAX_NODES:
            return True
        node = pending.pop()
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                pending += [key, value]
    return False


def _describe_invalid_data(error: ValidationError) -> str:
    """One of the faults, as `place: cause`. An unknown key goes first, since a typo also makes a key go missing."""
    faults = error.errors()
    unknown_keys = [fault for fault in faults if fault["type"] == "extra_forbidden"]
    if unknown_keys:
        fault = unknown_keys[0]
        cause = "unknown key"
    else:
        fault = faults[0]
        cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
    place = ".".join(str(part) for part in fault["loc"]) or "the file"
    return f"{place}: {cause}"
