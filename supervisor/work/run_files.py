"""Finds and reads the files that agents have written in a run's folder."""

import glob
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from supervisor.files.markdown import Document
from supervisor.files.yaml_files import parse_yaml, read_small_file
from supervisor.text.errors import UserError
from supervisor.work.definitions import FanOut, Phase


def matching_files(folder: Path, pattern: str) -> list[str]:
    """The files that match a glob, sorted and relative to `folder`."""
    names = glob.glob(pattern, root_dir=folder, recursive=True)
    return sorted(name for name in names if (folder / name).is_file())


def files_matching_any(folder: Path, patterns: Iterable[str]) -> list[str]:
    names = []
    for pattern in patterns:
        names += matching_files(folder, pattern)
    return names


def read_data(path: Path) -> Any:
    """The data in a JSON file, in a Markdown file's frontmatter, or else in a YAML file. Raises UserError."""
    text = read_small_file(path)
    try:
        if path.suffix == ".json":
            return json.loads(text)
        if path.suffix == ".md":
            return Document.parse(text).keys
        return parse_yaml(text, path)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path.name} is not valid JSON: {error}") from None


def read_field(path: Path, field: str) -> Any:
    """The value of a dotted field, such as `scores.recall`, in a file's data. None if it has no such field."""
    value = read_data(path)
    for key in field.split("."):
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def planned_workers(folder: Path, phase: Phase) -> int | None:
    """How many workers a phase has, or None if it does not fan out. Without a readable plan, its limit."""
    fan_out = phase.fan_out
    if not isinstance(fan_out, FanOut):
        return fan_out
    try:
        items = read_field(folder / fan_out.file, fan_out.field)
    except UserError:
        return fan_out.at_most
    if not isinstance(items, list):
        return fan_out.at_most
    return min(len(items), fan_out.at_most)
