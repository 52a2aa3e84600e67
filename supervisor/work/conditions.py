"""Whether the gates between phases hold in a run's folder. Each function yields what is wrong."""

import glob
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from supervisor.files.markdown import Document
from supervisor.observe import processes
from supervisor.text.errors import UserError
from supervisor.text.wording import counted, listed, one_line
from supervisor.work.definitions import Condition, FanOut, Phase, Pipeline, Valid
from supervisor.work.yaml_files import parse_yaml, text_at

COMMAND_SECONDS = 600
VERDICT = re.compile(r"[\s#*`]*VERDICT:[ *]*(\w+)")


def matching(folder: Path, pattern: str) -> list[str]:
    return sorted(name for name in glob.glob(pattern, root_dir=folder, recursive=True) if (folder / name).is_file())


def missing(folder: Path, patterns: tuple[str, ...]) -> Iterator[str]:
    yield from (f"{pattern} is missing" for pattern in patterns if not matching(folder, pattern))


def data_of(path: Path) -> Any:
    """JSON, YAML, or a page's frontmatter."""
    text = text_at(path)
    try:
        return (
            json.loads(text)
            if path.suffix == ".json"
            else Document.parse(text).keys
            if path.suffix == ".md"
            else parse_yaml(text, path)
        )
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path.name} is not valid JSON: {error}") from None


def field_of(path: Path, field: str) -> Any:
    value = data_of(path)
    for key in field.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def verdict_in(text: str) -> str:
    found = VERDICT.match(text)
    return found[1] if found else ""


def planned_workers(folder: Path, phase: Phase) -> int | None:
    if not isinstance(fan_out := phase.fan_out, FanOut):
        return fan_out
    try:
        items = field_of(folder / fan_out.file, fan_out.field)
    except UserError:
        items = None
    return min(len(items), fan_out.at_most) if isinstance(items, list) else fan_out.at_most


def faults(folder: Path, conditions: tuple[Condition, ...], why_no_commands: str) -> Iterator[str]:
    for condition in conditions:
        try:
            yield from faults_of(folder, condition, why_no_commands)
        except UserError as error:
            yield str(error).replace(f"{folder}/", "").rstrip(".")


def faults_of(folder: Path, condition: Condition, why_no_commands: str) -> Iterator[str]:
    yield from missing(folder, condition.exists)
    if (count := condition.count) and (found := len(matching(folder, count.files))) < count.at_least:
        yield f"{count.files} has {counted(found, 'file')}, not {count.at_least}"
    if condition.valid:
        yield from schema_faults(folder, condition.valid)
    if limit := condition.threshold:
        value = field_of(folder / limit.file, limit.field)
        if (
            not re.fullmatch(r"-?\d+(\.\d+)?(e-?\d+)?", str(value))
            or not limit.at_least <= float(value) <= limit.at_most
        ):
            yield f"`{limit.field}` in {limit.file} is {value}, outside {limit.at_least:g} to {limit.at_most:g}"
    if wanted := condition.verdict:
        verdict = verdict_in(text_at(folder / wanted.file))
        if (verdict or "FAIL") not in wanted.among:
            yield f"the verdict in {wanted.file} is {verdict or 'missing, which counts as FAIL'}"
    if condition.command and why_no_commands:
        yield f"`{condition.command}` was not run: {why_no_commands}"
    elif condition.command and (ran := processes.shell(condition.command, str(folder), COMMAND_SECONDS)).status != 0:
        yield f"`{condition.command}` failed: {one_line((ran.errors or ran.output)[-200:], 200) or ran.status}"


def schema_faults(folder: Path, valid: Valid) -> Iterator[str]:
    import jsonschema  # Slow to load.
    import referencing.exceptions

    for name in matching(folder, valid.file) or [valid.file]:
        try:  # With an empty registry, no `$ref` reaches the network.
            jsonschema.validate(data_of(folder / name), valid.against, registry=referencing.Registry())
        except jsonschema.ValidationError as error:
            yield f"{name} breaks its schema at {error.json_path}: {one_line(error.message, 200)}"
        except (jsonschema.SchemaError, referencing.exceptions.Unresolvable) as error:
            yield f"the schema for {name} is itself wrong: {one_line(str(error))}"


def unsourced(folder: Path, pipeline: Pipeline, phase: Phase) -> Iterator[str]:
    """An output must rest on working data."""
    working = {
        name for each in pipeline.phases if each.layer == 2 for glob in each.outputs for name in matching(folder, glob)
    }
    for name in (name for pattern in phase.outputs for name in matching(folder, pattern) if phase.layer == 3):
        try:
            sources = Document.read(str(folder / name)).values("sources") or field_of(folder / name, "sources")
        except UserError:
            sources = None
        named = {str(folder / str(source)) for source in sources} if isinstance(sources, list | tuple) else set()
        if named.isdisjoint(str(folder / each) for each in working):
            yield f"the `sources` of {name} name none of the working files ({listed(sorted(working), most=3)})"
