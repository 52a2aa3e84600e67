"""Writes the definition of a new pipeline, for the user to fill in."""

import json
import os
import re
from pathlib import Path

from supervisor.files.atomic import replace_atomically
from supervisor.files.yaml_files import parse_model, read_small_file
from supervisor.text.errors import UserError
from supervisor.work.definitions import PipelineDefinition

_PLAIN_NAME = re.compile(r"\w[\w-]{0,99}")
_NAME_LINE = re.compile(r"^name:.*$", re.MULTILINE)
_TEMPLATE = """\
name: example
# Every path starts in the run's folder, artifacts/RUN/.
phases:
  - id: draft
    brief: Say here what is to be written, and by whom.
    outputs: [draft.md]
    # contract: plan              # Demands the sections of output-contracts/plan.md.
    gates:                        # All must hold: exists, filled, count, valid, threshold, verdict, verified, command.
      - filled: draft.md
    on_failure: retry             # Or halt, or skip.

  - id: review                    # It starts once the phase before it is completed.
    brief: Have draft.md judged. The answer starts with `VERDICT:`, then PASS or FAIL. Save it as it is.
    inputs: [draft.md]
    outputs: [review.md]
    gates:
      - verdict:
          file: review.md
          of: draft               # A rejected draft must change, and a changed one needs a new verdict.
          # by: devil-advocate    # The log must have seen this agent give it.
    on_failure: retry
    retry_from: draft
    retries: 2
"""


def new_definition_path(project: Path, name: str) -> Path:
    """Where a project's pipeline of this name belongs. Raises UserError if the name is unfit or taken."""
    if not _PLAIN_NAME.fullmatch(name):
        raise UserError(f"`{name}` is no name for a pipeline. Use letters, digits, `-` and `_`.")
    path = project / "pipelines" / f"{name}.yaml"
    if os.path.lexists(path):
        raise UserError(f"{path} exists already. Choose another name.")
    if os.path.lexists(path.parent) and not path.parent.is_dir():
        raise UserError(f"{path.parent} is no folder. Rename it, since a project's pipelines belong there.")
    return path


def write_definition(path: Path, original: Path | None) -> None:
    """Write the template, or a copy of `original`, with the name of its new file."""
    text = _TEMPLATE
    if original:
        text = read_small_file(original)
        parse_model(PipelineDefinition, text, original)
    name_line = f"name: {json.dumps(path.stem, ensure_ascii=False)}"  # In quotes, or `2024` and `no` are no text.
    path.parent.mkdir(exist_ok=True)
    replace_atomically(path, _NAME_LINE.sub(name_line, text, count=1).encode(), mode=0o644)
