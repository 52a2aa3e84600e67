"""Tests a phase's conditions against the files in a run's folder.

The functions here give faults: phrases that say what is wrong. A condition holds when it has none.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from supervisor.files.markdown import Document
from supervisor.files.yaml_files import read_small_file
from supervisor.observe import processes
from supervisor.text.errors import UserError
from supervisor.text.wording import counted, listed, one_line
from supervisor.work.definitions import (
    OUTPUT_LAYER,
    WORKING_LAYER,
    Condition,
    FileCount,
    Phase,
    PipelineDefinition,
    Ruling,
    Threshold,
    Valid,
)
from supervisor.work.rulings import ruling_in
from supervisor.work.run_files import files_matching_any, matching_files, read_data, read_field
from supervisor.work.sections import says_something

_COMMAND_TIMEOUT_SECONDS = 600
_MAX_QUOTED_CHARACTERS = 200
_MAX_LISTED_FILES = 3

# Such as `3`, `-0.5` or `1e-3`. `float` alone would also take `True`, `nan` and `inf`.
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d+)?")


def missing_file_faults(folder: Path, patterns: Iterable[str]) -> list[str]:
    """A fault for each pattern that matches no file."""
    return [f"{pattern} is missing" for pattern in patterns if not matching_files(folder, pattern)]


def condition_faults(folder: Path, conditions: Iterable[Condition], why_no_commands: str) -> Iterator[str]:
    """The faults of all the conditions. If `why_no_commands` is given, a command is not run, and that is its fault."""
    for condition in conditions:
        try:
            yield from _faults_of(folder, condition, why_no_commands)
        except UserError as unreadable:
            yield str(unreadable).replace(f"{folder}/", "").rstrip(".")


def _faults_of(folder: Path, condition: Condition, why_no_commands: str) -> Iterator[str]:
    yield from missing_file_faults(folder, condition.exists)
    yield from _empty_file_faults(folder, condition.filled)
    if condition.count:
        yield from _file_count_faults(folder, condition.count)
    if condition.valid:
        yield from _schema_faults(folder, condition.valid)
    if condition.threshold:
        yield from _threshold_faults(folder, condition.threshold)
    if condition.verdict and not condition.verdict.is_bound:  # The `Assessor` judges the others, and `verified`.
        yield from ruling_faults(folder, condition.verdict)
    if condition.command:
        yield from _command_faults(folder, condition.command, why_no_commands)


def _empty_file_faults(folder: Path, patterns: Sequence[str]) -> Iterator[str]:
    yield from missing_file_faults(folder, patterns)
    for name in files_matching_any(folder, patterns):
        body = Document.read(str(folder / name)).body
        if not says_something([line for line in body.split("\n") if not line.startswith("#")]):
            yield f"{name} says nothing"


def _file_count_faults(folder: Path, wanted: FileCount) -> Iterator[str]:
    count = len(matching_files(folder, wanted.files))
    if count < wanted.at_least:
        yield f"{wanted.files} has {counted(count, 'file')}, not {wanted.at_least}"


def _schema_faults(folder: Path, valid: Valid) -> Iterator[str]:
    import jsonschema  # Slow to load.
    import referencing.exceptions

    # A pattern that matches nothing is read as a name, which reports the file as missing.
    names = matching_files(folder, valid.file) or [valid.file]
    for name in names:
        try:
            # With an empty registry, no `$ref` reaches the network.
            jsonschema.validate(read_data(folder / name), valid.against, registry=referencing.Registry())
        except jsonschema.ValidationError as error:
            yield f"{name} breaks its schema at {error.json_path}: {one_line(error.message, _MAX_QUOTED_CHARACTERS)}"
        except (jsonschema.SchemaError, referencing.exceptions.Unresolvable) as error:
            yield f"the schema for {name} is itself wrong: {one_line(str(error))}"


def _threshold_faults(folder: Path, threshold: Threshold) -> Iterator[str]:
    value = read_field(folder / threshold.file, threshold.field)
    if _NUMBER.fullmatch(str(value)) and threshold.at_least <= float(value) <= threshold.at_most:
        return
    allowed = f"{threshold.at_least:g} to {threshold.at_most:g}"
    yield f"`{threshold.field}` in {threshold.file} is {value}, outside {allowed}"


def ruling_faults(folder: Path, wanted: Ruling) -> Iterator[str]:
    """The fault of a file that begins with none of the accepted rulings. Raises UserError."""
    ruling = ruling_in(read_small_file(folder / wanted.file))
    if ruling and ruling not in wanted.among:
        yield f"the verdict in {wanted.file} is {ruling}"
    elif not ruling and "FAIL" not in wanted.among:
        yield f"the verdict in {wanted.file} is missing, which counts as FAIL"


def _command_faults(folder: Path, command: str, why_no_commands: str) -> Iterator[str]:
    if why_no_commands:
        yield f"`{command}` was not run: {why_no_commands}"
        return
    result = processes.shell(command, str(folder), _COMMAND_TIMEOUT_SECONDS)
    if result.status != 0:
        printed = result.errors or result.output
        ending = one_line(printed[-_MAX_QUOTED_CHARACTERS:], _MAX_QUOTED_CHARACTERS)
        yield f"`{command}` failed: {ending or result.status}"


def source_faults(folder: Path, pipeline: PipelineDefinition, phase: Phase) -> Iterator[str]:
    """A fault for each final output of a phase that does not rest on working data, by its list of `sources`."""
    if phase.layer != OUTPUT_LAYER:
        return
    working_files: set[str] = set()
    for other in pipeline.phases:
        if other.layer == WORKING_LAYER:
            working_files.update(files_matching_any(folder, other.outputs))
    working_paths = {folder / name for name in working_files}
    for output in files_matching_any(folder, phase.outputs):
        source_paths = {folder / source for source in _sources_listed_in(folder / output)}
        if source_paths.isdisjoint(working_paths):
            examples = listed(sorted(working_files), _MAX_LISTED_FILES)
            yield f"the `sources` of {output} name none of the working files ({examples})"


def _sources_listed_in(path: Path) -> list[str]:
    """The `sources` in a file's frontmatter, or else at the top level of its data."""
    try:
        sources = Document.read(str(path)).values("sources") or read_field(path, "sources")
    except UserError:
        return []
    if not isinstance(sources, list | tuple):
        return []
    return [str(source) for source in sources]
